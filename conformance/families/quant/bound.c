// The bounds of docs/spec/bounds.md on quantize and dequantize.
#include <math.h>

#include "conformance/families/quant/quant.h"

#define U 0x1p-24
// Two approximate reciprocals of 1 ULP each, and four roundings.
#define QUOTIENT_ERROR (8 * U)
enum { CODES, SCALES };

karat_quant_block karat_quant_block_at(const karat_call *call, int64_t number) {
  const karat_tensor *input = &call->inputs[0];
  const int64_t length = karat_blocks_of(call->params.quant.format)->length;
  const double smallest = karat_format_of(input->dtype)->smallest_normal;
  karat_quant_block block = {number, number * length, .end = (number + 1) * length};
  for (int64_t i = block.start; i < block.end; i++) {
    const double x = karat_load(input, i);
    if (isnan(x) || fabs(x) > fabs(block.extreme)) block.extreme = x;
    block.has_subnormal |= x != 0 && fabs(x) < smallest;
  }
  return block;
}

// Before it is rounded to its type. Not for the MX formats.
static double true_scale(const karat_call *call, const karat_quant_block *block) {
  const double a = fabs(block->extreme);
  if (call->params.quant.format == KARAT_NVFP4)
    return CLAMP(a / 6 / karat_tensor_scale(call, 1), 0x1p-6, 448);
  return call->params.quant.format == KARAT_Q8_0 ? a / 127 : block->extreme / -8;
}

static double divisor_of(const karat_call *call, const karat_tensor *scales,
                         const karat_quant_block *block) {
  if (call->params.quant.format >= KARAT_Q8_0) return true_scale(call, block);
  return (double)karat_load(scales, block->number) * karat_tensor_scale(call, 1);
}

double karat_true_quotient(const karat_call *call, const karat_tensor *scales,
                           const karat_quant_block *block, int64_t element) {
  const double x = karat_load(call->inputs, element);
  return block->extreme == 0 ? x : x / divisor_of(call, scales, block);
}

static bool is_unjudged(const karat_comparison *comparison, const karat_quant_block *block) {
  const karat_call *call = comparison->call;
  const karat_block_format format = call->params.quant.format;
  const double a = fabs(block->extreme), g = karat_tensor_scale(call, 1);
  if (comparison->flushes && (block->has_subnormal || (a != 0 && a < 0x1p-116))) return true;
  if (karat_is_mx(format)) return false;
  if (!isfinite(a) || !(g >= 0x1p-116 && g <= 0x1p116)) return true;
  return a != 0 && fabs(true_scale(call, block)) < FLT_MIN;
}

static int64_t count_inexact(const karat_comparison *comparison, const karat_quant_block *block) {
  const int64_t per_byte = karat_blocks_of(comparison->call->params.quant.format)->per_byte;
  int64_t count = 0;
  for (int64_t i = block->start / per_byte; i < block->end / per_byte; i++)
    count += karat_needs_judging(comparison, CODES, i);
  return count;
}

static float code_of(const karat_comparison *comparison, int64_t element) {
  const karat_block_format format = comparison->call->params.quant.format;
  return karat_value_of_code(format, karat_code_at(format, &comparison->got[CODES], element));
}

// The MX formats may hold a NaN or an infinity in any way that gives one back.
static void judge_non_finite(karat_comparison *comparison, const karat_quant_block *block) {
  const float scale = karat_load(&comparison->got[SCALES], block->number);
  for (int64_t i = block->start; i < block->end; i++) {
    const float x = karat_load(comparison->call->inputs, i), back = code_of(comparison, i) * scale;
    if (isfinite(x) || isnan(back) || back == x) continue;
    karat_reject(comparison, SCALES, block->number,
                 "element %" PRId64 " of the block is %g, and would come back as %g",
                 i - block->start, (double)x, (double)back);
    return;
  }
}

