// The 16-bit conversions, against the definition of the formats and of rounding to nearest even.
#include "reference/numerics/float.h"

#include <glib.h>
#include <math.h>

typedef struct format {
  int fraction_bits, bias;
  uint16_t infinity;
  float (*widen)(uint16_t);
  uint16_t (*narrow)(float);
} format;

static const format f16 = {10, 15, 0x7c00, karat_f32_from_f16, karat_f16_from_f32};
static const format bf16 = {7, 127, 0x7f80, karat_f32_from_bf16, karat_bf16_from_f32};

// The infinity's pattern gives the power of two that it stands in for.
static double value_of(const format *type, int bits) {
  const int exponent = bits >> type->fraction_bits, one = 1 << type->fraction_bits;
  return ldexp(bits % one + (exponent ? one : 0),
               MAX(exponent, 1) - type->bias - type->fraction_bits);
}

static void expect_narrowed(const format *type, float value, int bits) {
  g_assert_cmphex(type->narrow(value), ==, bits);
  g_assert_cmphex(type->narrow(-value), ==, bits | 0x8000);
}

static void every_value_and_tie(gconstpointer data) {
  const format *type = data;
  for (int bits = 0; bits < type->infinity; bits++) {
    const float value = (float)value_of(type, bits);
    g_assert_cmphex(karat_f32_bits(type->widen(bits)), ==, karat_f32_bits(value));
    g_assert_cmphex(karat_f32_bits(type->widen(bits | 0x8000)), ==, karat_f32_bits(-value));
    expect_narrowed(type, value, bits);

    const float tie = (float)((value + value_of(type, bits + 1)) / 2);
    expect_narrowed(type, nextafterf(tie, 0), bits);
    expect_narrowed(type, tie, bits + bits % 2);
    expect_narrowed(type, nextafterf(tie, INFINITY), bits + 1);
  }
  expect_narrowed(type, FLT_TRUE_MIN, 0);
  expect_narrowed(type, FLT_MAX, type->infinity);
  expect_narrowed(type, INFINITY, type->infinity);
  g_assert_true(type->widen(type->infinity) == INFINITY);
  for (int bits = type->infinity + 1; bits < 0x8000; bits++)
    g_assert_true(isnan(type->widen(bits)));
  // A payload that lies wholly in the dropped bits must not become an infinity.
  g_assert_true(isnan(type->widen(type->narrow(karat_f32_from_bits(0x7f800001)))));
  g_assert_true(isnan(type->widen(type->narrow(karat_f32_from_bits(0xffffffff)))));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_data_func("/float/f16", &f16, every_value_and_tie);
  g_test_add_data_func("/float/bf16", &bf16, every_value_and_tie);
  return g_test_run();
}
