// sparse_reorder: rows that the vector validator passes are in order already, and are copied. The
// rest are sorted.
#include "accelerated/neon/kernels.h"
#include "accelerated/neon/sparse/validate.h"
#include "accelerated/neon/vector.h"
#include "accelerated/shared/row_sort.h"

static void gather_rows(karat_call *call, const uint64_t *rows) {
  const int64_t count = call->inputs[0].shape.at[0], rank = call->inputs[0].shape.at[1];
  const size_t size = karat_dtype_size(call->inputs[1].dtype);
  const int64_t *indices = call->inputs[0].data;
  const char *values = call->inputs[1].data;
  int64_t *to = call->outputs[0].data;
  char *output_values = call->outputs[1].data;
  for (int64_t i = 0; i < count; i++, to += rank) {
    const int64_t *from = indices + rows[i] * rank;
    for (int64_t dim = 0; dim + 2 <= rank; dim += 2) vst1q_s64(to + dim, vld1q_s64(from + dim));
    if (rank % 2) to[rank - 1] = from[rank - 1];
    copy_short(output_values + i * size, values + rows[i] * size, size);
  }
}

karat_status karat_neon_reorder(karat_call *call) {
  if (karat_sort_scratch_bytes(call) > 0 && karat_neon_first_fault(call).kind != KARAT_OK) {
    call->path = "radix sort";
    gather_rows(call, karat_sorted_rows(call));
    return KARAT_OK;
  }
  call->path = "in order";
  for (int i = 0; i < 2; i++) {
    const size_t bytes = karat_byte_count(&call->inputs[i]);
    if (bytes > 0) memcpy(call->outputs[i].data, call->inputs[i].data, bytes);
  }
  return KARAT_OK;
}
