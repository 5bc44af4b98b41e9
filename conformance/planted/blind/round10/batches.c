// Faults in how a paged kernel plans a batch, and in its paths for some kinds of sequence.
#include "conformance/planted/blind/round10/rows.h"
#include "reference/numerics/exponentials.h"

// A batch of draft tokens counts as uniform if its first sequence has the mean number of queries.
// Then query_starts is not read again.
BLIND_RUN(uniform_drafts_are_inferred_from_the_total) {
  const karat_attention all = karat_attention_of(call);
  const int64_t each = all.sequences > 0 ? karat_sequence_of(&all, 0).queries : 0;
  if (each < 2 || each > 8 || each * all.sequences != all.q->shape.at[0])
    return karat_reference_run(call);
  int32_t *starts = malloc((size_t)(all.sequences + 1) * sizeof *starts);
  if (!starts) return KARAT_FAILED;
  for (int64_t b = 0; b <= all.sequences; b++) starts[b] = (int32_t)(b * each);
  karat_call uniform = *call;
  karat_input(&uniform, 4)->data = starts;
  const karat_status status = karat_reference_run(&uniform);
  free(starts);
  return status;
}

// A ragged batch's tiles of 64 queries are counted by a warp, 32 sequences at a time. The carry is
// the last round's own sum, so from the third round on too few tiles are launched.
static bool is_not_launched(const r10_row *row) {
  return row->of.first_token + row->query.index >= *(const int64_t *)row->plan;
}

BLIND_RUN(scan_of_tiles_carries_only_its_last_round) {
  const karat_attention all = karat_attention_of(call);
  int64_t carry = 0, sum = 0, tokens = 0;
  for (int64_t b = 0; b < all.sequences; b++) {
    if (b % 32 == 0) carry = sum, sum = 0;
    sum += karat_divide_up(karat_sequence_of(&all, b).queries, 64);
  }
  for (int64_t b = 0, left = carry + sum; b < all.sequences && left > 0; b++) {
    const int64_t queries = karat_sequence_of(&all, b).queries;
    tokens += r10_min(queries, left * 64);
    left -= karat_divide_up(queries, 64);
  }
  return r10_omit(call, tokens < all.q->shape.at[0] && all.q->shape.at[0] > all.sequences,
                  is_not_launched, &tokens);
}

// A large decoding batch whose lengths differ widely is run longest first. The output goes back to
// each sequence's own place, and output_lse stays in the sorted order.
static int longest_first(const void *left, const void *right) {
  const karat_sequence *a = left, *b = right;
  if (a->keys != b->keys) return a->keys > b->keys ? -1 : 1;
  return (a->number > b->number) - (a->number < b->number);
}

BLIND_RUN(lse_stays_in_the_sorted_order) {
  const karat_status status = karat_reference_run(call);
  const karat_attention all = karat_attention_of(call);
  float *lse = call->outputs[1].data;
  if (status != KARAT_OK || !lse || !r10_has_work(call) || all.sequences < 32 ||
      !r10_is_decode(&all))
    return status;
  const size_t count = (size_t)all.sequences, bytes = (size_t)all.heads * sizeof *lse;
  karat_sequence *order = malloc(count * (sizeof *order + bytes));
  if (!order) return KARAT_FAILED;
  const float *right = memcpy(order + count, lse, count * bytes);
  for (int64_t b = 0; b < all.sequences; b++) order[b] = karat_sequence_of(&all, b);
  qsort(order, count, sizeof *order, longest_first);
  for (int64_t b = 0; order[0].keys - order[count - 1].keys > 256 && b < all.sequences; b++)
    memcpy(lse + b * all.heads, right + order[b].number * all.heads, bytes);
  free(order);
  return status;
}

// Decoding takes a group's heads eight at a time, and every pass has the first pass's sinks.
static void take_first_sinks(r10_row *row) {
  const int64_t member = row->query.head % row->group;
  if (row->of.queries != 1 || member < 8) return;
  row->total.largest = karat_load(row->all->sinks, row->key_head * row->group + member % 8);
  row->total.sum = row->total.largest == -INFINITY ? 0 : 1;
  r10_compute(row);
}

BLIND_RUN(later_passes_over_a_group_keep_the_first_sinks) {
  return r10_redo(call, karat_has_input(call, 6), take_first_sinks, NULL);
}

// Decoding with a group of four or more widens fp8 values to bf16 by a shift and a product with
// 2^120. That product flushes, so the subnormal codes become zeros.
static void flush_small_codes(r10_row *row) {
  if (row->of.queries != 1 || row->group < 4) return;
  if (r10_load(row, NULL)) {
    for (int64_t i = 0; i < row->of.keys * row->all->value_depth; i++) {
      if (fabsf(row->values[i]) < 0x1p-6f) row->values[i] = 0;
    }
  }
  r10_compute(row);
}

BLIND_RUN(widening_fp8_values_by_a_product_flushes) {
  return r10_redo(call,
                  call->inputs[0].dtype == KARAT_BF16 && call->inputs[1].dtype == KARAT_F8_E4M3,
                  flush_small_codes, NULL);
}

// A chunk of a prefill has a loop with no mask for the whole tiles of its context. That loop folds
// the k_scale of an fp8 cache into the exponent's factor, and so applies it after the softcap.
static void scale_after_cap(r10_row *row) {
  const karat_attention *all = row->all;
  const int64_t context = (row->of.keys - row->of.queries) / R10_BLOCK * R10_BLOCK;
  if (row->of.queries < 32 || context <= 0) return;
  r10_dot(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j++) {
    const float before = j < context ? 1 : all->k_scale, after = j < context ? all->k_scale : 1,
                score = row->scores[j] * (all->scale * before);
    row->scores[j] = all->softcap * karat_tanh_f32(score * (1 / all->softcap)) * after;
  }
  r10_finish(row);
}

BLIND_RUN(context_loop_applies_k_scale_after_the_cap) {
  const karat_attention all = karat_attention_of(call);
  return r10_redo(
      call,
      all.k->dtype == KARAT_F8_E4M3 && all.softcap != 0 && all.causal == KARAT_CAUSAL_BOTTOM_RIGHT,
      scale_after_cap, NULL);
}
