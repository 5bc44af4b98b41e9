// Faults in how a dense kernel shares out its work, and in what it keeps from earlier work.
#include "conformance/planted/blind/round10/rows.h"

enum { TILE = 128 };

static bool is_causal(const karat_call *call) {
  return call->params.attention.causal != KARAT_CAUSAL_NONE;
}

static int64_t query_tiles(const karat_call *call) {
  return karat_divide_up(call->inputs[0].shape.at[2], TILE);
}

static int64_t flat_head(const r10_row *row) {
  return row->of.number * row->all->heads + row->query.head;
}

// Once there are enough pairs for all threads, a causal triangle is balanced by pairing the first
// tile of queries with the last, and so on inwards. Nobody takes the middle one of an odd number.
static bool is_middle_tile(const r10_row *row) {
  const int64_t tiles = query_tiles(row->call), pairs = tiles / 2;
  return tiles % 2 == 1 && row->query.index / TILE == pairs &&
         row->all->sequences * row->all->heads * pairs >= karat_thread_count(row->call);
}

BLIND_RUN(middle_tile_of_the_triangle_has_no_partner) {
  return r10_omit(call,
                  is_causal(call) && call->params.attention.window == 0 && query_tiles(call) >= 4,
                  is_middle_tile, NULL);
}

// Causal tiles are dealt longest first, in sections of as many heads as have their keys and values
// in 2 MiB of cache. A shorter last section is decoded as a full one, and misses its first tiles.
static bool is_lost_in_last_section(const r10_row *row) {
  const karat_attention *all = row->all;
  const int64_t heads = all->sequences * all->heads, tiles = query_tiles(row->call),
                bytes = r10_max(1, all->page_size * (all->depth + all->value_depth)) *
                        (int64_t)karat_dtype_size(all->k->dtype);
  int64_t section = row->group;
  for (int64_t held = 2 * bytes; held <= 2 << 20; held *= 2) section *= 2;
  const int64_t rest = heads % section, head = flat_head(row) - (heads - rest);
  return heads > section && head >= 0 &&
         (tiles - 1 - row->query.index / TILE) * section + head >= rest * tiles;
}

BLIND_RUN(last_section_of_heads_is_swizzled_as_a_full_one) {
  return r10_omit(call, is_causal(call) && query_tiles(call) > 1, is_lost_in_last_section, NULL);
}

// Sequences times heads is the grid's second extent, which is clamped to its limit with no loop
// for the rest. Attention over the frames of a video has a sequence for each pixel.
static bool is_past_grid(const r10_row *row) { return flat_head(row) >= 65535; }

BLIND_RUN(heads_past_the_grid_limit_are_not_launched) {
  const int64_t *q = call->inputs[0].shape.at;
  return r10_omit(call, r10_has_work(call) && q[0] * q[1] > 65535, is_past_grid, NULL);
}

// A tile of 64 queries that sees no key leaves early, having cleared the output of its group's
// first head alone.
static bool is_left_by_early_exit(const r10_row *row) {
  karat_query first = row->query, last = row->query;
  first.index = first.index / 64 * 64;
  last.index = first.index + 63;
  if (row->query.head % row->group == 0 || last.index >= row->of.queries) return false;
  return karat_visible_keys(row->all, first).first >= karat_visible_keys(row->all, last).end;
}

BLIND_RUN(early_exit_clears_one_head_of_the_group) {
  return r10_omit(call, call->inputs[0].shape.at[2] >= 64, is_left_by_early_exit, NULL);
}

// Each thread takes a run of heads, and packs keys and values anew when the key head's number
// changes. With a single key head it never does, even where the run enters another sequence.
static int64_t first_sequence_of_thread(const r10_row *row) {
  const int64_t share =
      karat_divide_up(row->all->sequences * row->all->heads, karat_thread_count(row->call));
  return flat_head(row) / share * share / row->all->heads;
}

static int64_t locate_in_pack(const r10_row *row, int64_t key) {
  return karat_key_row(row->all, first_sequence_of_thread(row), 0, key);
}

static void reuse_pack(r10_row *row) {
  if (first_sequence_of_thread(row) == row->of.number) return;
  r10_load(row, locate_in_pack);
  r10_compute(row);
}

BLIND_RUN(packed_keys_are_tagged_by_head_alone) {
  const int64_t *q = call->inputs[0].shape.at;
  return r10_redo(call, call->inputs[1].shape.at[1] == 1 && q[1] > 1 && q[2] >= 64, reuse_pack,
                  NULL);
}

// The heads of a group are packed into tiles of 128 rows, and the loop over tiles of 64 keys ends
// by the last query that the tile holds whole. One that it holds in part may lose its own key.
static void end_by_last_whole_query(r10_row *row) {
  const int64_t packed = row->query.index * row->group + row->query.head % row->group;
  karat_query last = row->query;
  last.index = (packed / TILE + 1) * TILE / row->group - 1;
  if (last.index < 0 || last.index >= row->query.index) return;
  const int64_t end = karat_divide_up(r10_max(0, karat_visible_keys(row->all, last).end), 64) * 64;
  if (end >= row->seen.end) return;
  row->seen.end = end;
  r10_compute(row);
}

BLIND_RUN(packed_tile_ends_at_its_last_whole_query) {
  return r10_redo(call, is_causal(call), end_by_last_whole_query, NULL);
}

// A step of cross-attention transposes the encoder's keys once, and uses that copy for as long as
// their address and shape stay. The next request comes in the same buffer.
BLIND_RUN(transposed_encoder_keys_outlive_their_request) {
  static karat_tensor source;
  static void *copy;
  const karat_tensor *k = &call->inputs[1];
  if (is_causal(call) || call->inputs[0].shape.at[2] != 1 || k->shape.at[2] < 256 ||
      karat_has_input(call, 4) || karat_byte_count(k) == 0)
    return karat_reference_run(call);
  if (!copy || source.data != k->data || source.dtype != k->dtype ||
      !karat_lists_equal(&source.shape, &k->shape)) {
    free(copy);
    copy = malloc(karat_byte_count(k));
    if (!copy) return KARAT_FAILED;
    memcpy(copy, k->data, karat_byte_count(k));
    source = *k;
  }
  karat_call cached = *call;
  cached.inputs[1].data = copy;
  return karat_reference_run(&cached);
}
