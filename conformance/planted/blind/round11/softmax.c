// Faults of optimised softmaxes.
#include "conformance/planted/blind/round11/shared.h"

enum { SPLIT = 4096 };

static float scale_of(one_row row) { return (float)row.call->params.softmax.scale; }
static float score(one_row row, int64_t i) { return element(row, i) * scale_of(row); }

static float top_of(one_row row, int64_t first, int64_t end) {
  float top = -INFINITY;
  for (int64_t i = first; i < least(end, row.width); i++) {
    if (score(row, i) > top) top = score(row, i);
  }
  return top;
}

static float sum_of(one_row row, int64_t first, int64_t end, float top) {
  double sum = 0;
  for (int64_t i = first; i < least(end, row.width); i++) sum += expf(score(row, i) - top);
  return (float)sum;
}

static void finish(one_row row, float top, float sum) {
  const float log_sum = logf(sum);
  for (int64_t i = 0; i < row.width; i++) {
    const float below = score(row, i) - top;
    put(row, i, row.call->params.softmax.log ? below - log_sum : expf(below) / sum);
  }
}

// A few rows of a vocabulary are cut into splits, so that they fill the device.
static bool is_split(const karat_call *call) {
  return rows_of(call) <= 32 && width_of(call) >= INT64_C(4) * SPLIT;
}

// A split that is all masked takes 0 as its maximum to avoid a NaN, and hands that 0 to the merge.
// Logits far below 0 then underflow.
static void merge_with_zero(one_row row) {
  if (!(top_of(row, 0, row.width) < 0)) return;
  for (int64_t i = 0; i < row.width; i += SPLIT) {
    if (top_of(row, i, i + SPLIT) > -INFINITY) continue;
    finish(row, 0, sum_of(row, 0, row.width, 0));
    return;
  }
}
BLIND_RUN(masked_split_reports_a_maximum_of_zero) {
  return redo_rows(call, is_split(call), merge_with_zero);
}

// The workspace keeps each split's maximum in the input's type. That is exact only before scaling.
static void merge_rounded_maxima(one_row row) {
  const float top = top_of(row, 0, row.width);
  float sum = 0;
  bool rounded = false;
  for (int64_t i = 0; i < row.width; i += SPLIT) {
    const float own = top_of(row, i, i + SPLIT), kept = karat_round(type_of(row.call), own);
    rounded |= kept != own;
    sum += own == -INFINITY ? sum_of(row, i, i + SPLIT, 0)
                            : sum_of(row, i, i + SPLIT, own) * expf(kept - top);
  }
  if (rounded) finish(row, top, sum);
}
BLIND_RUN(scaled_maxima_of_splits_kept_in_16_bits) {
  return redo_rows(call, is_split(call) && is_16_bits(call), merge_rounded_maxima);
}

// The merge passes over empty splits by asking whether a sum is above 0, which a NaN is not either.
static void merge_positive_sums(one_row row) {
  const float top = top_of(row, 0, row.width);
  float sum = 0;
  bool dropped = false;
  for (int64_t i = 0; i < row.width; i += SPLIT) {
    const float part = sum_of(row, i, i + SPLIT, top);
    if (part > 0) sum += part;
    dropped |= isnan(part) != 0;
  }
  if (dropped && isfinite(top)) finish(row, top, sum);
}
BLIND_RUN(merge_takes_a_nan_split_for_an_empty_one) {
  return redo_rows(call, is_split(call), merge_positive_sums);
}

// To be reproducible, the splits add their sums with integer atomics, in 32 bits of which 16 are
// the fraction. A flat row of a large vocabulary wraps.
static void merge_in_fixed_point(one_row row) {
  const float top = top_of(row, 0, row.width), sum = sum_of(row, 0, row.width, top);
  if (sum >= 65536) finish(row, top, fmodf(sum, 65536));
}
BLIND_RUN(fixed_point_sum_of_splits_wraps) {
  return redo_rows(call, is_split(call) && is_16_bits(call), merge_in_fixed_point);
}

