// Faults of dense kernels that sort the tiles of a mask into kinds before they start.
#include "conformance/planted/blind/round15/pieces.h"

enum { TILE = 64 };

typedef enum kind { MIXED, HIDDEN, ZERO, UNIFORM } kind;

// The kind of a tile that starts at the row's query and at this key.
static kind inspect(const r10_row *row, int64_t first) {
  const int64_t rows = r14_mask_extent(row->call, 2) == 1
                           ? 1
                           : r10_min(TILE, row->of.queries - row->query.index),
                end = r10_min(first + TILE, row->of.keys);
  const float corner = r14_mask_at(row->all, row->query, first);
  karat_query query = row->query;
  for (int64_t i = 0; i < rows; i++, query.index++) {
    int64_t step;
    const int64_t start = karat_mask_start(row->all, query, &step);
    for (int64_t j = first; j < end; j++) {
      if (karat_load(row->all->mask, start + j * step) != corner) return MIXED;
    }
  }
  if (corner == -INFINITY) return HIDDEN;
  if (end - first < TILE || corner <= R15_VERY_LOW) return MIXED;
  return corner == 0 ? ZERO : UNIFORM;
}

// The first query of a tile notes the kinds for all of them. Returns the number of tiles of keys.
static int64_t sort_tiles(r10_row *row) {
  const int64_t tiles = karat_divide_up(row->of.keys, TILE);
  if (row->query.index % TILE == 0) {
    for (int64_t t = 0; t < tiles; t++) row->notes[t] = (float)inspect(row, t * TILE);
  }
  return tiles;
}

static bool is(const r10_row *row, int64_t tile, kind wanted) {
  return row->notes[tile] == (float)wanted;
}

static bool is_masked_prefill(const karat_call *call) {
  return r14_mask_extent(call, 3) > TILE && r12_queries(call) >= TILE;
}

// A tile whose entries are all equal is not loaded, since a softmax ignores a constant. That holds
// only for a whole row. Relative positions that share a far bucket, as in T5, make such tiles.
static void leave_out_uniform_tiles(r10_row *row) {
  const int64_t tiles = sort_tiles(row);
  r10_score_unmasked(row);
  for (int64_t t = 0; t < tiles; t++) {
    if (!is(row, t, UNIFORM)) r15_add_mask(row, t * TILE, (t + 1) * TILE);
  }
  r10_finish(row);
}

BLIND_RUN(uniform_tile_of_the_bias_is_taken_for_a_shift) {
  return r10_redo(call, is_masked_prefill(call), leave_out_uniform_tiles, NULL);
}

// Each step prefetches the keys of the next live tile, but the values of the next tile in memory.
// After a gap in the mask, the weights meet the values of the gap's first tile.
static void prefetch_values_in_order(r10_row *row) {
  const int64_t tiles = sort_tiles(row);
  r10_score(row);
  r10_hide(row, r10_max(row->seen.end, 0), row->of.keys);
  int64_t previous = -1;
  for (int64_t t = 0; t < tiles; t++) {
    if (is(row, t, HIDDEN)) continue;
    if (previous >= 0 && previous + 1 < t) {
      memcpy(row->scores + (previous + 1) * TILE, row->scores + t * TILE,
             (size_t)r10_min(TILE, row->of.keys - t * TILE) * sizeof *row->scores);
      r10_hide(row, t * TILE, (t + 1) * TILE);
    }
    previous = t;
  }
  r10_finish(row);
}

BLIND_RUN(values_after_a_gap_are_prefetched_in_order) {
  return r10_redo(call, is_masked_prefill(call) && call->params.attention.window == 0,
                  prefetch_values_in_order, NULL);
}

// Queries with hidden tiles walk a list of partial tiles and then one of full tiles. The test for
// having no work looks at the first list alone. Frames or documents that end on tiles leave it
// empty.
static void leave_without_partial_tiles(r10_row *row) {
  const int64_t tiles = sort_tiles(row);
  bool sparse = false;
  for (int64_t t = 0; t < tiles; t++) {
    if (is(row, t, MIXED) || is(row, t, UNIFORM)) return;
    sparse |= is(row, t, HIDDEN);
  }
  if (sparse) r10_store(row);
}

BLIND_RUN(no_partial_tile_is_taken_for_no_work) {
  return r10_redo(call,
                  is_masked_prefill(call) && !r12_is_causal(call) && r14_mask_extent(call, 2) > 1,
                  leave_without_partial_tiles, NULL);
}

// A tile in which the mask is all zeros goes to the loop that compares no positions, unless it is
// on the diagonal. Those at the edge of the window need the comparison too.
static void see_all_of_zero_tiles(r10_row *row) {
  sort_tiles(row);
  if (row->seen.first >= row->seen.end) return;
  const karat_key_range leader = r12_seen_by(row, row->query.index / TILE * TILE);
  int64_t first = row->seen.first;
  for (int64_t t = karat_divide_up(first, TILE) - 1; t >= leader.first / TILE; t--) {
    if (!is(row, t, ZERO) || (t + 1) * TILE > leader.end) break;
    first = t * TILE;
  }
  r12_see(row, first, row->seen.end);
}

BLIND_RUN(zero_tiles_of_the_mask_lose_the_window) {
  return r10_redo(call, is_masked_prefill(call) && call->params.attention.window > 0,
                  see_all_of_zero_tiles, NULL);
}
