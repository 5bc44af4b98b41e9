// Softmax and its logarithm (SOFT-3 and SOFT-4).
#include "accelerated/cuda/elementary.cuh"
#include "accelerated/cuda/row_team.cuh"

namespace karat_cuda {
namespace {

struct Softmax {
  const void *input;
  void *output;
  float scale;
  Exponentials math;
};

template <typename Format, int kLanes, bool kLog>
__global__ void __launch_bounds__(kThreads, kRowBlocks)
    softmax_rows(const __grid_constant__ RowLayout layout, const __grid_constant__ Softmax call) {
  for (uint64_t row = uint64_t{blockIdx.x} * layout.teams(); row < layout.rows;
       row += uint64_t{gridDim.x} * layout.teams()) {
    RowTeam<Format, kLanes> team(layout, call.input, row);
    float m = -INFINITY;
    const auto score = [&](float x) { return x * call.scale; };
    const auto weight = [&](float z) { return call.math.exp(z - m); };
    team.pass([&](float x) { return m = max(m, score(x)), score(x); }, [] {});
    m = team.largest(m);

    team.pass(score, [&] {
      team.update(weight);
      team.accumulate([](float part, float e) { return part + e; });
    });
    const float factor =
        team.total([&](float sum) { return kLog ? call.math.log(sum) : __fdiv_rn(1, sum); });

    if (kLog) team.forget();  // It needs the scores again.
    const auto finish = [&](uint64_t /*column*/, Pack<float, kLanes> values) {
#pragma unroll
      for (float &value : values.at) value = kLog ? value - factor : value * factor;
      return values;
    };
    team.pass([&](float x) { return kLog ? score(x) - m : weight(score(x)); },
              [&] { team.write(call.output, finish); });
  }
}

}  // namespace

void enqueue_softmax(Queue &queue, karat_call *call) {
  const karat_softmax_params &params = call->params.softmax;
  const Softmax softmax = {
      call->inputs[0].data, call->outputs[0].data, static_cast<float>(params.scale), {}};
  const auto kernel_of = [&](auto format, auto lanes) {
    return params.log ? softmax_rows<decltype(format), decltype(lanes)::value, true>
                      : softmax_rows<decltype(format), decltype(lanes)::value, false>;
  };
  call->path = launch_rows(queue, call, kernel_of, softmax);
}

}  // namespace karat_cuda
