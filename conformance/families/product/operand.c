#include "conformance/families/product/operand.h"

#include <math.h>

#include "conformance/cases/formats.h"

static int limit_of(const karat_operand *operand) {
  static const int of_codes[] = {[KARAT_MXFP8] = 15, 4, 4, 63, 7};
  const karat_dtype dtype = operand->tensor->dtype;
  if (operand->scales) return of_codes[operand->format];
  return karat_is_fp8(dtype) ? (1 << karat_format_of(dtype)->precision) - 1 : 63;
}

karat_operand karat_operand_of(const karat_product *product, karat_side side) {
  const karat_call *call = product->call;
  karat_operand operand = {karat_input(call, (int)side),
                           (karat_tensor *)product->scales[side],
                           product->formats[side],
                           .length = product->depth,
                           .pitch = 1,
                           .taps = 1,
                           .block = MAX(product->block, 1)};
  const karat_dtype dtype = operand.tensor->dtype;
  operand.count = karat_element_count(operand.tensor) *
                  (operand.scales ? karat_blocks_of(operand.format)->per_byte : 1);
  operand.limit = limit_of(&operand);
  operand.least =
      karat_has_integer_sums(call) ? 0 : (karat_is_fp8(dtype) && !operand.scales ? -6 : -3);
  if (karat_is_convolution(call->op)) {
    const karat_images *images = side == KARAT_ROW ? &product->input : &product->filters;
    operand.length = product->filters.channels;
    operand.taps = product->filters.size[0] * product->filters.size[1];
    if (call->params.conv.layout == KARAT_NCHW) operand.pitch = images->size[0] * images->size[1];
    if (side == KARAT_ROW) operand.zero_point = (int)call->params.conv.input_zero_point;
  } else if (call->op == KARAT_MATMUL && (side == KARAT_ROW ? call->params.matmul.transpose_a
                                                            : !call->params.matmul.transpose_b)) {
    operand.pitch = product->lines[side];
  }
  return operand;
}

void karat_put_code(const karat_operand *to, int64_t place, float value) {
  const uint8_t code = karat_code_of_quotient(to->format, value);
  uint8_t *bytes = to->tensor->data;
  if (karat_blocks_of(to->format)->per_byte == 1) {
    bytes[place] = code;
  } else {
    uint8_t *byte = &bytes[place / 2];
    *byte = (uint8_t)(place % 2 ? (*byte & 15) | code << 4 : (*byte & 0xf0) | code);
  }
}

void karat_put_scale(const karat_operand *to, int64_t block, float scale) {
  if (to->scales->dtype == KARAT_F8_E8M0) {
    karat_set_bits(to->scales, block, (uint8_t)(ilogbf(scale) + 127));
  } else {
    karat_store(to->scales, block, scale);
  }
}

void karat_put_whole(const karat_operand *to, int64_t place, int value, int shift) {
  const float unit = karat_f32_power(to->least + shift);
  if (to->scales) {
    karat_put_code(to, place, (float)value);
    if (place % to->block == 0) karat_put_scale(to, place / to->block, unit);
  } else if (to->tensor->dtype == KARAT_U8) {
    karat_set_bits(to->tensor, place, (uint64_t)ABS(value));
  } else if (to->tensor->dtype == KARAT_I8) {
    karat_set_bits(to->tensor, place, (uint64_t)CLAMP(value + to->zero_point, INT8_MIN, INT8_MAX));
  } else {
    karat_store(to->tensor, place, (float)value * unit);
  }
}
