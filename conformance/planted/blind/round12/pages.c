// Faults in which keys a paged kernel fetches for a sequence.
#include "conformance/planted/blind/round12/shared.h"

static int64_t row_in_page(const r10_row *row, int64_t page, int64_t key) {
  const karat_attention *all = row->all;
  return (page * all->page_size + key % all->page_size) * all->key_heads + row->key_head;
}

// Decoding stages 256 entries of the table at a time, and fetches one page ahead. That fetch comes
// before the refill, so it finds the first of the old entries.
static int64_t locate_before_refill(const r10_row *row, int64_t key) {
  int64_t number = key / row->all->page_size;
  if (number % 256 == 0 && number > row->seen.first / row->all->page_size) number -= 256;
  return row_in_page(row, r12_page(row->all, row->of.number, number), key);
}

static void fetch_ahead(r10_row *row) {
  if (row->of.queries != 1 || (row->of.keys - 1) / row->all->page_size < 256) return;
  r10_load(row, locate_before_refill);
  r10_compute(row);
}

BLIND_RUN(table_is_refilled_after_the_next_page_is_fetched) {
  return r10_redo(call, call->inputs[1].shape.at[1] >= 8, fetch_ahead, NULL);
}

// The prefill's copies take a base and an offset in bytes, which has 32 bits.
static int64_t locate_in_4_gib(const r10_row *row, int64_t key) {
  const int64_t bytes = row->all->depth * (int64_t)karat_dtype_size(row->all->k->dtype);
  return (uint32_t)(karat_key_row(row->all, row->of.number, row->key_head, key) * bytes) / bytes;
}

static void wrap_offsets(r10_row *row) {
  if (row->of.queries == 1) return;
  r10_load(row, locate_in_4_gib);
  r10_compute(row);
}

BLIND_RUN(prefill_keeps_byte_offsets_in_32_bits) {
  return r10_redo(call, karat_byte_count(&call->inputs[1]) > UINT32_MAX, wrap_offsets, NULL);
}

// A block decodes four sequences, and does not stage a last page that it has just staged. But that
// copy was cleared past the earlier length. Drafts that are checked as sequences share pages so.
static void reuse_last_page(r10_row *row) {
  const karat_attention *all = row->all;
  if (row->of.keys == 0) return;
  const int64_t last = (row->of.keys - 1) / all->page_size;
  int64_t staged = row->of.keys;
  for (int64_t b = row->of.number - 1; b >= row->of.number / 4 * 4; b--) {
    const int64_t keys = karat_sequence_of(all, b).keys;
    if (keys == 0 || (keys - 1) / all->page_size != last ||
        r12_page(all, b, last) != r12_page(all, row->of.number, last))
      break;
    staged = keys;
  }
  if (staged >= row->of.keys) return;
  r10_load(row, NULL);
  for (int64_t j = staged; j < row->of.keys; j++) {
    for (int64_t d = 0; d < all->depth; d++)
      *r10_key(row, j, d) = row->values[j * all->depth + d] = 0;
  }
  r10_compute(row);
}

BLIND_RUN(staged_last_page_is_reused_by_a_longer_fork) {
  return r10_redo(call, r12_decodes(call, 2), reuse_last_page, NULL);
}

// Small pages are gathered 16 keys at a time. The masked load of the table gives 0 to the lanes
// past the last page, whose values are then loaded with no mask, for a weight of 0.
static void gather_page_zero(r10_row *row) {
  const int64_t size = row->all->page_size, end = karat_divide_up(row->of.keys, 16) * 16;
  if (row->of.queries != 1 || row->seen.end < row->of.keys) return;
  r10_score(row);
  r10_attend(row);
  for (int64_t j = karat_divide_up(row->of.keys, size) * size; j < end; j++)
    r12_add_value(row, row_in_page(row, 0, j), 0);
  r10_store(row);
}

BLIND_RUN(idle_lanes_gather_page_zero) {
  return r10_redo(call, call->inputs[1].shape.at[1] < 16, gather_page_zero, NULL);
}

static bool is_bottom_right(const karat_call *call) {
  return call->params.attention.causal == KARAT_CAUSAL_BOTTOM_RIGHT;
}

// A chunk with a long context has one pass over the context's pages and one over its own keys. The
// first takes its last page whole, although the chunk's first keys lie there.
static void count_page_twice(r10_row *row) {
  const int64_t size = row->all->page_size, context = row->of.keys - row->of.queries;
  if (row->of.queries < 64 || context < 512 || context % size == 0) return;
  r10_score(row);
  r10_attend(row);
  r10_merge(row, r10_weigh(row, context, karat_divide_up(context, size) * size));
  r10_store(row);
}

BLIND_RUN(context_is_rounded_up_to_whole_pages) {
  return r10_redo(call, is_bottom_right(call), count_page_twice, NULL);
}

// Drafts take the kernel for decoding, whose loop starts at the tile of 64 keys in which the
// newest token's window begins. Those of the earlier drafts may begin in the tile before.
static void start_at_last_window(r10_row *row) {
  if (row->of.queries > 8) return;
  const int64_t start = r12_seen_by(row, row->of.queries - 1).first / 64 * 64;
  r12_see(row, r10_max(row->seen.first, start), row->seen.end);
}

BLIND_RUN(drafts_start_at_the_window_of_the_last) {
  return r10_redo(call, is_bottom_right(call) && call->params.attention.window >= 128,
                  start_at_last_window, NULL);
}

// How many keys lie in whole pages that all sequences share, if that is worth a pass of its own.
static int64_t shared_prefix(const karat_call *call) {
  const karat_attention all = karat_attention_of(call);
  if (!r10_has_work(call) || all.sequences < 2 || all.window > 0) return 0;
  int64_t pages = INT64_MAX;
  for (int64_t b = 0; b < all.sequences; b++) {
    const int64_t most = r10_min(pages, karat_sequence_of(&all, b).keys / all.page_size);
    pages = 0;
    while (pages < most && r12_page(&all, b, pages) == r12_page(&all, 0, pages)) pages++;
  }
  return pages * all.page_size >= 256 ? pages * all.page_size : 0;
}

// The pass over the shared prefix and the pass over the rest are both given the sinks.
static void double_sink(r10_row *row) {
  row->total.sum *= 2;
  r10_compute(row);
}

BLIND_RUN(both_passes_of_a_cascade_add_the_sink) {
  return r10_redo(call, karat_has_input(call, 6) && r12_decodes(call, 2) && shared_prefix(call) > 0,
                  double_sink, NULL);
}

// The shared prefix, whose pass has no mask, is limited by the lengths and not by the contexts. But
// a prompt may still be filling pages that another request of its batch already shares.
static void see_shared_pages(r10_row *row) {
  r12_see(row, 0, r10_max(row->seen.end, *(const int64_t *)row->plan));
}

BLIND_RUN(shared_prefix_reaches_into_the_queries) {
  int64_t prefix = shared_prefix(call);
  return r10_redo(call, is_bottom_right(call) && prefix > 0, see_shared_pages, &prefix);
}
