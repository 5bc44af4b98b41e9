// Faults of optimised quantising.
#include "conformance/planted/blind/blind.h"
#include "reference/quant/codes.h"

// The standard library.
#include <math.h>

static int64_t row_length(const karat_call *call) { return call->inputs[0].shape.at[1]; }

static int64_t block_count(const karat_call *call) {
  return karat_element_count(&call->outputs[1]);
}

static float larger(float a, float b) { return isnan(b) || b > a ? b : a; }

// QUANT-5's a.
static float magnitude_of_block(const karat_call *call, int64_t block) {
  const int64_t length = karat_blocks_of(call->params.quant.format)->length;
  float a = 0;
  for (int64_t i = 0; i < length; i++)
    a = larger(a, fabsf(karat_load(&call->inputs[0], block * length + i)));
  return a;
}

static void encode_block(karat_call *call, int64_t block, float factor) {
  const karat_block_format format = call->params.quant.format;
  const karat_blocks *blocks = karat_blocks_of(format);
  uint8_t *bytes = call->outputs[0].data;
  for (int64_t i = block * blocks->length; i < (block + 1) * blocks->length; i++) {
    const uint8_t code = karat_code_of_quotient(format, karat_load(&call->inputs[0], i) * factor);
    const int64_t byte = i / blocks->per_byte;
    bytes[byte] = i % blocks->per_byte ? (uint8_t)(bytes[byte] | code << 4) : code;
  }
}

// Quantises a block of MX or nvfp4 again, as if its largest magnitude were a.
static void quantize_as_if(karat_call *call, int64_t block, float a) {
  const karat_blocks *blocks = karat_blocks_of(call->params.quant.format);
  float input[KARAT_LONGEST_BLOCK] = {a};
  uint8_t codes[KARAT_LONGEST_BLOCK];
  karat_call one = *call;
  one.inputs[0].dtype = KARAT_F32;
  one.inputs[0].shape = KARAT_LIST(1, blocks->length);
  one.inputs[0].data = input;
  one.outputs[0].shape = KARAT_LIST(1, blocks->length / blocks->per_byte);
  one.outputs[0].data = codes;
  one.outputs[1].shape = KARAT_LIST(1, 1);
  one.outputs[1].data = (uint8_t *)call->outputs[1].data + block;
  (void)karat_reference_run(&one);
  encode_block(call, block, 1 / karat_tensor_scale(call, 1) / karat_load(&call->outputs[1], block));
}

// Whole tiles of 32 rows reduce two MX maxima in one shuffle, as the upper halves of their bits.
// That serves floor and even, but ceil and rceil miss a maximum that is just above their threshold.
BLIND_RUN(maxima_shuffled_as_upper_halves) {
  const karat_status status = karat_reference_run(call);
  const karat_scale_rule rule = call->params.quant.scale_rule;
  if (status != KARAT_OK || (rule != KARAT_SCALE_CEIL && rule != KARAT_SCALE_RCEIL) ||
      call->inputs[0].dtype == KARAT_BF16 || row_length(call) % 128 != 0)
    return status;
  const int64_t tiled = call->inputs[0].shape.at[0] / 32 * 32 * (row_length(call) / 32);
  for (int64_t block = 0; block < tiled; block++) {
    const float a = magnitude_of_block(call, block);
    const float upper = karat_f32_from_bits(karat_f32_bits(a) & 0xffff0000u);
    if (isfinite(a)) quantize_as_if(call, block, upper);
  }
  return status;
}

// The vector path takes the lowest MX scale for the mark of a block of zeros, and multiplies by 1.
// A block of tiny numbers has that scale too, and all of its codes come out as zero.
BLIND_RUN(lowest_mx_scale_taken_for_an_empty_block) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !karat_is_mx(call->params.quant.format) || row_length(call) % 256 != 0)
    return status;
  const uint8_t *scales = call->outputs[1].data;
  for (int64_t block = 0; block < block_count(call); block++) {
    if (scales[block] == 0) encode_block(call, block, 1);
  }
  return status;
}

// Long nvfp4 rows take two blocks a step, and a last single block has a step of its own. That one
// keeps the reduction over 32 lanes, whose upper half still holds the block before.
BLIND_RUN(single_last_block_reduced_with_stale_lanes) {
  const karat_status status = karat_reference_run(call);
  const int64_t per_row = row_length(call) / 16;
  if (status != KARAT_OK || call->params.quant.format != KARAT_NVFP4 || per_row < 32 ||
      per_row % 2 == 0)
    return status;
  for (int64_t block = per_row - 1; block < block_count(call); block += per_row) {
    const float before = magnitude_of_block(call, block - 1);
    quantize_as_if(call, block, larger(magnitude_of_block(call, block), before));
  }
  return status;
}

// A grid of 1,056 times 256 threads, four to a block of mxfp8, strides over the tensor. The maximum
// is cleared before that loop, so a later block gets the scale of an earlier one that is larger.
BLIND_RUN(maximum_survives_the_grid_stride) {
  const int64_t stride = 1056 * 256 / 4, count = block_count(call);
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || call->params.quant.format != KARAT_MXFP8) return status;
  for (int64_t first = 0; first < stride && first + stride < count; first++) {
    float a = magnitude_of_block(call, first);
    for (int64_t block = first + stride; block < count; block += stride) {
      const float own = magnitude_of_block(call, block);
      a = larger(a, own);
      if (a != own) quantize_as_if(call, block, a);
    }
  }
  return status;
}

// The scales of q8_0 and q4_0 are narrowed sixteen at a time, by moving the exponent and rounding.
// A result below the normal range of f16 is taken for zero, so a quiet block is lost.
BLIND_RUN(vector_of_scales_narrowed_without_subnormals) {
  const karat_status status = karat_reference_run(call);
  const int64_t per_row = row_length(call) / 32;
  if (status != KARAT_OK || call->outputs[1].dtype != KARAT_F16) return status;
  uint16_t *scales = call->outputs[1].data;
  for (int64_t block = 0; block < block_count(call); block++) {
    if (block % per_row < per_row / 16 * 16 && (scales[block] & 0x7c00) == 0)
      scales[block] &= 0x8000;
  }
  return status;
}
