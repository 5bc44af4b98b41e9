// exp2, and the functions that are made from it, as fixed sequences of add, multiply and fma. Each
// gives a NaN for a NaN. exponentials_test.c measures their errors on every f32.
#ifndef KARAT_REFERENCE_NUMERICS_EXPONENTIALS_H_
#define KARAT_REFERENCE_NUMERICS_EXPONENTIALS_H_

#include "reference/numerics/coefficients.h"
#include "reference/numerics/elementary.h"
#include "reference/numerics/float.h"

#define KARAT_LOG2E (karat_log2e_f32_terms[0])

// x = n + fraction, with a whole n from -126 to 0. `power` is 2^n.
typedef struct karat_reduced {
  float power, fraction;
} karat_reduced;

static inline karat_reduced karat_reduce(float x) {
  const float integer_shift = 0x1.8p23f, shifted = x + integer_shift;  // Its last bits are n.
  return (karat_reduced){karat_f32_from_bits((karat_f32_bits(shifted) + 127) << 23),
                         x - (shifted - integer_shift)};
}

// SOFT-2, for x <= 0: 2^x = 2^n (1 + f P(f)). No result is subnormal.
static inline float karat_exp2_f32(float x) {
  if (x < -126) return 0;
  const karat_reduced r = karat_reduce(x);
  return fmaf(KARAT_POLYNOMIAL(karat_exp2_f32_terms, r.fraction), r.fraction, 1) * r.power;
}

static inline float karat_exp_f32(float x) { return karat_exp2_f32(x * KARAT_LOG2E); }

// SOFT-4, for a sum of exponentials.
static inline float karat_log_of_sum(float sum) { return isnan(sum) ? sum : karat_log_f32(sum); }

// ACT-2, for a >= 0: the normal distribution's tail, (1 - erf(a / sqrt 2)) / 2 = 2^(a T(a) - 1).
static inline float karat_normal_tail_f32(float a) {
  return a > 6 ? 0 : karat_exp2_f32(fmaf(KARAT_POLYNOMIAL(karat_tail_f32_terms, a), a, -1));
}

// ATT-4: with m = exp(-2 |x|) - 1, tanh |x| = -m / (2 + m). The polynomial of exp2 gives m without
// cancellation, so the error stays relative near 0.
static inline float karat_tanh_f32(float x) {
  if (fabsf(x) > 10) return copysignf(1, x);
  const karat_reduced r = karat_reduce(fabsf(x) * (-2 * KARAT_LOG2E));
  const float m =
      fmaf(KARAT_POLYNOMIAL(karat_exp2_f32_terms, r.fraction) * r.fraction, r.power, r.power - 1);
  return copysignf(m / (2 + m), x);
}

#endif  // KARAT_REFERENCE_NUMERICS_EXPONENTIALS_H_
