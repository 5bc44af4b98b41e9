// Casts. Widening to f32 is exact, so narrowing is the one rounding (QUANT-2).
#include "accelerated/cuda/elementwise.cuh"
#include "accelerated/cuda/families.cuh"
#include "accelerated/cuda/minifloat.cuh"
#include "karat/ops.h"

namespace karat_cuda {
namespace {

template <typename From, typename To>
struct Cast {
  const typename From::Stored *input;
  typename To::Stored *output;
  From from;
  To to;
  float limit;  // QUANT-3: the largest number with `saturate`, and otherwise infinity.

  template <int kLanes>
  __device__ void apply(uint64_t at) const {
    auto values = widen(from, load<kLanes>(input + at));
    if (limit != INFINITY) {
#pragma unroll
      for (float &value : values.at) value = limited(value, -limit, limit);
    }
    store(output + at, narrow(to, values));
  }
};

// Calls `visit` with the type's format and its largest number.
template <typename Visit>
void with_any_format(karat_dtype dtype, const Visit &visit) {
  if (karat_is_fp8(dtype)) visit(minifloat_of(dtype), minifloat_of(dtype).largest);
  with_format(dtype, [&](auto format) { visit(format, decltype(format)::kLargest); });
}

template <typename From, typename To>
void launch_cast(Queue &queue, karat_call *call, const From &from, const To &to, float largest) {
  using Input = typename From::Stored;
  using Output = typename To::Stored;
  constexpr int kLanes = std::min(kLanesOf<Input>, kLanesOf<Output>);
  const Cast<From, To> cast = {input_of<Input>(call, 0),
                               static_cast<Output *>(call->outputs[0].data), from, to,
                               call->params.quant.saturate ? largest : INFINITY};
  const bool wide = is_aligned(cast.input, kLanes * sizeof(Input)) &&
                    is_aligned(cast.output, kLanes * sizeof(Output));
  call->path = launch_map<kLanes>(queue, cast, count_of(call->outputs[0]), wide);
}

}  // namespace

void enqueue_cast(Queue &queue, karat_call *call) {
  with_any_format(call->inputs[0].dtype, [&](auto from, float /*largest*/) {
    with_any_format(call->outputs[0].dtype,
                    [&](auto to, float largest) { launch_cast(queue, call, from, to, largest); });
  });
}

}  // namespace karat_cuda
