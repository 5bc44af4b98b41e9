// The signed floating-point types of 8 and 4 bits (QUANT-1), as formats like those of formats.cuh.
// They are converted in integers, since GPUs before sm_89 have no instructions for them.
#ifndef KARAT_ACCELERATED_CUDA_MINIFLOAT_CUH_
#define KARAT_ACCELERATED_CUDA_MINIFLOAT_CUH_

#include "accelerated/cuda/formats.cuh"

namespace karat_cuda {

// A NaN stays one.
__device__ inline float limited(float value, float least, float most) {
  return value < least ? least : value > most ? most : value;
}

struct Minifloat {
  using Stored = uint8_t;
  uint32_t dropped_bits;  // Of an f32's fraction.
  uint32_t bias, sign;
  uint32_t last;      // The code of the largest number.
  uint32_t nan;       // The code that a NaN gets. If that is `sign`, there is no -0.
  uint32_t overflow;  // The code of the infinity, or else `nan`.
  float largest;

  // In an f32's fields, the code is a number that differs only by the bias, even if subnormal.
  __device__ float widen(uint32_t code) const {
    const uint32_t magnitude = code & (sign - 1);
    float value = __uint_as_float(magnitude << dropped_bits) * __uint_as_float((254 - bias) << 23);
    if (last + 1 < sign && magnitude > last)
      value = magnitude == overflow && overflow != nan ? INFINITY : NAN;
    if (nan == sign && code == sign) value = NAN;
    return code & sign ? -value : value;
  }

  // QUANT-2 and QUANT-3, without saturation.
  __device__ uint8_t narrow(float value) const {
    const uint32_t bits = __float_as_uint(fabsf(value)), least_normal = (128 - bias) << 23;
    // Next to this number, an f32 has the spacing of the type's subnormals.
    const uint32_t anchor = least_normal + (dropped_bits << 23);
    const uint32_t tie = (1u << (dropped_bits - 1)) - 1 + (bits >> dropped_bits & 1);
    uint32_t code = bits < least_normal
                        ? __float_as_uint(fabsf(value) + __uint_as_float(anchor)) - anchor
                        : (bits - ((127 - bias) << 23) + tie) >> dropped_bits;
    if (code > last) code = overflow;
    if (__float_as_int(value) < 0 && (code != 0 || nan != sign)) code |= sign;
    return static_cast<uint8_t>(isnan(value) ? nan : code);
  }

  __device__ uint8_t narrow_saturating(float value) const {
    return narrow(limited(value, -largest, largest));
  }
};

__host__ __device__ constexpr Minifloat e4m3() { return {20, 7, 0x80, 0x7e, 0x7f, 0x7f, 448}; }
__host__ __device__ constexpr Minifloat e2m1() { return {22, 1, 8, 7, 7, 7, 6}; }

inline Minifloat minifloat_of(karat_dtype dtype) {
  if (dtype == KARAT_F8_E5M2) return {21, 15, 0x80, 0x7b, 0x7e, 0x7c, 57344};
  if (dtype == KARAT_F8_E4M3FNUZ) return {20, 8, 0x80, 0x7f, 0x80, 0x80, 240};
  if (dtype == KARAT_F8_E5M2FNUZ) return {21, 16, 0x80, 0x7f, 0x80, 0x80, 57344};
  return e4m3();
}

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_MINIFLOAT_CUH_
