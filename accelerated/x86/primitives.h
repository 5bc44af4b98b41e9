// What accelerated/cpu/vector.h asks for, beyond that of vector.h.
#ifndef KARAT_ACCELERATED_X86_PRIMITIVES_H_
#define KARAT_ACCELERATED_X86_PRIMITIVES_H_

#include "accelerated/x86/vector.h"

// GCC would finish one chain before the next, or reorder the steps of integers and run out of
// registers.
#ifdef __clang__
#define KEEP_ORDER(sum) (void)(sum)
#else
#define KEEP_ORDER(sum) __asm__ volatile("" : "+v"(sum))
#endif

#ifdef __AVX512F__
static inline halves low_half(words lanes) { return (halves)_mm512_castsi512_si256((native)lanes); }

static inline halves high_half(words lanes) {
  return (halves)_mm512_extracti64x4_epi64((native)lanes, 1);
}

static inline words join_halves(halves low, halves high) {
  return (words)_mm512_inserti64x4(_mm512_castsi256_si512((half_native)low), (half_native)high, 1);
}

static inline __m128i low_bytes(ints lanes) { return _mm512_cvtepi32_epi8((native)lanes); }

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
  store_in_pieces(to, &lanes, bytes, VECTOR);
}
#endif

// In each quad, the bytes that `order` names, or zero for those with their high bit set.
static inline words shuffle_bytes(words lanes, __m128i order) {
  const __m128 each = (__m128)order, quads[4] = {each, each, each, each};
  return (words)WIDE(shuffle_epi8)((native)lanes, (native)join_quads(quads));
}

SPECIALISED __m128i load_quad(const void *from, int64_t bytes) {
  if (bytes == 16) return _mm_loadu_si128(from);
  if (bytes == 8) return _mm_loadl_epi64(from);
  if (bytes == 4) return _mm_loadu_si32(from);
  const words few = load_bytes(from, bytes);
  __m128i quad;
  memcpy(&quad, &few, sizeof quad);
  return quad;
}

SPECIALISED ints load_signed_bytes(const void *from, int64_t count) {
  return (ints)WIDE(cvtepi8_epi32)(load_quad(from, count));
}

SPECIALISED halves load_high_bytes(const void *from, int64_t count) {
  const __m128i bytes = load_quad(from, count), both[2] = {_mm_unpacklo_epi8((__m128i){0}, bytes),
                                                           _mm_unpackhi_epi8((__m128i){0}, bytes)};
  halves high;
  memcpy(&high, both, sizeof high);
  return high;
}

SPECIALISED void store_low_bytes(void *to, int64_t count, ints lanes) {
  const __m128i bytes = low_bytes(lanes);
  store_in_pieces(to, &bytes, count, LANES);
}

SPECIALISED words load_nibbles(const void *from, int64_t count) {
  const __m128i bytes = load_quad(from, count / 2);
  return (words)WIDE(cvtepu8_epi32)(_mm_unpacklo_epi8(bytes, bytes)) >>
         ((words)lane_numbers() % 2 * 4);
}

static inline void store_nibbles(void *to, ints lanes) {
  const __m128i pairs = _mm_maddubs_epi16(low_bytes(lanes), _mm_set1_epi16(0x1001)),
                bytes = _mm_packus_epi16(pairs, pairs);
  memcpy(to, &bytes, LANES / 2);
}

SPECIALISED void load_transposed(const char *const lines[LANES], int64_t at, floats columns[4]) {
  UNROLLED for (int i = 0; i < 4; i++) {
    __m128 quads[QUADS];
    UNROLLED for (int j = 0; j < QUADS; j++) memcpy(&quads[j], lines[4 * j + i] + at, 16);
    columns[i] = join_quads(quads);
  }
  transpose_quads(columns);
}

