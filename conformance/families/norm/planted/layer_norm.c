// One row of a layer norm: in two passes, or by Welford's method.
#include "conformance/families/norm/planted/layer_norm.h"

#include <math.h>

#include "conformance/planted/machine.h"
#include "conformance/planted/planted.h"
#include "reference/element.h"
#include "reference/numerics/parts.h"

#define VECTOR 8
#define CHUNK 1024
#define SPLIT_ABOVE 8192

typedef struct row {
  const karat_call *call;
  int64_t start, width, parts;
} row;

typedef struct moments {
  float count, mean, squares;
} moments;

static float load(const karat_call *call, int input, int64_t element) {
  const float value = karat_load_input(call, input, element);
  return IS(layer_norm_declares_flushing) ? karat_flush(call->inputs[0].dtype, value) : value;
}

static float sum_of(row of) {
  float parts[KARAT_PARTS_OF_SUM] = {0};
  const int64_t whole = of.width / VECTOR * VECTOR;
  for (int64_t i = 0; i < (IS(layer_norm_mean_drops_tail) && whole ? whole : of.width); i++) {
    float *part = &parts[i % of.parts];
    *part += load(of.call, 0, of.start + i);
    if (IS(layer_norm_sums_in_half_as_declared)) *part = karat_round(KARAT_F16, *part);
  }
  return karat_add_parts(parts);
}

static float mean_of(row of) {
  if (!IS(layer_norm_merge_weighs_parts_alike)) return sum_of(of) / (float)of.width;
  float means = 0;
  int64_t chunks = 0;
  for (int64_t done = 0; done < of.width; done += CHUNK, chunks++) {
    const int64_t count = of.width - done < CHUNK ? of.width - done : CHUNK;
    means += sum_of((row){of.call, of.start + done, count, of.parts}) / (float)count;
  }
  return means / (float)chunks;
}

KARAT_WITH_FMA static float squares_of(row of, float mean) {
  float parts[KARAT_PARTS_OF_SUM] = {0};
  const int64_t padded = (of.width + VECTOR - 1) / VECTOR * VECTOR;
  for (int64_t i = 0; i < (IS(layer_norm_centres_padding) ? padded : of.width); i++) {
    const float x = (i < of.width ? load(of.call, 0, of.start + i) : 0) - mean,
                part = parts[i % of.parts];
    parts[i % of.parts] = IS(layer_norm_sums_from_left) ? part + x * x : fmaf(x, x, part);
  }
  return karat_add_parts(parts);
}

static moments merged(moments a, moments b) {
  if (b.count == 0) return a;
  const float count = a.count + b.count, step = b.mean - a.mean, share = b.count / count;
  return (moments){count, a.mean + step * share,
                   a.squares + b.squares + step * step * a.count * share};
}

static moments by_welford(row of, int lanes) {
  moments running[VECTOR] = {0};
  for (int64_t i = 0; i < of.width; i++) {
    moments *lane = &running[i % lanes];
    const float x = load(of.call, 0, of.start + i), step = x - lane->mean;
    lane->mean += step / ++lane->count;
    lane->squares += step * (x - lane->mean);
  }
  for (int i = 1; i < lanes; i++) running[0] = merged(running[0], running[i]);
  return running[0];
}

static moments moments_of(row of) {
  if (IS(layer_norm_has_welford)) return by_welford(of, 1);
  if (IS(layer_norm_has_welford_in_lanes)) return by_welford(of, VECTOR);
  moments all = {(float)of.width, mean_of(of), 0};
  if (IS(layer_norm_rounds_mean)) all.mean = karat_round(of.call->inputs[0].dtype, all.mean);
  if (IS(layer_norm_takes_variance_from_squares) ||
      (IS(layer_norm_takes_wide_variance_from_squares) && of.width >= 4096)) {
    all.squares = fmaxf(squares_of(of, 0) / all.count - all.mean * all.mean, 0) * all.count;
  } else if (IS(layer_norm_merge_forgets_means) && of.width > SPLIT_ABOVE) {
    const row first = {of.call, of.start, of.width / 2, of.parts},
              second = {of.call, of.start + first.width, of.width - first.width, of.parts};
    all.squares = squares_of(first, mean_of(first)) + squares_of(second, mean_of(second));
  } else {
    all.squares = squares_of(of, all.mean);
  }
  return all;
}

KARAT_WITH_FMA static float finish(const karat_call *call, float y, int64_t column, int64_t width) {
  const karat_dtype type = call->inputs[0].dtype;
  const bool weighted = karat_has_input(call, 1),
             biased = karat_has_input(call, 2) && (weighted || !IS(layer_norm_bias_needs_weight)) &&
                      (column < width / VECTOR * VECTOR || !IS(layer_norm_tail_has_no_bias));
  const float w = weighted ? load(call, 1, column) : 1;
  if (IS(layer_norm_rounds_each_step)) y = karat_round(type, y);
  if (!biased) return y * w;
  const float bias = load(call, 2, column);
  if (IS(layer_norm_adds_bias_first)) return (y + bias) * w;
  // An overflow of the product would be a fault.
  if (IS(layer_norm_rounds_each_step) && isfinite(karat_round(type, y * w)))
    return karat_round(type, y * w) + bias;
  return IS(layer_norm_store_truncates) ? karat_chop(type, fmaf(y, w, bias)) : fmaf(y, w, bias);
}

void karat_planted_layer_norm(karat_call *call, int64_t number, int64_t width) {
  const bool from_left =
      IS(layer_norm_sums_from_left) ||
      (IS(layer_norm_splits_small_batches) && karat_element_count(call->inputs) < 8 * width);
  const row of = {call, number * width, width, from_left ? 1 : KARAT_PARTS_OF_SUM};
  const moments all = moments_of(of);
  const float epsilon = (float)call->params.norm.epsilon,
              variance = all.squares /
                         (all.count - (float)(IS(layer_norm_has_unbiased_variance) && width > 1)),
              scale = 1 / (IS(layer_norm_adds_epsilon_outside_root) ? sqrtf(variance) + epsilon
                                                                    : sqrtf(variance + epsilon));
  for (int64_t i = 0; i < width; i++) {
    const float x = load(call, 0, of.start + i),
                centred = IS(layer_norm_stores_differences)
                              ? karat_round(call->inputs[0].dtype, x - all.mean)
                              : x - all.mean,
                y = IS(layer_norm_scales_the_mean) ? x * scale - all.mean * scale : centred * scale;
    karat_store_output(
        call, 0, of.start + i,
        IS(layer_norm_constant_row_skips_bias) && variance == 0 ? 0 : finish(call, y, i, width));
  }
}
