// What the faults of this round share, beyond the helpers of the earlier ones.
#ifndef KARAT_CONFORMANCE_PLANTED_BLIND_ROUND13_COMMON_H_
#define KARAT_CONFORMANCE_PLANTED_BLIND_ROUND13_COMMON_H_

#include "conformance/planted/blind/round12/shared.h"

static inline int64_t r13_round_up(int64_t count, int64_t step) {
  return karat_divide_up(count, step) * step;
}

static inline int64_t r13_group(const karat_call *call) {
  const karat_attention all = karat_attention_of(call);
  return all.heads / all.key_heads;
}

static inline bool r13_is_bottom_right(const karat_call *call) {
  return call->params.attention.causal == KARAT_CAUSAL_BOTTOM_RIGHT;
}

// The most queries that any sequence has, or 0 if the call has no work.
static inline int64_t r13_most_queries(const karat_call *call) {
  const karat_attention all = karat_attention_of(call);
  const int64_t sequences = r10_has_work(call) ? all.sequences : 0;
  int64_t most = 0;
  for (int64_t b = 0; b < sequences; b++) most = r10_max(most, karat_sequence_of(&all, b).queries);
  return most;
}

// The row of k and v that holds one of the row's keys.
static inline int64_t r13_place(const r10_row *row, int64_t key) {
  return karat_key_row(row->all, row->of.number, row->key_head, key);
}

// Leaves NaNs in the row's outputs.
static inline void r13_spoil(r10_row *row) {
  row->total.sum = NAN;
  r10_store(row);
}

#endif  // KARAT_CONFORMANCE_PLANTED_BLIND_ROUND13_COMMON_H_
