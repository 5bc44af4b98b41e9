// docs/spec/attention.md. Each block of keys is widened once, and then meets all of its queries.
#include <stdlib.h>

#include "reference/attention/sequences.h"
#include "reference/element.h"
#include "reference/kernels.h"
#include "reference/numerics/exponentials.h"
#include "reference/numerics/parts.h"
#include "reference/plan.h"

#define BLOCK 128

// A softmax over some of a query's keys.
typedef struct partial {
  float largest, sum;
  float *values;  // The weighted sums.
} partial;

typedef struct block {
  int64_t first, count;  // Of its keys.
  float *keys;           // [D][BLOCK]
  float *values;         // [BLOCK][Dv]
  float *sums;           // Room for Dv.
} block;

// ATT-8 and ATT-9: it reads the sequence's own keys, and nothing else.
static void load_block(const karat_attention *call, int64_t sequence, int64_t key_head, block *to) {
  for (int64_t j = 0; j < to->count; j++) {
    const int64_t row = karat_key_row(call, sequence, key_head, to->first + j);
    for (int64_t d = 0; d < call->depth; d++)
      to->keys[d * BLOCK + j] = karat_load(call->k, row * call->depth + d);
    for (int64_t d = 0; d < call->value_depth; d++)
      to->values[j * call->value_depth + d] = karat_load(call->v, row * call->value_depth + d);
  }
}

// ATT-4. `seen` counts from the start of the block.
KARAT_WITH_FMA static void score(const karat_attention *call, karat_query query, const block *of,
                                 karat_key_range seen, float *restrict scores) {
  const int64_t start = karat_query_row(call, query) * call->depth;
  for (int64_t d = 0; d < call->depth; d++) {
    const float q = karat_load(call->q, start + d);
    for (int64_t j = seen.first; j < seen.end; j++)
      scores[j] = fmaf(q, of->keys[d * BLOCK + j], scores[j]);
  }
  int64_t step = 0;
  const int64_t mask = call->mask ? karat_mask_start(call, query, &step) : 0;
  for (int64_t j = seen.first; j < seen.end; j++) {
    scores[j] *= call->scale * call->k_scale;
    if (call->softcap != 0)
      scores[j] = call->softcap * karat_tanh_f32(scores[j] * (1 / call->softcap));
    if (call->mask) scores[j] += karat_load(call->mask, mask + (of->first + j) * step);
  }
}

// ATT-5. Its sum is 0 if no key takes part.
KARAT_WITH_FMA static partial weigh(const block *of, int64_t value_depth, karat_key_range seen,
                                    const float *scores) {
  float largest = -INFINITY, parts[KARAT_PARTS_OF_SUM] = {0}, *restrict sums = of->sums;
  for (int64_t j = seen.first; j < seen.end; j++) {
    if (scores[j] > largest) largest = scores[j];
  }
  for (int64_t d = 0; d < value_depth; d++) sums[d] = 0;
  for (int64_t j = seen.first; j < seen.end; j++) {
    if (scores[j] == -INFINITY) continue;
    const float weight = karat_exp_f32(scores[j] - largest);
    parts[j % KARAT_PARTS_OF_SUM] += weight;
    for (int64_t d = 0; d < value_depth; d++)
      sums[d] = fmaf(weight, of->values[j * value_depth + d], sums[d]);
  }
  return (partial){largest, karat_add_parts(parts), of->sums};
}

// ATT-6.
KARAT_WITH_FMA static void merge(partial *total, partial next, int64_t value_depth) {
  const float largest = next.largest > total->largest ? next.largest : total->largest,
              kept = karat_exp_f32(total->largest - largest),
              added = karat_exp_f32(next.largest - largest);
  total->largest = largest;
  total->sum = fmaf(next.sum, added, total->sum * kept);
  for (int64_t d = 0; d < value_depth; d++)
    total->values[d] = fmaf(next.values[d], added, total->values[d] * kept);
}

static void attend(const karat_attention *call, karat_query query, const block *to,
                   partial *total) {
  karat_key_range seen = karat_visible_keys(call, query);
  seen.first = seen.first > to->first ? seen.first - to->first : 0;
  seen.end = seen.end < to->first + to->count ? seen.end - to->first : to->count;
  if (seen.first >= seen.end) return;
  float scores[BLOCK] = {0};
  score(call, query, to, seen, scores);
  const partial next = weigh(to, call->value_depth, seen, scores);
  if (next.sum != 0) merge(total, next, call->value_depth);
}

// ATT-7.
static partial begin(const karat_attention *call, int64_t head, float *values) {
  const float sink = call->sinks ? karat_load(call->sinks, head) : -INFINITY;
  for (int64_t d = 0; d < call->value_depth; d++) values[d] = 0;
  return (partial){sink, sink == -INFINITY ? 0 : 1, values};
}

// ATT-6, ATT-10 and ATT-11.
static void finish(const karat_attention *call, int64_t row, partial total, karat_tensor *outputs) {
  const bool empty = total.sum == 0;
  const float factor = empty ? 0 : call->v_scale / total.sum;
  for (int64_t d = 0; d < call->value_depth; d++)
    karat_store(&outputs[0], row * call->value_depth + d, fmaf(total.values[d], factor, 0));
  if (outputs[1].data)
    karat_store(&outputs[1], row, empty ? -INFINITY : total.largest + karat_log_of_sum(total.sum));
}

// The queries of one sequence that share a key head.
static karat_status run_group(const karat_attention *call, karat_sequence sequence,
                              int64_t key_head, karat_tensor *outputs) {
  const int64_t group = call->heads / call->key_heads, rows = group * sequence.queries,
                depth = call->depth, value_depth = call->value_depth;
  const size_t floats = (size_t)(BLOCK * depth + (BLOCK + 1 + rows) * value_depth);
  partial *totals = calloc(1, (size_t)rows * sizeof *totals + floats * sizeof(float));
  if (!totals) return KARAT_FAILED;
  block each = {.keys = (float *)(totals + rows)};
  each.values = each.keys + BLOCK * depth;
  each.sums = each.values + BLOCK * value_depth;
  for (int64_t i = 0; i < rows; i++)
    totals[i] = begin(call, key_head * group + i % group, each.sums + (i + 1) * value_depth);
  for (; each.first < sequence.keys; each.first += BLOCK) {
    each.count = sequence.keys - each.first < BLOCK ? sequence.keys - each.first : BLOCK;
    load_block(call, sequence.number, key_head, &each);
    for (int64_t i = 0; i < rows; i++)
      attend(call, (karat_query){sequence, key_head * group + i % group, i / group}, &each,
             &totals[i]);
  }
  for (int64_t i = 0; i < rows; i++) {
    const karat_query query = {sequence, key_head * group + i % group, i / group};
    finish(call, karat_query_row(call, query), totals[i], outputs);
  }
  free(totals);
  return KARAT_OK;
}

karat_status karat_run_attention(karat_call *call) {
  const karat_attention all = karat_attention_of(call);
  for (int64_t number = 0; number < all.sequences; number++) {
    const karat_sequence sequence = karat_sequence_of(&all, number);
    for (int64_t key_head = 0; sequence.queries > 0 && key_head < all.key_heads; key_head++) {
      if (run_group(&all, sequence, key_head, call->outputs) != KARAT_OK)
        return karat_refuse(call, KARAT_FAILED, "out of memory");
    }
  }
  return KARAT_OK;
}
