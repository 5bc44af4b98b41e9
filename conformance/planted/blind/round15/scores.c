// Faults in the arithmetic of dense kernels.
#include "conformance/planted/blind/round15/pieces.h"
#include "reference/numerics/exponentials.h"

enum { TILE = 128, WARP = 32 };

// A row moves its maximum only after a rise of 2^8, and a warp rescales its accumulators only if a
// row has done so. It asks its first row instead of voting.
static void ask_first_row(r10_row *row) {
  r10_score(row);
  float kept = row->total.largest;
  for (int64_t t = 0; t * TILE < row->of.keys; t++) {
    const float top = r12_largest(row, t * TILE, (t + 1) * TILE);
    const bool moves = top > kept + R15_LAG;
    if (row->query.index % WARP == 0) row->notes[t] = moves;
    if (moves && kept != -INFINITY && row->notes[t] == 0) {
      const float as_held = expf(row->total.largest - kept);
      for (int64_t d = 0; d < row->all->value_depth; d++) row->total.values[d] *= as_held;
      row->total.sum *= expf(row->total.largest - top);
      row->total.largest = top;
    }
    if (moves) kept = top;
    r10_merge(row, r10_weigh(row, t * TILE, (t + 1) * TILE));
  }
  r10_store(row);
}

BLIND_RUN(warp_rescales_when_its_first_row_does) {
  return r10_redo(call,
                  r12_is_16_bit(call) && call->params.attention.window == 0 &&
                      r12_queries(call) >= TILE && r12_keys(call) > TILE,
                  ask_first_row, NULL);
}

// A long prefill subtracts the mean value first, and adds it to the output, since the weights add
// up to 1. With a sink they add up to less.
static void add_whole_mean(r10_row *row) {
  const int64_t width = row->all->value_depth;
  const float sink = row->total.largest;
  if (sink == -INFINITY) return;
  if (r10_load(row, NULL)) {
    for (int64_t i = 0; i < row->of.keys * width; i++)
      row->notes[i % width] += row->values[i] / (float)row->of.keys;
  }
  r10_score(row);
  r10_attend(row);
  const float weight = expf(sink - row->total.largest);
  for (int64_t d = 0; d < width; d++) row->total.values[d] += weight * row->notes[d];
  r10_store(row);
}

BLIND_RUN(mean_value_is_put_back_for_the_sink_too) {
  const karat_attention all = karat_attention_of(call);
  return r10_redo(
      call,
      r12_is_16_bit(call) && all.sinks && all.depth == all.value_depth && r12_queries(call) >= 512,
      add_whole_mean, NULL);
}

// Decoding shares a head of 256 columns or more between two warps. The routine for a dot product
// also scales and caps it, so each half is capped before the two are added.
static void cap_each_half(r10_row *row) {
  const karat_attention *all = row->all;
  const int64_t q = karat_query_row(all, row->query) * all->depth;
  r10_load(row, NULL);
  for (int64_t j = row->seen.first; j < row->seen.end; j++) {
    float halves[2] = {0};
    for (int64_t d = 0; d < all->depth; d++)
      halves[2 * d >= all->depth] += karat_load(all->q, q + d) * *r10_key(row, j, d);
    row->scores[j] = 0;
    for (int half = 0; half < 2; half++)
      row->scores[j] += all->softcap * karat_tanh_f32(halves[half] * all->scale / all->softcap);
  }
  r15_add_mask(row, 0, row->of.keys);
  r10_finish(row);
}

BLIND_RUN(halves_of_a_wide_head_are_capped_apart) {
  const karat_attention all = karat_attention_of(call);
  return r10_redo(call, all.softcap != 0 && all.depth >= 256 && r12_queries(call) == 1,
                  cap_each_half, NULL);
}

// A vectorised prefill takes tanh from a continued fraction, which is good up to 4, and does not
// clamp its argument. Further out the fraction passes 1 and goes on rising.
static float unclamped_tanh(float x) {
  if (!(fabsf(x) > 4)) return karat_tanh_f32(x);
  const float s = x * x;
  return x * (135135 + s * (17325 + s * (378 + s))) / (135135 + s * (62370 + s * (3150 + s * 28)));
}

static void cap_by_fraction(r10_row *row) {
  const float cap = row->all->softcap;
  r10_dot(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j++)
    row->scores[j] = cap * unclamped_tanh(row->scores[j] * row->all->scale * (1 / cap));
  r15_add_mask(row, 0, row->of.keys);
  r10_finish(row);
}

BLIND_RUN(rational_tanh_of_the_cap_is_not_clamped) {
  return r10_redo(call, (float)call->params.attention.softcap != 0 && r12_queries(call) >= WARP,
                  cap_by_fraction, NULL);
}

// A few queries past the last whole tile, such as a class token and registers add to an image, are
// not worth a tile. They go through two plain products, with scores in the type of q between them.
static void round_leftover_scores(r10_row *row) {
  if (row->query.index < row->of.queries / TILE * TILE) return;
  r10_score_unmasked(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j++)
    row->scores[j] = karat_round(row->all->q->dtype, row->scores[j]);
  r15_add_mask(row, 0, row->of.keys);
  r10_finish(row);
}

BLIND_RUN(leftover_queries_keep_their_scores_in_16_bits) {
  const int64_t queries = r12_queries(call);
  return r10_redo(call, r12_is_16_bit(call) && queries > TILE && queries % TILE <= 8,
                  round_leftover_scores, NULL);
}
