// Vectors of f32, from and to tensors of f32, f16 or bf16.
#ifndef KARAT_ACCELERATED_X86_ELEMENTS_H_
#define KARAT_ACCELERATED_X86_ELEMENTS_H_

#include "accelerated/x86/vector.h"

static inline int64_t size_of(karat_dtype dtype) { return dtype == KARAT_F32 ? 4 : 2; }

SPECIALISED floats widen(karat_dtype dtype, halves bits) {
  if (dtype == KARAT_F16) return WIDE(cvtph_ps)((half_native)bits);
  return (floats)((words)WIDE(cvtepu16_epi32)((half_native)bits) << 16);
}

// The high half of each lane is the bf16.
static inline words round_to_bf16(floats lanes) {
  const words bits = (words)lanes;
  return (bits + 0x7fff + (bits >> 16 & 1)) | (words)is_nan(lanes);
}

// The low halves of all lanes, and then the high halves.
static inline words split_halves(words lanes) {
  const __m128i order = _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
  return (words)regroup((floats)shuffle_bytes(lanes, order));
}

SPECIALISED halves narrow(karat_dtype dtype, floats lanes) {
  if (dtype == KARAT_F16) return (halves)WIDE(cvtps_ph)(lanes, _MM_FROUND_TO_NEAREST_INT);
  return __builtin_convertvector(round_to_bf16(lanes) >> 16, halves);
}

static inline floats round_to_half(floats lanes) {
  return widen(KARAT_F16, narrow(KARAT_F16, lanes));
}

SPECIALISED floats load_as(karat_dtype dtype, const void *from) {
  if (dtype == KARAT_F32) return load(from);
  halves bits;
  memcpy(&bits, from, sizeof bits);
  return widen(dtype, bits);
}

SPECIALISED void store_as(karat_dtype dtype, void *to, floats lanes) {
  if (dtype == KARAT_F32) {
    store(to, lanes);
  } else {
    const halves bits = narrow(dtype, lanes);
    memcpy(to, &bits, sizeof bits);
  }
}

// Of `count` elements, or of a whole vector if there are more.
SPECIALISED floats load_some(karat_dtype dtype, const void *from, int64_t count) {
  if (count >= LANES) return load_as(dtype, from);
  const words bits = load_bytes(from, count * size_of(dtype));
  return dtype == KARAT_F32 ? (floats)bits : widen(dtype, low_half(bits));
}

SPECIALISED void store_some(karat_dtype dtype, void *to, int64_t count, floats lanes) {
  if (count >= LANES) {
    store_as(dtype, to, lanes);
  } else {
    store_bytes(to, count * size_of(dtype),
                dtype == KARAT_F32 ? (words)lanes : join_halves(narrow(dtype, lanes), (halves){0}));
  }
}

// Calls a SPECIALISED function with a float type as its first argument, and as a constant.
#define WITH_FLOAT_TYPE(dtype, function, ...)                \
  ((dtype) == KARAT_F32   ? function(KARAT_F32, __VA_ARGS__) \
   : (dtype) == KARAT_F16 ? function(KARAT_F16, __VA_ARGS__) \
                          : function(KARAT_BF16, __VA_ARGS__))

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
