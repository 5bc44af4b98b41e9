// requantize() of convolution.h. The two exact roundings are done in f64, where an fma sees the
// whole product of an i32 and an f32.
#include "accelerated/cpu/convolution/convolution.h"

#define INTEGER_SHIFT 0x1.8p52  // Adding it rounds to an integer.

typedef float half_floats __attribute__((vector_size(VECTOR / 2)));

static inline doubles all(double value) { return (doubles){0} + value; }

// Of two that are as near, the even one. A product too large for that saturates anyway.
static inline doubles nearest(doubles x, doubles factor) {
  return fused_doubles(x, factor, all(INTEGER_SHIFT)) - INTEGER_SHIFT;
}

static inline doubles with_ties_up(doubles x, doubles factor) {
  const doubles even = nearest(x, factor);
  const signed_longs tie = fused_doubles(x, factor, -0.5 - even) >= 0;
  return even + (doubles)(tie & (signed_longs)all(1));
}

static inline void to_doubles(floats lanes, doubles both[2]) {
  both[0] = doubles_of_floats(low_half((words)lanes));
  both[1] = doubles_of_floats(high_half((words)lanes));
}

// PROD-9's 2^-h. From h = 64 on, the result is 0 as it is for any larger h.
static floats second_factor(floats multipliers) {
  const words exponents = (words)magnitude(multipliers) >> 23;
  return (floats)(least(most(exponents + 1, splat_word(127 - 64)), splat_word(127)) << 23);
}

SPECIALISED void round_vectors(karat_rounding rounding, const convolution *job, floats multipliers,
                               int64_t pixels, float *sums) {
  const int32_t zero_point = (int32_t)job->call->params.conv.output_zero_point;
  const floats lowest = splat((float)(INT8_MIN - zero_point)),
               highest = splat((float)(INT8_MAX - zero_point));
  const int64_t pitch = job->sums_pitch;
  doubles first[2], second[2];
  to_doubles(multipliers, first);
  to_doubles(second_factor(multipliers), second);
  for (int i = 0; rounding == KARAT_ROUNDING_DOUBLE && i < 2; i++) {
    first[i] /= second[i];
    second[i] *= 1 + 0x1p-40;  // It moves ties away from zero, and nothing else in 32 bits.
  }
  for (; pixels > 0; pixels--, sums += pitch) {
    floats y = to_floats((ints)load(sums)) * multipliers;
    if (rounding != KARAT_ROUNDING_FLOAT) {
      halves parts[2];
      UNROLLED for (int i = 0; i < 2; i++) {
        halves x;
        memcpy(&x, sums + i * LANES / 2, sizeof x);
        doubles t = with_ties_up(doubles_of_ints(x), first[i]);
        if (rounding == KARAT_ROUNDING_DOUBLE) t = nearest(t, second[i]);
        parts[i] = (halves) __builtin_convertvector(t, half_floats);
      }
      y = (floats)join_halves(parts[0], parts[1]);
    }
    y = lower(higher(unless(is_nan(y), y), lowest), highest);
    store(sums, (floats)((ints)nearest_whole(y) + zero_point));
  }
}

void requantize(const convolution *job, int64_t filter, int64_t count, int64_t pixels,
                float *sums) {
  const float *multipliers = (const float *)shared_at(job, job->offsets.multipliers) + filter;
  UNROLLED for (karat_rounding each = KARAT_ROUNDING_FLOAT; each <= KARAT_ROUNDING_DOUBLE; each++) {
    for (int64_t at = 0; each == job->call->params.conv.rounding && at < count; at += LANES)
      round_vectors(each, job, load(multipliers + at), pixels, sums + at);
  }
}
