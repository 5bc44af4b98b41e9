// Faults of paged kernels that take a row's keys in several passes and merge the results.
#include "conformance/planted/blind/round15/pieces.h"
#include "reference/numerics/exponentials.h"

enum { TILE = 64, CHUNK = 16, DRAFTS = 8, SPLITS = 8, WORKSPACE = 4096 };

// A decoding batch with no window gives a pass of its own to the whole pages with which all of its
// sequences begin, if those hold 256 keys or more. Returns their keys, or 0.
static int64_t cascaded_prefix(const karat_call *call) {
  const karat_attention all = karat_attention_of(call);
  if (all.window > 0 || all.causal == KARAT_CAUSAL_TOP_LEFT || !r12_decodes(call, 4)) return 0;
  for (int64_t number = 0;; number++) {
    const int64_t keys = number * all.page_size;
    for (int64_t b = 0; b < all.sequences; b++) {
      if (karat_sequence_of(&all, b).keys < keys + all.page_size ||
          r12_page(&all, b, number) != r12_page(&all, 0, number))
        return keys >= 256 ? keys : 0;
    }
  }
}

// The pass over a sequence's own keys also merges the prefix and stores the result. It leaves at
// once if there are none, as for a prompt that is found whole in the cache.
static bool has_no_suffix(const r10_row *row) {
  return row->of.keys == *(const int64_t *)row->plan;
}

BLIND_RUN(cascade_stores_nothing_without_a_suffix) {
  int64_t prefix = cascaded_prefix(call);
  return r10_omit(call, prefix > 0, has_no_suffix, &prefix);
}

// The pass over the prefix is planned apart from the other, and is left with the default softcap.
static void cap_suffix_only(r10_row *row) {
  const float scale = row->all->scale * row->all->k_scale, cap = row->all->softcap;
  r10_dot(row);
  for (int64_t j = 0; j < row->seen.end; j++) {
    row->scores[j] *= scale;
    if (j >= *(const int64_t *)row->plan)
      row->scores[j] = cap * karat_tanh_f32(row->scores[j] * (1 / cap));
  }
  r10_finish(row);
}

BLIND_RUN(pass_over_the_shared_prefix_has_no_softcap) {
  int64_t prefix = (float)call->params.attention.softcap != 0 ? cascaded_prefix(call) : 0;
  return r10_redo(call, prefix > 0, cap_suffix_only, &prefix);
}

// Decoding cuts a long sequence into eight splits of whole tiles, and rounding up can leave the
// last ones empty. Each split does its last tile before the loop, at a number that is clamped.
static void repeat_last_tile(r10_row *row) {
  const int64_t tiles = karat_divide_up(r10_max(row->seen.end, 0), TILE);
  if (tiles <= INT64_C(2) * SPLITS) return;
  const int64_t used = karat_divide_up(tiles, karat_divide_up(tiles, SPLITS));
  if (used == SPLITS) return;
  r10_score(row);
  r10_attend(row);
  for (int64_t split = used; split < SPLITS; split++)
    r10_merge(row, r10_weigh(row, (tiles - 1) * TILE, row->seen.end));
  r10_store(row);
}

BLIND_RUN(empty_splits_repeat_the_last_tile) {
  return r10_redo(call, call->params.attention.window == 0 && r12_decodes(call, 1),
                  repeat_last_tile, NULL);
}

// A long context is gathered into a workspace in pieces, whose results are merged in place. That
// merge writes no log-sum-exp, so all pieces so far weigh only as much as the first.
static void keep_first_lse(r10_row *row) {
  const int64_t context = r15_context(row);
  if (row->of.queries < CHUNK || context <= WORKSPACE) return;
  r10_score(row);
  r10_merge(row, r10_weigh(row, 0, WORKSPACE));
  const float first = r15_lse(row->total);
  for (int64_t j = WORKSPACE; j < context; j += WORKSPACE) {
    r10_merge(row, r10_weigh(row, j, r10_min(j + WORKSPACE, context)));
    row->total.largest = first - logf(row->total.sum);
  }
  row->seen.first = context;
  r10_finish(row);
}

BLIND_RUN(pieces_of_a_context_keep_the_first_lse) {
  return r10_redo(call, r13_is_bottom_right(call) && call->params.attention.window == 0,
                  keep_first_lse, NULL);
}

// The loop over a chunk's context starts at the window of its tile's first query, and compares no
// positions, as all of the context is in the past. The later queries' windows start further on.
static void start_context_with_tile(r10_row *row) {
  const int64_t own = row->seen.first, context = r15_context(row),
                first = r12_seen_by(row, row->query.index / TILE * TILE).first;
  if (row->of.queries < CHUNK || first >= r10_min(own, context)) return;
  row->seen.first = first;
  r10_score(row);
  r10_hide(row, context, own);
  r10_finish(row);
}

BLIND_RUN(context_has_the_window_of_the_tiles_first_query) {
  return r10_redo(call, r13_is_bottom_right(call) && call->params.attention.window > 0,
                  start_context_with_tile, NULL);
}

// Split decoding has been extended to drafts. The splits' outputs have a slot for each token, but
// their log-sum-exps still have one for each sequence, which the last token writes last.
static void note_splits_of_last_token(r10_row *row) {
  r10_row last = *row;
  last.query.index = row->of.queries - 1;
  last.seen = r12_seen_by(row, last.query.index);
  r10_score(&last);
  for (int64_t s = 0; s * R14_SPLIT < row->of.keys; s++)
    row->notes[s] = r15_lse(r10_weigh(&last, s * R14_SPLIT, (s + 1) * R14_SPLIT));
}

static void weigh_splits_as_last_token(r10_row *row) {
  if (row->of.keys <= INT64_C(2) * R14_SPLIT || row->query.index == row->of.queries - 1) return;
  r10_load(row, NULL);
  if (row->query.index == 0) note_splits_of_last_token(row);
  r10_score(row);
  for (int64_t s = 0; s * R14_SPLIT < row->of.keys; s++) {
    r10_partial split = r10_weigh(row, s * R14_SPLIT, (s + 1) * R14_SPLIT);
    if (split.sum == 0 || row->notes[s] == -INFINITY) continue;
    split.largest = row->notes[s] - logf(split.sum);
    r10_merge(row, split);
  }
  r10_store(row);
}

BLIND_RUN(split_drafts_share_one_slot_for_their_lse) {
  const int64_t most = r13_most_queries(call);
  return r10_redo(call, most > 1 && most <= DRAFTS && call->params.attention.window == 0,
                  weigh_splits_as_last_token, NULL);
}
