// What the family's definition is made of.
#ifndef KARAT_CONFORMANCE_FAMILIES_SOFTMAX_SOFTMAX_H_
#define KARAT_CONFORMANCE_FAMILIES_SOFTMAX_SOFTMAX_H_

#include "conformance/judge/failure.h"

bool karat_fill_softmax(karat_call *call, int input, const char *kind, karat_rng *rng);

bool karat_softmax_bound(karat_comparison *comparison);

extern const karat_clue karat_softmax_clues[];
extern const karat_convention karat_softmax_conventions[];

#endif  // KARAT_CONFORMANCE_FAMILIES_SOFTMAX_SOFTMAX_H_
