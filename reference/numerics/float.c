#include "reference/numerics/float.h"

#define F32_MAGNITUDE 0x7fffffffu
#define F32_INFINITY 0x7f800000u
#define F16_REBIAS ((127u - 15u) << 23)

// value / 2^shift, to nearest even.
static uint32_t shift_rounding(uint32_t value, int shift) {
  const uint32_t odd = (value >> shift) & 1;
  return (value + (1u << (shift - 1)) - 1 + odd) >> shift;
}

float karat_f32_from_f16(uint16_t bits) {
  const uint32_t sign = (uint32_t)(bits & 0x8000) << 16;
  const uint32_t magnitude = bits & 0x7fff;
  if (magnitude >= 0x7c00) return karat_f32_from_bits(sign | F32_INFINITY | magnitude << 13);
  if (magnitude >= 0x0400) return karat_f32_from_bits(sign | ((magnitude << 13) + F16_REBIAS));
  return karat_f32_from_bits(sign | karat_f32_bits((float)magnitude * 0x1p-24f));
}

float karat_f32_from_bf16(uint16_t bits) { return karat_f32_from_bits((uint32_t)bits << 16); }

static uint32_t f16_magnitude(uint32_t magnitude) {
  if (magnitude > F32_INFINITY) return 0x7e00;
  if (magnitude >= karat_f32_bits(0x1p16f)) return 0x7c00;
  if (magnitude >= karat_f32_bits(0x1p-14f)) return shift_rounding(magnitude - F16_REBIAS, 13);
  if (magnitude < karat_f32_bits(0x1p-25f)) return 0;
  // A subnormal counts units of 2^-24.
  return shift_rounding((magnitude & 0x7fffff) | 0x800000, 126 - (int)(magnitude >> 23));
}

uint16_t karat_f16_from_f32(float value) {
  const uint32_t bits = karat_f32_bits(value);
  return (uint16_t)(((bits >> 16) & 0x8000) | f16_magnitude(bits & F32_MAGNITUDE));
}

uint16_t karat_bf16_from_f32(float value) {
  const uint32_t bits = karat_f32_bits(value);
  if ((bits & F32_MAGNITUDE) > F32_INFINITY) return (uint16_t)((bits >> 16) | 0x40);
  return (uint16_t)shift_rounding(bits, 16);
}
