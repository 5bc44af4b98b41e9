// The primitives of accelerated/cpu/vector.h for products of integers.
#ifndef KARAT_ACCELERATED_X86_TERMS_H_
#define KARAT_ACCELERATED_X86_TERMS_H_

#include "accelerated/x86/primitives.h"

#ifdef KARAT_VNNI
// VPDPBUSD multiplies a u8 by an i8. So an i8 is moved up by 128, and no zero point is taken off.
typedef uint8_t term;

static inline int32_t term_offset(karat_dtype type, int32_t zero_point) {
  return (type == KARAT_I8 ? -128 : 0) - zero_point;
}

SPECIALISED words load_terms(karat_dtype type, const void *from, int64_t count,
                             int32_t zero_point) {
  (void)zero_point;
  return load_bytes(from, count) ^ (type == KARAT_I8 ? 0x80808080 : 0);
}

static inline words load_single_terms(const void *from) {
  return (words)_mm512_cvtepu8_epi32(_mm_loadu_si128(from));
}

static inline words terms_of(words bytes, int which) {
  (void)which;
  return bytes;
}

static inline words add_dots(words sum, words a, words b) {
  return (words)_mm512_dpbusd_epi32((native)sum, (native)a, (native)b);
}
#else
// Without VNNI, the instruction for bytes saturates, so terms have 16 bits.
typedef int16_t term;

static inline int32_t term_offset(karat_dtype type, int32_t zero_point) {
  (void)type, (void)zero_point;
  return 0;
}

SPECIALISED words load_terms(karat_dtype type, const void *from, int64_t count,
                             int32_t zero_point) {
  halves bytes;
  if (count == 2 * LANES) {
    memcpy(&bytes, from, sizeof bytes);
  } else {
    bytes = low_half(load_bytes(from, count));
  }
  const native wide = type == KARAT_I8 ? WIDE(cvtepi8_epi16)((half_native)bytes)
                                       : WIDE(cvtepu8_epi16)((half_native)bytes);
  return (words)((shorts)wide - (int16_t)zero_point);
}

static inline words load_single_terms(const void *from) {
  halves bits;
  memcpy(&bits, from, sizeof bits);
  return extend_halves(bits);
}

// The terms times 256, which takes one shuffle and no shift.
SPECIALISED words raised_terms_of(words bytes, int which) {
  const __m128i first = _mm_setr_epi8(-8, 0, -8, 1, -8, 4, -8, 5, -8, 8, -8, 9, -8, 12, -8, 13);
  return shuffle_bytes(bytes, _mm_add_epi8(first, _mm_set1_epi8((char)(2 * which))));
}

SPECIALISED words terms_of(words bytes, int which) {
  return (words)((shorts)raised_terms_of(bytes, which) >> 8);
}

static inline words add_dots(words sum, words a, words b) {
  sum += (words)WIDE(madd_epi16)((native)a, (native)b);
  KEEP_ORDER(sum);
  return sum;
}

SPECIALISED words add_byte_dots(words sum, words terms, words bytes, int which) {
  return add_dots(sum, terms, raised_terms_of(bytes, which));
}

static inline ints settle_byte_dots(words sum) { return (ints)sum >> 8; }

// In two halves of i16.
static inline words add_nibble_dots(words sum, words bytes, words nibbles) {
  sum = (words)((shorts)sum + (shorts)WIDE(maddubs_epi16)((native)nibbles, (native)bytes));
  KEEP_ORDER(sum);
  return sum;
}

static inline ints settle_nibble_dots(words sum) {
  return (ints)WIDE(madd_epi16)((native)sum, (native)splat_word(0x10001));
}
#endif

#endif  // KARAT_ACCELERATED_X86_TERMS_H_
