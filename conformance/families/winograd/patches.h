// The bound on a large convolution, from the parts of it that are furthest from the reference
// (docs/spec/bounds.md). The analysis of a whole layer would take many seconds.
#ifndef KARAT_CONFORMANCE_FAMILIES_WINOGRAD_PATCHES_H_
#define KARAT_CONFORMANCE_FAMILIES_WINOGRAD_PATCHES_H_

#include "conformance/judge/comparison.h"

// Whether the comparison is of a convolution that is large enough, on data that is even enough.
bool karat_is_judged_in_patches(const karat_comparison *comparison);

// Has each of those parts judged as a convolution of its own.
void karat_judge_patches(karat_comparison *comparison, void (*judge)(karat_comparison *part));

#endif  // KARAT_CONFORMANCE_FAMILIES_WINOGRAD_PATCHES_H_
