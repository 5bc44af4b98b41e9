// Faults in how a paged kernel finds its keys.
#include "conformance/planted/blind/round10/rows.h"

static int64_t page_of(const karat_attention *all, int64_t sequence, int64_t number) {
  return ((const int32_t *)all->page_table->data)[sequence * all->page_table->shape.at[1] + number];
}

static int64_t own_page(const r10_row *row, int64_t number) {
  return page_of(row->all, row->of.number, number);
}

// A slot that lies outside its page is one of a neighbouring page.
static int64_t slot_row(const r10_row *row, int64_t page, int64_t slot) {
  const karat_attention *all = row->all;
  const int64_t slots = all->k->shape.at[0] * all->page_size;
  return (page * all->page_size + slot + slots) % slots * all->key_heads + row->key_head;
}

static void fetch_with_plan(r10_row *row) {
  r10_load(row, *(r10_locator **)row->plan);
  r10_compute(row);
}

static karat_status fetch_with(karat_call *call, bool taken, r10_locator *locate) {
  return r10_redo(call, taken, fetch_with_plan, &locate);
}

// Four small pages are fetched by one copy if the last one's number is the first one's plus three.
// The two between them are not looked at.
static int64_t locate_by_ends(const r10_row *row, int64_t key) {
  const int64_t size = row->all->page_size, number = key / size, first = number / 4 * 4;
  const bool run =
      (first + 4) * size <= row->of.keys && own_page(row, first + 3) == own_page(row, first) + 3;
  return slot_row(row, run ? own_page(row, first) + number % 4 : own_page(row, number), key % size);
}

BLIND_RUN(run_of_pages_is_recognised_by_its_ends) {
  const int64_t size = call->inputs[1].shape.at[1];
  return fetch_with(call, size >= 16 && size <= 32, locate_by_ends);
}

// The table is staged as 16-bit numbers, which a large pool of small pages outgrows.
static int64_t locate_in_16_bits(const r10_row *row, int64_t key) {
  const int64_t size = row->all->page_size;
  return slot_row(row, (uint16_t)own_page(row, key / size), key % size);
}

BLIND_RUN(staged_page_numbers_have_16_bits) {
  return fetch_with(call, call->inputs[1].shape.at[0] > 65536, locate_in_16_bits);
}

// With large pages, each tile of 32 keys looks up one page. Hybrid models have sizes such as 400
// and 528, where a tile runs over the end of its page into the next one in memory.
static int64_t locate_by_tile(const r10_row *row, int64_t key) {
  const int64_t size = row->all->page_size, number = key / 32 * 32 / size;
  return slot_row(row, own_page(row, number), key - number * size);
}

BLIND_RUN(tile_runs_over_the_end_of_a_large_page) {
  const int64_t size = call->inputs[1].shape.at[1];
  return fetch_with(call, size > 128 && size % 32 != 0, locate_by_tile);
}

// Dividing by the page size is a product with its reciprocal in 20 bits, rounded up. Far into a
// sequence, the last slot of a page becomes slot -1 of the next.
static int64_t locate_by_reciprocal(const r10_row *row, int64_t key) {
  const int64_t size = row->all->page_size,
                number =
                    r10_min(key * karat_divide_up(1 << 20, size) >> 20, (row->of.keys - 1) / size);
  return slot_row(row, own_page(row, number), key - number * size);
}

BLIND_RUN(reciprocal_of_the_page_size_is_too_short) {
  const int64_t size = call->inputs[1].shape.at[1];
  return fetch_with(call, (size & (size - 1)) != 0, locate_by_reciprocal);
}

// How many keys of a decoding batch lie in whole pages that sequence 0 shares with every
// `stride`th one. Fewer than 128 are not worth a pass of their own, and count as none.
static int64_t shared_prefix(const karat_attention *all, int64_t stride) {
  if (all->sequences < 3 || !r10_is_decode(all)) return 0;
  int64_t pages = all->page_table->shape.at[1];
  for (int64_t b = 0; b < all->sequences; b++)
    pages = r10_min(pages, (karat_sequence_of(all, b).keys - 1) / all->page_size);
  for (int64_t b = stride; b < all->sequences; b += stride) {
    int64_t same = 0;
    while (same < pages && page_of(all, b, same) == page_of(all, 0, same)) same++;
    pages = same;
  }
  return pages * all->page_size >= 128 ? pages * all->page_size : 0;
}