static inline doubles fused_doubles(doubles a, doubles b, doubles c) {
  return WIDE(fmadd_pd)(a, b, c);
}
static inline float square_root(float value) { return _mm_sqrt_ss(_mm_set_ss(value))[0]; }
static inline floats higher(floats a, floats b) { return WIDE(max_ps)(a, b); }
static inline floats lower(floats a, floats b) { return WIDE(min_ps)(a, b); }

// Both instructions give their second operand if either is a NaN.
static inline floats limited(floats lanes, float lowest, float highest) {
  return WIDE(min_ps)(splat(highest), WIDE(max_ps)(splat(lowest), lanes));
}

SPECIALISED __m128 combine(bool highest, __m128 a, __m128 b) {
  return highest ? _mm_max_ps(a, b) : _mm_add_ps(a, b);
}

SPECIALISED float reduce_lanes(bool highest, floats lanes) {
  __m128 quads[QUADS];
  memcpy(quads, &lanes, sizeof quads);
  UNROLLED for (int half = QUADS / 2; half > 0; half /= 2) {
    UNROLLED for (int i = 0; i < half; i++) quads[i] = combine(highest, quads[i], quads[i + half]);
  }
  const __m128 two = combine(highest, quads[0], _mm_movehl_ps(quads[0], quads[0]));
  return combine(highest, two, _mm_movehdup_ps(two))[0];
}

static inline float add_lanes(floats lanes) { return reduce_lanes(false, lanes); }
static inline float highest_lane(floats lanes) { return reduce_lanes(true, lanes); }
static inline floats swap_neighbours(floats lanes) { return PICK(lanes, lanes, 1, 0, 3, 2); }

static inline words most_of_lanes(words lanes) {
  UNROLLED for (uint32_t half = LANES / 2; half > 2; half /= 2) lanes =
      most(lanes, permute(lanes, (words)lane_numbers() ^ half));
  lanes = most(lanes, (words)PICK(lanes, lanes, 2, 3, 0, 1));
  return most(lanes, (words)swap_neighbours((floats)lanes));
}

static inline floats blend(ints wanted, floats a, floats b) { return by_sign(wanted, a, b); }

// For a plain &, GCC would choose a slower blend.
static inline floats only(ints wanted, floats lanes) { return WIDE(and_ps)((floats)wanted, lanes); }
static inline floats unless(ints unwanted, floats lanes) {
  return WIDE(andnot_ps)((floats)unwanted, lanes);
}

static inline words nearest_whole(floats lanes) { return (words)WIDE(cvtps_epi32)(lanes); }
static inline floats from_f16(halves bits) { return WIDE(cvtph_ps)((half_native)bits); }
static inline halves to_f16(floats lanes) {
  return (halves)WIDE(cvtps_ph)(lanes, _MM_FROUND_TO_NEAREST_INT);
}
static inline words extend_halves(halves bits) {
  return (words)WIDE(cvtepu16_epi32)((half_native)bits);
}
static inline doubles doubles_of_ints(halves bits) { return WIDE(cvtepi32_pd)((half_native)bits); }

static inline doubles doubles_of_floats(halves bits) {
  typedef float half_floats __attribute__((vector_size(VECTOR / 2)));
  return WIDE(cvtps_pd)((half_floats)bits);
}

// The table cancels what the shift puts beside the sign.
static inline floats widen_e2m1(words codes) {
  static const float sizes[16] = {0, 0.5f, 1, 1.5f, 2, 3, 4, 6, 0, 0.5f, 1, 1.5f, 2, 3, 4, 6};
  const words table = (words)load(sizes) ^ ((words)lane_numbers() & 7) << 28;
  return (floats)(permute(table, codes) ^ codes << 28);
}

static inline words split_halves(words lanes) {
  const __m128i order = _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
  return (words)regroup((floats)shuffle_bytes(lanes, order));
}

static inline floats repeat_each(floats lanes) {
  return (floats)permute((words)lanes, (words)lane_numbers() / 2);
}

#endif  // KARAT_ACCELERATED_X86_PRIMITIVES_H_
