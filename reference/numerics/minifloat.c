#include "reference/numerics/minifloat.h"

#include <math.h>

#include "reference/numerics/float.h"

// QUANT-6 sends a NaN to +6.
const karat_minifloat karat_e2m1 = {1, 1, .sign = 8, .largest = 7, .nan = 7};

const karat_minifloat *karat_minifloat_of(karat_dtype dtype) {
  static const karat_minifloat types[KARAT_DTYPE_COUNT] = {
      [KARAT_F8_E4M3] = {3, 7, .sign = 0x80, .largest = 0x7e, .nan = 0x7f},
      [KARAT_F8_E5M2] = {2, 15, .sign = 0x80, .largest = 0x7b, .nan = 0x7e, .has_infinity = true},
      [KARAT_F8_E4M3FNUZ] = {3, 8, .sign = 0x80, .largest = 0x7f, .nan = 0x80},
      [KARAT_F8_E5M2FNUZ] = {2, 16, .sign = 0x80, .largest = 0x7f, .nan = 0x80},
  };
  return &types[dtype];
}

// QUANT-1.
static float magnitude_of(const karat_minifloat *type, int code) {
  if (code > type->largest) return type->has_infinity && code == type->largest + 1 ? INFINITY : NAN;
  const int one = 1 << type->fraction_bits, exponent = code >> type->fraction_bits,
            fraction = code & (one - 1);
  const float unit = karat_f32_power((exponent ? exponent : 1) - type->bias - type->fraction_bits);
  return (float)(exponent ? one + fraction : fraction) * unit;
}

float karat_f32_from_minifloat(const karat_minifloat *type, uint8_t code) {
  if (code == type->sign && code == type->nan) return NAN;
  const float magnitude = magnitude_of(type, code & (type->sign - 1));
  return code & type->sign ? -magnitude : magnitude;
}

// QUANT-2. Codes go on past the largest, as if the exponent had more bits.
static uint32_t nearest_code(const karat_minifloat *type, uint32_t magnitude) {
  const int exponent = (int)(magnitude >> 23) - 127 + type->bias, shift = 23 - type->fraction_bits;
  if (exponent > 0)
    return karat_shift_rounding((uint32_t)exponent << 23 | (magnitude & 0x7fffff), shift);
  if (exponent < -type->fraction_bits) return 0;
  return karat_shift_rounding(0x800000 | (magnitude & 0x7fffff), shift + 1 - exponent);
}

uint8_t karat_minifloat_from_f32(const karat_minifloat *type, float value, bool saturate) {
  if (isnan(value)) return type->nan;
  uint32_t code = nearest_code(type, karat_f32_bits(value) & KARAT_F32_MAGNITUDE);
  if (code > type->largest) {  // QUANT-3.
    if (!saturate && !type->has_infinity) return type->nan;
    code = saturate ? type->largest : type->largest + 1u;
  }
  const uint32_t negative = code | type->sign;
  return (uint8_t)(signbit(value) && negative != type->nan ? negative : code);
}

float karat_load_8_bits(const karat_tensor *tensor, int64_t index) {
  const uint8_t code = ((const uint8_t *)tensor->data)[index];
  if (tensor->dtype != KARAT_F8_E8M0)
    return karat_f32_from_minifloat(karat_minifloat_of(tensor->dtype), code);
  if (code == 0xff) return NAN;
  return code == 0 ? 0x1p-127f : karat_f32_power(code - 127);
}
