// What pooling and Winograd need of f32, f16 and bf16, beyond accelerated/cpu/elements.h.
#ifndef KARAT_ACCELERATED_X86_ELEMENTS_H_
#define KARAT_ACCELERATED_X86_ELEMENTS_H_

#include "accelerated/cpu/elements.h"

static inline floats round_to_half(floats lanes) {
  return widen(KARAT_F16, narrow(KARAT_F16, lanes));
}

// Elements that lie a fixed distance apart, or are too few to fill a vector.
typedef struct scattering {
  int64_t count;
  int64_t offsets[LANES];  // In bytes. Spare lanes repeat the last, and so stay in the tensor.
} scattering;

static inline scattering scattering_of(int64_t count, int64_t pitch) {
  scattering lanes = {.count = count};
  for (int i = 0; i < LANES; i++) lanes.offsets[i] = smaller(i, count - 1) * pitch;
  return lanes;
}

SPECIALISED floats gather_as(karat_dtype dtype, const char *from, const scattering *lanes) {
  if (dtype != KARAT_F32) {
    halves bits = {0};
    UNROLLED for (int i = 0; i < LANES; i++) bits[i] =
        *(const uint16_t *)(from + lanes->offsets[i]);
    return widen(dtype, bits);
  }
  __m128 quads[QUADS];
  UNROLLED for (int i = 0; i < QUADS; i++) {
    float four[4];
    UNROLLED for (int j = 0; j < 4; j++) four[j] =
        *(const float *)(from + lanes->offsets[4 * i + j]);
    quads[i] = _mm_setr_ps(four[0], four[1], four[2], four[3]);
  }
  return join_quads(quads);
}

SPECIALISED void scatter_as(karat_dtype dtype, char *to, const scattering *lanes, floats values) {
  char elements[VECTOR];
  store_as(dtype, elements, values);
  // Backwards, so that the last true lane has the last word over the spare ones.
  UNROLLED for (int64_t i = LANES - 1; i >= 0; i--) {
    if (dtype == KARAT_F32) {
      memcpy(to + lanes->offsets[i], elements + 4 * i, 4);
    } else {
      memcpy(to + lanes->offsets[i], elements + 2 * i, 2);
    }
  }
}

#endif  // KARAT_ACCELERATED_X86_ELEMENTS_H_
