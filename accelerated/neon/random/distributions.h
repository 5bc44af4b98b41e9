// The floating-point distributions, written once for f32.c and f64.c. In either type one block
// gives one vector, which is one group. The file that includes this defines:
//
//   real, reals, integers, masks    a number; vectors of them, and of signed and unsigned integers
//   FRACTION_BITS, TERMS(name)      the format, and its constants in coefficients.h
//   load, store, splat, to_reals    moves and conversions
//   fused, root, larger             a * b + c, sqrt and the maximum
//   at_least_in_size, either        |a| >= |b|, and mask ? a : b
//   evens, odds, store_pairs        between pairs and their members
//   uniforms_of, angle_of           RAND-6, and the angle of RAND-7
#ifndef KARAT_ACCELERATED_NEON_RANDOM_DISTRIBUTIONS_H_
#define KARAT_ACCELERATED_NEON_RANDOM_DISTRIBUTIONS_H_

#include "accelerated/neon/random/batch.h"
#include "reference/numerics/coefficients.h"

#define GROUP ((ptrdiff_t)(sizeof(reals) / sizeof(real)))
#define COUNT(terms) ((int)(sizeof(terms) / sizeof *(terms)))
#define LIMIT 2  // RAND-10.

SPECIALISED reals polynomial(const real *terms, int count, reals x) {
  reals sum = splat(terms[0]);
  UNROLLED for (int i = 1; i < count; i++) sum = fused(sum, x, splat(terms[i]));
  return sum;
}

// RAND-8. Taking the bits of sqrt(1/2) from those of x leaves e in the exponent's field.
SPECIALISED reals logarithm(reals x) {
  const integers exponent =
      ((integers)x - (integers)splat((real)0x1.6a09e667f3bcdp-1)) >> FRACTION_BITS;
  const reals e = to_reals(exponent);
  const reals f = (reals)((masks)x - ((masks)exponent << FRACTION_BITS)) - splat(1);
  const reals rest = polynomial(TERMS(log), COUNT(TERMS(log)), f);
  return fused(e, splat(TERMS(ln2)[0]), f) + fused(rest, f * f, e * splat(TERMS(ln2)[1]));
}

// Negates the lanes in which bit 1 of `quadrant` is set.
static inline reals negated_in(masks quadrant, reals x) {
  return (reals)((masks)x ^ (quadrant >> 1 << (8 * sizeof(real) - 1)));
}

// RAND-9. Adding M leaves k in the low bits of the sum.
SPECIALISED void sine_and_cosine(reals angle, reals *sine, reals *cosine) {
  const real *half_pi = TERMS(half_pi);
  const reals m = splat((real)(UINT64_C(3) << (FRACTION_BITS - 1))), one = splat(1);
  const reals rounded = fused(angle, splat(TERMS(two_over_pi)[0]), m), k = rounded - m;
  const reals a = fused(-k, splat(half_pi[0]), angle), r = fused(-k, splat(half_pi[1]), a);
  const reals low = fused(-k, splat(half_pi[2]), fused(-k, splat(half_pi[1]), a - r));
  const reals z = r * r, n = splat((real)-0.5) * r, head = fused(n, r, one);
  const reals s = r + fused(r * z, polynomial(TERMS(sin), COUNT(TERMS(sin)), z), low);
  const reals c = head + fused(z * z, polynomial(TERMS(cos), COUNT(TERMS(cos)), z),
                               fused(-r, low, fused(n, r, one - head)));

  const masks quadrant = (masks)rounded, odd = (masks)((quadrant & 1) != 0);
  *sine = negated_in(quadrant, either(odd, c, s));
  *cosine = negated_in(quadrant + 1, either(odd, s, c));
}

static void uniform(const karat_neon_batch *batch, int shift, void *values) {
  uint32_t words[BATCH * WORDS];
  karat_neon_philox(batch, words);
  for (ptrdiff_t at = 0, count = batch->count; at < count; at += STEP) {
    UNROLLED for (ptrdiff_t i = 0; i < STEP; i++) {
      const uint32x4_t block = vshlq_u32(vld1q_u32(words + (at + i) * WORDS), vdupq_n_s32(shift));
      store((real *)values + (at + i) * GROUP, uniforms_of(block));
    }
  }
}

// RAND-7. Two blocks give a vector of U and a vector of V.
static void normal(const karat_neon_batch *batch, void *values) {
  uint32_t words[BATCH * WORDS];
  karat_neon_philox(batch, words);
  for (ptrdiff_t at = 0, count = batch->count; at < count; at += 2) {
    const reals first = uniforms_of(vld1q_u32(words + at * WORDS));
    const reals second = uniforms_of(vld1q_u32(words + (at + 1) * WORDS));
    const reals x = larger(evens(first, second), splat((real)1e-7));
    const reals radius = root(splat(-2) * logarithm(x));
    reals sine, cosine;
    sine_and_cosine(angle_of(odds(first, second)), &sine, &cosine);
    store_pairs((real *)values + at * GROUP, sine * radius, cosine * radius);
  }
}

static inline bool has_reject(const real *group) {
  return vmaxvq_u32((uint32x4_t)at_least_in_size(load(group), splat(LIMIT))) != 0;
}

// Closes the gaps that a group's rejects leave, and tops it up from its next candidates. Any place
// that is still open gets a reject again.
static void top_up(real *group, const real *candidates) {
  real kept[2 * GROUP];
  store(kept, splat(LIMIT));
  int count = 0;
  UNROLLED for (int i = 0; i < 2 * GROUP; i++) {
    const real z = i < GROUP ? group[i] : candidates[i - GROUP];
    kept[count] = z;
    count += z > -LIMIT && z < LIMIT;
  }
  store(group, load(kept));
}

// RAND-10. Most groups are full after their first block. The others are packed into a smaller batch
// for their next one, so that no lane waits for a neighbour.
static void truncated_normal(const karat_neon_batch *batch, void *values) {
  real *groups = values, candidates[BATCH * GROUP];
  normal(batch, groups);
  int open[BATCH], count = 0;
  for (int i = 0; i < batch->count; i++) {
    open[count] = i;
    count += has_reject(groups + i * GROUP);
  }
  karat_neon_batch retry;
  retry.stream = batch->stream;
  for (uint32_t block = 1; count > 0; block++) {
    retry.count = whole_steps(count);
    for (int i = 0; i < retry.count; i++)
      retry.offsets[i] = i < count ? batch->offsets[open[i]] + block : 0;
    normal(&retry, candidates);
    const int tried = count;
    count = 0;
    for (int i = 0; i < tried; i++) {
      real *group = groups + open[i] * GROUP;
      top_up(group, candidates + i * GROUP);
      open[count] = open[i];
      count += has_reject(group);
    }
  }
}

#endif  // KARAT_ACCELERATED_NEON_RANDOM_DISTRIBUTIONS_H_
