// SOFT-2's exp2, and the functions that are made from it. Those that take several vectors take each
// step on all of them before the next, since one vector's chain is too long for the CPU to overlap.
#ifndef KARAT_ACCELERATED_CPU_EXPONENTIALS_H_
#define KARAT_ACCELERATED_CPU_EXPONENTIALS_H_

#include <math.h>

#include "accelerated/cpu/vector.h"
#include "reference/numerics/coefficients.h"

#define MOST_TOGETHER 8
#define LOG2E (karat_log2e_f32_terms[0])

#define POLYNOMIALS(terms, count, x, sums) \
  polynomials(terms, sizeof(terms) / sizeof(float), count, x, sums)

SPECIALISED void polynomials(const float *terms, size_t length, int count, const floats *x,
                             floats *sums) {
  UNROLLED for (int i = 0; i < count; i++) sums[i] = splat(terms[0]);
  UNROLLED for (size_t at = 1; at < length; at++) {
    UNROLLED for (int i = 0; i < count; i++) {
      floats sum = fused(sums[i], x[i], splat(terms[at]));
      KEEP_ORDER(sum);
      sums[i] = sum;
    }
  }
}

// SOFT-2's f. Adding `exponent` to the bits of a number multiplies it by 2^n, or for a NaN by 1.
static inline floats reduce_exponent(floats x, words *exponent) {
  const words n = nearest_whole(x);
  *exponent = n << 23;
  return x - to_floats((ints)n);
}

// In place, for x <= 0.
SPECIALISED void exp2_each(int count, floats *x) {
  floats sums[MOST_TOGETHER];
  words exponents[MOST_TOGETHER];
  // The bits of 1 with an exponent of -127 are those of +0.
  UNROLLED for (int i = 0; i < count; i++) x[i] =
      reduce_exponent(blend(x[i] < -126, splat(-127), x[i]), &exponents[i]);
  POLYNOMIALS(karat_exp2_f32_terms, count, x, sums);
  UNROLLED for (int i = 0; i < count; i++) x[i] =
      (floats)((words)fused(sums[i], x[i], splat(1)) + exponents[i]);
}

static inline floats exponential(floats x) {
  x *= LOG2E;
  exp2_each(1, &x);
  return x;
}

// SOFT-4, for positive normal numbers and NaNs.
static inline floats logarithm(floats x) {
  const uint32_t root_half = 0x3f3504f3;
  const words shifted = (words)x + (0x3f800000 - root_half);
  const floats exponent = to_floats((ints)(shifted >> 23) - 127);
  const floats f = (floats)((shifted & 0x7fffff) + root_half) - 1;
  floats sum;
  POLYNOMIALS(karat_log_f32_terms, 1, &f, &sum);
  const floats head = fused(exponent, splat(karat_ln2_f32_terms[0]), f);
  return blend(is_nan(x), x, head + fused(sum, f * f, exponent * karat_ln2_f32_terms[1]));
}

// ATT-4.
static inline floats hyperbolic_tangent(floats x) {
  floats sum;
  words exponent;
  const floats f = reduce_exponent(magnitude(x) * (-2 * LOG2E), &exponent),
               power = (floats)((words)splat(1) + exponent);
  POLYNOMIALS(karat_exp2_f32_terms, 1, &f, &sum);
  const floats t = fused(sum * f, power, power - 1);
  const floats size = blend(magnitude(x) > 10, splat(1), magnitude(t / (2 + t)));
  return (floats)((words)size | ((words)x & 0x80000000));
}

#endif  // KARAT_ACCELERATED_CPU_EXPONENTIALS_H_
