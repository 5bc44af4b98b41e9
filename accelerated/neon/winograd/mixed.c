// The channel sum of the precision `f32_f16`: fma in f32 on stored halves, rounded once at the end.
#include "accelerated/neon/winograd/widened.h"

static inline vector accumulate(vector sum, vector u, element v) { return vfmaq_n_f32(sum, u, v); }

#include "accelerated/neon/winograd/channel_sum.h"

const karat_neon_channel_sum karat_neon_sum_mixed = {LANES, sum_channels};
