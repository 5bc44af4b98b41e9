// What the family's definition is made of.
#ifndef KARAT_CONFORMANCE_FAMILIES_ACTIVATION_ACTIVATION_H_
#define KARAT_CONFORMANCE_FAMILIES_ACTIVATION_ACTIVATION_H_

#include "conformance/judge/failure.h"

bool karat_fill_activation(karat_call *call, int input, const char *kind, karat_rng *rng);

bool karat_activation_bound(karat_comparison *comparison);

// What a library may compute in the place of the call's function.
typedef enum karat_activation_reading {
  KARAT_AS_ASKED,
  KARAT_AS_ERF,
  KARAT_AS_TANH,
  KARAT_AS_QUICK_GELU,
  KARAT_AS_SWAPPED,
  KARAT_AS_HALF_TABLE
} karat_activation_reading;
void karat_judge_activation(karat_comparison *comparison, unsigned reading);

extern const karat_clue karat_activation_clues[];
extern const karat_convention karat_activation_conventions[];

#endif  // KARAT_CONFORMANCE_FAMILIES_ACTIVATION_ACTIVATION_H_
