// The bound of docs/spec/bounds.md on a norm.
#ifndef KARAT_CONFORMANCE_FAMILIES_NORM_TRUTH_H_
#define KARAT_CONFORMANCE_FAMILIES_NORM_TRUTH_H_

#include "conformance/judge/comparison.h"

void karat_rms_norm_truth(const karat_call *planned, int output, bool flushes, double *value,
                          double *error);

#endif  // KARAT_CONFORMANCE_FAMILIES_NORM_TRUTH_H_
