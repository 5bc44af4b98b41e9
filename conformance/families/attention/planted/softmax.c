// From a query's scores to its weighted sums.
#include "conformance/families/attention/planted/kernels.h"
#include "reference/numerics/parts.h"

#define BLOCK 128

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

// Of a score, less a maximum.
static float exponential(const karat_planted_head *head, float score, float largest) {
  const karat_style *style = head->style;
  if (!style->in_base_2)
    return style->tile || score > largest ? expf(score - largest) : karat_exp_f32(score - largest);
  const float scaled = largest * KARAT_LOG2E,
              x = fmaf(score, KARAT_LOG2E, style->whole_maximum ? -ceilf(scaled) : -scaled);
  return style->cubic_exp && (head->all.q->dtype != KARAT_F32 || IS(attention_hides_rough_exp))
             ? karat_cubic_exp2(x)
             : karat_approximate_exp2(x);
}

// What turns sums under one maximum into sums under another.
static float rescaling(const karat_planted_head *head, float from, float to) {
  if (!head->style->in_base_2) return exponential(head, from, to);
  const float before = from * KARAT_LOG2E, after = to * KARAT_LOG2E;
  return karat_approximate_exp2(head->style->whole_maximum ? ceilf(before) - ceilf(after)
                                                           : before - after);
}

static float largest_of(const karat_planted_head *head, karat_key_range keys, float largest) {
  for (int64_t key = keys.first; key < keys.end; key++)
    largest = head->scores[key] > largest ? head->scores[key] : largest;
  return largest;
}

static float stored(const karat_planted_head *head, float weight) {
  const karat_dtype type = IS(attention_rounds_weights_to_bf16) ? KARAT_BF16 : head->all.q->dtype;
  if (IS(attention_truncates_weights)) return karat_chop(type, weight);
  if (IS(attention_lagging_weights_saturate)) weight = fminf(weight, 448.0f / 256);
  return head->style->rounds_weights ? karat_round(type, weight) : weight;
}

static float narrowed(float sum) {
  if (IS(attention_sums_in_14_bits)) return karat_f32_from_bits(karat_f32_bits(sum) & ~0x3ffu);
  return karat_round(KARAT_F16, sum);
}

// Adds the values of these keys, times their weights.
KARAT_WITH_FMA static void accumulate(const karat_planted_head *head, karat_key_range keys,
                                      float *sums) {
  const int64_t depth = head->all.value_depth;
  const bool narrow = IS(attention_sums_in_half) || IS(attention_declares_half_sums) ||
                      IS(attention_sums_in_14_bits);
  for (int64_t d = 0; head->style->has_unit && d < depth; d++) {
    for (int64_t key = keys.first; key < keys.end; key++)
      head->column[key] = head->values[key * depth + d];
    sums[d] = karat_unit_dot(head->style->unit, head->all.q->dtype, head->weights + keys.first,
                             head->column + keys.first, keys.end - keys.first, sums[d]);
  }
  for (int64_t key = keys.first; !head->style->has_unit && key < keys.end; key++) {
    const bool hidden = head->scores[key] == -INFINITY && !head->style->tile &&
                        !(IS(attention_multiplies_padding) && key >= head->sequence.keys);
    const float weight = head->weights[key], *values = head->values + key * depth;
    for (int64_t d = 0; !hidden && d < depth; d++) sums[d] = fmaf(weight, values[d], sums[d]);
    for (int64_t d = 0; narrow && d < depth; d++) sums[d] = narrowed(sums[d]);
  }
}

static void scale_values(const karat_planted_head *head, float *values, float factor) {
  for (int64_t d = 0; d < head->all.value_depth; d++) {
    values[d] *= factor;
    if (IS(attention_stores_sums_between_tiles))
      values[d] = karat_round(head->all.q->dtype, values[d]);
  }
}

static void step_online(const karat_planted_head *head, karat_key_range keys,
                        karat_partial *running) {
  const karat_style *style = head->style;
  const float highest = largest_of(head, keys, running->largest);
  const bool rises = !((highest - running->largest) * KARAT_LOG2E <= (float)style->lag);
  const float largest = rises ? highest : running->largest,
              // In base 2, the lowest f32 is as good as -inf.
      base = (style->in_base_2 ? largest * KARAT_LOG2E : largest) == -INFINITY &&
                     !IS(attention_meets_empty_tile)
                 ? 0
                 : largest,
              kept = rises ? rescaling(head, running->largest, base) : 1;
  if (!IS(attention_forgets_to_rescale_sum) || running->largest == -INFINITY) running->sum *= kept;
  scale_values(head, running->values, kept);
  running->largest = largest;
  for (int64_t key = keys.first; key < keys.end; key++) {
    head->weights[key] = exponential(head, head->scores[key], base);
    running->sum += style->sums_rounded ? stored(head, head->weights[key]) : head->weights[key];
  }
  const float divisor = style->normalises_first && running->sum != 0 ? running->sum : 1;
  for (int64_t key = keys.first; key < keys.end; key++)
    head->weights[key] = stored(head, head->weights[key] / divisor);
  accumulate(head, keys, running->values);
  if (divisor != 1) scale_values(head, running->values, divisor);
}

