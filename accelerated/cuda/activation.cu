// GELU and SiLU, with or without a gate.
#include "accelerated/cuda/elementary.cuh"
#include "accelerated/cuda/elementwise.cuh"
#include "accelerated/cuda/families.cuh"
#include "accelerated/cuda/formats.cuh"

namespace karat_cuda {
namespace {

template <typename Format, karat_function kFunction>
struct Activation {
  using Stored = typename Format::Stored;
  const Stored *input, *up;  // `up` may be null.
  Stored *output;
  Exponentials math;

  // ACT-2 and ACT-3.
  __device__ float of(float x) const {
    if constexpr (kFunction == KARAT_GELU) {
      const float tail = math.normal_tail(fabsf(x));
      return x * (x < 0 ? tail : 1 - tail);
    } else {
      const float t = x * (kFunction == KARAT_SILU ? math.log2e() : math.tanh_slope(x));
      const float e = math.exp2(-fabsf(t));
      return __fdiv_rn(x < 0 ? x * e : x, 1 + e);
    }
  }

  template <int kLanes>
  __device__ void apply(uint64_t at) const {
    auto values = widen(Format{}, load<kLanes>(input + at));
    // Without a gate, the input is loaded again and not used, so that no load waits for a branch.
    const auto gates = load<kLanes>((up != nullptr ? up : input) + at);
#pragma unroll
    for (float &value : values.at) value = of(value);
    if (up != nullptr) {
#pragma unroll
      for (int i = 0; i < kLanes; i++) values.at[i] *= widen(Format{}, gates).at[i];
    }
    store(output + at, narrow(Format{}, values));
  }
};

template <typename Format, karat_function kFunction>
void launch_activation(Queue &queue, karat_call *call) {
  using Stored = typename Format::Stored;
  const Activation<Format, kFunction> map = {input_of<Stored>(call, 0),
                                             input_of<Stored>(call, 1),
                                             static_cast<Stored *>(call->outputs[0].data),
                                             {}};
  call->path = launch_map<kLanesOf<Stored>>(queue, map, count_of(call->outputs[0]),
                                            are_aligned({map.input, map.up, map.output}, kWidest));
}

}  // namespace

void enqueue_activation(Queue &queue, karat_call *call) {
  const karat_function function = call->params.activation.function;
  with_format(call->inputs[0].dtype, [&](auto format) {
    using Format = decltype(format);
    if (function == KARAT_GELU) launch_activation<Format, KARAT_GELU>(queue, call);
    if (function == KARAT_GELU_TANH) launch_activation<Format, KARAT_GELU_TANH>(queue, call);
    if (function == KARAT_SILU) launch_activation<Format, KARAT_SILU>(queue, call);
  });
}

}  // namespace karat_cuda
