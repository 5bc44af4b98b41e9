// Faults in how paged decoding splits long sequences, and merges the parts.
#include "conformance/planted/blind/round12/shared.h"

enum { SPLIT = 512 };

static bool is_split(const karat_call *call) {
  return r12_decodes(call, 1) && r12_longest(call) > INT64_C(2) * SPLIT;
}

// Once a batch is split, v_scale is left to the merge. But a sequence with only one split writes
// straight to the output.
static void write_through(r10_row *row) {
  if (row->of.keys > SPLIT) return;
  karat_attention unscaled = *row->all;
  unscaled.v_scale = 1;
  r10_score(row);
  r10_attend(row);
  r10_row direct = *row;
  direct.all = &unscaled;
  r10_store(&direct);
}

BLIND_RUN(unsplit_sequence_of_a_split_batch_misses_v_scale) {
  return r10_redo(call, is_split(call), write_through, NULL);
}

// The splits of all sequences lie end to end, and the merge starts from each sequence's last one
// without asking whether it has any. A slot that pads the batch has none.
static void lend_last_split(r10_row *row) {
  const karat_attention *all = row->all;
  int64_t end = row->of.number + 1;
  if (row->of.keys == 0) return;
  while (end < all->sequences && karat_sequence_of(all, end).keys == 0) end++;
  if (end == row->of.number + 1) return;
  r10_score(row);
  r10_merge(row, r10_weigh(row, (row->of.keys - 1) / SPLIT * SPLIT, row->of.keys));
  for (int64_t b = row->of.number + 1; b < end; b++) {
    row->query.sequence = karat_sequence_of(all, b);
    r10_store(row);
  }
}

BLIND_RUN(empty_slot_merges_the_split_before_it) {
  return r10_redo(call, is_split(call), lend_last_split, NULL);
}

// A launch is recorded, and replayed while the shapes stay. Its grid has the splits that the
// longest sequence needed then, and the sequences grow.
static void end_with_grid(r10_row *row) {
  r12_see(row, row->seen.first, r10_min(row->seen.end, *(const int64_t *)row->plan));
}

BLIND_RUN(replayed_launch_keeps_its_number_of_splits) {
  static karat_tensor recorded[KARAT_MAX_TENSORS];
  static int64_t covered;
  if (!r12_decodes(call, 1)) return karat_reference_run(call);
  bool same = true;
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) {
    same &= recorded[i].dtype == call->inputs[i].dtype &&
            karat_lists_equal(&recorded[i].shape, &call->inputs[i].shape);
    recorded[i] = call->inputs[i];
  }
  if (!same) covered = r10_max(1, karat_divide_up(r12_longest(call), SPLIT)) * SPLIT;
  return r10_redo(call, same, end_with_grid, &covered);
}

// The merge works in place on the first split's output, and each lane takes depth / 32 columns.
// Heads such as 80 and 112 have some left over.
static void merge_whole_warps(r10_row *row) {
  const int64_t depth = row->all->depth, start = karat_query_row(row->all, row->query) * depth;
  if (row->seen.end - row->seen.first <= SPLIT) return;
  r10_score(row);
  const r10_partial first = r10_weigh(row, row->seen.first, row->seen.first + SPLIT);
  for (int64_t d = depth / 32 * 32; d < depth; d++)
    karat_store(&row->call->outputs[0], start + d, first.values[d] * row->all->v_scale / first.sum);
}

BLIND_RUN(merge_weighs_only_whole_warps_of_columns) {
  const int64_t depth = call->inputs[0].shape.at[2];
  return r10_redo(call, depth > 32 && depth % 32 != 0 && is_split(call), merge_whole_warps, NULL);
}

// The list of work has room for 128 splits of a key head, and their size is the batch's keys over
// that. But each sequence rounds its own number up, and what does not fit is dropped.
enum { ROOM = 128 };

static void drop_overflow(r10_row *row) {
  const int64_t size = *(const int64_t *)row->plan;
  int64_t left = ROOM;
  for (int64_t b = 0; b < row->of.number; b++)
    left -= karat_divide_up(karat_sequence_of(row->all, b).keys, size) * row->all->key_heads;
  left -= karat_divide_up(row->of.keys, size) * row->key_head;
  r12_see(row, 0, r10_min(row->seen.end, r10_max(0, left) * size));
}

BLIND_RUN(work_list_has_no_room_for_partial_splits) {
  const karat_attention all = karat_attention_of(call);
  if (!is_split(call) || all.window > 0 || all.sequences * all.key_heads > ROOM / 2)
    return karat_reference_run(call);
  int64_t keys = 0;
  for (int64_t b = 0; b < all.sequences; b++) keys += karat_sequence_of(&all, b).keys;
  int64_t size = r10_max(SPLIT, karat_divide_up(keys * all.key_heads, ROOM * INT64_C(64)) * 64);
  return r10_redo(call, true, drop_overflow, &size);
}
