// Faults in how a paged kernel forms its weights, and merges the parts of a row.
#include "conformance/planted/blind/round14/steps.h"

enum { TILE = 64 };

// A prefill keeps its maximum in the units of the dot product, so the sink is divided by the scale.
// Over an fp8 cache those units have k_scale in them too.
static void scale_sink(r10_row *row) {
  if (row->of.queries < TILE || row->total.sum == 0) return;
  row->total.largest *= row->all->k_scale;
  r10_compute(row);
}

BLIND_RUN(sink_is_not_divided_by_k_scale) {
  const karat_attention all = karat_attention_of(call);
  return r10_redo(call, r14_has_fp8_cache(call) && all.sinks && all.softcap == 0, scale_sink, NULL);
}

// A chunk attends to its context and to itself in two passes. The first reports +inf for a query
// with no key, which the merge does not expect. That is any query whose window has left the
// context.
static void merge_infinite_lse(r10_row *row) {
  const int64_t context = row->of.keys - row->of.queries;
  if (row->of.queries >= TILE && context > 0 && row->seen.first >= context) r13_spoil(row);
}

BLIND_RUN(context_outside_the_window_has_an_infinite_lse) {
  return r10_redo(call, r13_is_bottom_right(call), merge_infinite_lse, NULL);
}

// So that they merge by plain sums, all splits subtract one estimate of the maximum: the largest
// score of the first and last 16 keys. A key that is retrieved from the middle overflows f16.
static void estimate_maximum(r10_row *row) {
  r10_score(row);
  const float top = fmaxf(r12_largest(row, row->seen.first, row->seen.first + 16),
                          r12_largest(row, row->seen.end - 16, row->seen.end));
  if (!(r12_largest(row, 0, row->of.keys) - top > logf(65520))) return;
  r14_merge_rounded(row, row->seen, top, KARAT_F16);
  r10_store(row);
}

BLIND_RUN(splits_estimate_the_maximum_from_both_ends) {
  return r10_redo(call, call->inputs[0].dtype == KARAT_F16 && r14_is_split(call), estimate_maximum,
                  NULL);
}

// A prefill casts its weights to the type of the tile of values. With scales of 1, as a cache that
// was never calibrated has, the step that widens and scales that tile is left out.
static void round_weights_to_fp8(r10_row *row) {
  if (row->of.queries < TILE) return;
  r10_score(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j += TILE) {
    const karat_key_range tile = {j, r10_min(j + TILE, row->seen.end)};
    const float top = fmaxf(row->total.largest, r12_largest(row, tile.first, tile.end));
    r14_merge_rounded(row, tile, top, KARAT_F8_E4M3);
  }
  r10_store(row);
}

BLIND_RUN(weights_follow_an_unscaled_cache_into_fp8) {
  const karat_attention all = karat_attention_of(call);
  return r10_redo(call, r14_has_fp8_cache(call) && all.k_scale == 1 && all.v_scale == 1,
                  round_weights_to_fp8, NULL);
}
