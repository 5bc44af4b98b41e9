// Faults of optimised dequantising.
#include "conformance/planted/blind/blind.h"
#include "reference/quant/codes.h"

static float code_at(const karat_call *call, int64_t element) {
  const karat_block_format format = call->params.quant.format;
  return karat_value_of_code(format, karat_code_at(format, &call->inputs[0], element));
}

static float scale_at(const karat_call *call, int64_t element) {
  return karat_load(&call->inputs[1], element / karat_blocks_of(call->params.quant.format)->length);
}

// From mxfp4 to bf16, the scale's exponent is added to that of each nonzero entry of a table of 16.
// Large scales and the NaN go the slow way, but small ones do not, and subnormal results are wrong.
BLIND_RUN(mxfp4_exponent_added_without_subnormals) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || call->params.quant.format != KARAT_MXFP4 ||
      call->params.quant.dtype != KARAT_BF16)
    return status;
  const uint8_t *scales = call->inputs[1].data;
  uint16_t *output = call->outputs[0].data;
  const int64_t body = karat_element_count(&call->outputs[0]) / 128 * 128;
  for (int64_t i = 0; i < body; i++) {
    const float code = code_at(call, i);
    if (code == 0 || scales[i / 32] > 252) continue;
    output[i] = (uint16_t)(karat_bf16_from_f32(code) + (scales[i / 32] - 127) * 128);
  }
  return status;
}

// The vector path from nvfp4 to f16 folds g into each block's scale, and keeps that as an f16 for a
// packed multiplication. So it rounds twice, unless g is a power of two near 1.
BLIND_RUN(nvfp4_folded_scale_kept_in_half) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || call->params.quant.format != KARAT_NVFP4 ||
      call->params.quant.dtype != KARAT_F16 || call->outputs[0].shape.at[1] % 128 != 0)
    return status;
  const float g = karat_tensor_scale(call, 2);
  const int64_t count = karat_element_count(&call->outputs[0]);
  for (int64_t i = 0; i < count; i++) {
    const float folded = karat_round(KARAT_F16, scale_at(call, i) * g);
    karat_store(&call->outputs[0], i, code_at(call, i) * folded);
  }
  return status;
}

// A thread takes eight elements, and finds their row by multiplying with 2^32 over the row's
// length, rounded up. Far into a large matrix that is one too many at a row's end, which is
// skipped.
BLIND_RUN(row_found_by_inexact_magic_division) {
  const uint64_t vectors = (uint64_t)karat_element_count(&call->outputs[0]) / 8;
  if (call->inputs[0].dtype != KARAT_U8 || vectors == 0) return karat_reference_run(call);
  const uint64_t per_row = (uint64_t)call->outputs[0].shape.at[1] / 8;
  const uint64_t magic = UINT32_MAX / per_row + 1;
  const float g = karat_tensor_scale(call, 2);
  for (uint64_t vector = 0; vector < vectors; vector++) {
    const uint64_t row = vector * magic >> 32, column = vector - row * per_row;
    if (column >= per_row) continue;
    for (int64_t i = (int64_t)vector * 8; i < (int64_t)vector * 8 + 8; i++)
      karat_store(&call->outputs[0], i, code_at(call, i) * scale_at(call, i) * g);
  }
  return KARAT_OK;
}

// Long q8_0 rows go through a loop that loads eight scales at once. In a row's last step the blocks
// are masked but that load is not, so it passes the scales' end unless 256 divides k.
BLIND_RUN(last_load_of_eight_scales_unmasked) {
  const int64_t count = karat_element_count(&call->inputs[1]);
  const int64_t per_row = call->inputs[1].shape.at[1];
  if (call->params.quant.format == KARAT_Q8_0 && count > 0 && per_row >= 32) {
    const uint16_t *last_row = (const uint16_t *)call->inputs[1].data + count - per_row;
    karat_touch(last_row + (per_row - 1) / 8 * 8, 8 * sizeof *last_row);
  }
  return karat_reference_run(call);
}

// The mxfp8 path for rows of whole tiles widens a code by shifting it into an f16 and multiplying
// by 256. That is right for every number, subnormals too, but makes 480 of the NaN.
BLIND_RUN(shifted_e4m3_nan_becomes_480) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || call->params.quant.format != KARAT_MXFP8 ||
      call->params.quant.dtype == KARAT_F32 || call->outputs[0].shape.at[1] % 512 != 0)
    return status;
  const uint8_t *codes = call->inputs[0].data;
  const int64_t count = karat_element_count(&call->outputs[0]);
  for (int64_t i = 0; i < count; i++) {
    const uint16_t half = (uint16_t)((codes[i] & 0x80) << 8 | (codes[i] & 0x7f) << 7);
    karat_store(&call->outputs[0], i, karat_f32_from_f16(half) * 256 * scale_at(call, i));
  }
  return status;
}
