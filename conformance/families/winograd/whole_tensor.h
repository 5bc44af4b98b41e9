// Tests of a whole Winograd result for the shapes that bugs give to its error
// (docs/spec/bounds.md).
#ifndef KARAT_CONFORMANCE_FAMILIES_WINOGRAD_WHOLE_TENSOR_H_
#define KARAT_CONFORMANCE_FAMILIES_WINOGRAD_WHOLE_TENSOR_H_

#include "conformance/families/winograd/estimate.h"

// Fails a result whose error has such a shape, and says which. To one that has failed already it
// adds only a shape that accounts for most of the error.
void karat_judge_whole_tensor(karat_comparison *comparison, const karat_estimate *estimates);

#endif  // KARAT_CONFORMANCE_FAMILIES_WINOGRAD_WHOLE_TENSOR_H_
