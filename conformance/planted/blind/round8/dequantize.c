// Faults of optimised dequantising.
#include "conformance/planted/blind/blind.h"
#include "reference/quant/codes.h"

static void decode_block(karat_call *call, int64_t block, float scale) {
  const karat_block_format format = call->params.quant.format;
  for (int64_t i = block * 32; i < (block + 1) * 32; i++) {
    const uint8_t code = karat_code_at(format, &call->inputs[0], i);
    karat_store(&call->outputs[0], i, karat_value_of_code(format, code) * scale);
  }
}

// A cache of many short rows has a kernel that holds a row's scales in a register. It picks one by
// masking with their number less 1, which is wrong for a head of 96 or 192 elements.
BLIND_RUN(head_scale_picked_by_a_mask) {
  const karat_status status = karat_reference_run(call);
  const int64_t rows = call->inputs[1].shape.at[0], per_row = call->inputs[1].shape.at[1];
  if (status != KARAT_OK || call->inputs[0].dtype == KARAT_U8 || rows < 256 || per_row > 8)
    return status;
  for (int64_t block = 0; block < rows * per_row; block++) {
    const int64_t own = block % per_row, picked = own & (per_row - 1);
    if (picked != own)
      decode_block(call, block, karat_load(&call->inputs[1], block - own + picked));
  }
  return status;
}

// The loop for long 4-bit rows builds its table of 16 results again only if the scale has changed.
// It compares one byte, as the other formats need, so some q4_0 blocks get the scale of the one
// before.
BLIND_RUN(table_kept_if_scales_share_a_low_byte) {
  const karat_status status = karat_reference_run(call);
  const int64_t per_row = call->inputs[1].shape.at[1],
                count = karat_element_count(&call->inputs[1]);
  if (status != KARAT_OK || call->params.quant.format != KARAT_Q4_0 || per_row < 32) return status;
  const uint16_t *scales = call->inputs[1].data;
  for (int64_t block = 0, kept = 0; block < count; block++) {
    if (block % per_row == 0 || (uint8_t)scales[block] != (uint8_t)scales[kept]) {
      kept = block;
    } else {
      decode_block(call, block, karat_load(&call->inputs[1], kept));
    }
  }
  return status;
}
