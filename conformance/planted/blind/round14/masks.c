// Faults in how a dense kernel finds its mask, and in what it concludes from it.
#include "conformance/planted/blind/round14/steps.h"

enum { ROWS = 16, KEYS = 64 };

// Redoes the row with the mask's entry for key 0 taken to be at `start`.
static void mask_from(r10_row *row, int64_t start, int64_t step) {
  r10_score_unmasked(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j++)
    row->scores[j] += karat_load(row->all->mask, start + j * step);
  r10_finish(row);
}

static void mask_as(r10_row *row, karat_query other) {
  int64_t step;
  const int64_t start = karat_mask_start(row->all, other, &step);
  mask_from(row, start, step);
}

// The launcher flattens the mask to a stack of planes, and tells from their number whether they go
// by head or by sequence. A batch with as many sequences as heads is taken the wrong way.
static void take_plane_of_head(r10_row *row) {
  karat_query other = row->query;
  other.sequence.number = other.head;
  mask_as(row, other);
}

BLIND_RUN(planes_of_the_mask_are_told_apart_by_their_number) {
  const int64_t heads = call->inputs[0].shape.at[1];
  return r10_redo(call,
                  heads > 1 && r14_mask_extent(call, 0) == heads && r14_mask_extent(call, 1) == 1,
                  take_plane_of_head, NULL);
}

// Over a long cache, a tile of queries stops after the last tile of keys that its last query sees.
// That holds for one causal sequence, but not for several that share a cache through the mask.
static void stop_with_last_query(r10_row *row) {
  karat_query last = row->query;
  last.index = r10_min(last.index / ROWS * ROWS + ROWS, row->of.queries) - 1;
  int64_t end = row->of.keys;
  while (end > 0 && r14_mask_at(row->all, last, end - 1) == -INFINITY) end--;
  r12_see(row, row->seen.first, r10_min(row->seen.end, r13_round_up(end, KEYS)));
}

BLIND_RUN(tile_stops_where_the_mask_of_its_last_query_does) {
  return r10_redo(call, r14_mask_extent(call, 2) > 1 && r14_mask_extent(call, 3) >= 512,
                  stop_with_last_query, NULL);
}

// The launcher trims a static cache to the longest length, rounded up to 256. The kernel takes that
// number of keys for the pitch of the mask too.
static void use_trimmed_pitch(r10_row *row) {
  int64_t step;
  const int64_t start = karat_mask_start(row->all, row->query, &step);
  mask_from(row, start / row->all->page_size * *(const int64_t *)row->plan, step);
}

BLIND_RUN(trimmed_cache_shortens_the_pitch_of_the_mask) {
  if (!r10_has_work(call) || r14_mask_extent(call, 3) <= 1) return karat_reference_run(call);
  int64_t pitch = r13_round_up(r12_longest(call), 256);
  return r10_redo(call, pitch < r12_keys(call), use_trimmed_pitch, &pitch);
}

// A few queries skip the whole tiles before their window by advancing the pointers to k and v. The
// pointer to the mask stays where it is.
static void leave_mask_behind(r10_row *row) {
  const int64_t skipped = r12_seen_by(row, 0).first / KEYS * KEYS;
  int64_t step;
  const int64_t start = karat_mask_start(row->all, row->query, &step);
  if (skipped > 0) mask_from(row, start - skipped * step, step);
}

BLIND_RUN(jump_to_the_window_leaves_the_mask_behind) {
  return r10_redo(call, karat_has_input(call, 3) && r12_queries(call) <= ROWS, leave_mask_behind,
                  NULL);
}

// Decoding reads the mask in pairs, and skips a tile of 32 keys if all lanes vote for that. A lane
// does so if either of its two keys is hidden, so a token that is alone in its tile is lost.
static void vote_by_pairs(r10_row *row) {
  r10_score(row);
  for (int64_t first = 0; first < row->of.keys; first += 32) {
    const int64_t end = r10_min(first + 32, row->of.keys);
    bool skipped = true;
    for (int64_t j = first; skipped && j < end; j += 2)
      skipped = r14_mask_at(row->all, row->query, j) == -INFINITY ||
                r14_mask_at(row->all, row->query, r10_min(j + 1, end - 1)) == -INFINITY;
    if (skipped) r10_hide(row, first, end);
  }
  r10_finish(row);
}

BLIND_RUN(pair_with_one_hidden_key_votes_to_skip) {
  return r10_redo(call, r12_queries(call) == 1 && r14_mask_extent(call, 3) >= 256, vote_by_pairs,
                  NULL);
}

// Decoding over a long cache packs a group into one tile, and loads one row of the mask for it. A
// bias such as ALiBi has another slope in each head.
static void take_bias_of_first_head(r10_row *row) {
  karat_query first = row->query;
  first.head = row->key_head * row->group;
  if (first.head != row->query.head) mask_as(row, first);
}

BLIND_RUN(decoding_group_adds_the_bias_of_its_first_head) {
  return r10_redo(call,
                  r12_queries(call) == 1 && r12_keys(call) >= 256 && r14_mask_extent(call, 1) > 1,
                  take_bias_of_first_head, NULL);
}

// A tile of the mask is fetched by a copy engine, whose descriptor has 16 bits for the bytes from
// one row to the next.
static void use_short_pitch(r10_row *row) {
  const int64_t size = (int64_t)karat_dtype_size(row->all->mask->dtype),
                pitch = (uint16_t)(row->all->page_size * size) / size;
  karat_query first = row->query;
  first.index = first.index / ROWS * ROWS;
  int64_t step;
  const int64_t start = karat_mask_start(row->all, first, &step);
  mask_from(row, start + row->query.index % ROWS * pitch, step);
}

BLIND_RUN(copy_of_the_mask_has_16_bits_for_its_pitch) {
  const int64_t most = UINT16_MAX / (int64_t)karat_dtype_size(call->inputs[0].dtype);
  return r10_redo(call, r14_mask_extent(call, 2) > 1 && r14_mask_extent(call, 3) > most,
                  use_short_pitch, NULL);
}

// A prefill applies the scale inside the exponential, so the launcher divides the bias by it. The
// quotient is a tensor of q's type, and is exact only if the scale is a power of two.
static void divide_bias(r10_row *row) {
  const karat_attention *all = row->all;
  r10_score_unmasked(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j++)
    row->scores[j] +=
        all->scale * karat_round(all->q->dtype, r14_mask_at(all, row->query, j) / all->scale);
  r10_finish(row);
}

BLIND_RUN(bias_is_divided_by_the_scale_in_16_bits) {
  const karat_attention all = karat_attention_of(call);
  return r10_redo(call,
                  r12_is_16_bit(call) && all.mask && all.softcap == 0 && all.scale > 0 &&
                      r12_queries(call) >= 64,
                  divide_bias, NULL);
}
