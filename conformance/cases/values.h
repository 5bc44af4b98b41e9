// The data of cases. It comes from integer arithmetic and exactly rounded conversions alone, so it
// is the same on every machine.
#ifndef KARAT_CONFORMANCE_CASES_VALUES_H_
#define KARAT_CONFORMANCE_CASES_VALUES_H_

#include "karat/port.h"

typedef struct karat_rng {
  uint64_t state;
} karat_rng;

karat_rng karat_rng_from(const char *text);
uint64_t karat_rng_next(karat_rng *rng);
int64_t karat_rng_below(karat_rng *rng, int64_t limit);

// Any bit patterns, signalling NaNs among them; but only 0 and 1 in a bool.
void karat_fill_bits(karat_tensor *tensor, karat_rng *rng);

// Kinds of f32, f16, bf16 or fp8 data.
typedef enum karat_pattern {
  KARAT_BELL,      // Near a standard normal, with every bit of the significand in use.
  KARAT_NEGATIVE,  // Exposes a maximum that starts from 0, and padding that counts as 0.
  KARAT_OFFSET,    // About 4 +- 1: long sums grow, and transforms cancel.
  KARAT_RISING,    // Each value tells its position.
  KARAT_FALLING,
  KARAT_TIES,  // Few distinct values.
  KARAT_ONES,
  KARAT_ZERO,
  KARAT_MINUS_ZERO,
  KARAT_BOTH_ZEROS,
  KARAT_SUBNORMAL,
  KARAT_TINY,      // Just above the subnormals, so that results fall among them.
  KARAT_NEAR_MAX,  // Near the largest number, of either sign.
  KARAT_LOWEST,    // The most negative finite number.
  KARAT_WIDE,      // Magnitudes far apart.
  KARAT_CANCEL,    // Large values of one magnitude and either sign, among small ones.
  KARAT_SPECIALS,  // A bell, with infinities, NaNs, zeros and subnormals strewn in.
  KARAT_PLUS_INFINITY,
  KARAT_MINUS_INFINITY,
  KARAT_NAN,  // Quiet and signalling, of either sign.
  KARAT_BITS,
  KARAT_COUNTING,  // Element i has i in each 16 bits: every f16 or bf16, next to its neighbours.
  // The rest are what networks hold. Only large cases and the user's own calls have them.
  KARAT_RELU,       // A bell whose negative half is zero, so that maxima tie.
  KARAT_PIXELS,     // Whole numbers from 0 to 255, whose sums are exact in any order.
  KARAT_THOUSANDS,  // About 8,192 +- 2,048: a sum of nine overflows in f16.
  KARAT_PATTERN_COUNT
} karat_pattern;

extern const char *const karat_pattern_names[KARAT_PATTERN_COUNT];

void karat_set_pattern(karat_tensor *tensor, int64_t index, karat_pattern pattern, karat_rng *rng);
void karat_fill_pattern(karat_tensor *tensor, karat_pattern pattern, karat_rng *rng);

// The same, but quick for a large tensor: the values repeat with a prime period, so that an offset
// which is wrong by any usual pitch or power of two lands on another value.
void karat_repeat_pattern(karat_tensor *tensor, karat_pattern pattern, karat_rng *rng);

// The first period of such a tensor, as a tensor; and its copying to the rest.
karat_tensor karat_period_of(const karat_tensor *tensor);
void karat_repeat_period(karat_tensor *tensor);

#endif  // KARAT_CONFORMANCE_CASES_VALUES_H_
