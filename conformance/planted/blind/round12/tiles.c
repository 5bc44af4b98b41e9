// Faults in how a dense kernel cuts its queries and keys into tiles, and shares them out.
#include "conformance/planted/blind/round12/shared.h"

enum { QUERIES = 128, KEYS = 64 };  // Of a tile.

// The window's mask is applied in as many tiles of keys as a tile of queries is high. An edge that
// does not begin with a tile crosses one more.
static void mask_two_tiles(r10_row *row) {
  const int64_t start = r12_seen_by(row, row->query.index / QUERIES * QUERIES).first / KEYS * KEYS;
  if (row->seen.first < row->seen.end)
    r12_see(row, r10_min(row->seen.first, start + QUERIES), row->seen.end);
}

BLIND_RUN(edge_of_the_window_is_masked_in_two_tiles) {
  return r10_redo(call, call->params.attention.window >= 256 && r12_queries(call) >= QUERIES,
                  mask_two_tiles, NULL);
}

// A short last tile is moved back to end with the last query, and redoes some of the tile before.
// Its loop over keys still starts where it would have.
static void start_as_unshifted(r10_row *row) {
  const int64_t queries = row->of.queries;
  if (queries % QUERIES == 0 || row->query.index < queries - QUERIES) return;
  const int64_t start = r12_seen_by(row, queries / QUERIES * QUERIES).first / KEYS * KEYS;
  r12_see(row, r10_max(row->seen.first, start), row->seen.end);
}

BLIND_RUN(shifted_last_tile_keeps_its_first_key) {
  return r10_redo(call,
                  call->params.attention.window > 0 && r12_queries(call) > INT64_C(4) * QUERIES,
                  start_as_unshifted, NULL);
}

// The diagonal tile's mask comes from packed comparisons in f16, which cannot tell neighbouring
// positions apart past 2,048.
static void compare_in_f16(r10_row *row) {
  const float own = karat_round(KARAT_F16, (float)karat_position_of(row->all, row->query));
  int64_t end = row->seen.end;
  while (end > 0 && end % KEYS != 0 && end < row->of.keys &&
         karat_round(KARAT_F16, (float)end) <= own)
    end++;
  r12_see(row, row->seen.first, end);
}

BLIND_RUN(diagonal_compares_positions_in_f16) {
  return r10_redo(
      call, call->inputs[0].dtype == KARAT_F16 && r12_is_causal(call) && r12_queries(call) >= 64,
      compare_in_f16, NULL);
}

// Two neighbouring tiles of the flat grid form a cluster, whose first block loads keys and values
// for both. The tiles of a head are not padded to an even number.
static int64_t locate_in_head_before(const r10_row *row, int64_t key) {
  return karat_key_row(row->all, row->of.number, row->key_head, key) - row->all->page_size;
}

static void share_loads(r10_row *row) {
  const int64_t head = row->of.number * row->all->heads + row->query.head;
  if (head % 2 == 0 || head % row->group != 0 || row->query.index >= QUERIES) return;
  r10_load(row, locate_in_head_before);
  r10_compute(row);
}

BLIND_RUN(cluster_of_two_tiles_straddles_key_heads) {
  const int64_t tiles = karat_divide_up(r12_queries(call), QUERIES);
  return r10_redo(call,
                  r12_is_16_bit(call) && !r12_is_causal(call) && !karat_has_input(call, 4) &&
                      call->inputs[0].shape.at[3] >= 128 && tiles >= 3 && tiles % 2 == 1,
                  share_loads, NULL);
}

// With fewer heads than threads, the triangle is cut into bands of equal area. A band's start and
// its height are each rounded to 16 queries, so it may end before the next one starts.
static int64_t nearest_16(double queries) { return (int64_t)(queries / 16 + 0.5) * 16; }

static bool is_between_bands(const r10_row *row) {
  const int64_t threads = karat_thread_count(row->call), index = row->query.index;
  double from = 0;
  for (int64_t thread = 1; thread < threads; thread++) {
    const double to = (double)row->of.queries * sqrt((double)thread / (double)threads);
    if (index < nearest_16(from) + nearest_16(to - from)) return false;
    if (index < nearest_16(to)) return true;
    from = to;
  }
  return false;
}

BLIND_RUN(shares_of_equal_area_leave_gaps) {
  const int64_t *q = call->inputs[0].shape.at;
  return r10_omit(call,
                  r10_has_work(call) && r12_is_causal(call) && call->params.attention.window == 0 &&
                      q[2] >= 256 && q[0] * q[1] < karat_thread_count(call),
                  is_between_bands, NULL);
}

// Each split of 1,024 keys moves its pointers into k and v on by one offset, which is that of k.
static void offset_values_as_keys(r10_row *row) {
  const karat_attention *all = row->all;
  const int64_t width = all->value_depth, count = karat_element_count(all->v);
  if (row->of.keys <= 1024) return;
  if (r10_load(row, NULL)) {
    for (int64_t j = 1024; j < row->of.keys; j++) {
      const int64_t start = karat_key_row(all, row->of.number, row->key_head, j) * width +
                            j / 1024 * 1024 * (all->depth - width);
      for (int64_t d = 0; d < width; d++)
        row->values[j * width + d] = karat_load(all->v, (start + d) % count);
    }
  }
  r10_compute(row);
}

BLIND_RUN(split_finds_its_values_by_the_depth_of_keys) {
  return r10_redo(
      call, r12_queries(call) <= 4 && call->inputs[2].shape.at[3] < call->inputs[1].shape.at[3],
      offset_values_as_keys, NULL);
}

// Values are interleaved in pairs of keys for the matrix unit. An odd last one gets zeros for its
// partner only at the end of the tensor, and not at the end of a shorter sequence.
static void pair_with_padding(r10_row *row) {
  const int64_t keys = row->of.keys;
  if (keys % 2 == 0 || keys == row->all->page_size || row->seen.end < keys) return;
  r10_score(row);
  r10_attend(row);
  r12_add_value(row, karat_key_row(row->all, row->of.number, row->key_head, keys), 0);
  r10_store(row);
}

BLIND_RUN(odd_last_value_is_paired_with_padding) {
  return r10_redo(call,
                  call->inputs[0].dtype == KARAT_BF16 && r12_queries(call) >= 32 &&
                      call->inputs[0].shape.at[3] % 32 == 0,
                  pair_with_padding, NULL);
}

// The loop for whole tiles with no mask has no predicates, and always loads the next tile of keys
// while it works on this one.
BLIND_RUN(pipeline_fetches_a_tile_after_the_last) {
  const karat_tensor *k = &call->inputs[1];
  if (r10_has_work(call) && !r12_is_causal(call) && !karat_has_input(call, 3) &&
      !karat_has_input(call, 4) && r12_queries(call) >= QUERIES &&
      r12_keys(call) >= INT64_C(8) * KEYS && r12_keys(call) % KEYS == 0 && karat_byte_count(k) > 0)
    karat_touch((const char *)k->data + karat_byte_count(k),
                (size_t)k->shape.at[3] * karat_dtype_size(k->dtype));
  return karat_reference_run(call);
}
