// How far the data lets different outputs have the same rounding errors (docs/spec/bounds.md).
#ifndef KARAT_CONFORMANCE_FAMILIES_WINOGRAD_CORRELATION_H_
#define KARAT_CONFORMANCE_FAMILIES_WINOGRAD_CORRELATION_H_

#include "conformance/families/winograd/estimate.h"

// Each is a share of an error's variance, from 0 to 1. A column is an index of the output's last
// dimension, and a row is one of all the others together.
typedef struct karat_correlation {
  double in_column, in_row, overall;
} karat_correlation;

karat_correlation karat_correlation_of(const karat_call *call);

// For each output, how many have its true sum, but for the sign and a power of two. Those have
// probably added the same terms, and made the same errors. The caller frees the result.
double *karat_count_repeats(const karat_call *call, const karat_estimate *estimates);

#endif  // KARAT_CONFORMANCE_FAMILIES_WINOGRAD_CORRELATION_H_
