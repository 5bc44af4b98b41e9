#include <stdlib.h>

#include "reference/element.h"
#include "reference/kernels.h"
#include "reference/plan.h"

static int64_t entry_count(const karat_call *call) { return call->inputs[0].shape.at[0]; }

static int64_t coordinate(const karat_call *call, int64_t row, int64_t dim) {
  const int64_t *indices = call->inputs[0].data;
  return indices[row * call->params.sparse.shape.length + dim];
}

// SPARSE-4.
static bool in_bounds(const karat_call *call, int64_t row) {
  const karat_list *shape = &call->params.sparse.shape;
  for (int64_t dim = 0; dim < shape->length; dim++) {
    if (coordinate(call, row, dim) < 0 || coordinate(call, row, dim) >= shape->at[dim])
      return false;
  }
  return true;
}

// Negative if row a is less than row b, and zero if they are equal.
static int compare_rows(const karat_call *call, int64_t a, int64_t b) {
  const karat_sparse_params *params = &call->params.sparse;
  for (int64_t i = 0; i < params->shape.length; i++) {
    const int64_t dim = call->op == KARAT_SPARSE_TO_DENSE ? i : params->order.at[i];
    if (coordinate(call, a, dim) < coordinate(call, b, dim)) return -1;
    if (coordinate(call, a, dim) > coordinate(call, b, dim)) return 1;
  }
  return 0;
}

static karat_status refuse_row(karat_call *call, karat_status status, int64_t row) {
  call->error_index = row;
  return karat_refuse(call, status, "row %" PRId64 " is the first bad one", row);
}

// SPARSE-3.
karat_status karat_screen_sparse_validate(karat_call *call) {
  for (int64_t row = 0; row < entry_count(call); row++) {
    if (!in_bounds(call, row)) return refuse_row(call, KARAT_OUT_OF_BOUNDS, row);
    if (row == 0) continue;
    const int comparison = compare_rows(call, row, row - 1);
    if (comparison < 0) return refuse_row(call, KARAT_OUT_OF_ORDER, row);  // SPARSE-5.
    if (comparison == 0) return refuse_row(call, KARAT_REPEATED, row);     // SPARSE-6.
  }
  return KARAT_OK;
}

// SPARSE-7 and SPARSE-8.
karat_status karat_screen_sparse_to_dense(karat_call *call) {
  if (call->params.sparse.validate_indices) return karat_screen_sparse_validate(call);
  for (int64_t row = 0; row < entry_count(call); row++) {
    if (!in_bounds(call, row)) return refuse_row(call, KARAT_SCATTER_OUT_OF_BOUNDS, row);
  }
  return KARAT_OK;
}

// SPARSE-7. Writing in row order lets the last duplicate win (SPARSE-8).
karat_status karat_run_sparse_to_dense(karat_call *call) {
  karat_tensor *output = &call->outputs[0];
  const int64_t count = karat_element_count(output);
  for (int64_t i = 0; i < count; i++) karat_move(output, i, &call->inputs[2], 0);

  for (int64_t row = 0; row < entry_count(call); row++) {
    int64_t position = 0;
    for (int64_t dim = 0; dim < output->shape.length; dim++) {
      position = position * output->shape.at[dim] + coordinate(call, row, dim);
    }
    karat_move(output, position, &call->inputs[1], row);
  }
  return KARAT_OK;
}

// qsort passes no context, so each entry carries it.
typedef struct entry {
  const karat_call *call;
  int64_t row;
} entry;

// SPARSE-9: the row number breaks ties, which makes any sort stable.
static int compare_entries(const void *first, const void *second) {
  const entry *a = first, *b = second;
  const int comparison = compare_rows(a->call, a->row, b->row);
  return comparison ? comparison : (a->row > b->row) - (a->row < b->row);
}

karat_status karat_run_sparse_reorder(karat_call *call) {
  const int64_t count = entry_count(call), rank = call->params.sparse.shape.length;
  entry *entries = calloc((size_t)count, sizeof *entries);
  if (!entries) return karat_refuse(call, KARAT_FAILED, "out of memory");
  for (int64_t row = 0; row < count; row++) entries[row] = (entry){call, row};
  qsort(entries, (size_t)count, sizeof *entries, compare_entries);

  int64_t *indices = call->outputs[0].data;
  for (int64_t row = 0; row < count; row++) {
    for (int64_t dim = 0; dim < rank; dim++) {
      indices[row * rank + dim] = coordinate(call, entries[row].row, dim);
    }
    karat_move(&call->outputs[1], row, &call->inputs[1], entries[row].row);
  }
  free(entries);
  return KARAT_OK;
}
