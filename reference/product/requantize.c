// PROD-9.
#include <math.h>

#include "reference/product/terms.h"

#define FAR 512  // From here on, every y gives the same output.

// value / 2^shift rounded down, without shifting a negative number.
static int64_t floor_shift(int64_t value, int shift) {
  return value < 0 ? -1 - ((-1 - value) >> shift) : value >> shift;
}

static int64_t with_ties_up(int64_t value, int shift) {
  return floor_shift(value + (INT64_C(1) << shift) / 2, shift);
}

static int64_t in_f32(int32_t sum, float multiplier) {
  const float y = (float)sum * multiplier;
  if (isnan(y)) return 0;
  if (fabsf(y) > FAR) return y < 0 ? -FAR : FAR;
  return (int64_t)(y + 0x1.8p23f - 0x1.8p23f);  // Which leaves no bits for a fraction.
}

// The multiplier is a whole number of 24 bits times 2^(e - 24).
static int64_t in_integers(int32_t sum, float multiplier, bool twice) {
  const uint32_t bits = karat_f32_bits(multiplier);
  const int e = (int)(bits >> 23 & 0xff) - 126;
  if (e < -32) return 0;
  const int64_t magnitude = 0x800000 | (bits & 0x7fffff),
                product = sum * (multiplier < 0 ? -magnitude : magnitude);
  if (e >= 24) return product;  // It is 0, or far.
  if (!twice || e >= 0) return with_ties_up(product, 24 - e);
  const int64_t t = with_ties_up(product, 24);
  return t < 0 ? -with_ties_up(-t, -e) : with_ties_up(t, -e);
}

int8_t karat_requantize(const karat_conv_params *params, int32_t sum, float multiplier) {
  const int64_t y = params->rounding == KARAT_ROUNDING_FLOAT || !isfinite(multiplier)
                        ? in_f32(sum, multiplier)
                        : in_integers(sum, multiplier, params->rounding == KARAT_ROUNDING_DOUBLE);
  const int64_t output = y + params->output_zero_point;
  if (output < INT8_MIN) return INT8_MIN;
  return (int8_t)(output > INT8_MAX ? INT8_MAX : output);
}
