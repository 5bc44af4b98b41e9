// What the faults of this round share, beyond the steps of rows.h.
#ifndef KARAT_CONFORMANCE_PLANTED_BLIND_ROUND12_SHARED_H_
#define KARAT_CONFORMANCE_PLANTED_BLIND_ROUND12_SHARED_H_

#include "conformance/planted/blind/round10/rows.h"

// Below this, exp is subnormal in f32, and a fast one gives zero.
#define R12_UNDERFLOW (-87.3f)

// These two are for dense calls.
static inline int64_t r12_queries(const karat_call *call) { return call->inputs[0].shape.at[2]; }
static inline int64_t r12_keys(const karat_call *call) { return call->inputs[1].shape.at[2]; }

static inline bool r12_is_16_bit(const karat_call *call) {
  return call->inputs[0].dtype != KARAT_F32;
}

static inline bool r12_is_causal(const karat_call *call) {
  return call->params.attention.causal != KARAT_CAUSAL_NONE;
}

// Whether a paged call has work, and at least so many sequences, each with one query.
static inline bool r12_decodes(const karat_call *call, int64_t sequences) {
  const karat_attention all = karat_attention_of(call);
  return r10_has_work(call) && all.sequences >= sequences && r10_is_decode(&all);
}

static inline int64_t r12_longest(const karat_call *call) {
  const karat_attention all = karat_attention_of(call);
  int64_t longest = 0;
  for (int64_t b = 0; b < all.sequences; b++)
    longest = r10_max(longest, karat_sequence_of(&all, b).keys);
  return longest;
}

static inline int64_t r12_page(const karat_attention *all, int64_t sequence, int64_t number) {
  return ((const int32_t *)all->page_table->data)[sequence * all->page_table->shape.at[1] + number];
}

// What another query of the row's sequence sees.
static inline karat_key_range r12_seen_by(const r10_row *row, int64_t index) {
  return karat_visible_keys(row->all, (karat_query){row->of, row->query.head, index});
}

// Redoes the row with these keys, unless they are the right ones.
static inline void r12_see(r10_row *row, int64_t first, int64_t end) {
  if (first == row->seen.first && end == row->seen.end) return;
  row->seen = (karat_key_range){first, end};
  r10_compute(row);
}

// The largest score of the seen keys among these.
static inline float r12_largest(const r10_row *row, int64_t first, int64_t end) {
  float largest = -INFINITY;
  for (int64_t j = r10_max(first, row->seen.first); j < r10_min(end, row->seen.end); j++) {
    if (row->scores[j] > largest) largest = row->scores[j];
  }
  return largest;
}

// Finishes a row whose weights are taken against `top`, and not against its own maximum.
static inline void r12_finish_against(r10_row *row, float top) {
  for (int64_t j = row->seen.first; j < row->seen.end; j++) {
    if (row->scores[j] - top < R12_UNDERFLOW) row->scores[j] = -INFINITY;
  }
  r10_finish(row);
}

// Adds a row of v to the weighted sums.
static inline void r12_add_value(r10_row *row, int64_t at, float weight) {
  const int64_t width = row->all->value_depth;
  for (int64_t d = 0; d < width; d++)
    row->total.values[d] += weight * karat_load(row->all->v, at * width + d);
}

#endif  // KARAT_CONFORMANCE_PLANTED_BLIND_ROUND12_SHARED_H_
