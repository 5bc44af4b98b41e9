#include <math.h>

#include "conformance/families/quant/quant.h"

enum { CODES, SCALES };

static bool is_same(float a, float b) {
  return isnan(a) ? isnan(b) : karat_f32_bits(a) == karat_f32_bits(b);
}

// Whether every element of a cast without `saturate` is what `model` makes of it and of the spec's
// result.
static bool casts_as(const karat_failure *failure, karat_dtype to, float (*model)(float, float)) {
  const karat_call *call = failure->call;
  if (call->op != KARAT_CAST || !karat_is_comparable(failure) || call->params.quant.saturate ||
      call->params.quant.dtype != to)
    return false;
  for (int64_t i = karat_element_count(call->inputs); i-- > 0;) {
    const float modelled = model(karat_load(call->inputs, i), karat_load(call->outputs, i));
    if (!is_same(modelled, karat_load(failure->result->outputs, i))) return false;
  }
  return true;
}

static float saturated(float x, float right) { return fabsf(x) > 448 ? copysignf(448, x) : right; }

static float e4m3_with_band(float x, float right) {
  return fabsf(x) >= 480 && fabsf(x) < 496 ? copysignf(448, x) : right;
}

static float e5m2_with_band(float x, float right) {
  return isinf(right) && fabsf(x) < 65536 ? NAN : right;
}

static bool always_saturates(const karat_failure *failure) {
  return casts_as(failure, KARAT_F8_E4M3, saturated);
}

static bool has_overflow_band(const karat_failure *failure) {
  return casts_as(failure, KARAT_F8_E4M3, e4m3_with_band) ||
         casts_as(failure, KARAT_F8_E5M2, e5m2_with_band);
}

static float value_at(karat_block_format format, const karat_tensor *codes, int64_t element) {
  return karat_value_of_code(format, karat_code_at(format, codes, element));
}

static float scale_of_element(const karat_call *call, int64_t element) {
  return karat_load(&call->inputs[1], element / karat_blocks_of(call->params.quant.format)->length);
}

// Whether a dequantised element is its code times this scale. A zero may have either sign.
static bool is_scaled_by(const karat_failure *failure, int64_t element, double scale) {
  const karat_quant_params *params = &failure->call->params.quant;
  const double product = value_at(params->format, failure->call->inputs, element) * scale;
  const float modelled = karat_round(params->dtype, (float)product),
              got = karat_load(failure->result->outputs, element);
  return got == modelled || is_same(got, modelled);
}

static bool rounded_scale_first(const karat_failure *failure, int64_t element) {
  const karat_call *call = failure->call;
  return call->op == KARAT_DEQUANTIZE && karat_is_mx(call->params.quant.format) &&
         is_scaled_by(failure, element,
                      karat_round(call->params.quant.dtype, scale_of_element(call, element)));
}

static bool read_nan_as_number(const karat_failure *failure, int64_t element) {
  const karat_call *call = failure->call;
  if (call->op != KARAT_DEQUANTIZE || call->params.quant.format > KARAT_NVFP4) return false;
  return isnan(scale_of_element(call, element)) &&
         is_scaled_by(failure, element, karat_is_mx(call->params.quant.format) ? 0x1p128 : 0);
}

// A wrong scale of quantize is no element of its first output, so `excuses` cannot speak for it.
// Instead each wrong block gets the set of these that it needs.
enum {
  TIES_TO_ZERO = 1 << 0,
  LEAST_SCALE = 1 << 1,
  ROUNDED_LOG = 1 << 2,
  SCALE_WRAPS = 1 << 3,
  NON_FINITE_LOST = 1 << 4,
  SUBNORMAL_SCALE = 1 << 5,
  SCALE_JUMPS = 1 << 6,
  UNEXPLAINED = 1 << 7,
};

typedef struct wrong_block {
  const karat_call *call;
  karat_block_format format;
  karat_quant_block at;
  const karat_tensor *codes;
  int scale_code;
  double scale;  // The port's, with the code ff of f8_e8m0 as 2^128.
} wrong_block;

static float nearest_value(const wrong_block *block, double quotient) {
  return karat_value_of_code(block->format, karat_code_of_quotient(block->format, (float)quotient));
}

static bool is_divided_by(const wrong_block *block, double divisor) {
  for (int64_t i = block->at.start; i < block->at.end; i++) {
    const double quotient = karat_load(block->call->inputs, i) / divisor;
    if (value_at(block->format, block->codes, i) != nearest_value(block, quotient)) return false;
  }
  return true;
}

// Of the E2M1 numbers that are nearest to x when distances are rounded to f32, the smallest.
static float searched_value(float x, double scale) {
  float best = 0, least = fabsf(x);
  for (uint8_t code = 1; code < 8; code++) {
    const float value = karat_value_of_code(KARAT_MXFP4, code),
                distance = fabsf((float)(value * scale) - fabsf(x));
    if (distance < least) best = value, least = distance;
  }
  return copysignf(best, x);
}

