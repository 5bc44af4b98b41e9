// Faults of optimised dequantising.
#include "conformance/planted/blind/blind.h"
#include "reference/quant/codes.h"

// Whole tiles of 64 rows from q8_0 to bf16 use the packed multiplication. The codes are exact in
// bf16, but the scale loses three bits on the way there, so the result is rounded twice.
BLIND_RUN(q8_scale_narrowed_for_packed_multiply) {
  const karat_status status = karat_reference_run(call);
  const int64_t *shape = call->outputs[0].shape.at;
  if (status != KARAT_OK || call->params.quant.format != KARAT_Q8_0 ||
      call->params.quant.dtype != KARAT_BF16 || shape[1] % 128 != 0)
    return status;
  const int8_t *codes = call->inputs[0].data;
  for (int64_t i = 0; i < shape[0] / 64 * 64 * shape[1]; i++) {
    const float scale = karat_round(KARAT_BF16, karat_load(&call->inputs[1], i / 32));
    karat_store(&call->outputs[0], i, (float)codes[i] * scale);
  }
  return status;
}

// The loop for long 4-bit rows stores zeros where a load of 16 bytes is all zero, as in pruned
// weights. In q4_0 those nibbles stand for -8, and are what a block of equal numbers becomes.
BLIND_RUN(zero_bytes_shortcut_shared_with_q4) {
  static const uint8_t zeros[16];
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || call->params.quant.format != KARAT_Q4_0 ||
      call->outputs[0].shape.at[1] < 256)
    return status;
  const uint8_t *bytes = call->inputs[0].data;
  const int64_t blocks = karat_element_count(&call->inputs[1]);
  for (int64_t block = 0; block < blocks; block++) {
    if (memcmp(bytes + block * 16, zeros, sizeof zeros) != 0) continue;
    for (int64_t i = 0; i < 32; i++) karat_store(&call->outputs[0], block * 32 + i, 0);
  }
  return status;
}
