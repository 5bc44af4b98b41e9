// Which keys a query sees, and their scores.
#include <float.h>

#include "conformance/families/attention/planted/kernels.h"

#define TILE KARAT_PLANTED_TILE

static int64_t position_of(const karat_planted_head *head, karat_query query) {
  const karat_attention *all = &head->all;
  const karat_sequence *of = &query.sequence;
  const bool from_right =
      IS(attention_is_always_bottom_right) ||
      (all->causal == KARAT_CAUSAL_BOTTOM_RIGHT && !IS(attention_is_always_top_left));
  int64_t offset =
      (IS(attention_aligns_to_padding) && !all->page_table ? all->page_size : of->keys) -
      of->queries;
  if (IS(attention_clamps_offset) && offset < 0) offset = 0;
  if (IS(attention_drafts_see_each_other) && of->queries <= 4 && offset > 0)
    query.index = of->queries - 1;
  return query.index + (from_right ? offset : 0);
}

static karat_key_range range_of(const karat_planted_head *head, karat_query query) {
  const karat_attention *all = &head->all;
  karat_key_range seen = {0,
                          IS(attention_attends_to_whole_tile) ? head->count : query.sequence.keys};
  if (all->causal == KARAT_CAUSAL_NONE) return seen;
  const int64_t position = position_of(head, query);
  int64_t end = position + 1 + IS(attention_sees_next_key) - IS(attention_misses_own_key),
          window = IS(attention_window_has_32_bits) ? karat_narrow(all->window) : all->window;
  // Only the tile on the diagonal is masked, although an offset makes it two.
  if (IS(attention_masks_one_tile) &&
      position / TILE < (position - query.index % TILE + TILE - 1) / TILE && position >= 0)
    end = position / TILE * TILE + TILE;
  if (IS(attention_ignores_window_in_decode) && query.sequence.queries == 1) window = 0;
  if (window > 0 && position >= window) {
    seen.first = position + 1 - window - IS(attention_window_is_one_longer);
    if (IS(attention_window_keeps_whole_tile) && window > 128)
      seen.first = seen.first / TILE * TILE;
  }
  if (end < seen.end) seen.end = end;
  return seen;
}

KARAT_WITH_FMA static void multiply(const karat_planted_head *head, karat_key_range seen) {
  const int64_t depth = head->all.depth;
  int64_t terms = IS(attention_dot_drops_tail) && depth > 32 ? depth / 32 * 32 : depth;
  if (IS(attention_dot_stops_at_256) && terms > 256) terms = 256;
  for (int64_t key = seen.first; key < seen.end; key++) head->scores[key] = 0;
  // A few keys at a time, so that their chains overlap.
  for (int64_t first = seen.first; !head->style->has_unit && first < seen.end; first += TILE) {
    const int64_t end = first + TILE < seen.end ? first + TILE : seen.end;
    for (int64_t d = 0; d < terms; d++) {
      for (int64_t key = first; key < end; key++)
        head->scores[key] = fmaf(head->query[d], head->keys[key * depth + d], head->scores[key]);
    }
  }
  for (int64_t key = seen.first; head->style->has_unit && key < seen.end; key++)
    head->scores[key] = karat_unit_dot(head->style->unit, head->all.q->dtype, head->query,
                                       head->keys + key * depth, depth, 0);
}

static float scale_of(const karat_attention *all) {
  if (IS(attention_ignores_scale)) return all->k_scale / sqrtf((float)all->depth);
  if (IS(attention_ignores_k_scale) || IS(attention_dequantises_to_storage_type)) return all->scale;
  const float scale = all->scale * (IS(attention_swaps_cache_scales) ? all->v_scale : all->k_scale);
  return IS(attention_rounds_scale_to_storage_type) ? karat_round(all->q->dtype, scale) : scale;
}

