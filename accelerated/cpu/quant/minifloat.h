// The signed floating-point types of 8 and 4 bits (QUANT-1), with a code in each lane. No step has
// a subnormal f32 of its own making, which would be slow on Intel's CPUs.
#ifndef KARAT_ACCELERATED_CPU_QUANT_MINIFLOAT_H_
#define KARAT_ACCELERATED_CPU_QUANT_MINIFLOAT_H_

#include "accelerated/cpu/vector.h"

// The 4-bit codes, as types beside those of karat_dtype. A code of Q4 stands for itself less 8.
enum { E2M1 = KARAT_DTYPE_COUNT, Q4 };

typedef struct minifloat {
  int32_t dropped_bits;  // Of an f32's fraction.
  int32_t bias, sign;
  int32_t last;      // The code of the largest number.
  int32_t nan;       // The code that a NaN gets. If that is `sign`, there is no -0.
  int32_t overflow;  // The code of the infinity, or else `nan`.
  float largest;
} minifloat;

SPECIALISED minifloat minifloat_of(karat_dtype type) {
  if (type == E2M1) return (minifloat){22, 1, 8, 7, 7, 7, 6};
  if (type == KARAT_F8_E4M3) return (minifloat){20, 7, 0x80, 0x7e, 0x7f, 0x7f, 448};
  if (type == KARAT_F8_E5M2) return (minifloat){21, 15, 0x80, 0x7b, 0x7e, 0x7c, 57344};
  if (type == KARAT_F8_E4M3FNUZ) return (minifloat){20, 8, 0x80, 0x7f, 0x80, 0x80, 240};
  return (minifloat){21, 16, 0x80, 0x7f, 0x80, 0x80, 57344};
}

static inline ints choose(ints wanted, ints a, ints b) { return (wanted & a) | (~wanted & b); }

SPECIALISED floats least_normal(minifloat type) {
  return (floats)((ints){0} + ((128 - type.bias) << 23));
}

// Of the low byte of each lane, for the two types that have no -0.
SPECIALISED floats widen_fnuz(minifloat type, words codes) {
  const floats normal =
      (floats)(((codes & 0x7f) << type.dropped_bits) + ((127u - type.bias) << 23));
  const floats size = lower(normal, fused(normal, splat(2), -least_normal(type)));
  return (floats)((words)size | codes >> 7 << 31 | (words)((codes & 0xff) == 0x80));
}

// Of the low byte of each lane.
static inline floats widen_e8m0(words codes) {
  const words code = codes & 0xff;
  return (floats)(most(code << 23, splat_word(0x400000)) | (words)(code == 0xff));
}

// QUANT-2 and QUANT-3.
SPECIALISED ints narrow_minifloat(minifloat type, bool saturate, floats values) {
  const floats size = saturate ? lower(magnitude(values), splat(type.largest)) : magnitude(values);
  const words bits = (words)size;
  // Next to this number, an f32 has the spacing of the type's subnormals.
  const floats anchor = (floats)((ints)least_normal(type) + (type.dropped_bits << 23));
  const words tie = (bits >> type.dropped_bits & 1) + ((1u << (type.dropped_bits - 1)) - 1);
  ints codes = choose(size < least_normal(type), (ints)(size + anchor) - (ints)anchor,
                      (ints)((bits - ((127u - type.bias) << 23) + tie) >> type.dropped_bits));
  if (!saturate) codes = choose(codes > type.last, (ints){0} + type.overflow, codes);
  ints signs = (ints)values >> 31 & type.sign;
  if (type.nan == type.sign) signs &= codes != 0;
  return choose(is_nan(values), (ints){0} + type.nan, codes | signs);
}

#endif  // KARAT_ACCELERATED_CPU_QUANT_MINIFLOAT_H_
