// Vectors of the width that this file is compiled for. The kernels are written once, and built for
// AVX2 and for AVX-512.
#ifndef KARAT_ACCELERATED_X86_VECTOR_H_
#define KARAT_ACCELERATED_X86_VECTOR_H_

#include <immintrin.h>

#include "accelerated/cpu/lanes.h"

#ifdef __AVX512F__
#define WIDE(intrinsic) _mm512_##intrinsic
typedef __m512i native;
typedef __m256i half_native;
#else
#define WIDE(intrinsic) _mm256_##intrinsic
typedef __m256i native;
typedef __m128i half_native;
#endif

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
#endif

// In each quad: lanes i and j of `a`, then k and l of `b`.
#define PICK(a, b, i, j, k, l) WIDE(shuffle_ps)((floats)(a), (floats)(b), _MM_SHUFFLE(l, k, j, i))

static inline floats splat(float value) { return WIDE(set1_ps)(value); }
static inline floats fused(floats a, floats b, floats c) { return WIDE(fmadd_ps)(a, b, c); }
static inline words most(words a, words b) { return (words)WIDE(max_epu32)((native)a, (native)b); }
static inline words least(words a, words b) { return (words)WIDE(min_epu32)((native)a, (native)b); }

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

#endif  // KARAT_ACCELERATED_X86_VECTOR_H_
