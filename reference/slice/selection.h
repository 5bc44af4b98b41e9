// What either kind of slice selects from its input.
#ifndef KARAT_REFERENCE_SLICE_SELECTION_H_
#define KARAT_REFERENCE_SLICE_SELECTION_H_

#include "karat/port.h"

#define KARAT_SLICE_MAX_RANK 8

// SLICE-1: the indices start + j * step, for j below count.
typedef struct karat_range {
  int64_t start, step, count;
} karat_range;

typedef struct karat_selection {
  karat_range ranges[KARAT_SLICE_MAX_RANK];  // One for each dimension of the input.
  karat_list shape;                          // Of the output.
} karat_selection;

// Resolves the call's parameters, or returns their error.
karat_status karat_select(karat_call *call, karat_selection *selection);

// The `alignment` of either operation, and whether a number of bytes meets it (SLICE-9).
int64_t karat_slice_alignment(const karat_call *call);
bool karat_slice_is_aligned(const karat_call *call, int64_t bytes);

#endif  // KARAT_REFERENCE_SLICE_SELECTION_H_
