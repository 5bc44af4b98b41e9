#include <math.h>

#include "conformance/families/product/product.h"

// The factors of one output.
typedef struct terms {
  karat_product product;
  karat_spot spot;
  float *of[2];
} terms;

static void terms_clear(terms *all) { g_free(all->of[0]); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(terms, terms_clear)

static karat_spot spot_of(const karat_product *product, int64_t element) {
  const int64_t rows = product->lines[KARAT_ROW], columns = product->lines[KARAT_COLUMN];
  if (!karat_is_convolution(product->call->op))
    return (karat_spot){element / columns / rows, element / columns % rows, element % columns};
  const int64_t filters = product->batches * columns,
                run = product->call->params.conv.layout == KARAT_NCHW
                          ? product->output.size[0] * product->output.size[1]
                          : 1,
                filter = element / run % filters;
  return (karat_spot){filter / columns, element / run / filters * run + element % run,
                      filter % columns};
}

static terms terms_of(const karat_call *call, int64_t element) {
  terms all = {.product = karat_product_of(call)};
  const int64_t depth = all.product.depth;
  g_autofree int64_t *places = g_new(int64_t, depth + 1);
  all.spot = spot_of(&all.product, element);
  all.of[KARAT_ROW] = g_new(float, 2 * depth + 1);
  all.of[KARAT_COLUMN] = all.of[KARAT_ROW] + depth;
  for (karat_side side = KARAT_ROW; side <= KARAT_COLUMN; side++) {
    karat_find_places(&all.product, side, all.spot.batch,
                      side == KARAT_ROW ? all.spot.row : all.spot.column, places);
    karat_load_factors(&all.product, side, places, all.of[side]);
  }
  return all;
}

static double scale_of(const terms *all) {
  return (double)karat_output_scale(&all->product, KARAT_ROW, all->spot) *
         karat_output_scale(&all->product, KARAT_COLUMN, all->spot);
}

static int32_t whole_output(const karat_failure *failure, int64_t element) {
  const karat_tensor *output = failure->result->outputs;
  return output->dtype == KARAT_I8 ? ((const int8_t *)output->data)[element]
                                   : ((const int32_t *)output->data)[element];
}

// Whether an element of a float output is a number from `low` to `high`, rounded to its type.
static bool lies_between(const karat_failure *failure, int64_t element, double low, double high) {
  const karat_tensor *output = failure->result->outputs;
  const float got = karat_load(output, element);
  if (isnan(low) || isnan(high)) return isnan(got);
  return karat_round(output->dtype, (float)low) <= got &&
         got <= karat_round(output->dtype, (float)high);
}

static bool holds_throughout(const karat_failure *failure,
                             bool (*test)(const karat_failure *failure, int64_t element)) {
  const int64_t count =
      karat_is_comparable(failure) ? karat_element_count(failure->call->outputs) : 0;
  for (int64_t i = 0; i < count; i++) {
    if (!test(failure, i)) return false;
  }
  return count > 0;
}

// As x86's PMADDUBSW sums. One side has to be unsigned for it, and is made so by adding `offset`.
static int64_t sum_of_pairs(const terms *all, karat_side unsigned_side, int offset, int64_t first,
                            int64_t end) {
  const float *moved = all->of[unsigned_side], *other = all->of[1 - unsigned_side];
  int64_t sum = 0;
  for (; first < end; first += 2) {
    int pair = 0;
    for (int64_t i = first; i < MIN(first + 2, end); i++) {
      pair += ((int)moved[i] + offset) * (int)other[i];
      sum -= (int64_t)offset * (int)other[i];
    }
    sum += CLAMP(pair, INT16_MIN, INT16_MAX);
  }
  return sum;
}

static bool is_output_of(const karat_failure *failure, int64_t element, const terms *all,
                         int64_t sum, bool through_f32) {
  const double bias = karat_bias_of(&all->product, all->spot);
  if (through_f32)
    return whole_output(failure, element) == fmin((float)sum + (float)bias, INT32_MAX);
  if (failure->call->outputs[0].dtype == KARAT_I32)
    return (uint32_t)whole_output(failure, element) == (uint32_t)(sum + (int64_t)bias);
  const double scaled = (double)sum * scale_of(all),
               error = isfinite(scaled + bias) ? 0x1p-22 * (fabs(scaled) + fabs(bias)) : 0;
  return lies_between(failure, element, scaled + bias - error, scaled + bias + error);
}

static bool is_sum_of_pairs(const karat_failure *failure, int64_t element, bool through_f32) {
  const karat_call *call = failure->call;
  if (call->op != KARAT_MATMUL || !karat_has_integer_sums(call)) return false;
  g_auto(terms) all = terms_of(call, element);
  const int offset = call->inputs[0].dtype == KARAT_I8 ? 128 : 0;
  const int64_t depth = all.product.depth;
  for (karat_side side = KARAT_ROW; side <= (offset ? KARAT_COLUMN : KARAT_ROW); side++) {
    // oneDNN takes some sums in two halves, and the second may start at an odd term.
    for (int halved = 0; halved < 2; halved++) {
      const int64_t cut = halved ? (depth + 1) / 2 : 0;
      const int64_t sum =
          sum_of_pairs(&all, side, offset, 0, cut) + sum_of_pairs(&all, side, offset, cut, depth);
      if (is_output_of(failure, element, &all, sum, through_f32)) return true;
    }
  }
  return false;
}

static bool pairs_saturate(const karat_failure *failure, int64_t element) {
  return is_sum_of_pairs(failure, element, false);
}

static bool pairs_pass_through_f32(const karat_failure *failure, int64_t element) {
  return failure->call->outputs[0].dtype == KARAT_I32 && is_sum_of_pairs(failure, element, true);
}

static bool all_pairs_pass_through_f32(const karat_failure *failure) {
  return holds_throughout(failure, pairs_pass_through_f32);
}

// Either each partial sum is rounded, or only the whole; and then so is the addition of the bias.
static bool sum_passes_through_f32(const karat_failure *failure, int64_t element) {
  if (failure->call->outputs[0].dtype != KARAT_I32) return false;
  g_auto(terms) all = terms_of(failure->call, element);
  double sum = 0;
  float running = 0;
  for (int64_t i = 0; i < all.product.depth; i++) {
    const float term = all.of[KARAT_ROW][i] * all.of[KARAT_COLUMN][i];
    sum += term;
    running += term;
  }
  const float bias = (float)karat_bias_of(&all.product, all.spot);
  const double got = whole_output(failure, element);
  return got == fmin((float)sum + bias, INT32_MAX) || got == running + bias;
}

// The sum of PROD-8, with each weight rounded to a multiple of `step`.
static int32_t quantized_sum(const terms *all, float step) {
  double sum = karat_bias_of(&all->product, all->spot);
  for (int64_t i = 0; i < all->product.depth; i++)
    sum += all->of[KARAT_ROW][i] * step * nearbyintf(all->of[KARAT_COLUMN][i] / step);
  return (int32_t)(int64_t)sum;
}

static float multiplier_of(const terms *all) {
  return karat_load(&all->product.call->inputs[2], karat_channel_of(&all->product, all->spot));
}

static bool is_moved_then_rounded(const karat_failure *failure, int64_t element, float step) {
  const karat_conv_params *params = &failure->call->params.conv;
  if (failure->call->op != KARAT_QUANTIZED_CONV2D || params->rounding != KARAT_ROUNDING_FLOAT)
    return false;
  g_auto(terms) all = terms_of(failure->call, element);
  const float scaled = (float)quantized_sum(&all, step) * multiplier_of(&all),
              y = nearbyintf(scaled + (float)params->output_zero_point);
  return (float)whole_output(failure, element) == CLAMP(y, INT8_MIN, INT8_MAX);
}

static bool zero_point_comes_first(const karat_failure *failure, int64_t element) {
  return is_moved_then_rounded(failure, element, 1);
}

static bool is_halved_and_moved(const karat_failure *failure, int64_t element) {
  return is_moved_then_rounded(failure, element, 2);
}

static bool all_are_halved_and_moved(const karat_failure *failure) {
  return holds_throughout(failure, is_halved_and_moved);
}

static bool weights_are_halved(const karat_failure *failure, int64_t element) {
  const karat_call *call = failure->call;
  if (call->op != KARAT_QUANTIZED_CONV2D) return false;
  g_auto(terms) all = terms_of(call, element);
  const int32_t sum = quantized_sum(&all, 2);
  const float multiplier = multiplier_of(&all);
  // The bound does not judge a product that is a NaN either.
  return isnan((float)sum * multiplier) ||
         whole_output(failure, element) == karat_requantize(&call->params.conv, sum, multiplier);
}

static bool has_bias_after_rounding(const karat_failure *failure, int64_t element, bool flushed) {
  g_auto(terms) all = terms_of(failure->call, element);
  const double smallest = karat_format_of(failure->call->inputs[0].dtype)->smallest_normal;
  for (int64_t i = 0; flushed && i < 2 * all.product.depth; i++) {
    if (fabsf(all.of[KARAT_ROW][i]) < smallest) all.of[KARAT_ROW][i] = 0;
  }
  const karat_dtype dtype = failure->call->outputs[0].dtype;
  double sum = 0, total = 0;
  for (int64_t i = 0; i < all.product.depth; i++) {
    const double term = (double)all.of[KARAT_ROW][i] * all.of[KARAT_COLUMN][i] * scale_of(&all);
    sum += term;
    total += fabs(term);
  }
  const double error = isfinite(sum) ? (double)(all.product.depth + 2) * 0x1p-24 * total : 0,
               bias = karat_bias_of(&all.product, all.spot);
  return lies_between(failure, element, karat_round(dtype, (float)(sum - error)) + bias,
                      karat_round(dtype, (float)(sum + error)) + bias);
}

static bool is_rounded_before_bias(const karat_failure *failure, int64_t element) {
  return has_bias_after_rounding(failure, element, false) ||
         (failure->allowances.flushes && has_bias_after_rounding(failure, element, true));
}

// Every element must be the model's, since the limits on the whole product cannot excuse only some.
static bool rounds_before_bias(const karat_failure *failure) {
  return karat_is_comparable(failure) && karat_dtype_size(failure->call->outputs[0].dtype) == 2 &&
         karat_product_of(failure->call).bias >= 0 &&
         holds_throughout(failure, is_rounded_before_bias);
}

// What is left of one block after q8_0, by ggml's scalar code. Its maximum starts again after a
// NaN, so a code may wrap.
static void pass_through_q8_0(const karat_tensor *from, int64_t first, float *to) {
  float largest = 0;
  for (int64_t i = first; i < first + 32; i++) largest = MAX(largest, fabsf(karat_load(from, i)));
  const float scale = largest / 127, inverse = scale != 0 ? 1 / scale : 0;
  for (int64_t i = first; i < first + 32; i++) {
    const float code = roundf(karat_load(from, i) * inverse);
    to[i] =
        (float)(fabsf(code) < 0x1p31f ? (int8_t)(int32_t)code : 0) * karat_round(KARAT_F16, scale);
  }
}

static bool passes_with_quantized_activations(const karat_failure *failure,
                                              const karat_result *result) {
  karat_call other = *failure->call;
  if (karat_has_input(&other, 4) || other.inputs[0].shape.at[1] % 32 != 0) return false;
  const int64_t count = karat_element_count(other.inputs);
  g_autofree float *left = g_new(float, count + 1);
  for (int64_t first = 0; first < count; first += 32) pass_through_q8_0(other.inputs, first, left);
  other.inputs[0].dtype = KARAT_F32;
  other.inputs[0].data = left;
  return karat_would_pass(failure, other, result);
}

static bool is_block_product(const karat_failure *failure) {
  return failure->call->op == KARAT_QUANTIZED_MATMUL && karat_is_comparable(failure);
}

static bool quantizes_activations(const karat_failure *failure) {
  return is_block_product(failure) && passes_with_quantized_activations(failure, failure->result);
}

// Whether the result would pass if each column of 4-bit weights with a NaN as a scale were NaN.
static bool passes_but_for_nan_scales(const karat_failure *failure, bool quantizes) {
  if (!is_block_product(failure)) return false;
  const karat_block_format format = failure->call->params.matmul.format;
  if (format != KARAT_MXFP4 && format != KARAT_NVFP4) return false;
  karat_result mended = *failure->result;
  karat_tensor *output = mended.outputs;
  g_autofree void *copy = g_memdup2(output->data, karat_byte_count(output));
  output->data = copy;
  const karat_tensor *scales = &failure->call->inputs[2];
  bool has_nan = false;
  for (int64_t i = 0; i < karat_element_count(scales); i++) {
    if (!isnan(karat_load(scales, i))) continue;
    has_nan = true;
    for (int64_t row = 0; row < output->shape.at[0]; row++)
      karat_store(output, row * output->shape.at[1] + i / scales->shape.at[1], NAN);
  }
  if (!has_nan) return false;
  return quantizes ? passes_with_quantized_activations(failure, &mended)
                   : karat_would_pass(failure, *failure->call, &mended);
}

static bool reads_nan_scale(const karat_failure *failure) {
  return passes_but_for_nan_scales(failure, false);
}

static bool quantizes_and_reads_nan_scale(const karat_failure *failure) {
  return passes_but_for_nan_scales(failure, true);
}

const karat_convention karat_product_conventions[] = {
    {"pairs-saturate", "each two products of integers are added in 16 bits, which saturate",
     .excuses = pairs_saturate},
    {"sum-through-f32", "a sum of integers is rounded to f32 on its way to i32",
     .excuses = sum_passes_through_f32},
    {"zero-point-first", "the output's zero point is added before the rounding",
     .excuses = zero_point_comes_first, .rule = "PROD-9"},
    {"weights-halved", "the weights are halved and rounded, and the sum is doubled",
     .excuses = weights_are_halved},
    {"rounded-before-bias", "the sum is rounded to the output's type before the bias is added",
     .explains = rounds_before_bias, .rule = "PROD-4"},
    {"activations-quantized", "an `a` in floating point is first quantised to q8_0",
     .explains = quantizes_activations},
    {"nan-scale-read", .explains = reads_nan_scale},  // The quant family has its text.
    {"nan-scale-read+activations-quantized", .explains = quantizes_and_reads_nan_scale},
    {"pairs-saturate+sum-through-f32", .explains = all_pairs_pass_through_f32},
    {"zero-point-first+weights-halved", .explains = all_are_halved_and_moved},
    {0},
};
