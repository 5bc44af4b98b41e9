// Vectors of the width that this file is compiled for. The kernels are written once, and built for
// AVX2 and for AVX-512. No load or store needs an aligned address (GEN-5).
#ifndef KARAT_ACCELERATED_X86_VECTOR_H_
#define KARAT_ACCELERATED_X86_VECTOR_H_

#include <immintrin.h>
#include <string.h>

#include "accelerated/shared/loops.h"
#include "karat/port.h"

#ifdef __AVX512F__
#define VECTOR INT64_C(64)  // Bytes.
#define ISA(name) name##_avx512
#define WIDE(intrinsic) _mm512_##intrinsic
typedef __m512i native;
typedef __m256i half_native;
#else
#define VECTOR INT64_C(32)
#define ISA(name) name##_avx2
#define WIDE(intrinsic) _mm256_##intrinsic
typedef __m256i native;
typedef __m128i half_native;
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

#ifdef __AVX512F__
static inline uint32_t sign_bits(ints lanes) { return _mm512_movepi32_mask((native)lanes); }

static inline floats by_sign(ints sign, floats negative, floats other) {
  return _mm512_mask_blend_ps(_mm512_movepi32_mask((native)sign), other, negative);
}

// The low halves of all quads, then the high halves.
static inline floats regroup(floats lanes) {
  return (floats)_mm512_permutexvar_pd(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), (doubles)lanes);
}

static inline words permute(words lanes, words order) {
  return (words)_mm512_permutexvar_epi32((native)order, (native)lanes);
}

static inline floats join_quads(const __m128 quads[QUADS]) {
  const floats two = _mm512_insertf32x4(_mm512_castps128_ps512(quads[0]), quads[1], 1);
  return _mm512_insertf32x4(_mm512_insertf32x4(two, quads[2], 2), quads[3], 3);
}

static inline halves low_half(words lanes) { return (halves)_mm512_castsi512_si256((native)lanes); }

static inline halves high_half(words lanes) {
  return (halves)_mm512_extracti64x4_epi64((native)lanes, 1);
}

static inline words join_halves(halves low, halves high) {
  return (words)_mm512_inserti64x4(_mm512_castsi256_si512((half_native)low), (half_native)high, 1);
}

// The low byte of each lane.
static inline __m128i low_bytes(ints lanes) {
  typedef int8_t bytes __attribute__((vector_size(LANES)));
  return (__m128i) __builtin_convertvector(lanes, bytes);
}

