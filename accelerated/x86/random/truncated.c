// Truncated normals. Every group gets its first block; the one in six that is then short of values
// goes on a list, and that list gets its next blocks, so that no lane idles.
#include "accelerated/x86/random/distributions.h"

// For each set of kept words, the shuffle that moves them to the front.
#define KEPT_AT(set, bit) (((set) >> (bit)&1) ? 0x03020100U + 0x04040404U * (bit) : 0)
#define BELOW(set, bit) \
  (((set)&1 & ((bit) > 0)) + ((set) >> 1 & ((bit) > 1)) + ((set) >> 2 & ((bit) > 2)))
#define TAKEN(set, bit, place) (BELOW(set, bit) == (place) ? KEPT_AT(set, bit) : 0)
#define PLACE(set, place) \
  (TAKEN(set, 0, place) | TAKEN(set, 1, place) | TAKEN(set, 2, place) | TAKEN(set, 3, place))
#define PACKING(set) \
  { PLACE(set, 0), PLACE(set, 1), PLACE(set, 2), PLACE(set, 3) }
#define FOUR_PACKINGS(set) PACKING(set), PACKING((set) + 1), PACKING((set) + 2), PACKING((set) + 3)
_Alignas(16) static const uint32_t packings[16][4] = {FOUR_PACKINGS(0), FOUR_PACKINGS(4),
                                                      FOUR_PACKINGS(8), FOUR_PACKINGS(12)};

// The normals of one more block for each group on a list, which has room for a last whole batch.
static void draw(const fill *job, counter base, uint32_t spacing, const uint32_t *list,
                 int64_t count, chunk *values) {
  const words order = lane_order();
  const bool carries = (uint32_t)base > UINT32_MAX - CHUNK * spacing;
  for (int64_t i = 0; i < count; i += LANES) {
    const words offsets = permute((words)load(list + i), order) * spacing;
    char *to = (char *)values + i * GROUP;
    if (carries) {
      put_blocks(encrypt(&job->rounds, counters_at(base, offsets, true)), to);
    } else {
      put_blocks(encrypt(&job->rounds, counters_at(base, offsets, false)), to);
    }
  }
  make_normals(job->dtype, values->vectors, (count + LANES - 1) / LANES * 4);
}

// A bit for each word that is part of a value below 2 in magnitude: one whose exponent has no top
// bit.
static inline uint32_t kept_words(__m128i group, bool wide) {
  const __m128i tops = wide ? _mm_shuffle_epi32(group, _MM_SHUFFLE(3, 3, 1, 1)) : group;
  return 15 ^ (uint32_t)_mm_movemask_ps((__m128)_mm_slli_epi32(tops, 1));
}

static inline __m128i packed(__m128i group, uint32_t kept) {
  return _mm_shuffle_epi8(group, _mm_load_si128((const __m128i *)packings[kept]));
}

void ISA(karat_x86_truncated_normals)(const fill *job, int64_t first, int64_t groups,
                                      chunk *values) {
  const bool wide = job->dtype == KARAT_F64;
  const uint32_t spacing = KARAT_RESERVED_PER_VALUE / (wide ? 2 : 1);
  counter base = job->start + (counter)first * spacing;
  uint32_t list[CHUNK];
  for (uint32_t i = 0; i < CHUNK; i++) list[i] = i;
  draw(job, base, spacing, list, groups, values);

  __m128i *output = (__m128i *)values;
  int64_t count = 0;
  for (uint32_t i = 0; i < groups; i++) {
    list[count] = i;
    count += kept_words(output[i], wide) != 15;
  }
  while (count > 0) {
    chunk more;
    draw(job, ++base, spacing, list, count, &more);
    const int64_t drawn = count;
    count = 0;
    for (int64_t i = 0; i < drawn; i++) {
      // What is kept of the group so far, then of the new block, then words that are never kept.
      const __m128i old = output[list[i]], next = ((const __m128i *)&more)[i];
      const uint32_t kept_old = kept_words(old, wide), kept_next = kept_words(next, wide);
      const int had = __builtin_popcount(kept_old), has = had + __builtin_popcount(kept_next);
      const __m128i places = _mm_setr_epi32(0, 1, 2, 3);
      const __m128i moved = (__m128i)_mm_permutevar_ps((__m128)packed(next, kept_next),
                                                       _mm_sub_epi32(places, _mm_set1_epi32(had)));
      const __m128i joined = _mm_blendv_epi8(moved, packed(old, kept_old),
                                             _mm_cmplt_epi32(places, _mm_set1_epi32(had)));
      output[list[i]] = _mm_or_si128(joined, _mm_cmpgt_epi32(places, _mm_set1_epi32(has - 1)));
      list[count] = list[i];
      count += has < 4;
    }
  }
}
