// Faults in a dense kernel's loop over tiles of keys, and in its online softmax.
#include "conformance/planted/blind/round10/rows.h"

static bool is_16_bit(const karat_call *call) { return call->inputs[0].dtype != KARAT_F32; }

// The maximum in use is renewed only when a tile raises the maximum by more than 2^8. But the rise
// is measured from the true maximum, so scores that creep upwards overflow the weights in f16.
static void rescale_lazily(r10_row *row) {
  const int64_t width = row->all->value_depth;
  float used = row->total.largest, running = used;
  r10_score(row);
  r10_attend(row);
  for (int64_t first = row->seen.first, end; first < row->seen.end; first = end) {
    end = r10_min((first / 64 + 1) * 64, row->seen.end);
    int64_t top = first;
    for (int64_t j = first; j < end; j++) top = row->scores[j] > row->scores[top] ? j : top;
    if (row->scores[top] - running > logf(256)) used = row->scores[top];
    running = fmaxf(running, row->scores[top]);
    if (!(row->scores[top] - used > logf(65520))) continue;
    for (int64_t d = 0; d < width; d++)
      row->total.values[d] += INFINITY * row->values[top * width + d];
  }
  r10_store(row);
}

BLIND_RUN(lazy_rescale_measures_from_the_true_maximum) {
  return r10_redo(call, call->inputs[0].dtype == KARAT_F16 && call->inputs[0].shape.at[2] >= 128,
                  rescale_lazily, NULL);
}

// Heads such as 40, 72 and 88 end in half a matrix step, which has a copy of its own. The ring of
// four tiles of 64 keys gets that copy while it is first filled, and never again.
static void keep_first_tails(r10_row *row) {
  const int64_t depth = row->all->depth;
  if (r10_load(row, NULL)) {
    for (int64_t j = 256; j < row->of.keys; j++) {
      for (int64_t d = depth - 8; d < depth; d++) *r10_key(row, j, d) = *r10_key(row, j % 256, d);
    }
  }
  r10_compute(row);
}

BLIND_RUN(half_step_of_the_head_is_loaded_only_in_the_prologue) {
  const int64_t *q = call->inputs[0].shape.at;
  return r10_redo(call, is_16_bit(call) && q[2] >= 64 && q[3] > 32 && q[3] % 16 == 8,
                  keep_first_tails, NULL);
}

// In a prefill, a second group of warps holds the columns from 256 on. It gets the weights from the
// first group, but not the factor by which to rescale its sums.
static void rescale_first_columns(r10_row *row) {
  r10_score(row);
  for (int64_t j = row->seen.first / R10_BLOCK * R10_BLOCK; j < row->seen.end; j += R10_BLOCK) {
    const r10_partial next = r10_weigh(row, j, j + R10_BLOCK);
    for (int64_t d = 256; next.largest > row->total.largest && d < row->all->value_depth; d++) {
      next.values[d] += row->total.values[d];
      row->total.values[d] = 0;
    }
    r10_merge(row, next);
  }
  r10_store(row);
}

BLIND_RUN(second_half_of_wide_values_is_not_rescaled) {
  return r10_redo(call, call->inputs[2].shape.at[3] > 256 && call->inputs[0].shape.at[2] >= 32,
                  rescale_first_columns, NULL);
}

// Long bidirectional attention subtracts the mean key, which no softmax notices. But the shift is
// not put back into output_lse, nor taken from the sink.
static void smooth_keys(r10_row *row) {
  const karat_attention *all = row->all;
  if (r10_load(row, NULL)) {
    for (int64_t j = 0; j < row->of.keys; j++) {
      for (int64_t d = 0; d < all->depth; d++)
        row->notes[d] += *r10_key(row, j, d) / (float)row->of.keys;
    }
  }
  const int64_t start = karat_query_row(all, row->query) * all->depth;
  float shift = 0;
  for (int64_t d = 0; d < all->depth; d++)
    shift += karat_load(all->q, start + d) * row->notes[d] * all->scale;
  if (!isfinite(shift)) return;
  row->total.largest += shift;
  r10_score(row);
  r10_attend(row);
  row->total.largest -= shift;
  r10_store(row);
}

BLIND_RUN(mean_key_is_not_put_back_into_the_lse) {
  const karat_attention all = karat_attention_of(call);
  return r10_redo(call,
                  is_16_bit(call) && all.causal == KARAT_CAUSAL_NONE && all.softcap == 0 &&
                      all.q->shape.at[2] >= 512 && all.page_size >= 512,
                  smooth_keys, NULL);
}

// Decoding over a long cache is split every 512 keys. Each split's log-sum-exp goes into the same
// workspace as its output, which has the type of q.
static void round_lse_of_splits(r10_row *row) {
  if (row->seen.end - row->seen.first < 2048) return;
  r10_score(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j += 512) {
    r10_partial split = r10_weigh(row, j, j + 512);
    if (split.sum == 0) continue;
    const float lse = split.largest + logf(split.sum), kept = karat_round(row->all->q->dtype, lse);
    if (isfinite(kept)) split.largest += kept - lse;
    r10_merge(row, split);
  }
  r10_store(row);
}

BLIND_RUN(workspace_keeps_the_lse_of_splits_in_16_bits) {
  return r10_redo(call, is_16_bit(call) && call->inputs[0].shape.at[2] <= 4, round_lse_of_splits,
                  NULL);
}

// A prefill takes in the sink along with the first tile of 128 keys. A tile of queries whose
// windows all begin later skips both.
static void lose_sink_with_first_tile(r10_row *row) {
  karat_query first = row->query;
  first.index = first.index / R10_BLOCK * R10_BLOCK;
  if (karat_visible_keys(row->all, first).first < R10_BLOCK) return;
  row->total.largest = -INFINITY;
  row->total.sum = 0;
  r10_compute(row);
}

BLIND_RUN(sink_is_skipped_with_the_first_tile_of_keys) {
  return r10_redo(call, karat_has_input(call, 5) && call->inputs[0].shape.at[2] >= R10_BLOCK,
                  lose_sink_with_first_tile, NULL);
}
