// Faults in the range and the precision of what a dense kernel keeps on the way.
#include "conformance/planted/blind/round14/steps.h"

// Long bidirectional attention adds up the weights after it has packed them, which halves the
// additions. Each of a row's four lanes then keeps two running sums in the type of q.
static void sum_packed_weights(r10_row *row) {
  enum { SUMS = 8 };
  const karat_dtype type = row->all->q->dtype;
  float sums[SUMS] = {row->total.sum};
  r10_score(row);
  for (int64_t first = 0; first < row->seen.end; first += R10_BLOCK) {
    const float before = row->total.largest;
    r10_merge(row, r10_weigh(row, first, first + R10_BLOCK));
    const float top = row->total.largest;
    if (top == -INFINITY) continue;
    for (int i = 0; i < SUMS; i++) sums[i] = karat_round(type, sums[i] * expf(before - top));
    for (int64_t j = first; j < r10_min(first + R10_BLOCK, row->seen.end); j++)
      sums[j % SUMS] =
          karat_round(type, sums[j % SUMS] + karat_round(type, expf(row->scores[j] - top)));
  }
  if (isnan(row->total.sum)) return;
  row->total.sum = 0;
  for (int i = 0; i < SUMS; i++) row->total.sum += sums[i];
  r10_store(row);
}

BLIND_RUN(denominator_is_summed_from_packed_weights) {
  return r10_redo(call,
                  r12_is_16_bit(call) && !r12_is_causal(call) && r12_queries(call) >= 64 &&
                      r12_keys(call) >= 2048,
                  sum_packed_weights, NULL);
}

// A head above 256 columns, as in an image decoder, does not fit the fused kernel. The fallback's
// first product saves its results in f16 before they are scaled, and a large one is infinite.
static void overflow_unscaled(r10_row *row) {
  r10_dot(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j++) {
    if (karat_round(KARAT_F16, row->scores[j]) == INFINITY) {
      r13_spoil(row);
      return;
    }
  }
}

BLIND_RUN(fallback_for_wide_heads_saves_unscaled_f16) {
  const karat_attention all = karat_attention_of(call);
  return r10_redo(call, all.q->dtype == KARAT_F16 && all.depth > 256 && all.softcap == 0,
                  overflow_unscaled, NULL);
}

// A long prefill has its second product only in f16, and converts values of bf16 on the way in. A
// model that was trained in bf16 need not keep them within that range.
static void narrow_values(r10_row *row) {
  if (r10_load(row, NULL)) {
    for (int64_t i = 0; i < row->of.keys * row->all->value_depth; i++)
      row->values[i] = karat_round(KARAT_F16, row->values[i]);
  }
  r10_compute(row);
}

BLIND_RUN(long_prefill_converts_bf16_values_to_f16) {
  return r10_redo(call, call->inputs[0].dtype == KARAT_BF16 && r12_queries(call) >= 256,
                  narrow_values, NULL);
}

// No capped score exceeds the cap, so a prefill whose weights have the range of f32 subtracts that
// and keeps no maximum. But a row's scores may all lie near minus the cap, which is 100 below 50.
static void subtract_cap(r10_row *row) {
  r10_score(row);
  r12_finish_against(row, row->all->softcap);
}

BLIND_RUN(softcap_serves_as_the_maximum) {
  const karat_attention all = karat_attention_of(call);
  return r10_redo(call,
                  all.q->dtype != KARAT_F16 && all.softcap > 0 && all.softcap <= 64 && !all.mask &&
                      !all.sinks && r12_queries(call) >= 64,
                  subtract_cap, NULL);
}

// In split decoding, a split that the mask hides, as padding on the left does, leaves at once. Its
// workspace was cleared, and a log-sum-exp of 0 stands for a weight of 1.
static void merge_cleared_splits(r10_row *row) {
  int64_t hidden = 0;
  r10_score(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j += R14_SPLIT)
    hidden += r12_largest(row, j, j + R14_SPLIT) == -INFINITY;
  r10_attend(row);
  r14_merge_zeros(row, hidden);
  r10_store(row);
}

BLIND_RUN(hidden_split_keeps_a_cleared_lse) {
  return r10_redo(call, r12_queries(call) == 1 && r14_mask_extent(call, 3) > INT64_C(2) * R14_SPLIT,
                  merge_cleared_splits, NULL);
}
