// Faults in how a dense kernel compresses its mask, finds it and applies it.
#include "conformance/planted/blind/round13/common.h"
#include "reference/numerics/exponentials.h"

enum { TILE = 64 };

// The entry for a query of the row's head and a key.
static float entry(const r10_row *row, int64_t index, int64_t key) {
  int64_t step;
  const int64_t start =
      karat_mask_start(row->all, (karat_query){row->of, row->query.head, index}, &step);
  return karat_load(row->all->mask, start + key * step);
}

// The mask's extent along the dimension that is so many from the end, or 0 if there is no mask.
static int64_t extent_from_end(const karat_call *call, int64_t back) {
  const karat_list *shape = &call->inputs[3].shape;
  if (!karat_has_input(call, 3)) return 0;
  return back > shape->length ? 1 : shape->at[shape->length - back];
}

static int64_t mask_heads(const karat_call *call) { return extent_from_end(call, 3); }
static int64_t mask_rows(const karat_call *call) { return extent_from_end(call, 2); }
static int64_t mask_columns(const karat_call *call) { return extent_from_end(call, 1); }

// A head's square bias with a constant diagonal is taken for a function of j - i, and only its
// first row and column are kept. The relative bias of a window of an image has such a diagonal too.
static void read_by_diagonals(r10_row *row) {
  const int64_t i = row->query.index;
  for (int64_t j = 0; j < row->of.keys; j++) {
    if (entry(row, j, j) != entry(row, 0, 0)) return;
  }
  r10_score_unmasked(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j++)
    row->scores[j] += j >= i ? entry(row, 0, j - i) : entry(row, i - j, 0);
  r10_finish(row);
}

BLIND_RUN(bias_with_a_constant_diagonal_is_kept_by_diagonals) {
  return r10_redo(call,
                  mask_heads(call) > 1 && mask_rows(call) >= 32 &&
                      mask_rows(call) == mask_columns(call) && !karat_has_input(call, 4),
                  read_by_diagonals, NULL);
}

// The matrix unit's accumulator starts as the mask over the scale, which saves an addition. The cap
// then comes after the mask, and lifts a hidden key to minus the cap.
static void cap_after_mask(r10_row *row) {
  const float cap = row->all->softcap;
  r10_dot(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j++) {
    const float score = row->scores[j] * row->all->scale + entry(row, row->query.index, j);
    row->scores[j] = cap * karat_tanh_f32(score * (1 / cap));
  }
  r10_finish(row);
}

BLIND_RUN(mask_starts_the_accumulator_and_is_capped) {
  return r10_redo(call,
                  r12_is_16_bit(call) && karat_has_input(call, 3) &&
                      call->params.attention.softcap != 0 && r12_queries(call) >= TILE,
                  cap_after_mask, NULL);
}

// The loop runs from the last tile of keys to the first, and only its peeled first step allows for
// a maximum of -inf. A mask of padding may hide the next tile as well.
static void subtract_infinities(r10_row *row) {
  if (row->of.keys <= TILE) return;
  r10_score(row);
  if (r12_largest(row, (row->of.keys - 1) / TILE * TILE - TILE, row->of.keys) == -INFINITY)
    r13_spoil(row);
}

BLIND_RUN(only_the_peeled_tile_allows_for_a_hidden_row) {
  return r10_redo(call,
                  karat_has_input(call, 3) && !karat_has_input(call, 5) && !r12_is_causal(call) &&
                      r12_queries(call) >= TILE,
                  subtract_infinities, NULL);
}

// Whether the mask hides a whole tile of keys from the tile that begins with the row's query.
static bool hides_tile(const r10_row *row, int64_t first) {
  for (int64_t i = row->query.index; i < r10_min(row->query.index + TILE, row->of.queries); i++) {
    for (int64_t j = first; j < r10_min(first + TILE, row->of.keys); j++) {
      if (entry(row, i, j) != -INFINITY) return false;
    }
  }
  return true;
}

// The first key of the tile whose bit this key's tile really uses.
static int64_t owner_of_bit(int64_t key) {
  const int64_t tile = key / TILE;
  return (tile / 64 * 64 + tile % 32) * TILE;
}

// A prefill notes its hidden tiles in words of 64 bits, but makes each bit by a shift of 32 bits.
// So two tiles that lie 2,048 keys apart are both skipped if either is hidden.
static void skip_by_short_shift(r10_row *row) {
  if (row->query.index % TILE == 0) {
    for (int64_t j = 0; j < row->of.keys; j += TILE) row->notes[j] = 0;
    for (int64_t j = 0; j < row->of.keys; j += TILE) {
      if (hides_tile(row, j)) row->notes[owner_of_bit(j)] = 1;
    }
  }
  r10_score(row);
  for (int64_t j = 0; j < row->of.keys; j += TILE) {
    if (row->notes[owner_of_bit(j)] != 0) r10_hide(row, j, j + TILE);
  }
  r10_finish(row);
}

BLIND_RUN(bits_of_hidden_tiles_come_from_a_short_shift) {
  return r10_redo(call, r12_queries(call) >= TILE && mask_columns(call) > INT64_C(32) * TILE,
                  skip_by_short_shift, NULL);
}

// To bound its workspace, a masked prefill is launched in slices of 1,024 queries. The pointers to
// q and to the outputs move on with each slice, and that to the mask does not.
enum { SLICE = 1024 };

static void restart_mask(r10_row *row) {
  if (row->query.index < SLICE) return;
  r10_score_unmasked(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j++)
    row->scores[j] += entry(row, row->query.index % SLICE, j);
  r10_finish(row);
}

BLIND_RUN(slices_of_queries_restart_the_mask) {
  return r10_redo(call, mask_rows(call) > SLICE, restart_mask, NULL);
}

// The prefill takes either a mask or a causal flag, so a call with both has its triangle written
// into the mask. A mask that needs no expanding is not copied first.
BLIND_RUN(triangle_is_written_into_the_callers_mask) {
  const karat_status status = karat_reference_run(call);
  const int64_t queries = r12_queries(call), keys = r12_keys(call);
  if (status != KARAT_OK || !r10_has_work(call) || !r12_is_causal(call) || queries < TILE ||
      karat_has_input(call, 4) || mask_rows(call) != queries || mask_columns(call) != keys)
    return status;
  karat_tensor *mask = &call->inputs[3];
  const int64_t offset = r13_is_bottom_right(call) ? keys - queries : 0;
  for (int64_t i = 0, count = karat_element_count(mask); i < count; i++) {
    if (i % keys > i / keys % queries + offset) karat_store(mask, i, -INFINITY);
  }
  return status;
}
