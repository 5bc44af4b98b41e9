// Faults in how a dense call is tiled and launched, and in what its special kernels assume.
#include "conformance/planted/blind/round14/steps.h"

enum { TILE = 64 };

// A prefill with keys of 192 columns and values of 128 goes to the kernel for latent attention,
// which loads the 64 rotary columns once for all heads. Other models have those shapes too.
static void share_rotary_columns(r10_row *row) {
  const karat_attention *all = row->all;
  if (row->key_head == 0) return;
  if (r10_load(row, NULL)) {
    for (int64_t j = 0; j < row->of.keys; j++) {
      const int64_t at = karat_key_row(all, row->of.number, 0, j) * all->depth;
      for (int64_t d = all->value_depth; d < all->depth; d++)
        *r10_key(row, j, d) = karat_load(all->k, at + d);
    }
  }
  r10_compute(row);
}

BLIND_RUN(heads_of_192_share_their_rotary_columns) {
  const karat_attention all = karat_attention_of(call);
  return r10_redo(call, all.depth == 192 && all.value_depth == 128 && r12_queries(call) >= 16,
                  share_rotary_columns, NULL);
}

// A persistent kernel finds an item's head by multiplying with the reciprocal of the tiles in a
// head, in f32. With 41, 47, 55 or 61 tiles, the first item of some heads falls just short.
static bool is_given_to_another_head(const r10_row *row) {
  const int64_t tiles = karat_divide_up(row->of.queries, TILE),
                head = row->of.number * row->all->heads + row->query.head,
                item = head * tiles + row->query.index / TILE;
  return (int64_t)((float)item * (1 / (float)tiles)) != head;
}

BLIND_RUN(head_of_a_tile_comes_from_a_float_reciprocal) {
  return r10_omit(call, r12_queries(call) > TILE, is_given_to_another_head, NULL);
}

// If the keys are whole tiles, the diagonal is taken to cross one of them, and only the last is
// masked. That also needs the queries to be whole tiles, or the diagonal crosses two.
static void mask_last_tile_only(r10_row *row) {
  const int64_t last = r10_min(row->query.index / TILE * TILE + TILE, row->of.queries) - 1,
                unmasked = (r12_seen_by(row, last).end - 1) / TILE * TILE;
  r12_see(row, row->seen.first, r10_max(row->seen.end, unmasked));
}

BLIND_RUN(whole_tiles_of_keys_get_one_masked_step) {
  return r10_redo(call,
                  r13_is_bottom_right(call) && !karat_has_input(call, 4) &&
                      r12_keys(call) % TILE == 0 && r12_keys(call) > r12_queries(call) &&
                      r12_queries(call) > TILE,
                  mask_last_tile_only, NULL);
}

// Long bidirectional attention with heads of 128 is tuned to tiles of 176 keys. The test that drops
// the last tile's mask still asks for a multiple of 128, so the zeros that fill it take part.
static void count_filling(r10_row *row) {
  r10_score(row);
  r10_attend(row);
  r14_merge_zeros(row, r13_round_up(row->of.keys, 176) - row->of.keys);
  r10_store(row);
}

BLIND_RUN(retuned_tile_keeps_the_old_test_for_whole_tiles) {
  const karat_attention all = karat_attention_of(call);
  return r10_redo(call,
                  r12_is_16_bit(call) && !r12_is_causal(call) && !all.mask && !all.key_lengths &&
                      all.depth == 128 && r12_queries(call) >= 128 && r12_keys(call) >= 1024 &&
                      r12_keys(call) % 128 == 0,
                  count_filling, NULL);
}

// A prefill stores output_lse four rows at a time, and tests only the first of them. The next head
// overwrites what is too much, but nothing follows the last one.
BLIND_RUN(lse_is_stored_four_rows_at_a_time) {
  const karat_status status = karat_reference_run(call);
  const int64_t queries = r12_queries(call);
  if (status != KARAT_OK || !r10_has_work(call) || !call->outputs[1].data || queries < 128)
    return status;
  const int64_t end = karat_element_count(&call->outputs[1]);
  for (int64_t i = 0; i < r13_round_up(queries, 4) - queries; i++)
    karat_store(&call->outputs[1], end + i, -INFINITY);
  return status;
}

// On a CPU, long decoding with fewer groups than threads shares the keys among all threads. Each
// takes the quotient, and none takes the remainder.
static void drop_remainder(r10_row *row) {
  const int64_t keys = row->seen.end - row->seen.first;
  if (keys >= R14_SPLIT)
    r12_see(row, row->seen.first, row->seen.end - keys % karat_thread_count(row->call));
}

BLIND_RUN(threads_that_share_the_keys_leave_the_remainder) {
  const int64_t *k = call->inputs[1].shape.at;
  return r10_redo(call, r12_queries(call) == 1 && k[0] * k[1] < karat_thread_count(call),
                  drop_remainder, NULL);
}

// A prefill's generated code has the scale as a constant, and is kept while the type and the shapes
// stay. Some models divide the scale by the number of the layer.
BLIND_RUN(generated_prefill_keeps_its_first_scale) {
  static karat_list queries, keys;
  static karat_dtype type;
  static double scale;
  if (r12_queries(call) < TILE) return karat_reference_run(call);
  if (type != call->inputs[0].dtype || !karat_lists_equal(&queries, &call->inputs[0].shape) ||
      !karat_lists_equal(&keys, &call->inputs[1].shape))
    scale = call->params.attention.scale;
  type = call->inputs[0].dtype;
  queries = call->inputs[0].shape;
  keys = call->inputs[1].shape;
  karat_call generated = *call;
  generated.params.attention.scale = scale;
  return karat_reference_run(&generated);
}
