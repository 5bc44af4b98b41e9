// SOFT-2's exp2, and the functions that are made from it. Those that take several vectors take each
// step on all of them before the next, since one vector's chain is too long for the CPU to overlap.
#ifndef KARAT_ACCELERATED_X86_EXPONENTIALS_H_
#define KARAT_ACCELERATED_X86_EXPONENTIALS_H_

#include <math.h>

#include "accelerated/x86/vector.h"
#include "reference/numerics/coefficients.h"

#define MOST_TOGETHER 4
#define LOG2E (karat_log2e_f32_terms[0])
#define WHOLE_SHIFT 0x1.8p23f  // Adding it rounds to an integer, which is then the low bits.

#define POLYNOMIALS(terms, count, x, sums) \
  polynomials(terms, sizeof(terms) / sizeof(float), count, x, sums)

SPECIALISED void polynomials(const float *terms, size_t length, int count, const floats *x,
                             floats *sums) {
  UNROLLED for (int i = 0; i < count; i++) sums[i] = splat(terms[0]);
  UNROLLED for (size_t term = 1; term < length; term++) {
    UNROLLED for (int i = 0; i < count; i++) {
      floats sum = fused(sums[i], x[i], splat(terms[term]));
      KEEP_ORDER(sum);
      sums[i] = sum;
    }
  }
}

// SOFT-2's f, and its 2^n.
static inline floats reduce_exponent(floats x, floats *power) {
  const floats shifted = x + WHOLE_SHIFT;
  *power = (floats)(((words)shifted + 127) << 23);
  return x - (shifted - WHOLE_SHIFT);
}

// In place, for x <= 0.
SPECIALISED void exp2_each(int count, floats *x) {
  floats fractions[MOST_TOGETHER], powers[MOST_TOGETHER], sums[MOST_TOGETHER];
  UNROLLED for (int i = 0; i < count; i++) {
    const ints tiny = x[i] < -126;
    fractions[i] = unless(tiny, reduce_exponent(x[i], &powers[i]));
    powers[i] = unless(tiny, powers[i]);
  }
  POLYNOMIALS(karat_exp2_f32_terms, count, fractions, sums);
  UNROLLED for (int i = 0; i < count; i++) x[i] =
      fused(sums[i], fractions[i], splat(1)) * powers[i];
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
  return by_sign(is_nan(x), x, head + fused(sum, f * f, exponent * karat_ln2_f32_terms[1]));
}

// ATT-4.
static inline floats hyperbolic_tangent(floats x) {
  floats power, sum;
  const floats f = reduce_exponent(magnitude(x) * (-2 * LOG2E), &power);
  POLYNOMIALS(karat_exp2_f32_terms, 1, &f, &sum);
  const floats t = fused(sum * f, power, power - 1);
  const floats size = by_sign(magnitude(x) > 10, splat(1), magnitude(t / (2 + t)));
  return (floats)((words)size | ((words)x & 0x80000000));
}

#endif  // KARAT_ACCELERATED_X86_EXPONENTIALS_H_
