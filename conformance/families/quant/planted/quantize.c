// A block at a time: its largest magnitude, its scale, its codes, and their packing.
#include "conformance/families/quant/planted/kernels.h"

static float load(const karat_call *call, int64_t element) {
  const float x =
      karat_planted_load(call, 0, IS(quantize_offset_in_int32) ? karat_narrow(element) : element);
  return IS(quantize_flushes_inputs) || IS(quant_declares_flushing)
             ? karat_flush(call->inputs[0].dtype, x)
             : x;
}

static float extreme_of(const float *x, int64_t length) {
  float m = IS(quantize_extreme_starts_at_first) ? x[0] : 0;
  for (int64_t i = 0; i < length; i++) {
    if ((IS(quantize_maximum_skips_last) && i == length - 1) ||
        (IS(quantize_maximum_lacks_a_shuffle) && i % 8 >= 4) ||
        (IS(quantize_maximum_is_signed) && x[i] < 0) || (IS(quantize_drops_nan) && isnan(x[i])))
      continue;
    if (isnan(x[i]) || fabsf(x[i]) > fabsf(m) ||
        (IS(quantize_q4_takes_last_extreme) && x[i] != 0 && fabsf(x[i]) == fabsf(m)))
      m = x[i];
  }
  return m;
}

static int ceil_log2(double value) { return ilogb(value) + (frexp(value, &(int){0}) != 0.5); }

static int mx_exponent(const karat_quant_params *params, float a) {
  const bool wide = params->format == KARAT_MXFP8;
  const int p = (wide ? 8 : 2) - (IS(quantize_e4m3_ends_at_2p7) && wide), f = wide ? 3 : 1;
  const double steps = ldexp(a, f - ilogbf(a));
  const float product = a * (wide ? 1 / 448.0f : 1 / 6.0f);
  switch (IS(quantize_ignores_rule) ? KARAT_SCALE_FLOOR : params->scale_rule) {
    case KARAT_SCALE_FLOOR:
      return (IS(quantize_floor_by_log2f) ? (int)floorf(log2f(a)) : ilogbf(a)) - p;
    case KARAT_SCALE_CEIL:
      return (IS(quantize_ceil_is_floor_plus_one) ? ilogbf(a) + 1 : ceil_log2(a)) - p;
    case KARAT_SCALE_EVEN:
      return ilogbf(a) + ilogb(IS(quantize_even_ties_down) ? ceil(steps - 0.5) : round(steps)) - f -
             p;
    default:
      if (product == 0) return -127;
      return IS(quantize_rceil_by_log2f) ? (int)ceilf(log2f(product)) : ceil_log2(product);
  }
}

// Each of these three stores a scale, and returns what the elements are multiplied by.

static float scale_mx(const karat_quant_params *params, float a, uint8_t *scale) {
  if (IS(quantize_clamps_infinity) && isinf(a)) a = 65504;
  if (IS(quantize_infinity_has_a_scale) && isinf(a)) {
    *scale = 254;
    return 0x1p-127f;
  }
  const int e = !isfinite(a) ? 128 : (a == 0 ? -127 : mx_exponent(params, a));
  *scale = (uint8_t)(e < -127 && !IS(quantize_exponent_wraps) ? 0 : e + 127);
  if (IS(quantize_zero_block_has_scale_one) && a == 0) *scale = 127;
  if (IS(quantize_zero_block_divides_by_zero) && a == 0) return INFINITY;
  if (IS(quantize_least_scale_is_normal) && *scale == 0) return 0x1p126f;
  return *scale == 0xff ? NAN : ldexpf(1, 127 - *scale);
}

static float scale_nvfp4(const karat_call *call, float a, karat_tensor *scale) {
  float g = karat_tensor_scale(call, 1);
  if (IS(quantize_ignores_tensor_scale)) g = 1;
  if (IS(quantize_inverts_tensor_scale)) g = 1 / g;
  float s = IS(quantize_has_rough_reciprocals) ? a * nextafterf(1 / 6.0f, 0) * (1 / g) : a / 6 / g;
  if (s < 0x1p-6f && !IS(quantize_nvfp4_scale_has_no_floor)) s = 0x1p-6f;
  if (s > 448 && !IS(quantize_nvfp4_scale_overflows)) s = 448;
  if (IS(quantize_zero_block_stands_in_one) && a == 0) s = 1 / g;
  karat_store(
      scale, 0,
      IS(quantize_nvfp4_scale_truncates) ? karat_f32_from_bits(karat_f32_bits(s) >> 20 << 20) : s);
  if (!IS(quantize_nvfp4_codes_from_unrounded_scale)) s = karat_load(scale, 0);
  if (IS(quantize_has_rough_reciprocals) && frexpf(s * g, &(int){0}) != 0.5f)
    return nextafterf(1 / (s * g), INFINITY);
  return s == 0 ? 0 : 1 / g / s;
}

