// Arithmetic in f16, eight lanes at a time. Only this file is compiled for ARMv8.2's half
// instructions, and it is called only where the CPU has them.
#include "accelerated/neon/vector.h"

typedef float16_t element;
typedef float16x8_t vector;
#define LANES 8

static inline vector load(const element *from) { return vld1q_f16(from); }
static inline void store(element *to, vector x) { vst1q_f16(to, x); }
static inline vector constant(double entry) { return vdupq_n_f16((element)entry); }
static inline vector add(vector a, vector b) { return vaddq_f16(a, b); }
static inline vector subtract(vector a, vector b) { return vsubq_f16(a, b); }
static inline vector multiply(vector a, vector b) { return vmulq_f16(a, b); }

// WINO-7 rounds twice, so this is not FMLA.
static inline vector accumulate(vector sum, vector u, element v) {
  return add(sum, vmulq_n_f16(u, v));
}

#include "accelerated/neon/winograd/channel_sum.h"
#include "accelerated/neon/winograd/transforms.h"

const karat_neon_transforms karat_neon_transforms_native = {"native half", LANES, transform_input,
                                                            transform_output};
const karat_neon_channel_sum karat_neon_sum_native = {LANES, sum_channels};
