// Faults in how a paged kernel walks its pages and loads its keys.
#include "conformance/planted/blind/round14/steps.h"

enum { TILE = 64, SMALL_PAGE = 16, VECTOR = 8 };

// A large page is viewed as several of 16 keys, whose numbers come from a shift. A hybrid model
// sizes its pages to match its recurrent state, and gets ones such as 528.
static int64_t locate_by_shift(const r10_row *row, int64_t key) {
  const karat_attention *all = row->all;
  int64_t pitch = SMALL_PAGE;
  while (2 * pitch <= all->page_size) pitch *= 2;
  const int64_t page = r12_page(all, row->of.number, key / all->page_size);
  return (page * pitch + key % all->page_size) * all->key_heads + row->key_head;
}

static void view_as_small_pages(r10_row *row) {
  r10_load(row, locate_by_shift);
  r10_compute(row);
}

BLIND_RUN(large_page_is_cut_into_small_ones_by_a_shift) {
  const int64_t size = call->inputs[1].shape.at[1];
  return r10_redo(call, size > 256 && size % SMALL_PAGE == 0 && (size & (size - 1)) != 0,
                  view_as_small_pages, NULL);
}

// The order of keys does not matter to decoding with no window, so a long sequence's pages are
// sorted by address for the sake of the TLB. The length then cuts short the highest page, and not
// the newest.
static int64_t locate_with_highest_last(const r10_row *row, int64_t key) {
  const int64_t size = row->all->page_size, highest = *(const int64_t *)row->plan,
                last = row->of.keys / size, number = key / size;
  if (number != highest && number != last) return r13_place(row, key);
  return r13_place(row, (highest + last - number) * size + key % size);
}

static void sort_pages(r10_row *row) {
  const int64_t size = row->all->page_size, last = row->of.keys / size;
  if (last < 64 || row->of.keys % size == 0) return;
  int64_t *highest = row->plan;
  *highest = last;
  for (int64_t i = 0; i < last; i++) {
    if (r12_page(row->all, row->of.number, i) > r12_page(row->all, row->of.number, *highest))
      *highest = i;
  }
  r10_load(row, locate_with_highest_last);
  r10_compute(row);
}

BLIND_RUN(sorted_pages_cut_the_highest_one_short) {
  const karat_attention_params *params = &call->params.attention;
  int64_t highest = 0;
  return r10_redo(
      call, params->window == 0 && params->causal != KARAT_CAUSAL_TOP_LEFT && r12_decodes(call, 1),
      sort_pages, &highest);
}

// Decoding starts its tiles at the window's first key, and holds as many page numbers as a tile has
// pages. A tile that starts inside a page touches one more, whose index wraps to the first.
static int64_t locate_among_held_pages(const r10_row *row, int64_t key) {
  if (key < row->seen.first) return r13_place(row, key);
  const int64_t size = row->all->page_size,
                base = (key - (key - row->seen.first) % TILE) / size * size;
  return r13_place(row, base + (key - base) % TILE);
}

static void hold_pages_of_tile(r10_row *row) {
  if (row->seen.first % row->all->page_size == 0) return;
  r10_load(row, locate_among_held_pages);
  r10_compute(row);
}

BLIND_RUN(tile_at_the_window_holds_one_page_number_too_few) {
  const int64_t size = call->inputs[1].shape.at[1];
  return r10_redo(call, size >= SMALL_PAGE && TILE % size == 0 && r12_decodes(call, 1),
                  hold_pages_of_tile, NULL);
}

// Decoding without groups gives each lane 8 columns, and adds the lanes by halving an offset. With
// the 10 or 12 lanes of a head of 80 or 96, an offset is odd on the way and some are never added.
static bool reaches_first_lane(int64_t lane, int64_t lanes) {
  for (int64_t offset = lanes / 2; offset > 0; offset /= 2) {
    if (lane >= offset) lane -= offset;
  }
  return lane == 0;
}

static void halve_offsets(r10_row *row) {
  const int64_t depth = row->all->depth;
  if (r10_load(row, NULL)) {
    for (int64_t d = 0; d < depth; d++) {
      if (reaches_first_lane(d / VECTOR, depth / VECTOR)) continue;
      for (int64_t j = 0; j < row->of.keys; j++) *r10_key(row, j, d) = 0;
    }
  }
  r10_compute(row);
}

BLIND_RUN(lanes_of_a_head_are_added_as_a_power_of_two) {
  const int64_t depth = call->inputs[0].shape.at[2];
  return r10_redo(call,
                  r12_is_16_bit(call) && depth > 64 && depth <= 256 && depth % VECTOR == 0 &&
                      r13_group(call) == 1 && r12_decodes(call, 1),
                  halve_offsets, NULL);
}

// Decoding scores whole pages, and clears the weights past the length. By then the keys that an
// earlier request left there have taken part in the maximum.
static float stale_score(const r10_row *row, int64_t key) {
  const karat_attention *all = row->all;
  const int64_t q = karat_query_row(all, row->query) * all->depth,
                k = r13_place(row, key) * all->depth;
  float dot = 0;
  for (int64_t d = 0; d < all->depth; d++)
    dot += karat_load(all->q, q + d) * karat_load(all->k, k + d);
  const float score = dot * all->scale * all->k_scale;
  return all->softcap == 0 ? score : all->softcap * tanhf(score / all->softcap);
}

static void include_stale_keys(r10_row *row) {
  if (row->seen.end != row->of.keys) return;
  float top = -INFINITY;
  for (int64_t j = row->of.keys; j % row->all->page_size != 0; j++) {
    const float score = stale_score(row, j);
    if (score > top) top = score;
  }
  r10_score(row);
  if (!(top > r12_largest(row, 0, row->of.keys))) return;
  r14_merge_rounded(row, row->seen, top, row->all->q->dtype);
  r10_store(row);
}

BLIND_RUN(stale_keys_take_part_in_the_maximum) {
  const int64_t size = call->inputs[1].shape.at[1];
  return r10_redo(call, size >= SMALL_PAGE && size <= TILE && r12_decodes(call, 1),
                  include_stale_keys, NULL);
}
