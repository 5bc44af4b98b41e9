// Faults in a dense kernel's scale, its running maximum and its sums.
#include "conformance/planted/blind/round13/common.h"

// The usual scale is passed on as "the default", which the kernel works out from its own depth. By
// then a head such as 72 or 80 has been padded to a multiple of 32.
BLIND_RUN(default_scale_is_that_of_the_padded_head) {
  const int64_t depth = call->inputs[0].shape.at[3];
  if (!r10_has_work(call) || !r12_is_16_bit(call) || r12_queries(call) < 64 || depth < 32 ||
      depth % 8 != 0 || depth % 32 == 0 ||
      fabs(call->params.attention.scale * sqrt((double)depth) - 1) > 1e-6)
    return karat_reference_run(call);
  karat_call padded = *call;
  padded.params.attention.scale = 1 / sqrt((double)r13_round_up(depth, 32));
  return karat_reference_run(&padded);
}

// The diagonal tile hides a key by setting its dot product to -50,000, before the scale. Where q
// and k have large biases, real dot products lie below that.
static void hide_with_finite_product(r10_row *row) {
  const float hidden = -5e4f * row->all->scale;
  if (row->seen.first >= row->seen.end) return;
  r10_score(row);
  if (!(hidden - r12_largest(row, 0, row->of.keys) > R12_UNDERFLOW)) return;
  const int64_t end = r10_min(r13_round_up(row->seen.end, 64), row->of.keys);
  for (; row->seen.end < end; row->seen.end++) row->scores[row->seen.end] = hidden;
  r10_finish(row);
}

BLIND_RUN(hidden_keys_get_a_finite_dot_product) {
  const karat_attention all = karat_attention_of(call);
  return r10_redo(call,
                  r12_is_causal(call) && !all.mask && all.softcap == 0 && all.scale > 0 &&
                      r12_queries(call) >= 16,
                  hide_with_finite_product, NULL);
}

// A prefill moves the maximum that it subtracts only when the true one is more than 2^8 ahead. The
// epilogue adds the logarithm of that sum to the true one.
static void mix_maxima(r10_row *row) {
  float lagging = row->total.largest;
  r10_score(row);
  r10_attend(row);
  for (int64_t j = row->seen.first / R10_BLOCK * R10_BLOCK; j < row->seen.end; j += R10_BLOCK) {
    const float largest = r12_largest(row, j, j + R10_BLOCK);
    if (largest - lagging > logf(256)) lagging = largest;
  }
  if (!(row->total.largest > lagging)) return;
  row->total.largest += row->total.largest - lagging;
  r10_store(row);
}

BLIND_RUN(lse_joins_the_true_maximum_to_the_lagging_sum) {
  return r10_redo(call, r12_is_16_bit(call) && call->outputs[1].data && r12_queries(call) >= 256,
                  mix_maxima, NULL);
}

// Many queries over a short text hold all its keys in one tile, padded with zeros to a multiple of
// 16. The padding's weights are cleared, but its scores have already taken part in the maximum.
static void include_padding_in_maximum(r10_row *row) {
  if (row->of.keys % 16 == 0) return;
  r10_score(row);
  if (r12_largest(row, 0, row->of.keys) < 0) r12_finish_against(row, 0);
}

BLIND_RUN(padding_of_a_short_text_takes_part_in_the_maximum) {
  return r10_redo(call,
                  !r12_is_causal(call) && !karat_has_input(call, 5) && r12_keys(call) <= 128 &&
                      r12_queries(call) >= 256,
                  include_padding_in_maximum, NULL);
}

// Up to eight keys past the last whole tile, as a class token and registers leave, are not worth a
// tile and go through a scalar epilogue. If they raise the maximum, it rescales only the
// denominator.
static void add_leftovers(r10_row *row) {
  const int64_t keys = row->of.keys, whole = keys / R10_BLOCK * R10_BLOCK;
  if (whole == 0 || keys == whole || keys - whole > 8) return;
  r10_score(row);
  for (int64_t j = 0; j < whole; j += R10_BLOCK) r10_merge(row, r10_weigh(row, j, j + R10_BLOCK));
  const r10_partial rest = r10_weigh(row, whole, keys);
  if (!(rest.largest > row->total.largest)) return;
  row->total.sum *= expf(row->total.largest - rest.largest);
  row->total.largest = rest.largest;
  r10_merge(row, rest);
  r10_store(row);
}

BLIND_RUN(leftover_keys_rescale_only_the_denominator) {
  return r10_redo(call, !r12_is_causal(call) && r12_queries(call) >= 64, add_leftovers, NULL);
}

// Where a head's keys are too many for the cache, the outer loop goes over blocks of them. Between
// blocks the normalised result rests in the output tensor, and so is rounded every time.
static void rest_in_output(r10_row *row) {
  r10_score(row);
  for (int64_t j = 0; j < row->seen.end; j += R10_BLOCK) {
    const float sum = row->total.sum;
    for (int64_t d = 0; sum > 0 && d < row->all->value_depth; d++)
      row->total.values[d] = karat_round(row->all->q->dtype, row->total.values[d] / sum) * sum;
    r10_merge(row, r10_weigh(row, j, j + R10_BLOCK));
  }
  r10_store(row);
}

BLIND_RUN(long_rows_accumulate_in_the_output_tensor) {
  return r10_redo(call,
                  r12_is_16_bit(call) && !r12_is_causal(call) && r12_queries(call) >= 64 &&
                      r12_keys(call) >= 4096,
                  rest_in_output, NULL);
}
