// The instructions with which distributions.h computes in f32.
#include "accelerated/neon/vector.h"

typedef float real;
typedef float32x4_t reals;
typedef int32x4_t integers;
typedef uint32x4_t masks;

#define FRACTION_BITS 23
#define TERMS(name) karat_##name##_f32_terms

static inline reals load(const real *from) { return vld1q_f32(from); }
static inline void store(real *to, reals x) { vst1q_f32(to, x); }
static inline reals splat(real x) { return vdupq_n_f32(x); }
static inline reals to_reals(integers x) { return vcvtq_f32_s32(x); }
static inline reals fused(reals a, reals b, reals c) { return vfmaq_f32(c, a, b); }
static inline reals root(reals x) { return vsqrtq_f32(x); }
static inline reals larger(reals a, reals b) { return vmaxq_f32(a, b); }
static inline masks at_least_in_size(reals a, reals b) { return vcageq_f32(a, b); }
static inline reals either(masks mask, reals a, reals b) { return vbslq_f32(mask, a, b); }
static inline reals evens(reals a, reals b) { return vuzp1q_f32(a, b); }
static inline reals odds(reals a, reals b) { return vuzp2q_f32(a, b); }
static inline void store_pairs(real *to, reals a, reals b) {
  const float32x4x2_t pairs = {{a, b}};
  vst2q_f32(to, pairs);
}

static inline reals uniforms_of(uint32x4_t block) {
  return vcvtq_n_f32_u32(block & vdupq_n_u32(0x7fffff), FRACTION_BITS);
}

static inline reals angle_of(reals v) {
  return fused(v, splat(0x1.921fb6p+2f), v * splat(-0x1.777a5cp-23f));
}

#include "accelerated/neon/random/distributions.h"

const karat_neon_distributions karat_neon_distributions_f32 = {uniform, normal, truncated_normal};