static float scale_gguf(karat_block_format format, float m, karat_tensor *scale) {
  float d = format == KARAT_Q4_0 ? (IS(quantize_q4_scale_has_no_sign) ? fabsf(m) : m) / -8
                                 : fabsf(m) / (IS(quantize_q8_divides_by_128) ? 128.0f : 127.0f);
  if (IS(quantize_as_ggml_vectors) && format == KARAT_Q8_0) d = fabsf(m) * (1 / 127.0f);
  karat_store(scale, 0, IS(quantize_flushes_half_scale) ? karat_flush(KARAT_F16, d) : d);
  if (IS(quantize_gguf_codes_from_rounded_scale)) d = karat_load(scale, 0);
  if (IS(quantize_as_ggml_vectors) && format == KARAT_Q8_0 && m != 0) return 127 / fabsf(m);
  return d == 0 && !IS(quantize_zero_block_divides_by_zero) ? 0 : 1 / d;
}

static uint8_t code_of(const karat_call *call, float x, float factor) {
  const karat_block_format format = call->params.quant.format;
  const karat_dtype type = call->inputs[0].dtype;
  float q = x * factor;
  if (IS(quantize_divides) && !karat_is_mx(format) && factor != 0) q = x / (1 / factor);
  if (IS(quantize_quotient_in_storage_type) && !karat_is_mx(format)) q = karat_round(type, q);
  if (IS(quantize_has_one_zero) && isnan(q)) return 0;
  if (format == KARAT_Q8_0) {
    if (IS(quantize_zero_block_divides_by_zero) && isnan(q)) return 0x80;
    if (IS(quantize_q8_truncates_f16) && type == KARAT_F16) q = truncf(q);
    if (IS(quantize_as_ggml_vectors)) q = nearbyintf(q);
    if (IS(quantize_q8_adds_half_and_cuts)) q = truncf(q + 0.5f);
  } else if (format == KARAT_Q4_0) {
    if (IS(quantize_q4_wraps_at_16) && q >= 7.5f) return 0;
    if (IS(quantize_as_ggml_vectors) && isfinite(q)) q = floorf(fmaf(x, factor, 8.5f)) - 8;
  } else {
    if (IS(quantize_mxfp8_does_not_saturate) && format == KARAT_MXFP8 && fabsf(q) > 464) q = NAN;
    if (IS(quantize_ties_away)) q = nextafterf(q, 2 * q);
    if (IS(quantize_ties_to_zero)) q = nextafterf(q, 0);
    if (IS(quantize_e2m1_has_no_subnormal) && format != KARAT_MXFP8 && fabsf(q) < 0.75f) q *= 0;
  }
  const uint8_t code = karat_code_of_quotient(format, q);
  return IS(quantize_has_one_zero) && format <= KARAT_NVFP4 &&
                 karat_value_of_code(format, code) == 0
             ? 0
             : code;
}

static void pack(karat_call *call, int64_t block, const uint8_t *codes) {
  const karat_blocks *blocks = karat_blocks_of(call->params.quant.format);
  const int64_t bytes = blocks->length / blocks->per_byte;
  for (int64_t i = 0; i < bytes; i++) {
    uint8_t byte = codes[i];
    if (blocks->per_byte == 2) {
      const int64_t low = IS(quant_packs_as_gguf) ? i : 2 * i + IS(quant_swaps_nibbles),
                    high = IS(quant_packs_as_gguf) ? i + bytes : low ^ 1;
      byte = (uint8_t)(codes[low] | codes[high] << 4);
    }
    ((uint8_t *)call->outputs[0]
         .data)[karat_strided(call->outputs, call->output_strides[0], block * bytes + i)] = byte;
  }
}

static int64_t place_of_scale(const karat_call *call, int64_t block) {
  const karat_tensor *scales = &call->outputs[1];
  const int64_t rows = scales->shape.at[0], width = scales->shape.at[1];
  if (IS(quantize_transposes_scales)) block = block % width * rows + block / width;
  return karat_strided(scales, IS(quant_takes_scales_as_dense) ? NULL : call->output_strides[1],
                       block);
}

void karat_planted_quantize(karat_call *call, karat_share share) {
  const karat_quant_params *params = &call->params.quant;
  const int64_t length = karat_blocks_of(params->format)->length,
                width = call->outputs[1].shape.at[1];
  karat_tensor scale = {.dtype = call->outputs[1].dtype};
  float m = 0;
  for (int64_t block = share.first; block < share.end; block++) {
    const int64_t column = block % width;
    if (IS(quantize_skips_odd_last_block) && width > 1 && column == width / 2 * 2) continue;
    float x[KARAT_LONGEST_BLOCK] = {0};
    uint8_t codes[KARAT_LONGEST_BLOCK] = {0};
    for (int64_t i = 0; i < length; i++) x[i] = load(call, block * length + i);
    const float own = extreme_of(x, length);
    const bool carries = IS(quantize_nvfp4_maximum_spans_32) && length == 16 && column % 2;
    m = carries && fabsf(m) > fabsf(own) ? m : own;
    scale.data = (char *)call->outputs[1].data +
                 (size_t)place_of_scale(call, block) * karat_dtype_size(scale.dtype);
    const float factor = karat_is_mx(params->format)     ? scale_mx(params, fabsf(m), scale.data)
                         : params->format == KARAT_NVFP4 ? scale_nvfp4(call, fabsf(m), &scale)
                                                         : scale_gguf(params->format, m, &scale);
    for (int64_t i = 0; i < length; i++) codes[i] = code_of(call, x[i], factor);
    pack(call, block, codes);
  }
}