static bool is_searched(const wrong_block *block) {
  for (int64_t i = block->at.start; i < block->at.end; i++) {
    const float x = karat_load(block->call->inputs, i);
    if (value_at(block->format, block->codes, i) != searched_value(x, block->scale)) return false;
  }
  return true;
}

// Given the port's scale.
static int needs_of_codes(const wrong_block *block) {
  if (is_divided_by(block, block->scale == 0 ? INFINITY : block->scale)) return 0;
  if (block->format != KARAT_MXFP8 && is_searched(block)) return TIES_TO_ZERO;
  const bool rceil = block->call->params.quant.scale_rule == KARAT_SCALE_RCEIL;
  return block->scale == 0x1p-127 && is_divided_by(block, rceil ? 1 : 0x1p-126) ? LEAST_SCALE
                                                                                : UNEXPLAINED;
}

// QUANT-5's p.
static int largest_exponent(const wrong_block *block) {
  return block->format == KARAT_MXFP8 ? 8 : 2;
}

// Whether a logarithm that is off by an ULP of f32 could be this whole number.
static bool log_may_be(double value, int whole) {
  return fabs(log2(value) - whole) <= 0x1p-23 * abs(whole);
}

static int needs_of_mx_scale(const wrong_block *block) {
  const karat_scale_rule rule = block->call->params.quant.scale_rule;
  const float a = (float)fabs(block->at.extreme);
  const int e = block->scale_code - 127, p = largest_exponent(block);
  if (rule == KARAT_SCALE_RCEIL && log_may_be(a / (p == 8 ? 448.0f : 6.0f), e)) return ROUNDED_LOG;
  if (rule != KARAT_SCALE_FLOOR || a == 0) return UNEXPLAINED;
  if (log_may_be(a, e + p)) return ROUNDED_LOG;
  if (ilogbf(a) == e - 256 + p) return SCALE_WRAPS;
  return log_may_be(a, e - 256 + p) ? SCALE_WRAPS | ROUNDED_LOG : UNEXPLAINED;
}

// Subnormals of f8_e4m3 are 2^-9 apart, and ggml does not round past the last of them.
static int needs_of_nvfp4_scale(const wrong_block *block) {
  const double quotient = (float)fabs(block->at.extreme) / 6;
  if (quotient >= 248 && block->scale == 448) return SCALE_JUMPS;
  const bool nearest = fabs(block->scale - fmin(quotient, 0x7p-9)) <= 0x1.00001p-10;
  return quotient < 0x1p-6 && block->scale >= 0 && nearest ? SUBNORMAL_SCALE : UNEXPLAINED;
}

// The scale is the least one, or that of the other elements; and what is not finite has become 0.
static bool lost_non_finite(const wrong_block *block) {
  float a = 0;
  for (int64_t i = block->at.start; i < block->at.end; i++) {
    const float x = karat_load(block->call->inputs, i);
    if (!isfinite(x) && value_at(block->format, block->codes, i) != 0) return false;
    if (isfinite(x)) a = fmaxf(a, fabsf(x));
  }
  return block->scale_code == 0 ||
         (a > 0 && ilogbf(a) == block->scale_code - 127 + largest_exponent(block));
}

static int needs_of_block(const karat_failure *failure, int64_t number, bool scale_is_wrong) {
  const karat_tensor *got = failure->result->outputs;
  const karat_block_format format = failure->call->params.quant.format;
  const int code = (int)karat_bits_at(&got[SCALES], number);
  const wrong_block block = {
      .call = failure->call,
      .format = format,
      .at = karat_quant_block_at(failure->call, number),
      .codes = &got[CODES],
      .scale_code = code,
      .scale = karat_is_mx(format) ? ldexp(1, code - 127) : karat_load(&got[SCALES], number)};
  if (!isfinite(block.at.extreme)) return lost_non_finite(&block) ? NON_FINITE_LOST : UNEXPLAINED;
  const int needs = needs_of_codes(&block);
  if (!scale_is_wrong) return needs ? needs : UNEXPLAINED;
  return needs | (karat_is_mx(format) ? needs_of_mx_scale : needs_of_nvfp4_scale)(&block);
}

