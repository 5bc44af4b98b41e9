// Faults in the paged kernels that verify a few drafted tokens at once.
#include "conformance/planted/blind/round14/steps.h"

enum { DRAFTS = 16, TILE = 64 };

static bool has_drafts(const karat_call *call) {
  const int64_t most = r13_most_queries(call);
  return r13_is_bottom_right(call) && most > 1 && most <= DRAFTS;
}

// The rows of a tile go token by token, and within a token through the heads of the group.
static int64_t packed_row(const r10_row *row) {
  return row->query.index * row->group + row->query.head % row->group;
}

// The epilogue looks up each row's sink as if the rows went head by head.
static void take_transposed_sink(r10_row *row) {
  const int64_t head = row->key_head * row->group + packed_row(row) / row->of.queries;
  row->total.largest = karat_load(row->all->sinks, head);
  row->total.sum = row->total.largest == -INFINITY ? 0 : 1;
  r10_compute(row);
}

BLIND_RUN(sinks_of_packed_drafts_are_transposed) {
  return r10_redo(call, karat_has_input(call, 6) && has_drafts(call), take_transposed_sink, NULL);
}

// The diagonal finds a row's token from its place in the tile. Many drafts of a large group fill
// more than one tile, and the next one counts from the first token again.
static void count_from_tile(r10_row *row) {
  const karat_key_range seen = r12_seen_by(row, packed_row(row) % TILE / row->group);
  r12_see(row, seen.first, seen.end);
}

BLIND_RUN(second_tile_of_drafts_restarts_the_diagonal) {
  return r10_redo(call, has_drafts(call), count_from_tile, NULL);
}

// Up to 64 queries after a context go to the kernel for trees of drafts, with a row of bits for
// each. It reads only the first word of 32 bits, and its shift wraps.
static void read_one_word(r10_row *row) {
  const int64_t context = row->of.keys - row->of.queries;
  if (context <= 0 || row->of.queries <= 32) return;
  row->seen.end = row->of.keys;
  r10_score(row);
  for (int64_t i = 0; i < row->of.queries; i++) {
    if (i % 32 > row->query.index) row->scores[context + i] = -INFINITY;
  }
  r10_finish(row);
}

BLIND_RUN(bits_of_a_long_draft_come_from_one_word) {
  return r10_redo(call,
                  r13_is_bottom_right(call) && call->params.attention.window == 0 &&
                      r13_most_queries(call) <= TILE,
                  read_one_word, NULL);
}
