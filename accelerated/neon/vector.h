// What the families share: loads and stores of any floating-point type, and short copies. None of
// them needs an aligned address (GEN-5).
#ifndef KARAT_ACCELERATED_NEON_VECTOR_H_
#define KARAT_ACCELERATED_NEON_VECTOR_H_

#include <arm_neon.h>
#include <string.h>

#include "accelerated/shared/loops.h"
#include "karat/port.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "lanes are read as little-endian");

#ifdef __aarch64__
static inline float32x4_t from_half(uint16x4_t bits) {
  return vcvt_f32_f16(vreinterpret_f16_u16(bits));
}

static inline uint16x4_t to_half(float32x4_t values) {
  return vreinterpret_u16_f16(vcvt_f16_f32(values));
}
#else
// On ARMv7, GCC has these intrinsics only under -mfp16-format, which Clang's tools refuse.
static inline float32x4_t from_half(uint16x4_t bits) {
  float32x4_t values;
  __asm__("vcvt.f32.f16 %q0, %P1" : "=w"(values) : "w"(bits));
  return values;
}

static inline uint16x4_t to_half(float32x4_t values) {
  uint16x4_t bits;
  __asm__("vcvt.f16.f32 %P0, %q1" : "=w"(bits) : "w"(values));
  return bits;
}
#endif

// From f16 or bf16.
SPECIALISED float32x4_t widen(karat_dtype dtype, uint16x4_t bits) {
  return dtype == KARAT_F16 ? from_half(bits) : vreinterpretq_f32_u32(vshll_n_u16(bits, 16));
}

// To nearest even (GEN-1). For bf16 a NaN's low half must be zero, so that it cannot carry: that
// holds for any NaN that comes from arithmetic on bf16 values.
SPECIALISED uint16x4_t narrow(karat_dtype dtype, float32x4_t values) {
  if (dtype == KARAT_F16) return to_half(values);
  const uint32x4_t bits = vreinterpretq_u32_f32(values);
  const uint32x4_t minus_one_if_odd = vtstq_u32(bits, vdupq_n_u32(0x10000));
  return vaddhn_u32(vsubq_u32(bits, minus_one_if_odd), vdupq_n_u32(0x7fff));
}

// Four elements of f32, f16 or bf16.
SPECIALISED float32x4_t load_four(karat_dtype dtype, const void *from) {
  return dtype == KARAT_F32 ? vld1q_f32(from) : widen(dtype, vld1_u16(from));
}

SPECIALISED void store_four(karat_dtype dtype, void *to, float32x4_t values) {
  if (dtype == KARAT_F32) {
    vst1q_f32(to, values);
  } else {
    vst1_u16(to, narrow(dtype, values));
  }
}

SPECIALISED void copy_both_ends(char *to, const char *from, size_t bytes, size_t width) {
  memcpy(to, from, width);
  memcpy(to + bytes - width, from + bytes - width, width);
}

// 1 to 16 bytes, without a call or a loop.
SPECIALISED void copy_short(void *to, const void *from, size_t bytes) {
  if (bytes >= 8) {
    copy_both_ends(to, from, bytes, 8);
  } else if (bytes >= 4) {
    copy_both_ends(to, from, bytes, 4);
  } else if (bytes >= 2) {
    copy_both_ends(to, from, bytes, 2);
  } else {
    memcpy(to, from, 1);
  }
}

#endif  // KARAT_ACCELERATED_NEON_VECTOR_H_