// Whether the wrong blocks need each of this set, and nothing else.
static bool needs_just(const karat_failure *failure, int set) {
  const karat_call *call = failure->call;
  if (call->op != KARAT_QUANTIZE || !karat_is_comparable(failure) ||
      call->params.quant.format > KARAT_NVFP4 || karat_tensor_scale(call, 1) != 1)
    return false;
  g_autoptr(GString) lines = g_string_new(NULL);
  g_auto(karat_comparison) comparison = {.call = call,
                                         .got = failure->result->outputs,
                                         .output_count = 2,
                                         .flushes = failure->allowances.flushes,
                                         .poison = -1,
                                         .lines = lines};
  karat_quantize_bound(&comparison);
  const bool *codes = comparison.rejected[CODES], *scales = comparison.rejected[SCALES];
  const karat_blocks *blocks = karat_blocks_of(call->params.quant.format);
  const int64_t bytes = blocks->length / blocks->per_byte,
                count = karat_element_count(&call->outputs[SCALES]);
  int needs = 0;
  for (int64_t number = 0; number < count && !(needs & ~set); number++) {
    const bool scale_is_wrong = scales && scales[number];
    if (scale_is_wrong || (codes && memchr(codes + number * bytes, true, (size_t)bytes)))
      needs |= needs_of_block(failure, number, scale_is_wrong);
  }
  return needs == set;
}

#define NEEDS(name, set) \
  static bool name(const karat_failure *failure) { return needs_just(failure, set); }

NEEDS(ties_to_zero, TIES_TO_ZERO)
NEEDS(least_scale, LEAST_SCALE)
NEEDS(rounded_log, ROUNDED_LOG)
NEEDS(scale_wraps, SCALE_WRAPS)
NEEDS(non_finite_lost, NON_FINITE_LOST)
NEEDS(subnormal_scale, SUBNORMAL_SCALE)
NEEDS(scale_jumps, SCALE_JUMPS)
NEEDS(ties_and_log, TIES_TO_ZERO | ROUNDED_LOG)
NEEDS(least_and_log, LEAST_SCALE | ROUNDED_LOG)
NEEDS(ties_and_lost, TIES_TO_ZERO | NON_FINITE_LOST)
NEEDS(ties_log_and_lost, TIES_TO_ZERO | ROUNDED_LOG | NON_FINITE_LOST)
NEEDS(ties_wraps_and_lost, TIES_TO_ZERO | SCALE_WRAPS | NON_FINITE_LOST)
NEEDS(all_in_mxfp4, TIES_TO_ZERO | ROUNDED_LOG | SCALE_WRAPS | NON_FINITE_LOST)
NEEDS(ties_and_subnormal, TIES_TO_ZERO | SUBNORMAL_SCALE)
NEEDS(subnormal_and_jumps, SUBNORMAL_SCALE | SCALE_JUMPS)
NEEDS(ties_subnormal_and_jumps, TIES_TO_ZERO | SUBNORMAL_SCALE | SCALE_JUMPS)

const karat_convention karat_quant_conventions[] = {
    {"overflow-band", "without saturate, some numbers just past the largest give 448 or a NaN",
     .explains = has_overflow_band, .rule = "QUANT-3"},
    {"always-saturates", "a cast to f8_e4m3 saturates, though it is not asked to",
     .explains = always_saturates, .rule = "QUANT-3"},
    {"narrow-scale", "the scale is rounded to the output's type before the product",
     .excuses = rounded_scale_first},
    {"nan-scale-read", "a scale that is a NaN is read as 2^128, or in nvfp4 as 0",
     .excuses = read_nan_as_number},
    {"ties-to-zero", "of the codes that are as near to an element in f32, the smallest is taken",
     .explains = ties_to_zero, .rule = "QUANT-6"},
    {"least-scale", "a block with the scale 2^-127 is divided by 2^-126, or under rceil by 1",
     .explains = least_scale, .rule = "QUANT-6"},
    {"rounded-log", "the scale comes from a logarithm in f32, which rounds to a whole number",
     .explains = rounded_log, .rule = "QUANT-5"},
    {"scale-wraps", "an exponent below -127 wraps round to a huge scale", .explains = scale_wraps,
     .rule = "QUANT-5"},
    {"non-finite-lost", "a NaN or an infinity becomes 0, in a block with a finite scale",
     .explains = non_finite_lost, .rule = "QUANT-5"},
    {"subnormal-scale", "a scale of nvfp4 is not raised to 2^-6, so it may be subnormal or 0",
     .explains = subnormal_scale, .rule = "QUANT-5"},
    {"scale-jumps", "a scale of nvfp4 from 256 on becomes 448", .explains = scale_jumps,
     .rule = "QUANT-5"},
    {"ties-to-zero+rounded-log", .explains = ties_and_log},
    {"least-scale+rounded-log", .explains = least_and_log},
    {"ties-to-zero+non-finite-lost", .explains = ties_and_lost},
    {"ties-to-zero+rounded-log+non-finite-lost", .explains = ties_log_and_lost},
    {"ties-to-zero+scale-wraps+non-finite-lost", .explains = ties_wraps_and_lost},
    {"ties-to-zero+rounded-log+scale-wraps+non-finite-lost", .explains = all_in_mxfp4},
    {"ties-to-zero+subnormal-scale", .explains = ties_and_subnormal},
    {"subnormal-scale+scale-jumps", .explains = subnormal_and_jumps},
    {"ties-to-zero+subnormal-scale+scale-jumps", .explains = ties_subnormal_and_jumps},
    {0},
};
