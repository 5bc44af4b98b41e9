// RAND-8 and RAND-9 are within 1 ULP of the truth: on every f32 input that a fill can produce, and
// on a sample of f64 inputs. The truth is the C library's next wider function.
#include "reference/numerics/elementary.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <stdint.h>

_Static_assert(LDBL_MANT_DIG >= 64, "the f64 oracle needs a wider type");

typedef struct worst {
  const char *name;
  int precision;
  long double ulps;
  double input;
} worst;

static void observe(worst *seen, double input, long double got, long double truth) {
  if (got == truth) return;
  const long double ulps = fabsl(got - truth) / ldexpl(1, ilogbl(truth) + 1 - seen->precision);
  g_assert_false(isnan(ulps));
  if (ulps > seen->ulps) {
    seen->ulps = ulps;
    seen->input = input;
  }
}

static void conclude(const worst seen[3]) {
  for (int i = 0; i < 3; i++) {
    g_test_message("%s: %.3Lf ULP at %a", seen[i].name, seen[i].ulps, seen[i].input);
    g_assert_cmpfloat(seen[i].ulps, >, 0.49);  // No rounded function does better.
    g_assert_cmpfloat(seen[i].ulps, <, 1);
  }
}

static void every_f32_input(void) {
  worst seen[] = {{"log", 24, 0, 0}, {"sin", 24, 0, 0}, {"cos", 24, 0, 0}};
  for (int word = 0; word < 1 << 23; word++) {
    const float uniform = (float)word * 0x1p-23f;
    const float x = fmaxf(uniform, 1e-7f);
    observe(&seen[0], x, karat_log_f32(x), log((double)x));

    // RAND-7's angle is TensorFlow's, which is a product in double.
    const float angle = fmaf(uniform, 0x1.921fb6p+2f, uniform * -0x1.777a5cp-23f);
    g_assert_true(angle == (float)(2 * G_PI * uniform));
    float sine, cosine;
    karat_sincos_f32(angle, &sine, &cosine);
    observe(&seen[1], angle, sine, sin((double)angle));
    observe(&seen[2], angle, cosine, cos((double)angle));
  }
  conclude(seen);
}

static void observe_f64(worst seen[3], uint64_t word) {
  const double uniform = (double)(word & 0xfffffffffffff) * 0x1p-52;
  const double x = fmax(uniform, 1e-7);
  observe(&seen[0], x, karat_log_f64(x), logl(x));
  const double angle = 2 * G_PI * uniform;
  double sine, cosine;
  karat_sincos_f64(angle, &sine, &cosine);
  observe(&seen[1], angle, sine, sinl(angle));
  observe(&seen[2], angle, cosine, cosl(angle));
}

static void sampled_f64_inputs(void) {
  worst seen[] = {{"log", 53, 0, 0}, {"sin", 53, 0, 0}, {"cos", 53, 0, 0}};
  for (uint64_t i = 0; i < 1 << 23; i++) {
    const uint64_t word = i * 0x9e3779b97f4a7c15 >> 12;
    observe_f64(seen, word);
    if (i % 8 == 0) observe_f64(seen, word >> (i / 8 % 24));  // Every exponent of the logarithm.
  }
  // Both sides of every octant: the zeros of sin and cos, and the ends of the reduced range.
  for (uint64_t octant = 0; octant < 8; octant++) {
    for (int step = -4096; step <= 4096; step++) observe_f64(seen, (octant << 49) + (uint64_t)step);
  }
  conclude(seen);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/elementary/every_f32_input", every_f32_input);
  g_test_add_func("/elementary/sampled_f64_inputs", sampled_f64_inputs);
  return g_test_run();
}