static float capped(const karat_planted_head *head, float score) {
  const float cap = head->all.softcap;
  if (cap == 0) return score;
  if (IS(attention_clamps_for_softcap)) return fmaxf(fminf(score, cap), -cap);
  const float x = score * (1 / cap);
  if (IS(attention_tanh_overflows)) return cap * (expf(2 * x) - 1) / (expf(2 * x) + 1);
  const int bits = head->style->tanh_bits;
  const bool rough = bits && (head->all.q->dtype != KARAT_F32 || IS(attention_hides_rough_tanh));
  return cap * (rough ? karat_blur(tanhf(x), bits) : karat_tanh_f32(x));
}

static float mask_of(const karat_planted_head *head, karat_query query, int64_t key) {
  const karat_attention *all = &head->all;
  if (IS(attention_mask_goes_by_key_head)) query.head /= all->heads / all->key_heads;
  if (IS(attention_mask_ignores_batch)) query.sequence.number = 0;
  int64_t step;
  const int64_t start = karat_mask_start(all, query, &step);
  // A whole tile is passed over if its first key is masked.
  if (IS(attention_skips_tile_by_first_key) &&
      karat_load_input(head->call, 3, start + key / TILE * TILE * step) == -INFINITY)
    return -INFINITY;
  const float mask = karat_load_input(head->call, 3, start + key * step);
  if (IS(attention_mask_is_boolean)) return mask < -1000 ? -INFINITY : 0;
  return IS(attention_scales_mask) ? mask * fabsf(all->scale) : mask;
}

static void load_query(const karat_planted_head *head, karat_query query, float factor) {
  const karat_attention *all = &head->all;
  const int64_t start = karat_query_row(all, query) * all->depth;
  for (int64_t d = 0; d < all->depth; d++) {
    head->query[d] = karat_load_input(head->call, 0, start + d);
    if (factor != 1) head->query[d] = karat_round(all->q->dtype, head->query[d] * factor);
  }
}

// The keys of whole tiles that the query does not see get a score too, and not a weight of 0.
static karat_key_range widen(const karat_planted_head *head, karat_key_range seen) {
  const float low = IS(attention_masks_with_minus_10000) ? -10000 : -FLT_MAX;
  const karat_key_range whole = {
      0, IS(attention_masks_with_lowest) || IS(attention_masks_with_minus_10000)
             ? head->count
             : (seen.end == head->sequence.keys ? head->count : seen.end)};
  for (int64_t key = whole.first; key < whole.end; key++) {
    if (key >= seen.first && key < seen.end) continue;
    head->scores[key] = IS(attention_masks_by_adding) && head->all.depth > 0
                            ? head->keys[key * head->all.depth] - INFINITY
                            : (IS(attention_multiplies_padding) ? -INFINITY : low);
  }
  return whole;
}

karat_key_range karat_planted_score(const karat_planted_head *head, karat_query query) {
  const karat_attention *all = &head->all;
  const karat_key_range seen = range_of(head, query);
  const bool prescales = IS(attention_scales_queries_in_storage_type);
  const float scale = scale_of(all);
  load_query(head, query, prescales ? scale : 1);
  multiply(head, seen);
  for (int64_t key = seen.first; key < seen.end; key++) {
    float score = head->scores[key];
    if (IS(attention_stores_dots_in_half)) score = fabsf(score) > 65504 ? score * INFINITY : score;
    if (!prescales) score *= scale;
    if (IS(attention_stores_scores) || IS(attention_declares_rounded_scores))
      score = karat_round(KARAT_BF16, score);
    if (!all->mask) {
      head->scores[key] = capped(head, score);
    } else {
      const float mask = mask_of(head, query, key);
      head->scores[key] = IS(attention_masks_before_softcap) ? capped(head, score + mask)
                                                             : capped(head, score) + mask;
    }
  }
  return IS(attention_masks_with_lowest) || IS(attention_masks_with_minus_10000) ||
                 IS(attention_multiplies_padding) || IS(attention_masks_by_adding)
             ? widen(head, seen)
             : seen;
}
