// What the family's definition is made of.
#ifndef KARAT_CONFORMANCE_FAMILIES_NORM_NORM_H_
#define KARAT_CONFORMANCE_FAMILIES_NORM_NORM_H_

#include "conformance/judge/failure.h"

bool karat_fill_norm(karat_call *call, int input, const char *kind, karat_rng *rng);

bool karat_norm_bound(karat_comparison *comparison);

// Other libraries' norms, as a set.
enum {
  KARAT_EPSILON_OUTSIDE = 1,
  KARAT_ONE_PLUS_WEIGHT = 2,
  KARAT_UNBIASED = 4,
  KARAT_FROM_SQUARES = 8
};
void karat_judge_norm(karat_comparison *comparison, unsigned reading);

extern const karat_clue karat_norm_clues[];
extern const karat_convention karat_norm_conventions[];

#endif  // KARAT_CONFORMANCE_FAMILIES_NORM_NORM_H_
