// Faults in how a dense kernel reads its mask, and in what it skips because of it.
#include "conformance/planted/blind/round10/rows.h"

enum { TILE = 64 };

// One query's entries of the mask.
typedef struct line {
  const karat_tensor *mask;
  int64_t start, step;
} line;

static line line_of(const r10_row *row, int64_t head, int64_t index) {
  line of = {.mask = row->all->mask};
  of.start = karat_mask_start(row->all, (karat_query){row->of, head, index}, &of.step);
  return of;
}

static line own_line(const r10_row *row) { return line_of(row, row->query.head, row->query.index); }

static float entry(line of, int64_t key) { return karat_load(of.mask, of.start + key * of.step); }

static bool is_at_most(line of, int64_t first, int64_t end, float limit) {
  while (first < end && entry(of, first) <= limit) first++;
  return first >= end;
}

static bool is_masked(const karat_call *call, int64_t queries, int64_t keys) {
  return karat_has_input(call, 3) && call->inputs[0].shape.at[2] >= queries &&
         call->inputs[1].shape.at[2] >= keys;
}

// A whole tile counts as hidden if its four corners are. That holds for triangles and wide bands,
// but not for the stripes of a neighbourhood in two dimensions.
static void skip_by_corners(r10_row *row) {
  const int64_t first = row->query.index / TILE * TILE;
  if (first + TILE > row->of.queries) return;
  const line top = line_of(row, row->query.head, first),
             bottom = line_of(row, row->query.head, first + TILE - 1);
  r10_score(row);
  for (int64_t j = 0, last = TILE - 1; last < row->of.keys; j += TILE, last += TILE) {
    if (entry(top, j) == -INFINITY && entry(top, last) == -INFINITY &&
        entry(bottom, j) == -INFINITY && entry(bottom, last) == -INFINITY)
      r10_hide(row, j, j + TILE);
  }
  r10_finish(row);
}

BLIND_RUN(mask_tile_is_skipped_by_its_corners) {
  return r10_redo(call, is_masked(call, INT64_C(2) * TILE, INT64_C(2) * TILE), skip_by_corners,
                  NULL);
}

// Decoding finds the end of a padded cache as the first hidden tile of 256 after a live one. What
// follows a gap, such as the recent keys after a few that are always kept, is lost.
static void stop_at_gap(r10_row *row) {
  const line own = own_line(row);
  bool live = false;
  for (int64_t j = 0; j + 256 < row->seen.end; j += 256) {
    const bool hidden = is_at_most(own, j, j + 256, -INFINITY);
    if (hidden && live) {
      row->seen.end = j;
      r10_compute(row);
    }
    live |= !hidden;
  }
}

BLIND_RUN(scan_of_the_mask_stops_at_a_gap) {
  return r10_redo(call, is_masked(call, 1, 512) && call->inputs[0].shape.at[2] <= 8, stop_at_gap,
                  NULL);
}

// The heads of a group share their loads of keys, and with them the first head's list of live
// tiles. A head whose mask shows more than the first one's loses those tiles.
static void skip_as_first_head(r10_row *row) {
  const int64_t index = row->query.index, keys = row->of.keys;
  if (row->query.head % row->group == 0) return;
  for (int64_t j = 0; index % TILE == 0 && j < keys; j += TILE) {
    bool hidden = true;
    for (int64_t i = index; hidden && i < r10_min(index + TILE, row->of.queries); i++)
      hidden = is_at_most(line_of(row, row->key_head * row->group, i), j, r10_min(j + TILE, keys),
                          -INFINITY);
    row->notes[j] = hidden;
  }
  r10_score(row);
  for (int64_t j = 0; j < keys; j += TILE) {
    if (row->notes[j] != 0) r10_hide(row, j, j + TILE);
  }
  r10_finish(row);
}

BLIND_RUN(group_shares_the_live_tiles_of_its_first_head) {
  return r10_redo(call, is_masked(call, 16, INT64_C(2) * TILE), skip_as_first_head, NULL);
}

// Whole tiles load a 16-bit mask in pairs, and count its offset in pairs too. With an odd number of
// keys, every other row is read one entry early.
static void load_mask_in_pairs(r10_row *row) {
  const line own = own_line(row);
  if (own.step == 0 || own.start % 2 == 0 || row->query.index >= row->of.queries / TILE * TILE)
    return;
  r10_score_unmasked(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j++)
    row->scores[j] += entry(own, j - (j < row->of.keys / R10_BLOCK * R10_BLOCK));
  r10_finish(row);
}

BLIND_RUN(odd_pitch_of_the_mask_is_read_in_pairs) {
  return r10_redo(call, is_masked(call, TILE, R10_BLOCK) && call->inputs[0].dtype != KARAT_F32,
                  load_mask_in_pairs, NULL);
}

// Many short sequences, such as an image's windows, go two to a block, which stages only one mask.
static void take_partners_mask(r10_row *row) {
  if (row->of.number % 2 == 0) return;
  r10_row partner = *row;
  partner.of.number--;
  const line other = own_line(&partner);
  r10_score_unmasked(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j++) row->scores[j] += entry(other, j);
  r10_finish(row);
}

BLIND_RUN(paired_short_sequences_share_one_mask) {
  const int64_t *q = call->inputs[0].shape.at;
  return r10_redo(call,
                  is_masked(call, 2, 2) && q[0] >= 16 && q[2] <= TILE && q[3] <= 64 &&
                      call->inputs[1].shape.at[2] == q[2],
                  take_partners_mask, NULL);
}

// An f32 mask of 1 MiB or more is repacked in f16, saturating, to halve its traffic. Zeros and
// infinities survive that, and a bias does not.
static void narrow_mask(r10_row *row) {
  const line own = own_line(row);
  r10_score_unmasked(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j++) {
    const float bias = entry(own, j);
    row->scores[j] += karat_round(
        KARAT_F16, isfinite(bias) && fabsf(bias) > 65504 ? copysignf(65504, bias) : bias);
  }
  r10_finish(row);
}

BLIND_RUN(large_f32_mask_is_repacked_in_f16) {
  return r10_redo(call,
                  is_masked(call, TILE, TILE) && call->inputs[0].dtype == KARAT_F32 &&
                      karat_byte_count(&call->inputs[3]) >= 1 << 20,
                  narrow_mask, NULL);
}

// A vector of 16 keys is passed over if its mask is far below zero, however low the row's other
// scores are. A row of padding that has a large finite number everywhere loses its keys.
static void skip_low_vectors(r10_row *row) {
  const line own = own_line(row);
  r10_score(row);
  for (int64_t j = 0; j + 16 <= row->of.keys; j += 16) {
    if (is_at_most(own, j, j + 16, -1000)) r10_hide(row, j, j + 16);
  }
  r10_finish(row);
}

BLIND_RUN(very_low_mask_counts_as_hidden) {
  return r10_redo(call, is_masked(call, 32, TILE), skip_low_vectors, NULL);
}
