// The instructions with which distributions.h computes in f64.
#include "accelerated/neon/vector.h"

typedef double real;
typedef float64x2_t reals;
typedef int64x2_t integers;
typedef uint64x2_t masks;

#define FRACTION_BITS 52
#define TERMS(name) karat_##name##_f64_terms

static inline reals load(const real *from) { return vld1q_f64(from); }
static inline void store(real *to, reals x) { vst1q_f64(to, x); }
static inline reals splat(real x) { return vdupq_n_f64(x); }
static inline reals to_reals(integers x) { return vcvtq_f64_s64(x); }
static inline reals fused(reals a, reals b, reals c) { return vfmaq_f64(c, a, b); }
static inline reals root(reals x) { return vsqrtq_f64(x); }
static inline reals larger(reals a, reals b) { return vmaxq_f64(a, b); }
static inline masks at_least_in_size(reals a, reals b) { return vcageq_f64(a, b); }
static inline reals either(masks mask, reals a, reals b) { return vbslq_f64(mask, a, b); }
static inline reals evens(reals a, reals b) { return vuzp1q_f64(a, b); }
static inline reals odds(reals a, reals b) { return vuzp2q_f64(a, b); }
static inline void store_pairs(real *to, reals a, reals b) {
  const float64x2x2_t pairs = {{a, b}};
  vst2q_f64(to, pairs);
}

// The first word of each pair is the high one.
static inline reals uniforms_of(uint32x4_t block) {
  const masks bits = vreinterpretq_u64_u32(vrev64q_u32(block));
  return vcvtq_n_f64_u64(bits & vdupq_n_u64((UINT64_C(1) << FRACTION_BITS) - 1), FRACTION_BITS);
}

static inline reals angle_of(reals v) { return splat(0x1.921fb54442d18p+2) * v; }

#include "accelerated/neon/random/distributions.h"

const karat_neon_distributions karat_neon_distributions_f64 = {uniform, normal, truncated_normal};
