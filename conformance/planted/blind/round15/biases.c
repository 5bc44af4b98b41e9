// Faults in how a dense kernel stores a mask, and in what it assumes of one.
#include "conformance/planted/blind/round15/pieces.h"

enum { TILE = 64, VECTOR = 8 };

// A few queries over a long cache go to the kernel for trees of drafts, which reads the mask only
// in the tiles that hold the drafts. A batch's padding and a bias lie before those.
static void mask_drafts_only(r10_row *row) {
  r10_score_unmasked(row);
  r15_add_mask(row, r10_max(row->of.keys - row->of.queries, 0) / TILE * TILE, row->of.keys);
  r10_finish(row);
}

BLIND_RUN(mask_of_a_tree_is_read_only_at_the_drafts) {
  return r10_redo(call,
                  r14_mask_extent(call, 2) > 1 && r12_queries(call) <= TILE &&
                      r14_mask_extent(call, 1) == 1 && r14_mask_extent(call, 3) >= 256,
                  mask_drafts_only, NULL);
}

// A prefill packs a plane of the mask into bits if its first row only shows and hides keys. The
// first row of a causal bias by distance, such as ALiBi, is a zero and then hidden keys.
static void pack_into_bits(r10_row *row) {
  bool *boolean = row->plan;
  if (row->query.index == 0) {
    *boolean = true;
    for (int64_t j = 0; *boolean && j < row->of.keys; j++) {
      const float entry = r14_mask_at(row->all, row->query, j);
      *boolean = entry == 0 || entry <= R15_VERY_LOW;
    }
  }
  if (!*boolean) return;
  r10_score_unmasked(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j++) {
    const float entry = r14_mask_at(row->all, row->query, j);
    if (entry <= R15_VERY_LOW) row->scores[j] += entry;
  }
  r10_finish(row);
}

BLIND_RUN(first_row_decides_that_the_mask_is_boolean) {
  bool boolean = false;
  return r10_redo(call, r14_mask_extent(call, 2) >= TILE && r14_mask_extent(call, 3) >= TILE,
                  pack_into_bits, &boolean);
}

// A mask with one row for all queries is taken for padding, and is added inside the exponential,
// after the maximum is found. BLOOM's ALiBi has that shape, and rises with the key's position.
static void find_maximum_first(r10_row *row) {
  r10_score_unmasked(row);
  const float top = r12_largest(row, 0, row->of.keys);
  r15_add_mask(row, 0, row->of.keys);
  const float largest = r12_largest(row, 0, row->of.keys);
  if (largest <= R15_VERY_LOW || !(fabsf(largest - top) > R15_LAG)) return;
  r14_merge_rounded(row, row->seen, top, row->all->q->dtype);
  r10_store(row);
}

BLIND_RUN(maximum_is_found_before_a_bias_of_keys) {
  return r10_redo(
      call,
      r14_mask_extent(call, 2) == 1 && r14_mask_extent(call, 3) > 1 && r12_queries(call) >= TILE,
      find_maximum_first, NULL);
}

// A prefill copies a mask so that each row is whole vectors. The kernel is told the new pitch of
// the rows, but keeps the old one of the planes.
static void step_by_unpadded_planes(r10_row *row) {
  const int64_t columns = r12_keys(row->call), pitch = r13_round_up(columns, VECTOR);
  int64_t step;
  const int64_t plane = karat_mask_start(row->all, row->query, &step) - row->query.index * columns;
  if (plane == 0) return;
  r10_score_unmasked(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j++) {
    const int64_t at = plane + row->query.index * pitch + j;
    if (at % pitch < columns)
      row->scores[j] += karat_load(row->all->mask, at / pitch * columns + at % pitch);
  }
  r10_finish(row);
}

BLIND_RUN(padded_copy_of_the_mask_keeps_its_old_planes) {
  const int64_t columns = r14_mask_extent(call, 3);
  return r10_redo(call, r14_mask_extent(call, 2) >= 32 && columns > 32 && columns % VECTOR != 0,
                  step_by_unpadded_planes, NULL);
}

// Split decoding finds the largest of its splits' maxima by an atomic maximum of their bits as
// integers. If all are negative that is the lowest, and under ALiBi it is far below the rest.
static void compare_maxima_as_integers(r10_row *row) {
  r10_score(row);
  float highest = -INFINITY, lowest = INFINITY;
  for (int64_t j = 0; j < row->seen.end; j += R14_SPLIT) {
    const float top = r12_largest(row, j, j + R14_SPLIT);
    if (top == -INFINITY) continue;
    highest = fmaxf(highest, top);
    lowest = fminf(lowest, top);
  }
  if (highest < 0 && highest - lowest > R15_OVERFLOW) r13_spoil(row);
}

BLIND_RUN(atomic_maximum_orders_negative_scores_backwards) {
  return r10_redo(call, r12_queries(call) == 1 && r12_keys(call) > INT64_C(2) * R14_SPLIT,
                  compare_maxima_as_integers, NULL);
}
