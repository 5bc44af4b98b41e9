// What a bound allows for arithmetic that is narrower than f32: by default, or as it is declared.
#ifndef KARAT_CONFORMANCE_JUDGE_NARROWING_H_
#define KARAT_CONFORMANCE_JUDGE_NARROWING_H_

#include <math.h>

#include "conformance/judge/comparison.h"

// The bits that are right by default: relative ones of exp and tanh, and absolute ones of erf.
enum { KARAT_EXP_BITS = 18, KARAT_TANH_BITS = 16, KARAT_ERF_BITS = 19 };

static inline double karat_function_error(karat_narrowing declared, int64_t default_bits) {
  return ldexp(
      1, -(int)(declared.function_bits ? MIN(declared.function_bits, default_bits) : default_bits));
}

// The largest relative error of one addition.
static inline double karat_sum_roundoff(karat_narrowing declared) {
  return ldexp(1, -(int)(declared.accumulator_bits ? MIN(declared.accumulator_bits, 24) : 24));
}

// The share that a factor may lose.
static inline double karat_operand_share(karat_narrowing declared) {
  return declared.operand_bits && declared.operand_bits < 24
             ? ldexp(1, 1 - (int)declared.operand_bits)
             : 0;
}

// A number that a kernel may round to the output's type before it goes on.
typedef struct karat_interim {
  double value, error;
} karat_interim;

// Whether an element of the first output is interim * factor + addend, where the interim has been
// rounded so, and perhaps the product too. Each way has few results, so admitting them one by one
// hides no other error, as a wider bound would.
bool karat_is_near_once_rounded(const karat_comparison *comparison, int64_t index,
                                karat_interim interim, double factor, double addend);

#endif  // KARAT_CONFORMANCE_JUDGE_NARROWING_H_
