// The order that sparse_reorder puts rows in.
#ifndef KARAT_ACCELERATED_SHARED_ROW_SORT_H_
#define KARAT_ACCELERATED_SHARED_ROW_SORT_H_

#include "karat/port.h"

// 0 if there is nothing to sort.
size_t karat_sort_scratch_bytes(const karat_call *call);

// The numbers of the rows, in sorted order. They lie in the call's scratch.
const uint64_t *karat_sorted_rows(const karat_call *call);

#endif  // KARAT_ACCELERATED_SHARED_ROW_SORT_H_