static bool judge_scale(karat_comparison *comparison, const karat_quant_block *block) {
  const karat_block_format format = comparison->call->params.quant.format;
  bool right = karat_is_exact(comparison, SCALES, block->number);
  if (!karat_is_mx(format) && karat_needs_judging(comparison, SCALES, block->number)) {
    const double scale = true_scale(comparison->call, block);
    comparison->output = SCALES;
    right = karat_is_near(comparison, block->number, scale,
                          format == KARAT_Q4_0 ? 0 : QUOTIENT_ERROR * fabs(scale));
    comparison->output = CODES;
  }
  if (!right)
    karat_reject(comparison, SCALES, block->number, "the block's largest element is %.9g",
                 block->extreme);
  return right;
}

static float nearest_code(karat_block_format format, double quotient) {
  return karat_value_of_code(format, karat_code_of_quotient(format, (float)quotient));
}

static void judge_codes(karat_comparison *comparison, const karat_quant_block *block) {
  const karat_call *call = comparison->call;
  const karat_block_format format = call->params.quant.format;
  const karat_tensor *scales = &comparison->got[SCALES];
  const int64_t per_byte = karat_blocks_of(format)->per_byte;
  // Dividing by a power of two is exact in every method. ggml's own kernels break such ties both
  // ways.
  const bool exact =
      format <= KARAT_NVFP4 && frexp(divisor_of(call, scales, block), &(int){0}) == 0.5;
  for (int64_t i = block->start; i < block->end; i++) {
    const double quotient = karat_true_quotient(call, scales, block, i),
                 error =
                     exact ? 0 : QUOTIENT_ERROR * fabs(quotient) + (format == KARAT_Q4_0) * 16 * U;
    const float code = code_of(comparison, i);
    if (code >= nearest_code(format, quotient - error) &&
        code <= nearest_code(format, quotient + error))
      continue;
    karat_reject(
        comparison, CODES, i / per_byte,
        "%sthe element %.9g over its scale is %.9g, which rounds to %g; the code stands for %g",
        per_byte == 1 ? "" : (i % 2 ? "in the high half, " : "in the low half, "),
        (double)karat_load(call->inputs, i), quotient, (double)nearest_code(format, quotient),
        (double)code);
    i |= per_byte - 1;  // A byte counts once.
  }
}

// Codes are judged by the port's own scale, and not at all where that is wrong.
bool karat_quantize_bound(karat_comparison *comparison) {
  const int64_t count = karat_element_count(&comparison->got[SCALES]);
  for (int64_t number = 0; number < count; number++) {
    const karat_quant_block block = karat_quant_block_at(comparison->call, number);
    const int64_t inexact = count_inexact(comparison, &block);
    if (inexact == 0 && karat_is_exact(comparison, SCALES, number)) continue;
    if (is_unjudged(comparison, &block)) {
      comparison->unjudged += MAX(inexact, 1);
    } else if (!isfinite(block.extreme)) {
      judge_non_finite(comparison, &block);
    } else if (judge_scale(comparison, &block)) {
      judge_codes(comparison, &block);
    }
  }
  return true;
}

static bool is_subnormal(karat_dtype dtype, double value) {
  return value != 0 &&
         fabs(value) < (dtype == KARAT_F8_E8M0 ? FLT_MIN : karat_format_of(dtype)->smallest_normal);
}

void karat_dequantize_truth(const karat_call *planned, int output, bool flushes, double *value,
                            double *error) {
  const karat_block_format format = planned->params.quant.format;
  const karat_blocks *blocks = karat_blocks_of(format);
  const int64_t count = karat_element_count(&planned->outputs[output]);
  const double g = karat_tensor_scale(planned, 2);
  for (int64_t i = 0; i < count; i++) {
    const double scale = karat_load(&planned->inputs[1], i / blocks->length),
                 code = karat_value_of_code(format, karat_code_at(format, planned->inputs, i));
    value[i] = code * scale * g;
    error[i] = g == 1 || !isfinite(value[i])
                   ? 0
                   : 2 * U * fabs(value[i]) +
                         (flushes ? FLT_MIN : 0x1p-149) * (1 + fabs(code) + fabs(scale));
    if (isinf(scale) || !isfinite(g) || fabs(g) > FLT_MAX / 448 ||
        (format == KARAT_NVFP4 && signbit(scale)) ||
        (flushes && (is_subnormal(blocks->scales, scale) || is_subnormal(KARAT_F32, g))))
      error[i] = INFINITY;
  }
}