// The pass over a prefix that the whole batch shares has no mask, so it knows no window.
static void see_whole_prefix(r10_row *row) {
  const int64_t first = row->seen.first;
  if (first == 0) return;
  row->seen.first = 0;
  r10_score(row);
  r10_hide(row, *(const int64_t *)row->plan, first);
  r10_finish(row);
}

BLIND_RUN(pass_over_the_shared_prefix_has_no_window) {
  const karat_attention all = karat_attention_of(call);
  int64_t prefix = shared_prefix(&all, 1);
  return r10_redo(call, prefix > 0, see_whole_prefix, &prefix);
}

// The shared prefix is that of the first and the last sequence, as if the batch were sorted. A
// sequence between them with another prompt gets theirs.
static int64_t locate_in_prefix(const r10_row *row, int64_t key) {
  const bool shared = key < *(const int64_t *)row->plan;
  return karat_key_row(row->all, shared ? 0 : row->of.number, row->key_head, key);
}

static void take_prefix(r10_row *row) {
  r10_load(row, locate_in_prefix);
  r10_compute(row);
}

BLIND_RUN(shared_prefix_is_that_of_the_outer_sequences) {
  const karat_attention all = karat_attention_of(call);
  int64_t prefix = shared_prefix(&all, all.sequences - 1);
  return r10_redo(call, prefix > 0, take_prefix, &prefix);
}

// Decoding keeps a copy of the table. If every sequence is one key longer than in the last call, it
// takes that for the next step, and uploads only each last page. But beams change their parents,
// and pages are moved.
BLIND_RUN(next_step_uploads_only_the_last_pages) {
  static karat_list table_shape, cache_shape;
  static int32_t *kept;  // The table, and then the lengths.
  const karat_attention all = karat_attention_of(call);
  if (!r10_has_work(call) || !r10_is_decode(&all) || karat_reference_screen(call) != KARAT_OK)
    return karat_reference_run(call);
  const int64_t most = all.page_table->shape.at[1], entries = all.sequences * most;
  const int32_t *table = all.page_table->data, *lengths = all.key_lengths->data;
  bool next = kept && karat_lists_equal(&table_shape, &all.page_table->shape) &&
              karat_lists_equal(&cache_shape, &all.k->shape);
  for (int64_t b = 0; next && b < all.sequences; b++) next = lengths[b] - 1 == kept[entries + b];
  if (!next) {
    free(kept);
    kept = malloc((size_t)(entries + all.sequences) * sizeof *kept);
    if (!kept) return KARAT_FAILED;
    for (int64_t i = 0; i < entries; i++) kept[i] = table[i];
    table_shape = all.page_table->shape;
    cache_shape = all.k->shape;
  }
  for (int64_t b = 0; b < all.sequences; b++) {
    const int64_t last = b * most + (lengths[b] - 1) / all.page_size;
    if (next) kept[last] = table[last];
    kept[entries + b] = lengths[b];
  }
  karat_call step = *call;
  step.inputs[3].data = kept;
  return karat_reference_run(&step);
}

// The last 16 values are loaded whole, and those past the length are cleared, but only in the first
// 128 columns. In a wider head, whatever the page holds there meets a weight of 0.
static void clear_128_columns(r10_row *row) {
  const karat_attention *all = row->all;
  if (row->seen.end < row->of.keys || row->of.keys % 16 == 0) return;
  r10_score(row);
  r10_attend(row);
  for (int64_t j = row->of.keys; j % 16 != 0; j++) {
    const int64_t start = karat_key_row(all, row->of.number, row->key_head, j) * all->depth;
    for (int64_t d = 128; d < all->depth; d++)
      row->total.values[d] += 0 * karat_load(all->v, start + d);
  }
  r10_store(row);
}

BLIND_RUN(tail_of_the_page_is_cleared_in_128_columns) {
  const int64_t *k = call->inputs[1].shape.at;
  return r10_redo(call, k[3] > 128 && k[1] % 16 == 0, clear_128_columns, NULL);
}
