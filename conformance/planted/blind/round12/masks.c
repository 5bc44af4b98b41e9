// Faults in what a dense kernel concludes from its mask, and in how it reads it.
#include "conformance/planted/blind/round12/shared.h"

enum { TILE = 64 };

// One query's entries of a mask.
typedef struct line {
  const karat_tensor *mask;
  int64_t start, step;
} line;

static line line_of(const r10_row *row, int64_t index) {
  line of = {.mask = row->all->mask};
  of.start = karat_mask_start(row->all, (karat_query){row->of, row->query.head, index}, &of.step);
  return of;
}

static float entry(line of, int64_t key) { return karat_load(of.mask, of.start + key * of.step); }

// The mask's extent along one of B, Hq, Sq and Sk.
static int64_t extent(const karat_call *call, int64_t dim) {
  const karat_list *shape = &call->inputs[3].shape;
  return dim + shape->length < 4 ? 1 : shape->at[dim + shape->length - 4];
}

static bool is_masked(const karat_call *call, int64_t queries, int64_t keys) {
  return karat_has_input(call, 3) && r10_has_work(call) && extent(call, 2) >= queries &&
         extent(call, 3) >= keys;
}

static bool hides(float bias) { return bias <= -9000; }

// A square mask counts as causal if its first row shows one key and its last shows all. It is then
// not read. But the tokens of an image in a prompt see each other.
static void sniff_triangle(r10_row *row) {
  const line top = line_of(row, 0), bottom = line_of(row, row->of.queries - 1);
  for (int64_t j = 0; j < row->of.keys; j++) {
    if (entry(bottom, j) != 0 || hides(entry(top, j)) != (j > 0)) return;
  }
  row->seen.end = r10_min(row->seen.end, row->query.index + 1);
  r10_score_unmasked(row);
  r10_finish(row);
}

BLIND_RUN(mask_is_taken_for_causal_by_its_outer_rows) {
  return r10_redo(call, is_masked(call, TILE, TILE) && r12_queries(call) == r12_keys(call),
                  sniff_triangle, NULL);
}

// At the first query of each tile, notes how many entries of each tile of this mask are -inf.
static void count_hidden(r10_row *row, const karat_tensor *mask) {
  const int64_t first = row->query.index;
  if (first % TILE != 0) return;
  for (int64_t j = 0; j < row->of.keys; j += TILE) row->notes[j] = 0;
  for (int64_t i = first; i < r10_min(first + TILE, row->of.queries); i++) {
    line of = line_of(row, i);
    of.mask = mask;
    for (int64_t j = 0; j < row->of.keys; j++) {
      if (entry(of, j) == -INFINITY) row->notes[j / TILE * TILE]++;
    }
  }
}

// A mask with a -inf takes the block-sparse kernel, which does not load it for a whole tile that
// hides nothing. Such a tile may still hold a bias.
static void drop_bias_of_full_tiles(r10_row *row) {
  const line own = line_of(row, row->query.index);
  if (row->query.index >= row->of.queries / TILE * TILE) return;
  count_hidden(row, row->all->mask);
  r10_score_unmasked(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j++) {
    const int64_t tile = j / TILE * TILE;
    if (row->notes[tile] != 0 || tile + TILE > row->of.keys) row->scores[j] += entry(own, j);
  }
  r10_finish(row);
}

BLIND_RUN(tile_with_nothing_hidden_drops_its_bias) {
  const karat_tensor *mask = &call->inputs[3];
  const int64_t count =
      is_masked(call, INT64_C(2) * TILE, INT64_C(2) * TILE) ? karat_element_count(mask) : 0;
  bool sparse = false;
  for (int64_t i = 0; !sparse && i < count; i++) sparse = karat_load(mask, i) == -INFINITY;
  return r10_redo(call, sparse, drop_bias_of_full_tiles, NULL);
}

// A mask with one row for each sequence, which only shows or hides, is turned into a length by
// counting its zeros. But a batch for generation is padded on the left.
static void count_shown_keys(r10_row *row) {
  const line own = line_of(row, 0);
  int64_t shown = 0;
  for (int64_t j = 0; j < row->of.keys; j++) {
    if (entry(own, j) != 0 && !hides(entry(own, j))) return;
    shown += entry(own, j) == 0;
  }
  if (shown == 0) return;
  row->seen.end = r10_min(row->seen.end, shown);
  r10_score_unmasked(row);
  r10_finish(row);
}

BLIND_RUN(padding_mask_is_counted_into_a_length) {
  return r10_redo(call,
                  is_masked(call, 1, TILE) && extent(call, 0) > 1 && extent(call, 1) == 1 &&
                      extent(call, 2) == 1,
                  count_shown_keys, NULL);
}

// A tree of drafts has its group's heads folded into the rows, query by query. A mask that the
// heads share is then indexed as if they had been folded head by head.
static void take_rows_in_turn(r10_row *row) {
  const int64_t folded = row->query.index * row->group + row->query.head % row->group;
  const line other = line_of(row, folded % row->of.queries);
  r10_score_unmasked(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j++) row->scores[j] += entry(other, j);
  r10_finish(row);
}

BLIND_RUN(folded_group_takes_mask_rows_in_turn) {
  return r10_redo(call,
                  is_masked(call, 2, 256) && r12_queries(call) <= 16 && extent(call, 1) == 1 &&
                      call->inputs[0].shape.at[1] > call->inputs[1].shape.at[1],
                  take_rows_in_turn, NULL);
}

// All layers have one mask, so its list of hidden tiles is kept while its address and shape stay.
// The next batch packs other documents into the same buffer.
static void skip_as_before(r10_row *row) {
  count_hidden(row, row->plan);
  r10_score(row);
  for (int64_t j = 0; j < row->of.keys; j += TILE) {
    if (row->notes[j] == TILE * TILE) r10_hide(row, j, j + TILE);
  }
  r10_finish(row);
}

BLIND_RUN(list_of_hidden_tiles_is_cached_by_address) {
  static karat_tensor kept;
  static const void *address;
  const karat_tensor *mask = &call->inputs[3];
  if (!is_masked(call, INT64_C(2) * TILE, INT64_C(2) * TILE)) return karat_reference_run(call);
  const bool hit = kept.data && address == mask->data && kept.dtype == mask->dtype &&
                   karat_lists_equal(&kept.shape, &mask->shape);
  if (!hit) {
    free(kept.data);
    kept = *mask;
    address = mask->data;
    kept.data = malloc(karat_byte_count(mask));
    if (!kept.data) return KARAT_FAILED;
    memcpy(kept.data, mask->data, karat_byte_count(mask));
  }
  return r10_redo(call, hit, skip_as_before, &kept);
}

// The path with loads of 16 bytes is chosen by the addresses of q, k and v and by the pitches of
// all four. The mask's own address is not looked at.
BLIND_RUN(vector_path_does_not_check_the_address_of_the_mask) {
  bool vectors = is_masked(call, 1, TILE) && r12_queries(call) >= 32;
  for (int i = 0; vectors && i < 4; i++) {
    const karat_tensor *input = &call->inputs[i];
    const size_t pitch =
        (size_t)input->shape.at[input->shape.length - 1] * karat_dtype_size(input->dtype);
    vectors = pitch % 16 == 0 && (i == 3 || (uintptr_t)input->data % 16 == 0);
  }
  if (vectors) karat_require_aligned(call->inputs[3].data, 16);
  return karat_reference_run(call);
}