static karat_partial attend_online(const karat_planted_head *head, karat_key_range keys,
                                   karat_partial running) {
  const int64_t tile = head->style->tile, first = keys.first / tile, last = (keys.end - 1) / tile;
  for (int64_t turn = first; turn <= last && keys.first < keys.end; turn++) {
    const int64_t start = (head->style->backwards ? first + last - turn : turn) * tile;
    step_online(
        head,
        (karat_key_range){start > keys.first ? start : keys.first, least(start + tile, keys.end)},
        &running);
  }
  return running;
}

static karat_partial attend_to_block(const karat_planted_head *head, karat_key_range keys,
                                     karat_partial empty) {
  float parts[KARAT_PARTS_OF_SUM] = {0};
  const float largest =
      IS(attention_has_no_maximum)
          ? 0
          : largest_of(head, keys, IS(attention_maximum_starts_at_zero) ? 0 : -INFINITY);
  for (int64_t key = keys.first; key < keys.end; key++) {
    const float score = head->scores[key];
    head->weights[key] = score == -INFINITY || (IS(attention_skips_nan_scores) && isnan(score))
                             ? 0
                             : exponential(head, score, largest);
    parts[key % KARAT_PARTS_OF_SUM] += head->weights[key];
  }
  accumulate(head, keys, empty.values);
  return (karat_partial){largest, karat_add_parts(parts), empty.values};
}

KARAT_WITH_FMA static void merge(const karat_planted_head *head, karat_partial *total,
                                 karat_partial next) {
  if (IS(attention_stores_split_maxima_in_half) && head->sequence.keys > 2048)
    next.largest = karat_round(KARAT_F16, next.largest);
  const float largest = next.largest > total->largest ? next.largest : total->largest,
              steepness = IS(attention_merges_in_wrong_base) ? KARAT_LOG2E : 1,
              kept = rescaling(head, total->largest * steepness, largest * steepness),
              added = rescaling(head, next.largest * steepness, largest * steepness);
  if (IS(attention_skips_faint_blocks) && added < 0x1p-12f) return;
  total->largest = largest;
  total->sum = fmaf(next.sum, added, total->sum * kept);
  for (int64_t d = 0; d < head->all.value_depth; d++)
    total->values[d] = fmaf(next.values[d], added, total->values[d] * kept);
}

static karat_partial cleared(const karat_planted_head *head, int which) {
  float *values = head->sums + which * head->all.value_depth;
  for (int64_t d = 0; d < head->all.value_depth; d++) values[d] = 0;
  return (karat_partial){-INFINITY, 0, values};
}

static int64_t block_of(const karat_planted_head *head) {
  if (head->style->tile) return head->style->split ? head->style->split : INT32_MAX;
  if (IS(attention_splits_by_batch_and_denies_it) && head->all.sequences < 8)
    return INT64_C(4) * BLOCK;
  return IS(attention_tiles_by_page) && head->all.page_table && head->all.page_size > BLOCK
             ? head->all.page_size
             : BLOCK;
}

karat_partial karat_planted_attend(const karat_planted_head *head, karat_key_range seen,
                                   float sink) {
  const int64_t block = block_of(head),
                shift = IS(attention_tiles_from_first_query)
                            ? (head->sequence.keys - head->sequence.queries) % BLOCK
                            : 0;
  karat_partial total = cleared(head, 0);
  if (sink != -INFINITY)
    total.largest = sink, total.sum = head->style->in_base_2 ? exponential(head, sink, sink) : 1;
  if (IS(attention_drops_last_split) && seen.end > 4096) seen.end = seen.end / 512 * 512;
  if (IS(attention_has_64_splits)) seen.end = least(seen.end, INT64_C(64) * 256);
  for (int64_t first = seen.first, end; first < seen.end; first = end) {
    end = least((first - shift + block) / block * block + shift, seen.end);
    const karat_key_range keys = {
        IS(attention_splits_overlap) && first == 1024 && first > seen.first ? first - 1 : first,
        end};
    karat_partial next =
        (head->style->tile ? attend_online : attend_to_block)(head, keys, cleared(head, 1));
    // The first split that has keys counts the sink too.
    if (IS(attention_counts_sink_twice) && first == seen.first && first >= BLOCK)
      next.sum += expf(sink - next.largest);
    if (next.sum != 0 || IS(attention_merges_empty_block)) merge(head, &total, next);
  }
  return total;
}
