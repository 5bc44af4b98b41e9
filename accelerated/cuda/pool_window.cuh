// Where a pooling window lies, and what is made of its values.
#ifndef KARAT_ACCELERATED_CUDA_POOL_WINDOW_CUH_
#define KARAT_ACCELERATED_CUDA_POOL_WINDOW_CUH_

#include "accelerated/cuda/divisor.cuh"
#include "karat/port.h"

namespace karat_cuda {

// One output's taps along one axis.
struct Taps {
  int64_t first, count;  // Those inside the image.
  int64_t padded_count;  // Those inside the padded image.
};

struct Axis {
  int64_t extent, kernel, stride, step, span, before, after;
  Divisor outputs, by_step;

  Axis(const karat_pool_params &params, int axis, int64_t input_extent, int64_t output_extent)
      : extent(input_extent),
        kernel(params.kernel[axis]),
        stride(params.stride[axis]),
        step(params.dilation[axis]),
        span(step * (kernel - 1) + 1),
        before(params.padding[axis]),
        after(params.padding[axis + 2]),
        outputs(output_extent),
        by_step(step) {}

  // POOL-3. Taps are counted, not visited: a padded kernel may be far larger than the image.
  __device__ Taps taps(uint64_t output) const {
    const int64_t origin = static_cast<int64_t>(output) * stride - before;
    if (origin >= 0 && span <= extent - origin) return {origin, kernel, kernel};
    const int64_t skipped = taps_within(-origin);
    return {origin + skipped * step, taps_within(extent - origin) - skipped,
            taps_within(extent + after - origin)};
  }

  __device__ int64_t taps_within(int64_t distance) const {
    if (distance <= 0) return 0;
    if (distance >= span) return kernel;
    return static_cast<int64_t>(by_step.divide(static_cast<uint64_t>(distance - 1)).quotient) + 1;
  }
};

// POOL-6 and POOL-8. One thread takes all of a window, which keeps the order of summation.
struct Average {
  static constexpr bool kHasPlace = false;
  float sum = 0.0f;

  __device__ void take(float value, int64_t /*place*/) { sum += value; }
  // An empty window has the divisor 1.
  __device__ float result(float divisor) const { return __fdiv_rn(sum, divisor); }
};

// POOL-4 and POOL-8. The instruction orders the zeros as IEEE's maximum does, but drops a NaN.
struct Maximum {
  static constexpr bool kHasPlace = false;
  float best = -INFINITY;
  bool has_nan = false;

  __device__ void take(float value, int64_t /*place*/) {
    best = max(best, value);
    has_nan |= isnan(value);
  }

  __device__ float result(float /*divisor*/) const { return has_nan ? NAN : best; }
};

// With POOL-5's index, on integers that are ordered as the maximum wants: -0 below +0, and every
// NaN equal and on top.
struct IndexedMaximum {
  static constexpr bool kHasPlace = true;
  int32_t best = INT32_MIN;  // Below -inf.
  int64_t place = -1;

  // It is its own inverse.
  __device__ static int32_t ordered(int32_t bits) { return bits ^ (bits >> 31 & INT32_MAX); }

  __device__ void take(float value, int64_t at) {
    const int32_t key = isnan(value) ? INT32_MAX : ordered(__float_as_int(value));
    if (key > best) place = at;
    best = key > best ? key : best;
  }

  __device__ float result(float /*divisor*/) const {
    return best == INT32_MIN ? -INFINITY : __int_as_float(ordered(best));
  }
};

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_POOL_WINDOW_CUH_
