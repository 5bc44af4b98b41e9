// From numbers to a block format, and back (docs/spec/quant.md).
#include <math.h>

#include "reference/kernels.h"
#include "reference/quant/codes.h"

static float limited(float value, float least, float most) {
  if (value < least) return least;
  return value > most ? most : value;  // A NaN stays one.
}

// QUANT-5's m. Once it is a NaN, nothing is larger.
static float extreme_of(const karat_tensor *input, int64_t start, int64_t length) {
  float m = 0;
  for (int64_t i = start; i < start + length; i++) {
    const float x = karat_load(input, i);
    if (isnan(x) || fabsf(x) > fabsf(m)) m = x;
  }
  return m;
}

// QUANT-5: e + 127. Adding to a fraction carries into the exponent just where the rule rounds up.
static int mx_scale(const karat_quant_params *params, float a) {
  const bool wide = params->format == KARAT_MXFP8;
  const int p = wide ? 8 : 2, f = wide ? 3 : 1;
  if (!isfinite(a)) return 0xff;
  if (params->scale_rule == KARAT_SCALE_RCEIL) {
    const float product = a * (wide ? 1 / 448.0f : 1 / 6.0f);
    return product <= 0x1p-127f ? 0 : (int)((karat_f32_bits(product) + 0x7fffff) >> 23);
  }
  const uint32_t added[] = {
      [KARAT_SCALE_FLOOR] = 0, [KARAT_SCALE_CEIL] = 0x7fffff, [KARAT_SCALE_EVEN] = 0x400000u >> f};
  const int exponent = (int)((karat_f32_bits(a) + added[params->scale_rule]) >> 23);
  return exponent < p ? 0 : exponent - p;
}

// Stores a block's scale (QUANT-5), and returns the factor for its elements (QUANT-6).
static float scale_block(karat_call *call, int64_t block, float m) {
  const karat_quant_params *params = &call->params.quant;
  karat_tensor *scales = &call->outputs[1];
  const float a = fabsf(m), g = karat_tensor_scale(call, 1);
  if (karat_is_mx(params->format)) {
    ((uint8_t *)scales->data)[block] = (uint8_t)mx_scale(params, a);
    return 1 / karat_load(scales, block);
  }
  if (params->format == KARAT_NVFP4) {
    karat_store(scales, block, limited(a / 6 / g, 0x1p-6f, 448));
    return 1 / g / karat_load(scales, block);
  }
  const float d = params->format == KARAT_Q8_0 ? a / 127 : m / -8;
  karat_store(scales, block, d);
  return d == 0 ? 0 : 1 / d;
}

static int round_away(float value) {
  const int whole = (int)value;
  return whole + (int)(2 * (value - (float)whole));
}

uint8_t karat_code_of_quotient(karat_block_format format, float quotient) {
  switch (format) {
    case KARAT_MXFP8:
      return karat_minifloat_from_f32(karat_minifloat_of(KARAT_F8_E4M3), quotient, true);
    case KARAT_Q8_0:
      return isnan(quotient) ? 0 : (uint8_t)round_away(limited(quotient, -127, 127));
    case KARAT_Q4_0:
      return isnan(quotient) ? 8 : (uint8_t)limited(quotient + 8.5f, 0, 15);
    default:
      return karat_minifloat_from_f32(&karat_e2m1, quotient, true);
  }
}

karat_status karat_run_quantize(karat_call *call) {
  const karat_block_format format = call->params.quant.format;
  const karat_blocks *blocks = karat_blocks_of(format);
  const karat_tensor *input = &call->inputs[0];
  uint8_t *bytes = call->outputs[0].data;
  const int64_t count = karat_element_count(&call->outputs[1]);
  for (int64_t block = 0; block < count; block++) {
    const int64_t start = block * blocks->length;
    const float factor = scale_block(call, block, extreme_of(input, start, blocks->length));
    for (int64_t i = start; i < start + blocks->length; i++) {
      const uint8_t code = karat_code_of_quotient(format, karat_load(input, i) * factor);
      if (blocks->per_byte == 1) {
        bytes[i] = code;
      } else {  // QUANT-4.
        bytes[i / 2] = i % 2 ? (uint8_t)(bytes[i / 2] | code << 4) : code;
      }
    }
  }
  return KARAT_OK;
}

// QUANT-7.
karat_status karat_run_dequantize(karat_call *call) {
  const karat_block_format format = call->params.quant.format;
  const int64_t length = karat_blocks_of(format)->length,
                count = karat_element_count(&call->inputs[1]);
  const float g = karat_tensor_scale(call, 2);
  for (int64_t block = 0; block < count; block++) {
    const float scale = karat_load(&call->inputs[1], block);
    for (int64_t i = block * length; i < (block + 1) * length; i++) {
      const float code = karat_value_of_code(format, karat_code_at(format, &call->inputs[0], i));
      karat_store(&call->outputs[0], i, code * scale * g);
    }
  }
  return KARAT_OK;
}
