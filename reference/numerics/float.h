// Bit patterns, and conversions between f32 and the two 16-bit types (GEN-1).
#ifndef KARAT_REFERENCE_NUMERICS_FLOAT_H_
#define KARAT_REFERENCE_NUMERICS_FLOAT_H_

#include <float.h>
#include <stdint.h>
#include <string.h>

// 16 means the same as 0 for float and double.
#if FLT_EVAL_METHOD != 0 && FLT_EVAL_METHOD != 16
#error "float must be evaluated as float: try -fexcess-precision=fast, or -mfpmath=sse on x86"
#endif
#ifdef __FAST_MATH__
#error "-ffast-math changes the results that the spec defines"
#endif

// x86-64's base has no fma, and a call to libm's for each term is fifty times slower. GCC compiles
// a function with this mark a second time, for the CPUs that have it. Both give the same bits.
#if defined(__x86_64__) && defined(__GLIBC__) && defined(__GNUC__) && !defined(__clang__)
#define KARAT_WITH_FMA __attribute__((target_clones("fma", "default")))
#else
#define KARAT_WITH_FMA
#endif

static inline uint32_t karat_f32_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline float karat_f32_from_bits(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// 2^exponent, which must be a normal number.
static inline float karat_f32_power(int exponent) {
  return karat_f32_from_bits((uint32_t)(exponent + 127) << 23);
}

static inline uint64_t karat_f64_bits(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline double karat_f64_from_bits(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// Widening is exact. Narrowing rounds to nearest even, and turns any NaN into a quiet one.

#define KARAT_F32_MAGNITUDE 0x7fffffffu
#define KARAT_F32_INFINITY 0x7f800000u
#define KARAT_F16_REBIAS ((127u - 15u) << 23)

// value / 2^shift, to nearest even.
static inline uint32_t karat_shift_rounding(uint32_t value, int shift) {
  const uint32_t odd = (value >> shift) & 1;
  return (value + (1u << (shift - 1)) - 1 + odd) >> shift;
}

static inline float karat_f32_from_f16(uint16_t bits) {
  const uint32_t sign = (uint32_t)(bits & 0x8000) << 16;
  const uint32_t magnitude = bits & 0x7fff;
  if (magnitude >= 0x7c00) return karat_f32_from_bits(sign | KARAT_F32_INFINITY | magnitude << 13);
  if (magnitude >= 0x0400)
    return karat_f32_from_bits(sign | ((magnitude << 13) + KARAT_F16_REBIAS));
  return karat_f32_from_bits(sign | karat_f32_bits((float)magnitude * 0x1p-24f));
}

static inline float karat_f32_from_bf16(uint16_t bits) {
  return karat_f32_from_bits((uint32_t)bits << 16);
}

static inline uint32_t karat_f16_magnitude(uint32_t magnitude) {
  if (magnitude > KARAT_F32_INFINITY) return 0x7e00;
  if (magnitude >= karat_f32_bits(0x1p16f)) return 0x7c00;
  if (magnitude >= karat_f32_bits(0x1p-14f))
    return karat_shift_rounding(magnitude - KARAT_F16_REBIAS, 13);
  if (magnitude < karat_f32_bits(0x1p-25f)) return 0;
  // A subnormal counts units of 2^-24.
  return karat_shift_rounding((magnitude & 0x7fffff) | 0x800000, 126 - (int)(magnitude >> 23));
}

static inline uint16_t karat_f16_from_f32(float value) {
  const uint32_t bits = karat_f32_bits(value);
  return (uint16_t)(((bits >> 16) & 0x8000) | karat_f16_magnitude(bits & KARAT_F32_MAGNITUDE));
}

static inline uint16_t karat_bf16_from_f32(float value) {
  const uint32_t bits = karat_f32_bits(value);
  if ((bits & KARAT_F32_MAGNITUDE) > KARAT_F32_INFINITY) return (uint16_t)((bits >> 16) | 0x40);
  return (uint16_t)karat_shift_rounding(bits, 16);
}

#endif  // KARAT_REFERENCE_NUMERICS_FLOAT_H_
