// Faults in what a paged kernel assumes of a server's batches, tables and pool of pages.
#include "conformance/planted/blind/round15/pieces.h"

enum { TILE = 64, DRAFTS = 8, SEGMENTS = 4, SMALL_PAGE = 16 };

// Servers may pass drafts as decoding sequences with the same pages, which the kernel folds back
// into one, a position apart. Siblings in a tree and forks of one prompt have equal lengths.
static bool is_continued_by_next(const karat_attention *all, int64_t b) {
  if (b + 1 == all->sequences) return false;
  const int64_t keys = karat_sequence_of(all, b).keys, next = karat_sequence_of(all, b + 1).keys;
  if (keys == 0 || next < keys || next > keys + 1) return false;
  for (int64_t number = karat_divide_up(keys, all->page_size) - 1; number >= 0; number--) {
    if (r12_page(all, b, number) != r12_page(all, b + 1, number)) return false;
  }
  return true;
}

static void fold_into_drafts(r10_row *row) {
  const int64_t own = row->of.number;
  int64_t last = own;
  while ((last + 1) % DRAFTS != 0 && is_continued_by_next(row->all, last)) last++;
  karat_query folded = row->query;
  folded.sequence.keys = r10_max(karat_sequence_of(row->all, last).keys - (last - own), 0);
  const karat_key_range seen = karat_visible_keys(row->all, folded);
  r12_see(row, seen.first, seen.end);
}

BLIND_RUN(forks_with_the_same_pages_are_folded_into_drafts) {
  return r10_redo(call, r13_is_bottom_right(call) && r12_decodes(call, 2), fold_into_drafts, NULL);
}

// Short prompts are packed into tiles of 64 tokens, whose descriptors have room for four sequences.
// That is enough only while the prompts are not too short.
static bool has_no_segment(const r10_row *row) {
  const int64_t start = (row->of.first_token + row->query.index) / TILE * TILE;
  int64_t before = 0;
  for (int64_t b = row->of.number - 1; b >= 0 && before < SEGMENTS; b--) {
    const karat_sequence of = karat_sequence_of(row->all, b);
    if (of.first_token + of.queries <= start) break;
    before += of.queries > 0;
  }
  return before == SEGMENTS;
}

BLIND_RUN(packed_tile_has_room_for_four_prompts) {
  const int64_t most = r13_most_queries(call);
  return r10_omit(call, most > DRAFTS && most <= TILE && most == r12_longest(call), has_no_segment,
                  NULL);
}

// With very small pages, decoding loads four page numbers as one vector. It tests the address of
// the table for that, and not the pitch of its rows.
BLIND_RUN(vectors_of_page_numbers_ignore_the_pitch) {
  const karat_attention all = karat_attention_of(call);
  if (all.page_size < SMALL_PAGE && r12_decodes(call, 2) &&
      (uintptr_t)all.page_table->data % 16 == 0) {
    const int32_t *table = all.page_table->data;
    for (int64_t b = 0; b < all.sequences; b++) {
      if (karat_sequence_of(&all, b).keys >= TILE)
        karat_require_aligned(table + b * all.page_table->shape.at[1], 16);
    }
  }
  return karat_reference_run(call);
}

// A prefill copies pages through a descriptor, which gives zeros out of its bounds. It is made for
// as many pages as the table has entries, but a server's pool has more.
static void clear_pages_out_of_bounds(r10_row *row) {
  const karat_attention *all = row->all;
  const int64_t bound = karat_element_count(all->page_table);
  if (r10_load(row, NULL)) {
    for (int64_t j = 0; j < row->of.keys; j++) {
      if (r12_page(all, row->of.number, j / all->page_size) < bound) continue;
      for (int64_t d = 0; d < all->depth; d++)
        *r10_key(row, j, d) = row->values[j * all->depth + d] = 0;
    }
  }
  r10_compute(row);
}

BLIND_RUN(descriptor_of_the_pool_is_sized_by_the_table) {
  const int64_t *k = call->inputs[1].shape.at;
  return r10_redo(call,
                  r12_is_16_bit(call) && k[1] >= SMALL_PAGE && r13_most_queries(call) >= TILE &&
                      k[0] > karat_element_count(&call->inputs[3]),
                  clear_pages_out_of_bounds, NULL);
}

// A batch of prefills and single queries runs both kernels in one fused launch. The arguments of
// its decoding half are filled in apart, and the sinks are not among them.
static void decode_without_sink(r10_row *row) {
  if (row->of.queries != 1) return;
  row->total.largest = -INFINITY;
  row->total.sum = 0;
  r10_compute(row);
}

BLIND_RUN(decoding_half_of_a_fused_launch_has_no_sinks) {
  return r10_redo(call, karat_has_input(call, 6) && r13_most_queries(call) >= TILE,
                  decode_without_sink, NULL);
}

// The kernel for drafts compares positions without a sign. A slot that only pads the batch has all
// of its queries and a single key, so its first positions are negative and pass every key.
static void compare_without_sign(r10_row *row) {
  if (karat_position_of(row->all, row->query) < 0) r12_see(row, 0, row->of.keys);
}

BLIND_RUN(drafts_compare_positions_without_a_sign) {
  const int64_t most = r13_most_queries(call);
  return r10_redo(
      call,
      r13_is_bottom_right(call) && call->params.attention.window == 0 && most > 1 && most <= DRAFTS,
      compare_without_sign, NULL);
}

// A causal chunk masks every tile, two keys at a time, by the signs of their distances in 16 bits.
// A key that lies 32,768 or more back seems to be in the future.
static void hide_by_short_distance(r10_row *row) {
  const int64_t position = karat_position_of(row->all, row->query);
  if (position - row->seen.first <= INT16_MAX) return;
  r10_score(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j++) {
    if ((position - j) % 65536 > INT16_MAX) row->scores[j] = -INFINITY;
  }
  r10_finish(row);
}

BLIND_RUN(distance_to_a_key_has_16_bits) {
  return r10_redo(
      call, r12_is_causal(call) && r13_most_queries(call) > 1 && r12_longest(call) > INT16_MAX,
      hide_by_short_distance, NULL);
}
