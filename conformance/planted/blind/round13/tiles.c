// Faults in how a dense kernel fills its tiles, and in what it carries from one to the next.
#include "conformance/planted/blind/round13/common.h"

enum { QUERIES = 128, KEYS = 64 };  // Of a tile.

// Decoding presents the heads of a group as queries of one head, and switches the diagonal off. The
// window stays on, and begins one key earlier for each head before the last.
static void stagger_windows(r10_row *row) {
  const int64_t later = row->group - 1 - row->query.head % row->group;
  r12_see(row, r10_max(0, row->seen.first - later), row->seen.end);
}

BLIND_RUN(heads_that_pose_as_queries_stagger_the_window) {
  return r10_redo(call,
                  r12_queries(call) == 1 && r13_is_bottom_right(call) && r13_group(call) > 1 &&
                      call->params.attention.window > 0 && !karat_has_input(call, 3),
                  stagger_windows, NULL);
}

// A few drafts over a long cache are folded with their group into one tile, query by query. The
// output is unfolded afterwards, and output_lse is not.
static void leave_lse_folded(r10_row *row) {
  const int64_t in_group = row->query.head % row->group,
                start = karat_query_row(row->all,
                                        (karat_query){row->of, row->query.head - in_group, 0});
  r10_score(row);
  r10_attend(row);
  karat_store(&row->call->outputs[1], start + row->query.index * row->group + in_group,
              row->total.largest + logf(row->total.sum));
}

BLIND_RUN(lse_of_a_folded_group_is_not_unfolded) {
  const int64_t queries = r12_queries(call), group = r13_group(call);
  return r10_redo(call,
                  call->outputs[1].data && queries > 1 && group > 1 && queries <= QUERIES / group &&
                      r12_keys(call) >= 512,
                  leave_lse_folded, NULL);
}

// As many queries as keys are taken for self-attention over a padded batch, where a tile of queries
// past the length is only padding. It is cleared and not computed.
static void clear_padded_tiles(r10_row *row) {
  if (row->query.index / QUERIES * QUERIES >= row->of.keys) r12_see(row, 0, 0);
}

BLIND_RUN(square_call_applies_key_lengths_to_queries) {
  return r10_redo(
      call, karat_has_input(call, 4) && !r12_is_causal(call) && r12_queries(call) == r12_keys(call),
      clear_padded_tiles, NULL);
}

// A chunk over a static cache ends its loop by the sequence's length, but counts the tiles that
// need no diagonal from the cache's capacity.
static void count_inner_tiles_by_capacity(r10_row *row) {
  const int64_t first = row->query.index / QUERIES * QUERIES,
                last = r10_min(first + QUERIES, row->of.queries) - 1,
                inner = (first + row->all->page_size - row->of.queries + 1) / KEYS * KEYS;
  if (row->of.keys < row->of.queries) return;
  r12_see(row, 0, r10_max(row->seen.end, r10_min(inner, r12_seen_by(row, last).end)));
}

BLIND_RUN(inner_tiles_are_counted_from_the_capacity) {
  return r10_redo(call,
                  karat_has_input(call, 4) && r13_is_bottom_right(call) &&
                      call->params.attention.window == 0 && r12_queries(call) >= QUERIES,
                  count_inner_tiles_by_capacity, NULL);
}

// Many very short heads, as over the frames of a video, share a tile under a block-diagonal mask. A
// lane holds two columns and tests only the first, so an odd length hands a key to a neighbour.
static void mask_columns_in_pairs(r10_row *row) {
  const karat_attention *all = row->all;
  const int64_t packed = KEYS / row->of.keys, head = row->of.number * all->heads + row->query.head,
                place = head % packed;
  if (place % 2 == 1) {
    r12_see(row, 1, row->of.keys);
    return;
  }
  if (place + 1 == packed || head + 1 == all->sequences * all->heads) return;
  const int64_t stray = r13_place(row, row->of.keys), query = karat_query_row(all, row->query);
  r10_score(row);
  r10_attend(row);
  float dot = 0;
  for (int64_t d = 0; d < all->depth; d++)
    dot += karat_load(all->q, query * all->depth + d) * karat_load(all->k, stray * all->depth + d);
  for (int64_t d = 0; d < all->value_depth; d++)
    row->spare[d] = karat_load(all->v, stray * all->value_depth + d);
  r10_merge(row, (r10_partial){dot * all->scale, 1, row->spare});
  r10_store(row);
}