static inline ints lane_numbers(void) {
  return (ints){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
}
#else
static inline uint32_t sign_bits(ints lanes) { return (uint32_t)_mm256_movemask_ps((floats)lanes); }

static inline floats by_sign(ints sign, floats negative, floats other) {
  return _mm256_blendv_ps(other, negative, (floats)sign);
}

static inline floats regroup(floats lanes) {
  return (floats)_mm256_permute4x64_pd((doubles)lanes, _MM_SHUFFLE(3, 1, 2, 0));
}

static inline words permute(words lanes, words order) {
  return (words)_mm256_permutevar8x32_epi32((native)lanes, (native)order);
}

static inline floats join_quads(const __m128 quads[QUADS]) {
  return _mm256_set_m128(quads[1], quads[0]);
}

static inline halves low_half(words lanes) { return (halves)_mm256_castsi256_si128((native)lanes); }

static inline halves high_half(words lanes) {
  return (halves)_mm256_extracti128_si256((native)lanes, 1);
}

static inline words join_halves(halves low, halves high) {
  return (words)_mm256_set_m128i((half_native)high, (half_native)low);
}

static inline __m128i low_bytes(ints lanes) {
  const words firsts = (words)_mm256_shuffle_epi8((native)lanes, _mm256_set1_epi32(0x0c080400));
  return _mm_unpacklo_epi32((__m128i)low_half(firsts), (__m128i)high_half(firsts));
}

static inline ints lane_numbers(void) { return (ints){0, 1, 2, 3, 4, 5, 6, 7}; }
#endif

// In each quad: lanes i and j of `a`, then k and l of `b`.
#define PICK(a, b, i, j, k, l) WIDE(shuffle_ps)((floats)(a), (floats)(b), _MM_SHUFFLE(l, k, j, i))

static inline floats splat(float value) { return WIDE(set1_ps)(value); }
static inline words splat_word(uint32_t value) { return (words){0} + value; }
static inline floats fused(floats a, floats b, floats c) { return WIDE(fmadd_ps)(a, b, c); }
static inline words most(words a, words b) { return (words)WIDE(max_epu32)((native)a, (native)b); }
static inline words least(words a, words b) { return (words)WIDE(min_epu32)((native)a, (native)b); }

// Each gives `b` if either is a NaN.
static inline floats higher(floats a, floats b) { return WIDE(max_ps)(a, b); }
static inline floats lower(floats a, floats b) { return WIDE(min_ps)(a, b); }

// A NaN stays one.
static inline floats limited(floats lanes, float lowest, float highest) {
  return lower(splat(highest), higher(splat(lowest), lanes));
}

static inline floats magnitude(floats lanes) { return (floats)((words)lanes & 0x7fffffff); }

// The other lanes become +0. For a plain &, GCC would choose a slower blend.
static inline floats only(ints wanted, floats lanes) { return WIDE(and_ps)((floats)wanted, lanes); }
static inline floats unless(ints unwanted, floats lanes) {
  return WIDE(andnot_ps)((floats)unwanted, lanes);
}

// Of two that are as near, the even one. A NaN gives 2^31.
static inline words nearest_whole(floats lanes) { return (words)WIDE(cvtps_epi32)(lanes); }

static inline floats to_floats(ints lanes) { return __builtin_convertvector(lanes, floats); }

// The sum of the two products of i16 in each lane.
static inline words dot_pairs(words a, words b) {
  return (words)WIDE(madd_epi16)((native)a, (native)b);
}

// After each step of several chains that take turns. GCC would finish one chain before the next, or
// reorder the steps of integers and run out of registers.
#ifdef __clang__
#define KEEP_ORDER(sum) (void)(sum)
#else
#define KEEP_ORDER(sum) __asm__ volatile("" : "+v"(sum))
#endif

// In each quad, the bytes that `order` names, or zero for those with their high bit set.
static inline words shuffle_bytes(words lanes, __m128i order) {
  const __m128 each = (__m128)order, quads[4] = {each, each, each, each};
  return (words)WIDE(shuffle_epi8)((native)lanes, (native)join_quads(quads));
}

static inline ints is_nan(floats lanes) {
  return lanes != lanes;  // NOLINT(misc-redundant-expression)
}

// The whole products of the even lanes.
static inline longs multiply_even(words a, words b) {
  return (longs)WIDE(mul_epu32)((native)a, (native)b);
}

// Four rows become four columns, in each quad.
SPECIALISED void transpose_quads(floats rows[4]) {
  const floats low01 = WIDE(unpacklo_ps)(rows[0], rows[1]),
               high01 = WIDE(unpackhi_ps)(rows[0], rows[1]);
  const floats low23 = WIDE(unpacklo_ps)(rows[2], rows[3]),
               high23 = WIDE(unpackhi_ps)(rows[2], rows[3]);
  rows[0] = PICK(low01, low23, 0, 1, 0, 1);
  rows[1] = PICK(low01, low23, 2, 3, 2, 3);
  rows[2] = PICK(high01, high23, 0, 1, 0, 1);
  rows[3] = PICK(high01, high23, 2, 3, 2, 3);
}

static inline floats load(const void *from) { return WIDE(loadu_ps)(from); }
static inline void store(void *to, floats lanes) { WIDE(storeu_ps)(to, lanes); }

// Of the first bytes of a vector, from none to all. The others load as zeros.
#ifdef __AVX512F__
static inline uint64_t first_bytes(int64_t bytes) {
  return bytes < VECTOR ? (UINT64_C(1) << bytes) - 1 : UINT64_MAX;
}

static inline words load_bytes(const void *from, int64_t bytes) {
  return (words)_mm512_maskz_loadu_epi8(first_bytes(bytes), from);
}

static inline void store_bytes(void *to, int64_t bytes, words lanes) {
  _mm512_mask_storeu_epi8(to, first_bytes(bytes), (native)lanes);
}
#else
SPECIALISED words load_bytes(const void *from, int64_t bytes) {
  const int32_t whole = (int32_t)(bytes >> 2);
  const words lanes = (words)_mm256_maskload_epi32(from, (native)(lane_numbers() < whole));
  if ((bytes & 3) == 0) return lanes;
  const uint8_t *last = (const uint8_t *)from + (bytes & ~3);
  uint32_t rest = last[0];
  if (bytes & 2) rest |= (uint32_t)last[1] << 8;
  if ((bytes & 3) == 3) rest |= (uint32_t)last[2] << 16;
  return lanes | (rest & (words)(lane_numbers() == whole));
}

// In pieces, since AMD's masked store is slow.
SPECIALISED void store_bytes(void *to, int64_t bytes, words lanes) {
  UNROLLED for (int64_t piece = VECTOR; piece > 0; piece /= 2) {
    const int64_t at = bytes & (VECTOR - 1) & -2 * piece;
    if (bytes & piece) memcpy((char *)to + at, (const char *)&lanes + at, (size_t)piece);
  }
}
#endif

#endif  // KARAT_ACCELERATED_X86_VECTOR_H_
