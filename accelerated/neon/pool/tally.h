// Four outputs of pooling, from their first tap to their store.
#ifndef KARAT_ACCELERATED_NEON_POOL_TALLY_H_
#define KARAT_ACCELERATED_NEON_POOL_TALLY_H_

#include <math.h>

#include "accelerated/neon/pool/sheet.h"
#include "accelerated/neon/vector.h"

typedef struct tally {
  float32x4_t value;
  int64x2_t places[2];  // Of each maximum, from its window's first tap.
} tally;

// POOL-6 starts from +0. These are also the results of an empty window (POOL-8).
SPECIALISED tally empty_tally(variant form) {
  return (tally){vdupq_n_f32(form.kind == AVERAGE ? 0.0f : -INFINITY),
                 {vdupq_n_s64(0), vdupq_n_s64(0)}};
}

// Takes in the next tap of each window.
SPECIALISED void take(variant form, tally *four, float32x4_t taps, int64_t place) {
  const float32x4_t before = four->value;
  // FMAX is POOL-4's maximum, for NaNs and zeros too.
  four->value = form.kind == AVERAGE ? vaddq_f32(before, taps) : vmaxq_f32(before, taps);
  if (form.kind != INDEXED_MAXIMUM) return;

  // POOL-5: the index moves when the maximum's bits change, unless that is a NaN already.
  const uint32x4_t same =
      vceqq_u32(vreinterpretq_u32_f32(before), vreinterpretq_u32_f32(four->value));
  const uint32x4_t moves = vbicq_u32(vceqq_f32(before, before), same);
  const uint32x4x2_t doubled = vzipq_u32(moves, moves);
  UNROLLED for (int half = 0; half < 2; half++) {
    four->places[half] =
        vbslq_s64(vreinterpretq_u64_u32(doubled.val[half]), vdupq_n_s64(place), four->places[half]);
  }
}

// POOL-6. ARMv7 has no vector division, and does it lane by lane.
SPECIALISED void divide(const sheet *outputs, tally *fours, int vectors) {
  if (outputs->has_reciprocal) {
    UNROLLED for (int i = 0; i < vectors; i++) {
      fours[i].value = vmulq_n_f32(fours[i].value, outputs->scale);
    }
  } else {
    UNROLLED for (int i = 0; i < vectors; i++) fours[i].value /= vdupq_n_f32(outputs->scale);
  }
}

// Where the lanes of a vector are, from its first. With fewer than four, the last one repeats.
typedef struct spread {
  ptrdiff_t input[LANES], output[LANES];
  int64_t place[LANES];
} spread;

SPECIALISED spread spread_of(series lanes) {
  spread apart;
  UNROLLED for (int i = 0; i < LANES; i++) {
    const ptrdiff_t lane = i < lanes.count ? i : lanes.count - 1;
    apart.input[i] = lane * lanes.input;
    apart.output[i] = lane * lanes.output;
    apart.place[i] = lane * lanes.place;
  }
  return apart;
}

SPECIALISED void store_values(karat_dtype dtype, void *first, const spread *apart, bool adjacent,
                              float32x4_t values) {
  if (adjacent) {
    store_four(dtype, first, values);
  } else if (dtype == KARAT_F32) {
    float *elements = first;
    UNROLLED for (int i = 0; i < LANES; i++) elements[apart->output[i]] = values[i];
  } else {
    const uint16x4_t bits = narrow(dtype, values);
    uint16_t *elements = first;
    UNROLLED for (int i = 0; i < LANES; i++) elements[apart->output[i]] = bits[i];
  }
}

// The first of the four windows starts at `place`.
SPECIALISED void store_indices(int64_t *first, const spread *apart, bool adjacent,
                               const tally *four, int64_t place) {
  UNROLLED for (int i = 0; i < LANES; i += 2) {
    const int64x2_t starts = vdupq_n_s64(place) + (int64x2_t){apart->place[i], apart->place[i + 1]};
    const int64x2_t indices = starts + four->places[i / 2];
    if (adjacent) {
      vst1q_s64(first + i, indices);
    } else {
      first[apart->output[i]] = indices[0];
      first[apart->output[i + 1]] = indices[1];
    }
  }
}

#endif  // KARAT_ACCELERATED_NEON_POOL_TALLY_H_
