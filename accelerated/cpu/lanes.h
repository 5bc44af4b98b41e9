// Vectors of the width that this file is compiled for, and what C's own operators do on them. No
// load or store needs an aligned address (GEN-5).
#ifndef KARAT_ACCELERATED_CPU_LANES_H_
#define KARAT_ACCELERATED_CPU_LANES_H_

#include <string.h>

#include "accelerated/shared/loops.h"
#include "karat/port.h"

// The bytes of a vector, and how a function is named apart from its other builds.
#if defined(KARAT_VNNI)
#define VECTOR INT64_C(64)
#define ISA(name) name##_vnni
#elif defined(__AVX512F__)
#define VECTOR INT64_C(64)
#define ISA(name) name##_avx512
#elif defined(__x86_64__)
#define VECTOR INT64_C(32)
#define ISA(name) name##_avx2
#elif defined(__ARM_FEATURE_DOTPROD)
#define VECTOR INT64_C(16)
#define ISA(name) name##_dotprod
#else
#define VECTOR INT64_C(16)
#define ISA(name) name##_neon
#endif

#define LANES (VECTOR / 4)
#define QUADS (VECTOR / 16)  // Most shuffles stay within one of these groups of four lanes.

typedef float floats __attribute__((vector_size(VECTOR)));
typedef double doubles __attribute__((vector_size(VECTOR)));
typedef int32_t ints __attribute__((vector_size(VECTOR)));
typedef uint32_t words __attribute__((vector_size(VECTOR)));
typedef int64_t signed_longs __attribute__((vector_size(VECTOR)));
typedef uint64_t longs __attribute__((vector_size(VECTOR)));
typedef int16_t shorts __attribute__((vector_size(VECTOR)));
typedef uint16_t halves __attribute__((vector_size(VECTOR / 2)));

static inline words splat_word(uint32_t value) { return (words){0} + value; }
static inline floats magnitude(floats lanes) { return (floats)((words)lanes & 0x7fffffff); }
static inline floats to_floats(ints lanes) { return __builtin_convertvector(lanes, floats); }

static inline ints is_nan(floats lanes) {
  return lanes != lanes;  // NOLINT(misc-redundant-expression)
}

static inline ints lane_numbers(void) {
  static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  ints lanes;
  memcpy(&lanes, numbers, sizeof lanes);
  return lanes;
}

// Any count of bytes up to `most`, which is a power of two, with no loop or call.
SPECIALISED void store_in_pieces(void *to, const void *from, int64_t bytes, int64_t most) {
  UNROLLED for (int64_t piece = most; piece > 0; piece /= 2) {
    const int64_t at = bytes & (most - 1) & -2 * piece;
    if (bytes & piece) memcpy((char *)to + at, (const char *)from + at, (size_t)piece);
  }
}

#endif  // KARAT_ACCELERATED_CPU_LANES_H_
