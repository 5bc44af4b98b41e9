// Elements of any type that a product takes, as f32: from a line in memory, or from a word of a
// different line in each lane.
#ifndef KARAT_ACCELERATED_CPU_QUANT_CODES_H_
#define KARAT_ACCELERATED_CPU_QUANT_CODES_H_

#include "accelerated/cpu/elements.h"
#include "accelerated/cpu/quant/minifloat.h"
#include "karat/ops.h"
#include "reference/quant/blocks.h"

// How many elements a word of 32 bits holds.
SPECIALISED int per_word(karat_dtype type) {
  if (type == KARAT_F32 || type == KARAT_I32) return 1;
  if (type == KARAT_F16 || type == KARAT_BF16) return 2;
  return type == E2M1 || type == Q4 ? 8 : 4;
}

// For a count that fills whole bytes.
SPECIALISED int64_t bytes_of(karat_dtype type, int64_t count) {
  return per_word(type) == 8 ? count >> 1 : count * (4 / per_word(type));
}

static inline karat_dtype type_of_codes(karat_block_format format) {
  if (karat_blocks_of(format)->per_byte == 1) return karat_blocks_of(format)->codes;
  return format == KARAT_Q4_0 ? Q4 : E2M1;
}

// From f8_e4m3 in the high byte of an i16, the f16 of 2^-8 times its value.
#define E4M3_AS_HALF(bits) ((((bits) >> 1) & (int16_t)0xbf80) | (((bits)&0x7f00) == 0x7f00))

SPECIALISED floats half_of(words pairs, int which) {
  return widen(KARAT_F16, which ? high_half(split_halves(pairs)) : low_half(split_halves(pairs)));
}

// Element `place` of each lane's word.
SPECIALISED floats element_of(karat_dtype type, words lanes, int place) {
  const shorts byte_pairs = (shorts)(place % 2 ? lanes : lanes << 8);
  switch (type) {
    case KARAT_F32:
      return (floats)lanes;
    case KARAT_F16:
      return half_of(lanes, place);
    case KARAT_BF16:
      return (floats)(place ? lanes & 0xffff0000 : lanes << 16);
    case KARAT_F8_E4M3:
      return half_of((words)E4M3_AS_HALF(byte_pairs), place / 2) * 256;
    case KARAT_F8_E5M2:
      return half_of((words)byte_pairs & 0xff00ff00, place / 2);
    case KARAT_F8_E8M0:
      return widen_e8m0(lanes >> 8 * place);
    case KARAT_I8:
      return to_floats((ints)(lanes << (24 - 8 * place)) >> 24);
    case E2M1:
      return widen_e2m1(lanes >> 4 * place);
    case Q4:
      return to_floats((ints)((lanes ^ 0x88888888) << (28 - 4 * place)) >> 28);
    default:
      return widen_fnuz(minifloat_of(type), lanes >> 8 * place);
  }
}

// Of `count` elements, or of a whole vector if there are more. Missing elements have the code 0.
SPECIALISED floats load_elements(karat_dtype type, const void *from, int64_t count) {
  typedef int16_t signed_halves __attribute__((vector_size(VECTOR / 2)));
  if (per_word(type) <= 2) return load_some(type, from, count);
  count = smaller(count, LANES);
  if (per_word(type) == 8) return element_of(type, load_nibbles(from, count), 0);
  if (type == KARAT_F8_E5M2) return from_f16(load_high_bytes(from, count));
  if (type == KARAT_F8_E4M3) {
    const signed_halves high = (signed_halves)load_high_bytes(from, count);
    return from_f16((halves)E4M3_AS_HALF(high)) * 256;
  }
  const ints codes = load_signed_bytes(from, count);
  return type == KARAT_I8 ? to_floats(codes) : element_of(type, (words)codes, 0);
}

// Calls a SPECIALISED function with any of those types as its first argument, and as a constant.
#define WITH_ANY_TYPE(type, function, ...)                                      \
  (karat_is_float(type)          ? WITH_FLOAT_TYPE(type, function, __VA_ARGS__) \
   : (type) == KARAT_F8_E4M3     ? function(KARAT_F8_E4M3, __VA_ARGS__)         \
   : (type) == KARAT_F8_E5M2     ? function(KARAT_F8_E5M2, __VA_ARGS__)         \
   : (type) == KARAT_F8_E4M3FNUZ ? function(KARAT_F8_E4M3FNUZ, __VA_ARGS__)     \
   : (type) == KARAT_F8_E5M2FNUZ ? function(KARAT_F8_E5M2FNUZ, __VA_ARGS__)     \
   : (type) == KARAT_F8_E8M0     ? function(KARAT_F8_E8M0, __VA_ARGS__)         \
   : (type) == KARAT_I8          ? function(KARAT_I8, __VA_ARGS__)              \
   : (type) == E2M1              ? function(E2M1, __VA_ARGS__)                  \
                                 : function(Q4, __VA_ARGS__))

#endif  // KARAT_ACCELERATED_CPU_QUANT_CODES_H_
