// The planted port's tests of sparse indices.
#ifndef KARAT_CONFORMANCE_FAMILIES_SPARSE_PLANTED_KERNEL_H_
#define KARAT_CONFORMANCE_FAMILIES_SPARSE_PLANTED_KERNEL_H_

#include "karat/port.h"

bool karat_planted_in_bounds(const karat_call *call, int64_t row);

// Negative if row a is less than row b, and zero if they are equal.
int karat_planted_compare(const karat_call *call, int64_t a, int64_t b);

karat_status karat_planted_validate(karat_call *call);

static inline const int64_t *karat_row_at(const karat_call *call, int64_t row) {
  return (const int64_t *)call->inputs[0].data + row * call->params.sparse.shape.length;
}

#endif  // KARAT_CONFORMANCE_FAMILIES_SPARSE_PLANTED_KERNEL_H_
