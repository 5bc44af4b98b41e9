// Arithmetic in f16 on a CPU that can only convert it. An operation in f32, rounded to f16, is the
// operation in f16 (GEN-1).
#include "accelerated/neon/winograd/widened.h"

static inline vector rounded(vector x) { return from_half(to_half(x)); }
static inline vector add(vector a, vector b) { return rounded(vaddq_f32(a, b)); }
static inline vector subtract(vector a, vector b) { return rounded(vsubq_f32(a, b)); }
static inline vector multiply(vector a, vector b) { return rounded(vmulq_f32(a, b)); }

static inline vector accumulate(vector sum, vector u, element v) {
  return add(sum, multiply(u, vdupq_n_f32(v)));
}

#include "accelerated/neon/winograd/channel_sum.h"
#include "accelerated/neon/winograd/transforms.h"

const karat_neon_transforms karat_neon_transforms_emulated = {"emulated half", LANES,
                                                              transform_input, transform_output};
const karat_neon_channel_sum karat_neon_sum_emulated = {LANES, sum_channels};