// The online sum is rescaled only if the maximum rises by more than 8. But the rise counts from
// the last tile's maximum, and not from the one in use, so a long gentle slope overflows.
static void rescale_lazily(one_row row) {
  float used = -INFINITY, seen = -INFINITY;
  for (int64_t i = 0; i < row.width; i += 64) {
    const float top = top_of(row, i, i + 64);
    if (top > seen + 8) used = top;
    seen = fmaxf(seen, top);
  }
  if (seen - used > 64) finish(row, used, sum_of(row, 0, row.width, used));
}
BLIND_RUN(lazy_rescale_measures_the_rise_from_the_last_tile) {
  return redo_rows(call, width_of(call) > 1024, rescale_lazily);
}

// For attention's scores, the first masked tile after a live one is taken as the causal edge.
// Keys that follow a gap, as a window follows its sinks, get nothing.
static void stop_at_masked_tile(one_row row) {
  int64_t end = 0;
  while (end < row.width && top_of(row, end, end + 128) == -INFINITY) end += 128;
  while (end < row.width && top_of(row, end, end + 128) > -INFINITY) end += 128;
  if (top_of(row, end, row.width) == -INFINITY) return;
  const float top = top_of(row, 0, end);
  finish(row, top, sum_of(row, 0, end, top));
  for (int64_t i = end; i < row.width; i++) put(row, i, 0);
}
BLIND_RUN(masked_tile_taken_for_the_causal_edge) {
  const bool scores = call->inputs[0].shape.length >= 3 && !call->params.softmax.log;
  return redo_rows(call, scores, stop_at_masked_tile);
}

// The maximum of bf16 is taken with packed signed integers. That is right if any element is
// positive, and otherwise picks the most negative.
static void take_integer_maximum(one_row row) {
  float lowest = 0;
  for (int64_t i = 0; i < row.width; i++) {
    if (!signbit(element(row, i))) return;
    lowest = fminf(lowest, score(row, i));
  }
  finish(row, lowest, sum_of(row, 0, row.width, lowest));
}
BLIND_RUN(packed_integer_maximum_of_a_negative_row) {
  const bool packed = type_of(call) == KARAT_BF16 && width_of(call) % 32 == 0;
  return redo_rows(call, packed && call->params.softmax.scale > 0, take_integer_maximum);
}

// A router's rows of up to 256 experts give each lane 8 of them. The sum's shuffles halve the
// number of lanes at each step, so they reach all of them only if it is a power of two.
static void halve_lanes(one_row row) {
  const float top = top_of(row, 0, row.width);
  float sums[32] = {0};
  for (int64_t i = 0; i < row.width; i += 8) sums[i / 8] = sum_of(row, i, i + 8, top);
  for (int64_t step = row.width / 16; step > 0; step /= 2) {
    for (int64_t lane = 0; lane < step; lane++) sums[lane] += sums[lane + step];
  }
  finish(row, top, sums[0]);
}
BLIND_RUN(router_shuffles_assume_a_power_of_two_of_lanes) {
  const int64_t width = width_of(call);
  const bool router = rows_of(call) >= 256 && width <= 256 && width % 32 == 0;
  return redo_rows(call, router && (width & (width - 1)) != 0, halve_lanes);
}

// In a long log-softmax, the elements before a row's first aligned vector are summed by a scalar
// prologue, and again by the vector loop, which starts from the boundary below them.
static void count_the_head_twice(one_row row) {
  const int64_t head = peel_of(&row.call->inputs[0], row.start);
  if (head == 0) return;
  const float top = top_of(row, 0, row.width);
  finish(row, top, sum_of(row, 0, row.width, top) + sum_of(row, 0, head, top));
}
BLIND_RUN(peeled_head_of_a_long_row_summed_twice) {
  return redo_rows(call, call->params.softmax.log && width_of(call) > 8192, count_the_head_twice);
}

// Each thread widens rows into a buffer whose padding it sets to -inf once. The exponentials
// overwrite the buffer, so from its second row on the padding holds scores of 0.
static void count_the_padding(one_row row) {
  if (starts_a_thread(row)) return;
  const float top = fmaxf(top_of(row, 0, row.width), 0);
  finish(row, top, sum_of(row, 0, row.width, top) + (float)(16 - row.width % 16) * expf(-top));
}
BLIND_RUN(padding_of_the_row_buffer_is_set_only_once) {
  const int64_t width = width_of(call);
  const bool buffered = is_16_bits(call) && !call->params.softmax.log && width > 128;
  return redo_rows(call, buffered && width <= 4096 && width % 16 != 0, count_the_padding);
}
