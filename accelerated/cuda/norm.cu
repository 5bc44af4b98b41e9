// The norms. An RMS norm is a layer norm whose mean is taken to be 0.
#include "accelerated/cuda/row_team.cuh"

namespace karat_cuda {
namespace {

struct Norm {
  const void *input, *weight, *bias;  // The last two may be null.
  void *output;
  float epsilon;
};

template <typename Format, int kLanes, bool kCentred>
__global__ void __launch_bounds__(kThreads, kRowBlocks)
    norm_rows(const __grid_constant__ RowLayout layout, const __grid_constant__ Norm norm) {
  using Stored = typename Format::Stored;
  const auto *weight = static_cast<const Stored *>(norm.weight);
  const auto *bias = static_cast<const Stored *>(norm.bias);
  const auto as_it_is = [](float x) { return x; };
  const auto width = static_cast<float>(layout.width);
  for (uint64_t row = uint64_t{blockIdx.x} * layout.teams(); row < layout.rows;
       row += uint64_t{gridDim.x} * layout.teams()) {
    RowTeam<Format, kLanes> team(layout, norm.input, row);
    float mean = 0;
    if constexpr (kCentred) {  // NORM-5.
      team.pass(as_it_is, [&] { team.accumulate([](float part, float x) { return part + x; }); });
      mean = team.total([&](float sum) { return __fdiv_rn(sum, width); });
    }
    team.pass(as_it_is, [&] {  // NORM-2.
      team.accumulate([&](float part, float x) { return __fmaf_rn(x - mean, x - mean, part); });
    });
    const float scale = team.total(
        [&](float sum) { return __fdiv_rn(1, __fsqrt_rn(__fdiv_rn(sum, width) + norm.epsilon)); });

    // NORM-3 and NORM-6. Adding -0 changes nothing, so it stands for a missing bias.
    const auto finish = [&](uint64_t column, Pack<float, kLanes> values) {
      auto weights = filled<kLanes>(1.0f), biases = filled<kLanes>(-0.0f);
      if (weight != nullptr) weights = widen(Format{}, load<kLanes>(weight + column));
      if (kCentred && bias != nullptr) biases = widen(Format{}, load<kLanes>(bias + column));
#pragma unroll
      for (int i = 0; i < kLanes; i++)
        values.at[i] = __fmaf_rn((values.at[i] - mean) * scale, weights.at[i], biases.at[i]);
      return values;
    };
    team.pass(as_it_is, [&] { team.write(norm.output, finish); });
  }
}

}  // namespace

void enqueue_norm(Queue &queue, karat_call *call) {
  const bool centred = call->op == KARAT_LAYER_NORM;
  const Norm norm = {call->inputs[0].data, input_of(call, 1), centred ? input_of(call, 2) : nullptr,
                     call->outputs[0].data, static_cast<float>(call->params.norm.epsilon)};
  const auto kernel_of = [&](auto format, auto lanes) {
    return centred ? norm_rows<decltype(format), decltype(lanes)::value, true>
                   : norm_rows<decltype(format), decltype(lanes)::value, false>;
  };
  call->path = launch_rows(queue, call, kernel_of, norm);
}

}  // namespace karat_cuda
