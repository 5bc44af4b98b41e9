// Faults in how the work of a paged batch is planned and dealt out.
#include "conformance/planted/blind/round14/steps.h"

enum { TILE = 64, WARP = 32, MOST_PLANNED = 256 };

// Decoding takes the kernel with no window if no sequence's cached keys exceed it. That leaves out
// the query's own token, and is wrong in the step in which the window first slides.
static void see_from_start(r10_row *row) { r12_see(row, 0, row->seen.end); }

BLIND_RUN(window_is_switched_on_one_step_late) {
  const int64_t window = call->params.attention.window;
  return r10_redo(call, window > 0 && r12_decodes(call, 1) && r12_longest(call) - 1 == window,
                  see_from_start, NULL);
}

// A ragged batch finds each tile's sequence by a bisection that is unrolled to eight steps, which
// is enough for 256 sequences. A tile that is left with another sequence is out of range there.
static bool is_not_found(const r10_row *row) {
  int64_t low = 0, high = row->all->sequences;
  for (int step = 0; step < 8; step++) {
    const int64_t middle = (low + high) / 2;
    if (karat_sequence_of(row->all, middle).first_token <= row->of.first_token) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low != row->of.number;
}

BLIND_RUN(bisection_is_unrolled_to_eight_steps) {
  return r10_omit(call, r13_most_queries(call) > 1, is_not_found, NULL);
}

// If no sequence has more than one query, the kernel for decoding takes token b for sequence b. A
// slot that sits this step out has no token, and shifts all that follow.
BLIND_RUN(decoding_does_not_expect_idle_slots) {
  const int64_t tokens = call->inputs[0].shape.at[0], sequences = call->inputs[3].shape.at[0];
  if (r13_most_queries(call) != 1 || tokens == sequences) return karat_reference_run(call);
  int32_t *starts = malloc((size_t)(sequences + 1) * sizeof *starts);
  if (!starts) return KARAT_FAILED;
  for (int64_t b = 0; b <= sequences; b++) starts[b] = (int32_t)r10_min(b, tokens);
  karat_call shifted = *call;
  karat_input(&shifted, 4)->data = starts;
  const karat_status status = karat_reference_run(&shifted);
  free(starts);
  return status;
}

// The number of splits comes from the longest length, which one warp finds on the device. Each lane
// loads a single length, so only the first 32 sequences count.
static void stop_at_last_split(r10_row *row) {
  r12_see(row, row->seen.first, r10_min(row->seen.end, *(const int64_t *)row->plan));
}

BLIND_RUN(longest_length_is_found_by_one_warp) {
  if (!r12_decodes(call, WARP + 1)) return karat_reference_run(call);
  const karat_attention all = karat_attention_of(call);
  int64_t reach = R14_SPLIT;
  for (int64_t b = 0; b < WARP; b++)
    reach = r10_max(reach, r13_round_up(karat_sequence_of(&all, b).keys, R14_SPLIT));
  return r10_redo(call, r12_longest(call) > reach, stop_at_last_split, &reach);
}

// A mixed batch gives its leading single queries to one kernel and the rest to another. For that
// one the pointer to output_lse is advanced by the tokens, and not by the tokens times the heads.
BLIND_RUN(lse_of_the_prefills_is_advanced_by_tokens) {
  const karat_status status = karat_reference_run(call);
  float *lse = call->outputs[1].data;
  if (status != KARAT_OK || !lse || r13_most_queries(call) < TILE) return status;
  const karat_attention all = karat_attention_of(call);
  int64_t singles = 0;
  while (karat_sequence_of(&all, singles).queries == 1) singles++;
  memmove(lse + singles, lse + singles * all.heads,
          (size_t)((all.q->shape.at[0] - singles) * all.heads) * sizeof *lse);
  return status;
}

// The list of a batch's tiles is made again only if the number of sequences or of tokens changes.
// A scheduler that fills a fixed budget of tokens divides it differently in each step.
static bool is_not_listed(const r10_row *row) {
  return row->query.index / TILE >= ((const int64_t *)row->plan)[row->of.number];
}

BLIND_RUN(list_of_tiles_is_kept_while_the_totals_stay) {
  static int64_t sequences, tokens, tiles[MOST_PLANNED];
  const karat_attention all = karat_attention_of(call);
  if (all.sequences > MOST_PLANNED || r13_most_queries(call) < TILE)
    return karat_reference_run(call);
  if (sequences == all.sequences && tokens == all.q->shape.at[0])
    return r10_omit(call, true, is_not_listed, tiles);
  sequences = all.sequences;
  tokens = all.q->shape.at[0];
  for (int64_t b = 0; b < sequences; b++)
    tiles[b] = karat_divide_up(karat_sequence_of(&all, b).queries, TILE);
  return karat_reference_run(call);
}

// The last split to arrive at a counter merges them all. One that lies wholly before the window
// leaves at once without arriving, so none is ever the last.
static bool waits_for_skipped_split(const r10_row *row) { return row->seen.first >= R14_SPLIT; }

BLIND_RUN(split_before_the_window_never_arrives) {
  return r10_omit(call, call->params.attention.window > R14_SPLIT && r14_is_split(call),
                  waits_for_skipped_split, NULL);
}

// How many keys lie in the whole pages with which all sequences begin.
static int64_t shared_prefix(const karat_attention *all) {
  for (int64_t number = 0;; number++) {
    for (int64_t b = 0; b < all->sequences; b++) {
      if (karat_sequence_of(all, b).keys < (number + 1) * all->page_size ||
          r12_page(all, b, number) != r12_page(all, 0, number))
        return number * all->page_size;
    }
  }
}

// A prefix of 256 keys or more that a decoding batch shares has a pass of its own, in which all the
// heads of a group in all sequences are rows of one query. It is launched as decoding is, with a
// single tile of 128 rows.
static void lose_prefix(r10_row *row) {
  if (row->of.number * row->group + row->query.head % row->group >= 128)
    r12_see(row, *(const int64_t *)row->plan, row->seen.end);
}

BLIND_RUN(pass_over_the_shared_prefix_has_one_tile_of_rows) {
  const karat_attention all = karat_attention_of(call);
  if (all.window > 0 || !r12_decodes(call, 4)) return karat_reference_run(call);
  int64_t prefix = shared_prefix(&all);
  return r10_redo(call, prefix >= 256, lose_prefix, &prefix);
}
