// The Sink of the products (product.cuh): scales, bias and rounding, and where an output lies. In a
// convolution a batch is a group, a row is a pixel and a column is a filter.
#ifndef KARAT_ACCELERATED_CUDA_EPILOGUE_CUH_
#define KARAT_ACCELERATED_CUDA_EPILOGUE_CUH_

#include "accelerated/cuda/divisor.cuh"
#include "accelerated/cuda/families.cuh"
#include "accelerated/cuda/minifloat.cuh"

namespace karat_cuda {

// One number for all rows or columns, one for each, or none.
struct Scales {
  const float *values = nullptr;
  bool each = false;

  Scales() = default;
  Scales(const karat_call *call, int input)
      : values(input_of<float>(call, input)),
        each(values != nullptr && count_of(*karat_input(call, input)) != 1) {}

  __device__ float at(uint64_t line) const { return values[each ? line : 0]; }
};

// PROD-9.
struct Requantization {
  karat_rounding rounding = KARAT_ROUNDING_FLOAT;
  int32_t zero_point = 0;

  __device__ uint8_t apply(int32_t sum, float multiplier) const {
    const int32_t y = rounding == KARAT_ROUNDING_FLOAT || !isfinite(multiplier)
                          ? in_f32(sum, multiplier)
                          : in_integers(sum, multiplier);
    return static_cast<uint8_t>(within(y + zero_point, 128));
  }

 private:
  static constexpr int32_t kFar = 512;  // From here on, every y gives the same output.

  __device__ static int32_t within(int64_t value, int32_t end) {
    return static_cast<int32_t>(value < -end ? -end : value >= end ? end - 1 : value);
  }

  __device__ static int32_t in_f32(int32_t sum, float multiplier) {
    const float y = static_cast<float>(sum) * multiplier;
    return isnan(y) ? 0 : static_cast<int32_t>(rintf(limited(y, -kFar, kFar)));
  }

  __device__ static int64_t with_ties_up(int64_t value, int shift) {
    return (value + (int64_t{1} << (shift - 1))) >> shift;
  }

  // The multiplier is a whole number of 24 bits, over 2^shift.
  __device__ int32_t in_integers(int32_t sum, float multiplier) const {
    const uint32_t bits = __float_as_uint(multiplier);
    const int shift = 150 - static_cast<int>(bits >> 23 & 0xff);
    if (shift > 56) return 0;
    const auto significand = static_cast<int32_t>(0x800000 | (bits & 0x7fffff));
    const int64_t product = int64_t{sum} * (multiplier < 0 ? -significand : significand);
    if (shift <= 0) return within(product, kFar);
    if (shift <= 24 || rounding == KARAT_ROUNDING_SINGLE)
      return within(with_ties_up(product, shift), kFar);
    const int64_t t = with_ties_up(product, 24);
    return within(with_ties_up(t - (t < 0), shift - 24), kFar);  // Ties away from zero.
  }
};

struct Epilogue {
  void *output;
  karat_dtype dtype;
  uint64_t batch_pitch, row_pitch;
  bool wide, planar = false;
  Divisor area;  // If planar: the pixels of an image. `row_pitch` is then that of the images.
  uint64_t channels_per_batch = 0;
  const void *bias = nullptr;
  Scales row_scales, column_scales;  // The multipliers of an output of i8 are the second.
  Requantization requantization;

  // For dense matrices, one after another.
  Epilogue(const karat_tensor &tensor, uint64_t rows, uint64_t columns)
      : output(tensor.data),
        dtype(tensor.dtype),
        batch_pitch(rows * columns),
        row_pitch(columns),
        wide(columns % 4 == 0 && is_aligned(output, 4 * karat_dtype_size(dtype))) {}

  // PROD-4.
  template <int kLanes>
  __device__ void put(uint64_t batch, uint64_t row, uint64_t column,
                      Pack<float, kLanes> sums) const {
    if (row_scales.values != nullptr) {
#pragma unroll
      for (float &sum : sums.at) sum *= row_scales.at(row);
    }
    if (column_scales.values != nullptr) {
#pragma unroll
      for (unsigned i = 0; i < kLanes; i++)
        sums.at[i] *= column_scales.at(channel(batch, column, i));
    }
    Pack<float, kLanes> biases = {};
    if (bias != nullptr) {
#pragma unroll
      for (unsigned i = 0; i < kLanes; i++)
        biases.at[i] = load_floats<1>(dtype, bias, channel(batch, column, i)).at[0];
    }
#pragma unroll
    for (int i = 0; i < kLanes; i++) sums.at[i] += biases.at[i];
    store_floats(dtype, output, place(batch, row, column), sums);
  }

  // PROD-3.
  template <int kLanes>
  __device__ void put(uint64_t batch, uint64_t row, uint64_t column,
                      Pack<int32_t, kLanes> sums) const {
    if (dtype <= KARAT_BF16) {
      Pack<float, kLanes> rounded;
#pragma unroll
      for (int i = 0; i < kLanes; i++) rounded.at[i] = static_cast<float>(sums.at[i]);
      return put(batch, row, column, rounded);
    }
    if (bias != nullptr) {
#pragma unroll
      for (unsigned i = 0; i < kLanes; i++) {
        sums.at[i] =
            static_cast<int32_t>(static_cast<uint32_t>(sums.at[i]) +
                                 static_cast<const uint32_t *>(bias)[channel(batch, column, i)]);
      }
    }
    const uint64_t at = place(batch, row, column);
    if (dtype == KARAT_I32) return store(static_cast<int32_t *>(output) + at, sums);
    Pack<uint8_t, kLanes> codes;
#pragma unroll
    for (unsigned i = 0; i < kLanes; i++)
      codes.at[i] = requantization.apply(sums.at[i], column_scales.at(channel(batch, column, i)));
    store(static_cast<uint8_t *>(output) + at, codes);
  }

 private:
  __device__ uint64_t channel(uint64_t batch, uint64_t column, unsigned lane) const {
    return batch * channels_per_batch + column + (planar ? 0 : lane);
  }

  __device__ uint64_t place(uint64_t batch, uint64_t row, uint64_t column) const {
    if (!planar) return batch * batch_pitch + row * row_pitch + column;
    const auto [image, pixel] = area.divide(row);
    return batch * batch_pitch + image * row_pitch + column * area.by + pixel;
  }
};

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_EPILOGUE_CUH_
