// sparse_to_dense: vectors validate the indices and spread the default. NEON has no scatter, so
// the values go in one at a time.
#include "accelerated/neon/kernels.h"
#include "accelerated/neon/vector.h"
#include "accelerated/shared/sparse_rows.h"
#include "reference/plan.h"

// Every size of element divides 16, so the pattern is in step at any element.
static void spread_default(uint8_t *output, size_t bytes, const uint8_t *value, size_t size) {
  uint8_t pattern[16];
  for (size_t i = 0; i < sizeof pattern; i++) pattern[i] = value[i % size];
  const uint8x16_t vector = vld1q_u8(pattern);
  size_t at = 0;
  for (; at + 64 <= bytes; at += 64) {
    UNROLLED for (size_t i = 0; i < 64; i += 16) vst1q_u8(output + at + i, vector);
  }
  for (; at + 16 <= bytes; at += 16) vst1q_u8(output + at, vector);
  if (at < bytes) copy_short(output + at, pattern, bytes - at);
}

karat_status karat_neon_to_dense(karat_call *call) {
  call->path = "unvalidated";
  if (call->params.sparse.validate_indices) {  // SPARSE-7.
    const karat_status status = karat_neon_validate(call);
    if (status != KARAT_OK) return status;
  }
  const karat_tensor *output = &call->outputs[0];
  const size_t size = karat_dtype_size(output->dtype);
  spread_default(output->data, karat_byte_count(output), call->inputs[2].data, size);
  if (scatter(call)) return KARAT_OK;
  return karat_refuse(call, KARAT_SCATTER_OUT_OF_BOUNDS, "an index is outside the shape");
}
