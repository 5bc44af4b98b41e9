// Faults in the shortcuts that a dense kernel takes in its arithmetic.
#include "conformance/planted/blind/round12/shared.h"
#include "reference/numerics/exponentials.h"

// No score exceeds the norm of its query times the largest norm of a key, so that replaces the
// running maximum. Beside a key with an outlier, it is far above every score.
static void bound_by_norms(r10_row *row) {
  const karat_attention *all = row->all;
  if (r10_load(row, NULL)) {
    for (int64_t j = 0; j < row->of.keys; j++) {
      float squares = 0;
      for (int64_t d = 0; d < all->depth; d++) squares += *r10_key(row, j, d) * *r10_key(row, j, d);
      row->notes[0] = fmaxf(row->notes[0], squares);
    }
  }
  const int64_t start = karat_query_row(all, row->query) * all->depth;
  float squares = 0;
  for (int64_t d = 0; d < all->depth; d++)
    squares += karat_load(all->q, start + d) * karat_load(all->q, start + d);
  r10_score(row);
  r12_finish_against(row, sqrtf(squares) * sqrtf(row->notes[0]) * fabsf(all->scale));
}

BLIND_RUN(product_of_norms_serves_as_the_maximum) {
  const karat_attention all = karat_attention_of(call);
  return r10_redo(call,
                  all.q->dtype != KARAT_F16 && !r12_is_causal(call) && !all.mask && all.depth > 0 &&
                      all.softcap == 0 && r12_queries(call) >= 256 && r12_keys(call) >= 256,
                  bound_by_norms, NULL);
}

// In tiles with no mask, a quarter of the exponentials are polynomials whose whole part is added to
// the exponent's bits. Below 2^-127 that wraps round.
static void wrap_exponents(r10_row *row) {
  r10_score(row);
  for (int64_t j = row->seen.first / R10_BLOCK * R10_BLOCK; j < row->seen.end; j += R10_BLOCK) {
    r10_merge(row, r10_weigh(row, j, j + R10_BLOCK));
    if (j < row->seen.first || j + R10_BLOCK >= row->seen.end) continue;
    for (int64_t key = j + 3 * R10_BLOCK / 4; key < j + R10_BLOCK; key++) {
      const float power = (row->scores[key] - row->total.largest) * 1.442695f,
                  whole = floorf(power);
      if (!(power < -127 && power > -0x1p22f)) continue;
      const float weight = karat_f32_from_bits(karat_f32_bits(exp2f(power - whole)) +
                                               ((uint32_t)(int32_t)whole << 23));
      r12_add_value(row, karat_key_row(row->all, row->of.number, row->key_head, key), weight);
      row->total.sum += weight;
    }
  }
  if (!(row->total.sum == 0 || (row->total.sum >= 1 && isfinite(row->total.sum))))
    row->total.sum = NAN;
  r10_store(row);
}

BLIND_RUN(emulated_exponential_has_no_lower_clamp) {
  return r10_redo(call,
                  r12_is_16_bit(call) && !karat_has_input(call, 3) && r12_queries(call) >= 256,
                  wrap_exponents, NULL);
}

// A large f32 prefill makes its scores from three products of TF32 halves. The keys are packed
// once, and their low half is taken from what has already been cut off, so it is zero.
static void cut_keys(r10_row *row) {
  if (r10_load(row, NULL)) {
    for (int64_t j = 0; j < row->of.keys; j++) {
      for (int64_t d = 0; d < row->all->depth; d++) {
        float *key = r10_key(row, j, d);
        if (isfinite(*key)) *key = karat_f32_from_bits(karat_f32_bits(*key) & 0xffffe000);
      }
    }
  }
  r10_compute(row);
}

BLIND_RUN(three_pass_product_drops_the_low_half_of_keys) {
  return r10_redo(call,
                  !r12_is_16_bit(call) && r12_queries(call) >= 512 && r12_keys(call) >= 512 &&
                      call->inputs[0].shape.at[3] % 32 == 0,
                  cut_keys, NULL);
}

// Near zero tanh(x) is about x, so a tile whose scores are all below an eighth of the cap goes
// without it. But the error lands in an exponent, and is 3% of a weight for a cap of 50.
static void cap_large_tiles(r10_row *row) {
  const float cap = row->all->softcap;
  r10_dot(row);
  for (int64_t first = row->seen.first, end; first < row->seen.end; first = end) {
    end = r10_min((first / 64 + 1) * 64, row->seen.end);
    bool small = end - first == 64;
    for (int64_t j = first; j < end; j++) {
      row->scores[j] *= row->all->scale;
      small &= fabsf(row->scores[j]) < cap / 8;
    }
    for (int64_t j = first; !small && j < end; j++)
      row->scores[j] = cap * karat_tanh_f32(row->scores[j] * (1 / cap));
  }
  r10_finish(row);
}

BLIND_RUN(small_scores_skip_the_softcap) {
  return r10_redo(call,
                  r12_is_16_bit(call) && call->params.attention.softcap != 0 &&
                      !karat_has_input(call, 3) && r12_queries(call) >= 64,
                  cap_large_tiles, NULL);
}

// A long row skips each tile whose weights are all below 2^-12 of the running maximum. After a
// first key that takes much of the attention, thousands of those add up.
static void skip_faint_tiles(r10_row *row) {
  if (row->seen.end - row->seen.first < 4096) return;
  r10_score(row);
  for (int64_t j = row->seen.first / R10_BLOCK * R10_BLOCK; j < row->seen.end; j += R10_BLOCK) {
    const r10_partial next = r10_weigh(row, j, j + R10_BLOCK);
    if (isnan(next.sum) || !(row->total.largest - next.largest > logf(4096))) r10_merge(row, next);
  }
  r10_store(row);
}

BLIND_RUN(faint_tiles_of_a_long_row_are_skipped) {
  return r10_redo(call, r12_keys(call) >= 4096, skip_faint_tiles, NULL);
}

// A prefill adds exp(sink - maximum) to the sum at the end, and leaves the maximum alone. That
// overflows in a row of padding with a finite mask. The output is still zero, as it should be.
static void add_sink_last(r10_row *row) {
  r10_score(row);
  const float largest = r12_largest(row, 0, row->of.keys);
  if (largest > -INFINITY && row->total.largest - largest > 88.73f)
    karat_store(&row->call->outputs[1], karat_query_row(row->all, row->query), INFINITY);
}

BLIND_RUN(sink_joins_in_the_epilogue_and_overflows) {
  return r10_redo(call,
                  karat_has_input(call, 5) && call->outputs[1].data && r12_queries(call) >= 16,
                  add_sink_last, NULL);
}
