// The Winograd operations: each is one stage, or all four with their results in scratch.
#include "accelerated/cuda/winograd_stages.cuh"

namespace karat_cuda {
namespace {

// Padding can make the transformed input far larger than any tensor. No device has this much.
constexpr uint64_t kTooMuch = uint64_t{1} << 60;

struct Convolution {
  uint64_t rows, filters, channels;
  uint64_t input_bytes, weight_bytes, sum_bytes;

  explicit Convolution(const karat_call *call) {
    const karat_tiling tiling = karat_tiling_of(call);
    const karat_tensor &weights = call->inputs[1];
    rows = static_cast<uint64_t>(call->inputs[0].shape.at[0] * tiling.down * tiling.across);
    filters = static_cast<uint64_t>(weights.shape.at[0]);
    channels = static_cast<uint64_t>(weights.shape.at[3]);
    const auto bytes = [&](uint64_t height, uint64_t width) {
      const uint64_t each = 36 * karat_dtype_size(weights.dtype);
      if (width > kTooMuch / each / height) return kTooMuch;
      return divide_up(height * width * each, 64) * 64;
    };
    input_bytes = bytes(rows, channels);
    weight_bytes = bytes(filters, channels);
    sum_bytes = bytes(rows, filters);
  }
};

const char *convolve(Queue &queue, const karat_call *call) {
  const Convolution sizes(call);
  auto *inputs = static_cast<uint8_t *>(call->scratch.data);
  uint8_t *weights = inputs + sizes.input_bytes, *sums = weights + sizes.weight_bytes;
  transform_input(queue, call, {inputs, true});
  transform_filter(queue, call->inputs[1], weights);
  const char *path =
      sum_channels(queue, call->params.winograd.precision,
                   {inputs, weights, sums, sizes.rows, sizes.filters, sizes.channels});
  transform_output(queue, call, {sums, true}, call->inputs[2].data);
  return path;
}

}  // namespace

size_t winograd_scratch_bytes(const karat_call *call) {
  if (count_of(call->outputs[0]) == 0) return 0;
  const Convolution sizes(call);
  return sizes.input_bytes + sizes.weight_bytes + sizes.sum_bytes;
}

void enqueue_winograd(Queue &queue, karat_call *call) {
  if (call->op == KARAT_WINOGRAD_INPUT) {
    call->path = transform_input(queue, call, {call->outputs[0].data, false});
  } else if (call->op == KARAT_WINOGRAD_FILTER) {
    call->path = transform_filter(queue, call->inputs[0], call->outputs[0].data);
  } else if (call->op == KARAT_WINOGRAD_OUTPUT) {
    call->path = transform_output(queue, call, {call->inputs[0].data, false}, call->inputs[1].data);
  } else {
    call->path = convolve(queue, call);
  }
}

}  // namespace karat_cuda
