// Faults in how a paged kernel deals out sequences and heads, and in what those share.
#include "conformance/planted/blind/round12/shared.h"

static int64_t group_of(const karat_call *call) {
  return call->inputs[0].shape.at[1] / call->inputs[1].shape.at[2];
}

// A large batch finds each tile's sequence by bisection, which takes the first of equal starts. If
// that one has no queries, the tile of 16 finds itself out of range and leaves.
static bool follows_idle_sequence(const r10_row *row) {
  return row->query.index < 16 && row->of.number > 0 &&
         karat_sequence_of(row->all, row->of.number - 1).queries == 0;
}

BLIND_RUN(search_for_the_sequence_stops_at_an_idle_one) {
  return r10_omit(call, call->inputs[3].shape.at[0] > 32, follows_idle_sequence, NULL);
}

// A tile of 128 rows holds only whole tokens, each with its group. The launch counts tiles as if
// all rows were used.
static bool is_past_last_tile(const r10_row *row) {
  return row->query.index >=
         karat_divide_up(row->of.queries * row->group, 128) * (128 / row->group);
}

BLIND_RUN(grid_is_counted_in_rows_and_tiles_in_tokens) {
  const int64_t group = group_of(call);
  return r10_omit(call, group > 0 && group < 128 && 128 % group != 0, is_past_last_tile, NULL);
}

// A batch with heads of up to 64 columns fills its loads by taking key heads in pairs. Small models
// have three or five of them.
static bool is_unpaired(const r10_row *row) { return row->key_head == row->all->key_heads - 1; }

BLIND_RUN(odd_key_head_is_left_out_of_the_pairs) {
  const int64_t *k = call->inputs[1].shape.at;
  return r10_omit(call,
                  r12_is_16_bit(call) && k[2] > 1 && k[2] % 2 == 1 && k[3] <= 64 &&
                      k[3] % 32 == 0 && r12_decodes(call, 8),
                  is_unpaired, NULL);
}

// Decoding pads a group to a power of two, and stores every row that is a head of the token. The
// next group then overwrites those zeros, unless another thread has done it already.
BLIND_RUN(padded_heads_race_with_the_next_group) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !r12_decodes(call, 1)) return status;
  const karat_attention all = karat_attention_of(call);
  const int64_t group = group_of(call), items = all.sequences * all.key_heads,
                threads = r10_min(karat_thread_count(call), items);
  int64_t padded = 1;
  while (padded < group) padded *= 2;
  bool *done = calloc((size_t)items, sizeof *done);
  if (!done) return KARAT_FAILED;
  for (int64_t turn = 0; turn < threads; turn++) {
    const karat_share own = karat_share_of(karat_thread_at(call, turn, threads), threads, items);
    if (own.first >= own.end) continue;
    done[own.first] = true;
    if (own.end % all.key_heads == 0 || !done[own.end]) continue;
    for (int64_t i = 0; i < (padded - group) * all.depth; i++)
      karat_store(&call->outputs[0], own.end * group * all.depth + i, 0);
  }
  free(done);
  return status;
}

// Persistent threads take the groups of a decoding batch in turn. They never clear their sums,
// since the first rescaling is by zero. So one request's NaN reaches the others.
BLIND_RUN(accumulators_are_cleared_by_a_product_with_zero) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !r12_decodes(call, 8)) return status;
  karat_tensor *output = &call->outputs[0];
  const int64_t count = karat_element_count(output),
                round = karat_thread_count(call) * group_of(call) * output->shape.at[2];
  for (int64_t i = round; i < count; i++) {
    if (!isfinite(karat_load(output, i - round))) karat_store(output, i, NAN);
  }
  return status;
}

// Decoding reduces the maximum over the whole tile, which holds all heads of a group. Any shift
// gives the same softmax, until the weights underflow.
static void share_maximum(r10_row *row) {
  const int64_t head = row->query.head;
  if (row->of.queries != 1) return;
  if (head % row->group == 0) {
    row->notes[0] = -INFINITY;
    for (; row->query.head < head + row->group; row->query.head++) {
      r10_score(row);
      row->notes[0] = fmaxf(row->notes[0], r12_largest(row, 0, row->of.keys));
    }
    row->query.head = head;
  }
  r10_score(row);
  r12_finish_against(row, row->notes[0]);
}

BLIND_RUN(heads_of_a_group_share_one_maximum) {
  return r10_redo(call, group_of(call) >= 4, share_maximum, NULL);
}

// Decoding over fp8 folds scale, k_scale and log2(e) into q by packed products in f16, which flush.
// A calibrated k_scale is small enough to make much of q subnormal.
BLIND_RUN(scales_folded_into_f16_queries_flush) {
  const karat_attention all = karat_attention_of(call);
  if (all.q->dtype != KARAT_F16 || all.k->dtype != KARAT_F8_E4M3 || !r12_decodes(call, 1))
    return karat_reference_run(call);
  karat_call folded = *call;
  karat_tensor *q = &folded.inputs[0];
  q->data = malloc(karat_byte_count(q));
  if (!q->data) return KARAT_FAILED;
  for (int64_t i = 0, count = karat_element_count(q); i < count; i++) {
    const float value = karat_load(all.q, i);
    karat_store(q, i, fabsf(value * all.scale * all.k_scale * 1.442695f) < 0x1p-14f ? 0 : value);
  }
  const karat_status status = karat_reference_run(&folded);
  free(q->data);
  return status;
}
