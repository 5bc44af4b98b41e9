// What computes in f32: all of the precision `f32`, and the filter transform of every precision.
#include "accelerated/neon/vector.h"

typedef float element;
typedef float32x4_t vector;
#define LANES 4

static inline vector load(const element *from) { return vld1q_f32(from); }
static inline void store(element *to, vector x) { vst1q_f32(to, x); }
static inline vector constant(double entry) { return vdupq_n_f32((float)entry); }
static inline vector add(vector a, vector b) { return vaddq_f32(a, b); }
static inline vector subtract(vector a, vector b) { return vsubq_f32(a, b); }
static inline vector multiply(vector a, vector b) { return vmulq_f32(a, b); }
static inline vector accumulate(vector sum, vector u, element v) { return vfmaq_n_f32(sum, u, v); }

#include "accelerated/neon/winograd/channel_sum.h"
#include "accelerated/neon/winograd/transforms.h"

const karat_neon_transforms karat_neon_transforms_f32 = {"f32 vectors", LANES, transform_input,
                                                         transform_output};
const karat_neon_channel_sum karat_neon_sum_f32 = {LANES, sum_channels};

// Unlike the other transforms' sums, those of WINO-5 start with +0.
SPECIALISED vector dot_from_zero(const double entries[3], const vector xs[3]) {
  vector sum = constant(0);
  UNROLLED for (int i = 0; i < 3; i++) sum = plus_times(sum, entries[i], xs[i]);
  return sum;
}

SPECIALISED void transform_filter(karat_dtype dtype, grid from, grid to) {
  vector sums[6][3];
  UNROLLED for (int x = 0; x < 3; x++) {
    vector column[3];
    UNROLLED for (int y = 0; y < 3; y++) {
      column[y] = load_four(dtype, from.first + y * from.row + x * from.column);
    }
    UNROLLED for (int r = 0; r < 6; r++) sums[r][x] = dot_from_zero(karat_winograd_g[r], column);
  }
  UNROLLED for (int r = 0; r < 6; r++) {
    UNROLLED for (int c = 0; c < 6; c++) {
      store_four(dtype, to.first + r * to.row + c * to.column,
                 dot_from_zero(karat_winograd_g[c], sums[r]));
    }
  }
}

void karat_neon_transform_filter(karat_dtype dtype, const grid *weights, const grid *tile) {
  if (dtype == KARAT_F32) {
    transform_filter(KARAT_F32, *weights, *tile);
  } else {
    transform_filter(KARAT_F16, *weights, *tile);
  }
}
