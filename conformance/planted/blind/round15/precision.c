// Faults in the number formats and scales of paged kernels.
#include "conformance/planted/blind/round15/pieces.h"

enum { TILE = 64, CHUNK = 16 };

// A prefill takes tanh as (e - 1) / (e + 1) with e = exp(2x). Past 44 times the cap, that is a
// quotient of two infinities.
static void cap_by_exponential(r10_row *row) {
  const float factor = 2 * row->all->scale * row->all->k_scale / row->all->softcap;
  r10_dot(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j++) {
    if (row->scores[j] * factor > R15_OVERFLOW) {
      r13_spoil(row);
      return;
    }
  }
}

BLIND_RUN(tanh_of_the_cap_divides_two_infinities) {
  return r10_redo(call,
                  (float)call->params.attention.softcap != 0 && r13_most_queries(call) >= CHUNK,
                  cap_by_exponential, NULL);
}

// Decoding with groups uses matrix units that take subnormal f16 for zero. After a first key that
// draws most of the attention, a long tail of weights is in the denominator and not in the sums.
static void flush_small_weights(r10_row *row) {
  const float smallest = logf(0x1p-14f);
  r10_score(row);
  for (int64_t first = 0; first < row->seen.end; first += R10_BLOCK) {
    const int64_t end = r10_min(first + R10_BLOCK, row->seen.end);
    r10_partial next = r10_weigh(row, first, end);
    const float top = fmaxf(row->total.largest, next.largest);
    for (int64_t j = r10_max(first, row->seen.first); j < end; j++) {
      if (row->scores[j] - top < smallest) row->scores[j] = -INFINITY;
    }
    next.values = r10_weigh(row, first, end).values;
    r10_merge(row, next);
  }
  r10_store(row);
}

BLIND_RUN(matrix_units_flush_the_tail_of_f16_weights) {
  return r10_redo(
      call, call->inputs[0].dtype == KARAT_F16 && r13_group(call) >= 4 && r12_decodes(call, 1),
      flush_small_weights, NULL);
}

// The kernel that merges splits is apart from the main one, and makes bf16 by a shift.
static void cut_off_merged_result(r10_row *row) {
  const int64_t width = row->all->value_depth, at = karat_query_row(row->all, row->query) * width;
  r10_score(row);
  r10_attend(row);
  if (!(row->total.sum > 0)) return;
  const float factor = row->all->v_scale / row->total.sum;
  for (int64_t d = 0; d < width; d++) {
    karat_store(&row->call->outputs[0], at + d,
                karat_chop(KARAT_BF16, fmaf(row->total.values[d], factor, 0)));
  }
}

BLIND_RUN(merge_of_splits_cuts_its_result_to_bf16) {
  return r10_redo(call, call->inputs[0].dtype == KARAT_BF16 && r14_is_split(call),
                  cut_off_merged_result, NULL);
}

// A prefill has two products for its context and two for its own tokens. Three of them ask for full
// precision, and that of the context's weights and values is left at TF32.
static float to_tf32(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  bits &= ~UINT32_C(0x1fff);
  memcpy(&value, &bits, sizeof bits);
  return value;
}

static void weigh_context_in_tf32(r10_row *row) {
  const int64_t width = row->all->value_depth, context = r15_context(row);
  if (row->of.queries < CHUNK || context <= row->seen.first) return;
  r10_score(row);
  r10_partial cached = {r12_largest(row, 0, context), 0, row->spare};
  for (int64_t d = 0; d < width; d++) cached.values[d] = 0;
  for (int64_t j = row->seen.first; j < context; j++) {
    if (row->scores[j] == -INFINITY) continue;
    const float weight = expf(row->scores[j] - cached.largest);
    cached.sum += weight;
    for (int64_t d = 0; d < width; d++)
      cached.values[d] += to_tf32(weight) * to_tf32(row->values[j * width + d]);
  }
  r10_merge(row, cached);
  row->seen.first = context;
  r10_finish(row);
}

BLIND_RUN(one_product_of_the_context_is_left_at_tf32) {
  return r10_redo(call, !r12_is_16_bit(call) && r13_is_bottom_right(call), weigh_context_in_tf32,
                  NULL);
}

// The merge of splits over an fp8 cache divides the denominator by v_scale, to save a product for
// each column. The log-sum-exp is then taken of that quotient.
static void fold_scale_into_denominator(r10_row *row) {
  float *lse = (float *)row->call->outputs[1].data + karat_query_row(row->all, row->query);
  if (*lse != -INFINITY) *lse -= logf(fabsf(row->all->v_scale));
}

BLIND_RUN(v_scale_is_folded_into_the_reported_denominator) {
  return r10_redo(call, call->outputs[1].data && r14_has_fp8_cache(call) && r14_is_split(call),
                  fold_scale_into_denominator, NULL);
}

// A prefill widens fp8 to 16 bits with an instruction that also scales. It takes the scale as an
// f32, and uses only its exponent.
static double exponent_alone(double scale) {
  const float rounded = (float)scale;
  return rounded == 0 ? 0 : copysignf(ldexpf(1, ilogbf(rounded)), rounded);
}

BLIND_RUN(scaled_conversion_uses_only_the_exponent) {
  if (!r12_is_16_bit(call) || !r14_has_fp8_cache(call) || r13_most_queries(call) < TILE)
    return karat_reference_run(call);
  karat_call converted = *call;
  converted.params.attention.k_scale = exponent_alone(call->params.attention.k_scale);
  converted.params.attention.v_scale = exponent_alone(call->params.attention.v_scale);
  return karat_reference_run(&converted);
}

// If k and v are the same memory, as in a latent cache, decoding stages each tile once for both
// products. The loader of keys folds the scores' scale into the tile, so the values have it too.
BLIND_RUN(one_staged_tile_serves_as_scaled_keys_and_values) {
  if (call->inputs[1].data != call->inputs[2].data || !r12_decodes(call, 1))
    return karat_reference_run(call);
  karat_call staged = *call;
  staged.params.attention.v_scale *= call->params.attention.scale;
  return karat_reference_run(&staged);
}
