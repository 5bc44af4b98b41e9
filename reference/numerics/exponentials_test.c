// The errors that the spec states for exp2, log, erf and tanh. The argument says how far apart the
// inputs' bits are, and with 1 it takes every f32. The truth is the C library's, in double.
#include "reference/numerics/exponentials.h"

#include <glib.h>

typedef struct function {
  const char *name;
  float from, to;  // The range of its magnitude, and its sign.
  double (*error)(float x);
  double limit;
} function;

static double ulps(double got, double truth) {
  int exponent;
  (void)frexp(fmax(fabs(truth), FLT_MIN), &exponent);
  return fabs(got - truth) / karat_f64_from_bits((uint64_t)(1023 + exponent - 24) << 52);
}

static double exp2_error(float x) {
  if (x < -126) return karat_exp2_f32(x) == 0 ? 0 : INFINITY;
  return ulps(karat_exp2_f32(x), exp2((double)x));
}

static double log_error(float x) { return ulps(karat_log_f32(x), log((double)x)); }

// In units of 2^-24.
static double erf_error(float a) {
  return fabs(2.0 * karat_normal_tail_f32(a) - (a > 30 ? 0 : erfc(a / G_SQRT2))) * 0x1p24;
}

static double tanh_error(float x) {
  const float got = karat_tanh_f32(x);
  return karat_tanh_f32(-x) == -got ? ulps(got, tanh((double)x)) : INFINITY;
}

static uint32_t spacing;

static void has_its_stated_error(const void *data) {
  const function *tested = data;
  double worst = 0;
  float where = 0;
  for (uint32_t bits = karat_f32_bits(tested->from); bits <= karat_f32_bits(tested->to);
       bits += spacing) {
    const double error = tested->error(karat_f32_from_bits(bits));
    if (isnan(error) || error > worst) worst = error, where = karat_f32_from_bits(bits);
  }
  g_test_message("%s: %.3f at %a", tested->name, worst, where);
  g_assert_cmpfloat(worst, >, 0.49);  // No rounded function does better.
  g_assert_cmpfloat(worst, <=, tested->limit);
}

static void nans_stay(void) {
  for (uint32_t payload = 1; payload < 1 << 23; payload += spacing) {
    const float nan = karat_f32_from_bits(payload << 31 | KARAT_F32_INFINITY | payload);
    g_assert_true(isnan(karat_exp2_f32(nan)) && isnan(karat_log_of_sum(nan)) &&
                  isnan(karat_normal_tail_f32(nan)) && isnan(karat_tanh_f32(nan)));
  }
}

int main(int argc, char **argv) {
  static const function functions[] = {{"/exp2", -0.0f, -INFINITY, exp2_error, 0.88},
                                       {"/log", FLT_MIN, FLT_MAX, log_error, 1.52},
                                       {"/erf", 0, INFINITY, erf_error, 2.26},
                                       {"/tanh", 0, INFINITY, tanh_error, 3.51}};
  g_test_init(&argc, &argv, NULL);
  g_assert_cmpint(argc, ==, 2);
  spacing = (uint32_t)g_ascii_strtoull(argv[1], NULL, 10);
  for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
    g_test_add_data_func(functions[i].name, &functions[i], has_its_stated_error);
  g_test_add_func("/nans_stay", nans_stay);
  return g_test_run();
}
