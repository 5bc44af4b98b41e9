// What the faults of this round share.
#ifndef KARAT_CONFORMANCE_PLANTED_BLIND_ROUND11_SHARED_H_
#define KARAT_CONFORMANCE_PLANTED_BLIND_ROUND11_SHARED_H_

#include <math.h>

#include "conformance/planted/blind/blind.h"

static inline int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t tiles_of(int64_t items, int64_t tile) {
  return tile > 0 ? (items + tile - 1) / tile : 0;
}

static inline karat_dtype type_of(const karat_call *call) { return call->inputs[0].dtype; }
static inline bool is_16_bits(const karat_call *call) { return type_of(call) != KARAT_F32; }
static inline int64_t count_of(const karat_call *call) {
  return karat_element_count(&call->inputs[0]);
}

// The elements in a vector of 16 bytes.
static inline int64_t lanes_of(const karat_call *call) { return is_16_bits(call) ? 8 : 4; }

// How many elements lie between this one and the next boundary of 16 bytes.
static inline int64_t peel_of(const karat_tensor *tensor, int64_t index) {
  const size_t size = karat_dtype_size(tensor->dtype);
  return (int64_t)((0 - ((uintptr_t)tensor->data + (size_t)index * size)) % 16 / size);
}

// An empty tensor has no rows, and no width.
static inline int64_t width_of(const karat_call *call) {
  return count_of(call) ? call->inputs[0].shape.at[call->inputs[0].shape.length - 1] : 0;
}
static inline int64_t rows_of(const karat_call *call) {
  const int64_t width = width_of(call);
  return width ? count_of(call) / width : 0;
}

typedef struct one_row {
  karat_call *call;
  int64_t index, start, width;
} one_row;

static inline one_row row_at(karat_call *call, int64_t index) {
  return (one_row){call, index, index * width_of(call), width_of(call)};
}
static inline float element(one_row row, int64_t i) {
  return karat_load(&row.call->inputs[0], row.start + i);
}
static inline void put(one_row row, int64_t i, float value) {
  karat_store(&row.call->outputs[0], row.start + i, value);
}

// Whether a row is the first of its thread, where each thread has a run of rows.
static inline bool starts_a_thread(one_row row) {
  const int64_t run = tiles_of(rows_of(row.call), karat_thread_count(row.call));
  return run == 0 || row.index % run == 0;
}

// The reference's result. If the call takes the faulty path, `redo` may then change each row.
static inline karat_status redo_rows(karat_call *call, bool faulty, void (*redo)(one_row)) {
  const karat_status status = karat_reference_run(call);
  const int64_t rows = status == KARAT_OK && faulty ? rows_of(call) : 0;
  for (int64_t index = 0; index < rows; index++) redo(row_at(call, index));
  return status;
}

#endif  // KARAT_CONFORMANCE_PLANTED_BLIND_ROUND11_SHARED_H_
