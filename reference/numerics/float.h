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
float karat_f32_from_f16(uint16_t bits);
float karat_f32_from_bf16(uint16_t bits);
uint16_t karat_f16_from_f32(float value);
uint16_t karat_bf16_from_f32(float value);

#endif  // KARAT_REFERENCE_NUMERICS_FLOAT_H_
