// What the faults of this round share, beyond the helpers of the earlier ones.
#ifndef KARAT_CONFORMANCE_PLANTED_BLIND_ROUND14_STEPS_H_
#define KARAT_CONFORMANCE_PLANTED_BLIND_ROUND14_STEPS_H_

#include "conformance/planted/blind/round13/common.h"

enum { R14_SPLIT = 512 };

// The mask's extent along one of [B, Hq, Sq, Sk]. It is 1 where the mask is broadcast or absent.
static inline int64_t r14_mask_extent(const karat_call *call, int64_t dim) {
  if (!karat_has_input(call, 3)) return 1;
  const karat_list *shape = &call->inputs[3].shape;
  return dim + shape->length < 4 ? 1 : shape->at[dim + shape->length - 4];
}

static inline float r14_mask_at(const karat_attention *all, karat_query query, int64_t key) {
  int64_t step;
  const int64_t start = karat_mask_start(all, query, &step);
  return karat_load(all->mask, start + key * step);
}

static inline bool r14_has_fp8_cache(const karat_call *call) {
  return call->inputs[1].dtype == KARAT_F8_E4M3;
}

static inline bool r14_is_split(const karat_call *call) {
  return r12_decodes(call, 1) && r12_longest(call) > INT64_C(2) * R14_SPLIT;
}

// Merges so many keys with a score of 0 and values of 0.
static inline void r14_merge_zeros(r10_row *row, int64_t count) {
  for (int64_t d = 0; d < row->all->value_depth; d++) row->spare[d] = 0;
  r10_merge(row, (r10_partial){0, (float)count, row->spare});
}

// Merges these keys with weights that are taken against `top`, and rounded to `type` for their
// product with the values.
static inline void r14_merge_rounded(r10_row *row, karat_key_range keys, float top,
                                     karat_dtype type) {
  const int64_t width = row->all->value_depth;
  float sum = 0;
  for (int64_t d = 0; d < width; d++) row->spare[d] = 0;
  for (int64_t j = keys.first; j < keys.end; j++) {
    if (row->scores[j] == -INFINITY || row->scores[j] - top < R12_UNDERFLOW) continue;
    const float weight = expf(row->scores[j] - top), rounded = karat_round(type, weight);
    sum += weight;
    for (int64_t d = 0; d < width; d++) row->spare[d] += rounded * row->values[j * width + d];
  }
  r10_merge(row, (r10_partial){top, sum, row->spare});
}

#endif  // KARAT_CONFORMANCE_PLANTED_BLIND_ROUND14_STEPS_H_
