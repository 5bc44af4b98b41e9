// A block at a time: its scale, and then each code.
#include "conformance/families/quant/planted/kernels.h"

static float scale_of(const karat_call *call, int64_t block) {
  const karat_tensor *scales = &call->inputs[1];
  const int64_t width = scales->shape.at[1];
  if (IS(dequantize_tail_reuses_scale) && width > 4 && block % width >= width / 4 * 4) block--;
  if (IS(dequantize_scale_rows_are_padded) && block >= width && width % 4) block--;
  const float scale = IS(quant_takes_scales_as_dense) ? karat_load(scales, block)
                                                      : karat_planted_load(call, 1, block);
  if (scales->dtype == KARAT_F8_E8M0) {
    if (IS(dequantize_shifts_e8m0_zero) && scale < FLT_MIN) return 0;
    if (IS(dequantize_shifts_e8m0_nan) && isnan(scale)) return INFINITY;
  }
  if (IS(dequantize_scale_in_output_type)) return karat_round(call->params.quant.dtype, scale);
  if (IS(dequantize_flushes_scales) && scales->dtype == KARAT_F8_E4M3 && scale < 0x1p-6f) return 0;
  return (IS(dequantize_flushes_scales) || IS(quant_declares_flushing)) &&
                 scales->dtype != KARAT_F8_E4M3
             ? karat_flush(scales->dtype, scale)
             : scale;
}

static float code_of(const karat_call *call, int64_t element) {
  const karat_block_format format = call->params.quant.format;
  const karat_blocks *blocks = karat_blocks_of(format);
  const int64_t within = element % blocks->length, half = blocks->length / 2;
  if (blocks->per_byte == 2 && IS(quant_swaps_nibbles)) element ^= 1;
  if (blocks->per_byte == 2 && IS(quant_packs_as_gguf))
    element += 2 * (within % half) + within / half - within;
  const uint8_t byte =
      ((const uint8_t *)call->inputs[0]
           .data)[karat_strided(call->inputs, call->input_strides[0], element / blocks->per_byte)];
  const uint8_t code = blocks->per_byte == 1 ? byte : byte >> element % 2 * 4 & 15;
  const float value = karat_value_of_code(format, code);
  if (format == KARAT_Q4_0 && IS(dequantize_q4_is_twos_complement)) return (float)((code ^ 8) - 8);
  if (format == KARAT_Q8_0 && IS(dequantize_q8_is_unsigned)) return code;
  if (format == KARAT_Q8_0 && IS(dequantize_q8_negates_by_sign) && code == 0x80) return 128;
  if (format == KARAT_MXFP8 && IS(dequantize_reads_nan_as_480) && isnan(value)) return 480;
  if (blocks->codes == KARAT_U8 && IS(dequantize_e2m1_has_hidden_bit) && fabsf(value) == 0.5f)
    return 1.5f * value;
  return value;
}

static float tensor_scale_of(const karat_call *call) {
  static float first;
  const float g = karat_tensor_scale(call, 2);
  if (first == 0 && karat_has_input(call, 2)) first = g;
  if (IS(dequantize_keeps_first_tensor_scale) && karat_has_input(call, 2)) return first;
  if (IS(dequantize_tensor_scale_in_output_type)) return karat_round(call->params.quant.dtype, g);
  return IS(dequantize_divides_by_tensor_scale) ? 1 / g : g;
}

void karat_planted_dequantize(karat_call *call, karat_share share) {
  karat_tensor *output = &call->outputs[0];
  const karat_block_format format = call->params.quant.format;
  const int64_t length = karat_blocks_of(format)->length;
  const float g = tensor_scale_of(call);
  for (int64_t block = share.first; block < share.end; block++) {
    const float scale = scale_of(call, block);
    for (int64_t i = block * length; i < (block + 1) * length; i++) {
      const float code = code_of(call, i);
      float y = IS(dequantize_joins_the_scales) ? code * (scale * g) : code * scale * g;
      if (IS(dequantize_q4_has_an_offset) && format == KARAT_Q4_0)
        y = fmaf(code + 8, scale, -8 * scale);
      if (IS(dequantize_q4_offset_in_output_type) && format == KARAT_Q4_0)
        y = karat_round(output->dtype, (code + 8) * scale) - 8 * scale;
      karat_store(output,
                  karat_strided(output, call->output_strides[0],
                                IS(dequantize_offset_in_int32) ? karat_narrow(i) : i),
                  IS(dequantize_store_truncates) ? karat_chop(output->dtype, y) : y);
    }
  }
}
