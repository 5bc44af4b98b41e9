// Faults of optimised quantising.
#include "conformance/planted/blind/blind.h"
#include "reference/quant/codes.h"

// The standard library.
#include <math.h>

static int64_t rows_of(const karat_call *call) { return call->inputs[0].shape.at[0]; }

static int64_t k_of(const karat_call *call) { return call->inputs[0].shape.at[1]; }

static int64_t length_of(const karat_call *call) {
  return karat_blocks_of(call->params.quant.format)->length;
}

static int64_t blocks_in(const karat_call *call) { return karat_element_count(&call->outputs[1]); }

// It passes over NaNs.
static float largest_number(const karat_call *call, int64_t block) {
  float a = 0;
  for (int64_t i = block * length_of(call); i < (block + 1) * length_of(call); i++) {
    const float x = fabsf(karat_load(&call->inputs[0], i));
    if (x > a) a = x;
  }
  return a;
}

// Stores the MX scale for a largest magnitude, and returns the factor for the elements.
static float put_mx_scale(const karat_call *call, int64_t block, float a) {
  float input[32] = {a};
  uint8_t codes[32];
  karat_call part = *call;
  part.inputs[0] = (karat_tensor){.dtype = KARAT_F32, .shape = KARAT_LIST(1, 32), .data = input};
  part.outputs[0].shape = KARAT_LIST(1, 32 / karat_blocks_of(call->params.quant.format)->per_byte);
  part.outputs[0].data = codes;
  part.outputs[1].shape = KARAT_LIST(1, 1);
  part.outputs[1].data = (uint8_t *)call->outputs[1].data + block;
  (void)karat_reference_run(&part);
  return 1 / karat_load(&call->outputs[1], block);
}

static void put_codes(karat_call *call, int64_t block, float factor) {
  const karat_block_format format = call->params.quant.format;
  uint8_t *bytes = call->outputs[0].data;
  for (int64_t i = block * length_of(call); i < (block + 1) * length_of(call); i++) {
    const uint8_t code = karat_code_of_quotient(format, karat_load(&call->inputs[0], i) * factor);
    if (karat_blocks_of(format)->per_byte == 1) {
      bytes[i] = code;
    } else {
      bytes[i / 2] = i % 2 ? (uint8_t)(bytes[i / 2] | code << 4) : code;
    }
  }
}

// Whole tiles of 32 rows find a block's maximum with the packed instruction for halves, which
// passes over a NaN. The scale of mxfp4 is then a number, and the NaN comes back as 6 times that.
BLIND_RUN(packed_maximum_passes_over_nan) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || call->params.quant.format != KARAT_MXFP4 ||
      call->inputs[0].dtype == KARAT_F32 || k_of(call) % 128 != 0)
    return status;
  for (int64_t block = 0; block < rows_of(call) / 32 * 32 * (k_of(call) / 32); block++) {
    if (isnan(karat_load(&call->outputs[1], block)))
      put_codes(call, block, put_mx_scale(call, block, largest_number(call, block)));
  }
  return status;
}

// The f16 path takes the exponent for the rule floor from the five bits of the maximum. Those are
// 0 for every subnormal, so a block of small gradients is scaled as if it reached 2^-15.
BLIND_RUN(subnormal_half_maximum_not_normalised) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !karat_is_mx(call->params.quant.format) ||
      call->params.quant.scale_rule != KARAT_SCALE_FLOOR || call->inputs[0].dtype != KARAT_F16 ||
      k_of(call) % 256 != 0)
    return status;
  for (int64_t block = 0; block < blocks_in(call); block++) {
    const float a = largest_number(call, block);
    if (a > 0 && a < 0x1p-15f && !isnan(karat_load(&call->outputs[1], block)))
      put_codes(call, block, put_mx_scale(call, block, 0x1p-15f));
  }
  return status;
}

// The vector path of mxfp8 clamps only under the rule floor, as the others round the scale up. But
// even does so only from 496 on, and a quotient between 464 and that becomes a NaN.
BLIND_RUN(clamp_left_out_under_the_even_rule) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || call->params.quant.format != KARAT_MXFP8 ||
      call->params.quant.scale_rule != KARAT_SCALE_EVEN || k_of(call) % 512 != 0)
    return status;
  for (int64_t block = 0; block < blocks_in(call); block++) {
    const float factor = 1 / karat_load(&call->outputs[1], block);
    for (int64_t i = block * 32; i < block * 32 + 32; i++)
      karat_store(&call->outputs[0], i, karat_load(&call->inputs[0], i) * factor);
  }
  return status;
}

// Whole tiles of 128 rows store a scale of nvfp4 limited from below, but take the factor from the
// scale before that limit. So the codes of a block that is quiet beside its tensor are too large.
BLIND_RUN(factor_taken_before_the_scale_is_raised) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || call->params.quant.format != KARAT_NVFP4 || k_of(call) % 64 != 0)
    return status;
  const float g = karat_tensor_scale(call, 1);
  for (int64_t block = 0; block < rows_of(call) / 128 * 128 * (k_of(call) / 16); block++) {
    if (karat_load(&call->outputs[1], block) != 0x1p-6f) continue;
    const float scale = karat_round(KARAT_F8_E4M3, largest_number(call, block) / 6 / g);
    put_codes(call, block, scale == 0 ? 0 : 1 / g / scale);
  }
  return status;
}

// Long q8_0 rows go four at a time, and their scales are staged for 256 blocks of each. The flush
// comes when the next block finds the stage full, or for a remainder, so a full last stage stays.
BLIND_RUN(full_last_stage_of_scales_not_flushed) {
  const int64_t per_row = k_of(call) / 32;
  if (call->params.quant.format != KARAT_Q8_0 || blocks_in(call) == 0 || per_row % 256 != 0)
    return karat_reference_run(call);
  for (int64_t row = 0; row < rows_of(call); row++) {
    karat_call part = *call;
    for (int i = 0; i < 3; i++) {
      karat_tensor *tensor = i == 2 ? &part.inputs[0] : &part.outputs[i];
      tensor->shape.at[0] = 1;
      tensor->data = (char *)tensor->data + (size_t)row * karat_byte_count(tensor);
    }
    uint16_t before[256], *last = (uint16_t *)part.outputs[1].data + per_row - 256;
    memcpy(before, last, sizeof before);
    const karat_status status = karat_reference_run(&part);
    if (status != KARAT_OK) return status;
    if (row < rows_of(call) / 4 * 4) memcpy(last, before, sizeof before);
  }
  return KARAT_OK;
}
