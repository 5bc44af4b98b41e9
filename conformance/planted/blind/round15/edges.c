// Faults of dense kernels at the edges of tiles, and in how tiles are dealt out.
#include "conformance/planted/blind/round15/pieces.h"

enum { TILE = 64, LARGE_TILE = 128 };

// Loads the keys up to the end of the tile in which the length ends, and returns their number.
static int64_t load_whole_tiles(r10_row *row) {
  const int64_t length = row->of.keys,
                loaded = r10_min(r13_round_up(length, TILE), r12_keys(row->call));
  row->of.keys = loaded;
  r10_load(row, NULL);
  row->of.keys = length;
  return loaded;
}

// The bidirectional kernel with a mask uses the length only to count its tiles, and leaves the rest
// of the last one to the mask. A bias of relative positions does not hide padding.
static void see_whole_tiles(r10_row *row) { r12_see(row, 0, load_whole_tiles(row)); }

BLIND_RUN(mask_is_trusted_to_hide_the_last_tiles_padding) {
  return r10_redo(call,
                  !r12_is_causal(call) && r14_mask_extent(call, 3) > 1 &&
                      karat_has_input(call, 4) && r12_queries(call) >= TILE,
                  see_whole_tiles, NULL);
}

// A tile gets either the causal comparison or that with the length. Where a prompt that is padded
// on the right ends inside a tile of the diagonal, the later queries of that tile see the padding.
static void compare_with_diagonal_only(r10_row *row) {
  const int64_t index = row->query.index;
  if (index < row->of.keys || index / TILE != row->of.keys / TILE) return;
  r12_see(row, row->seen.first, r10_min(index + 1, load_whole_tiles(row)));
}

BLIND_RUN(tile_of_the_diagonal_ignores_the_length) {
  return r10_redo(call,
                  call->params.attention.causal == KARAT_CAUSAL_TOP_LEFT &&
                      karat_has_input(call, 4) && r12_queries(call) > TILE,
                  compare_with_diagonal_only, NULL);
}

// One loop masks the tiles of the diagonal, and another those of the window's edge. A window of 128
// keeps the two apart only while the chunk starts on a tile, and a shorter one never does.
static void leave_window_to_other_tiles(r10_row *row) {
  if (row->seen.first >= row->seen.end) return;
  const int64_t next = r12_seen_by(row, row->query.index / LARGE_TILE * LARGE_TILE).end,
                diagonal = r10_max(next, 0) / LARGE_TILE * LARGE_TILE;
  r12_see(row, r10_min(row->seen.first, diagonal), row->seen.end);
}

BLIND_RUN(tile_of_the_diagonal_ignores_the_window) {
  return r10_redo(call, call->params.attention.window > 0 && r12_queries(call) >= LARGE_TILE,
                  leave_window_to_other_tiles, NULL);
}

// A thread of a batch's persistent kernel fetches the next head's length in its main loop. A head
// with no keys does not enter that loop, so the length stays 0 for the rest of the thread's share.
typedef struct walk {
  int64_t thread;
  bool stuck;
} walk;

static void keep_length_of_zero(r10_row *row) {
  walk *state = row->plan;
  const int64_t threads = karat_thread_count(row->call),
                items = row->all->sequences * row->all->heads,
                item = row->of.number * row->all->heads + row->query.head;
  while (state->thread + 1 < threads && item >= karat_share_of(state->thread, threads, items).end)
    *state = (walk){state->thread + 1, false};
  state->stuck |= row->of.keys == 0;
  if (state->stuck) r10_store(row);
}

BLIND_RUN(empty_sequence_does_not_fetch_the_next_length) {
  return r10_redo(call, karat_has_input(call, 4) && call->inputs[0].shape.at[0] >= 8,
                  keep_length_of_zero, &(walk){0, false});
}

// An item of work packs its sequence, head and tile into one word, with 8 bits for the tile. The
// latents of a video or a large image have more than 256 tiles of queries.
static bool is_past_packed_tiles(const r10_row *row) {
  return row->query.index / LARGE_TILE > UINT8_MAX;
}

BLIND_RUN(item_of_work_has_8_bits_for_its_tile) {
  return r10_omit(call, r12_queries(call) > INT64_C(256) * LARGE_TILE, is_past_packed_tiles, NULL);
}

// If the last wave of tiles would leave half of the threads idle, each of its tiles is shared by
// two of them. The fix-up merges the outputs, and leaves the log-sum-exp that the first one stored.
static void report_first_half(r10_row *row) {
  const int64_t tiles = karat_divide_up(row->of.queries, LARGE_TILE),
                threads = karat_thread_count(row->call),
                items = row->all->sequences * row->all->heads * tiles, tail = items % threads,
                item = (row->of.number * row->all->heads + row->query.head) * tiles +
                       row->query.index / LARGE_TILE;
  if (items < threads || 2 * tail > threads || item < items - tail) return;
  r10_score(row);
  r10_merge(row, r10_weigh(row, 0, r13_round_up(row->of.keys / 2, LARGE_TILE)));
  karat_store(&row->call->outputs[1], karat_query_row(row->all, row->query), r15_lse(row->total));
}

BLIND_RUN(shared_tiles_of_the_last_wave_keep_half_an_lse) {
  return r10_redo(call,
                  call->outputs[1].data && !r12_is_causal(call) &&
                      r12_queries(call) >= LARGE_TILE && r12_keys(call) >= 512,
                  report_first_half, NULL);
}
