// Sparse indices, a row at a time.
#ifndef KARAT_ACCELERATED_SHARED_SPARSE_ROWS_H_
#define KARAT_ACCELERATED_SHARED_SPARSE_ROWS_H_

#include <string.h>

#include "accelerated/shared/loops.h"
#include "karat/port.h"

typedef struct matrix {
  const int64_t *indices, *extents;
  int64_t rank;
  int64_t order[KARAT_MAX_RANK];
} matrix;

static inline matrix matrix_of(const karat_call *call) {
  const karat_sparse_params *params = &call->params.sparse;
  matrix rows = {call->inputs[0].data, params->shape.at, params->shape.length, {0}};
  for (int64_t i = 0; i < rows.rank; i++)
    rows.order[i] = call->op == KARAT_SPARSE_TO_DENSE ? i : params->order.at[i];
  return rows;
}

// SPARSE-4 to SPARSE-6.
static inline karat_status fault_of(const matrix *rows, int64_t row) {
  const int64_t start = row * rows->rank;
  for (int64_t dim = 0; dim < rows->rank; dim++) {
    if ((uint64_t)rows->indices[start + dim] >= (uint64_t)rows->extents[dim])
      return KARAT_OUT_OF_BOUNDS;
  }
  if (row == 0) return KARAT_OK;
  for (int64_t i = 0; i < rows->rank; i++) {
    const int64_t *coordinate = &rows->indices[start + rows->order[i]];
    const int64_t before =
        coordinate[-rows->rank];  // It may be anything, if another thread has that row.
    if (*coordinate != before) return *coordinate > before ? KARAT_OK : KARAT_OUT_OF_ORDER;
  }
  return KARAT_REPEATED;
}

// In row order, so that the last duplicate wins (SPARSE-8). False at a row that is out of bounds.
SPECIALISED bool scatter_sized(const karat_call *call, size_t size) {
  const int64_t entries = call->inputs[0].shape.at[0], rank = call->params.sparse.shape.length;
  const int64_t *extents = call->params.sparse.shape.at;
  const uint64_t *indices = call->inputs[0].data;
  const char *values = call->inputs[1].data;
  char *output = call->outputs[0].data;
  for (int64_t row = 0; row < entries; row++) {
    uint64_t position = 0;
    for (int64_t dim = 0; dim < rank; dim++) {
      const uint64_t coordinate = indices[row * rank + dim], extent = extents[dim];
      if (coordinate >= extent) return false;
      position = position * extent + coordinate;
    }
    memcpy(output + position * size, values + row * size, size);
  }
  return true;
}

static inline bool scatter(const karat_call *call) {
  const size_t size = karat_dtype_size(call->outputs[0].dtype);
  return size == 1   ? scatter_sized(call, 1)
         : size == 2 ? scatter_sized(call, 2)
         : size == 4 ? scatter_sized(call, 4)
                     : scatter_sized(call, 8);
}

#endif  // KARAT_ACCELERATED_SHARED_SPARSE_ROWS_H_
