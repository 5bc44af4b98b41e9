// Four lanes that are stored as f16 and held as f32.
#ifndef KARAT_ACCELERATED_NEON_WINOGRAD_WIDENED_H_
#define KARAT_ACCELERATED_NEON_WINOGRAD_WIDENED_H_

#include "accelerated/neon/vector.h"

typedef float16_t element;
typedef float32x4_t vector;
#define LANES 4

static inline vector load(const element *from) { return vcvt_f32_f16(vld1_f16(from)); }
static inline void store(element *to, vector x) { vst1_f16(to, vcvt_f16_f32(x)); }
static inline vector constant(double entry) { return vdupq_n_f32((element)entry); }

#endif  // KARAT_ACCELERATED_NEON_WINOGRAD_WIDENED_H_