BLIND_RUN(packed_short_heads_are_masked_in_pairs_of_keys) {
  const karat_attention all = karat_attention_of(call);
  const int64_t keys = r12_keys(call);
  return r10_redo(call,
                  r10_has_work(call) && keys == r12_queries(call) && keys > 1 && keys < KEYS / 2 &&
                      keys % 2 == 1 && all.heads == all.key_heads &&
                      all.sequences * all.heads >= 256 && !r12_is_causal(call) && !all.mask &&
                      !all.key_lengths && all.softcap == 0,
                  mask_columns_in_pairs, NULL);
}

// Persistent threads each start with one tile, and draw more from a counter that whoever draws the
// last one clears. If there are no more tiles than threads, each draws in vain and nobody clears
// it.
static bool was_drawn_before(const r10_row *row) {
  const int64_t head = row->of.number * row->all->heads + row->query.head,
                tile =
                    head * karat_divide_up(row->of.queries, QUERIES) + row->query.index / QUERIES,
                draw = tile - karat_thread_count(row->call);
  return draw >= 0 && draw < *(const int64_t *)row->plan;
}

BLIND_RUN(small_launch_leaves_the_counter_of_tiles_set) {
  static int64_t counter;
  const int64_t *q = call->inputs[0].shape.at;
  if (!r10_has_work(call) || !r12_is_causal(call) || q[2] < QUERIES)
    return karat_reference_run(call);
  const int64_t tiles = q[0] * q[1] * karat_divide_up(q[2], QUERIES);
  if (tiles <= karat_thread_count(call)) {
    counter += tiles;
    return karat_reference_run(call);
  }
  int64_t drawn = counter;
  counter = 0;
  return r10_omit(call, drawn > 0, was_drawn_before, &drawn);
}

// A block takes a head's tiles of queries in turn, and each prologue fills the first of two stages.
// The loop's own stage carries on, so after an odd number of steps it begins with the stale second.
static void begin_with_stale_stage(r10_row *row) {
  if (row->query.index / QUERIES % 2 == 0) return;
  const int64_t stale = r13_round_up(row->of.keys, R10_BLOCK) - INT64_C(2) * R10_BLOCK;
  r10_score(row);
  r10_merge(row, r10_weigh(row, stale, stale + R10_BLOCK));
  row->seen.first = R10_BLOCK;
  r10_finish(row);
}

BLIND_RUN(stage_carries_on_after_an_odd_number_of_steps) {
  const int64_t steps = karat_divide_up(r12_keys(call), R10_BLOCK);
  return r10_redo(call,
                  r12_is_16_bit(call) && !r12_is_causal(call) && !karat_has_input(call, 3) &&
                      !karat_has_input(call, 4) && steps >= 3 && steps % 2 == 1,
                  begin_with_stale_stage, NULL);
}

// Heads such as 40 and 72 are padded to 16 columns with zeros in q alone, and each key runs on into
// the next. A sequence's last key runs on into what lies past its length.
static void run_into_padding(r10_row *row) {
  const int64_t keys = row->of.keys;
  if (keys == row->all->page_size || row->seen.end != keys || row->seen.first >= keys) return;
  for (int64_t d = 0; d < 8; d++) {
    if (!isfinite(karat_load(row->all->k, r13_place(row, keys) * row->all->depth + d)))
      r13_spoil(row);
  }
}

BLIND_RUN(head_is_padded_with_zeros_in_q_alone) {
  return r10_redo(call,
                  r12_is_16_bit(call) && call->inputs[0].shape.at[3] % 16 == 8 &&
                      karat_has_input(call, 4) && r12_queries(call) >= 32,
                  run_into_padding, NULL);
}
