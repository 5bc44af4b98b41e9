// RAND-5 without a division for each value. With words of n bits and m = (2^n - 1) / range, the
// high half of x * m is x / range or one less. So the remainder that it leaves is at most one range
// too large, and then taking the range off makes it smaller; otherwise that wraps, and makes it
// larger.
#include "accelerated/neon/random/batch.h"
#include "accelerated/neon/vector.h"

static void reduce_32(const uint32_t *words, int count, uint32_t least, uint32_t range,
                      uint32_t *values) {
  const uint32x4_t reciprocal = vdupq_n_u32(UINT32_MAX / range), ranges = vdupq_n_u32(range);
  for (int i = 0; i < count; i += WORDS) {
    const uint32x4_t x = vld1q_u32(words + i);
    const uint64x2_t first = vmull_u32(vget_low_u32(x), vget_low_u32(reciprocal));
    const uint64x2_t second = vmull_high_u32(x, reciprocal);
    const uint32x4_t quotient =
        vuzp2q_u32(vreinterpretq_u32_u64(first), vreinterpretq_u32_u64(second));
    const uint32x4_t rest = vmlsq_u32(x, quotient, ranges);
    vst1q_u32(values + i, vdupq_n_u32(least) + vminq_u32(rest, rest - ranges));
  }
}

// Scalar, since NEON cannot multiply 64-bit lanes.
static void reduce_64(const uint32_t *words, int count, uint64_t least, uint64_t range,
                      uint64_t *values) {
  const uint64_t reciprocal = UINT64_MAX / range;
  for (int i = 0; i < count; i += 2) {
    uint64_t x;
    memcpy(&x, words + i, sizeof x);  // RAND-4: the first word is the low one.
    const uint64_t rest = x - (uint64_t)((__uint128_t)x * reciprocal >> 64) * range;
    *values++ = least + (rest < range ? rest : rest - range);
  }
}

void karat_neon_integers(const karat_neon_batch *batch, const karat_random_params *params,
                         void *values) {
  uint32_t words[BATCH * WORDS];
  karat_neon_philox(batch, words);
  const uint64_t least = (uint64_t)params->minval, range = (uint64_t)params->maxval - least;
  if (params->dtype == KARAT_I32) {
    reduce_32(words, batch->count * WORDS, (uint32_t)least, (uint32_t)range, values);
  } else {
    reduce_64(words, batch->count * WORDS, least, range, values);
  }
}
