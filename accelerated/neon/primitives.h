// What accelerated/cpu/vector.h asks for, on AArch64.
#ifndef KARAT_ACCELERATED_NEON_PRIMITIVES_H_
#define KARAT_ACCELERATED_NEON_PRIMITIVES_H_

#include <arm_neon.h>

#include "accelerated/cpu/lanes.h"

#define KEEP_ORDER(sum) __asm__("" : "+w"(sum))

static inline floats load(const void *from) { return (floats)vld1q_u8(from); }
static inline void store(void *to, floats lanes) { vst1q_u8(to, (uint8x16_t)lanes); }

// Up to eight bytes, from the last piece to the first.
SPECIALISED uint64_t load_long(const void *from, int64_t bytes) {
  uint64_t value = 0;
  UNROLLED for (int64_t size = 1; size <= 8; size *= 2) {
    uint64_t piece = 0;
    if (!(bytes & size)) continue;
    memcpy(&piece, (const char *)from + (bytes & -2 * size), (size_t)size);
    value = size == 8 ? piece : value << 8 * size | piece;
  }
  return value;
}

SPECIALISED words load_bytes(const void *from, int64_t bytes) {
  if (bytes <= 8) return (words)(longs){load_long(from, bytes), 0};
  return (words)(longs){load_long(from, 8), load_long((const char *)from + 8, bytes - 8)};
}

SPECIALISED void store_bytes(void *to, int64_t bytes, words lanes) {
  store_in_pieces(to, &lanes, bytes, VECTOR);
}

SPECIALISED ints load_signed_bytes(const void *from, int64_t count) {
  return vmovl_s16(vget_low_s16(vmovl_s8(vcreate_s8(load_long(from, count)))));
}

SPECIALISED halves load_high_bytes(const void *from, int64_t count) {
  return (halves)vzip1_u8(vdup_n_u8(0), vcreate_u8(load_long(from, count)));
}

SPECIALISED void store_low_bytes(void *to, int64_t count, ints lanes) {
  const uint32_t bytes =
      ((words)vqtbl1q_u8((uint8x16_t)lanes, (uint8x16_t)splat_word(0x0c080400)))[0];
  store_in_pieces(to, &bytes, count, LANES);
}

SPECIALISED words load_nibbles(const void *from, int64_t count) {
  return splat_word((uint32_t)load_long(from, count / 2)) >> 4 * (words)lane_numbers();
}

static inline void store_nibbles(void *to, ints lanes) {
  const uint16_t bytes = (uint16_t)vaddvq_s32(lanes << 4 * lane_numbers());
  memcpy(to, &bytes, sizeof bytes);
}

SPECIALISED void load_transposed(const char *const lines[LANES], int64_t at, floats columns[4]) {
  const floats a = load(lines[0] + at), b = load(lines[1] + at), c = load(lines[2] + at),
               d = load(lines[3] + at);
  const floats low[2] = {vzip1q_f32(a, c), vzip1q_f32(b, d)},
               high[2] = {vzip2q_f32(a, c), vzip2q_f32(b, d)};
  columns[0] = vzip1q_f32(low[0], low[1]);
  columns[1] = vzip2q_f32(low[0], low[1]);
  columns[2] = vzip1q_f32(high[0], high[1]);
  columns[3] = vzip2q_f32(high[0], high[1]);
}

static inline floats splat(float value) { return vdupq_n_f32(value); }
static inline floats fused(floats a, floats b, floats c) { return vfmaq_f32(c, a, b); }
static inline doubles fused_doubles(doubles a, doubles b, doubles c) { return vfmaq_f64(c, a, b); }
static inline float square_root(float value) { return vsqrt_f32(vdup_n_f32(value))[0]; }
static inline floats higher(floats a, floats b) { return vmaxnmq_f32(a, b); }
static inline floats lower(floats a, floats b) { return vminnmq_f32(a, b); }

static inline floats limited(floats lanes, float lowest, float highest) {
  return vminq_f32(vmaxq_f32(lanes, splat(lowest)), splat(highest));
}

static inline words most(words a, words b) { return vmaxq_u32(a, b); }
static inline words least(words a, words b) { return vminq_u32(a, b); }

static inline float add_lanes(floats lanes) {
  return vpadds_f32(vadd_f32(vget_low_f32(lanes), vget_high_f32(lanes)));
}

static inline float highest_lane(floats lanes) { return vmaxvq_f32(lanes); }
static inline words most_of_lanes(words lanes) { return splat_word(vmaxvq_u32(lanes)); }

static inline floats blend(ints wanted, floats a, floats b) {
  return vbslq_f32((words)wanted, a, b);
}
static inline floats by_sign(ints sign, floats negative, floats other) {
  return blend(sign < 0, negative, other);
}
static inline floats only(ints wanted, floats lanes) { return (floats)(wanted & (ints)lanes); }
static inline floats unless(ints unwanted, floats lanes) { return only(~unwanted, lanes); }
static inline uint32_t sign_bits(ints lanes) {
  return vaddvq_u32((words)(lanes < 0) & (words){1, 2, 4, 8});
}

static inline words nearest_whole(floats lanes) { return (words)vcvtnq_s32_f32(lanes); }
static inline floats from_f16(halves bits) { return vcvt_f32_f16(vreinterpret_f16_u16(bits)); }
static inline halves to_f16(floats lanes) { return vreinterpret_u16_f16(vcvt_f16_f32(lanes)); }
static inline words extend_halves(halves bits) { return vmovl_u16(bits); }
static inline doubles doubles_of_floats(halves bits) { return vcvt_f64_f32((float32x2_t)bits); }
static inline doubles doubles_of_ints(halves bits) {
  return vcvtq_f64_s64(vmovl_s32((int32x2_t)bits));
}

// Twice each number is an i8, which the table gives in a lane's high byte. That loses the sign of
// the code for -0, so it is put back.
static inline floats widen_e2m1(words codes) {
  const int8x16_t doubled = {0, 1, 2, 3, 4, 6, 8, 12, 0, 1, 2, 3, 4, 6, 8, 12};
  const words size = (words)vqtbl1q_s8(doubled, (uint8x16_t)(codes & 15));
  return vbslq_f32(splat_word(0x80000000), (floats)(codes << 28), vcvtq_n_f32_u32(size, 1));
}

static inline halves low_half(words lanes) { return (halves)vget_low_u32(lanes); }
static inline halves high_half(words lanes) { return (halves)vget_high_u32(lanes); }
static inline words join_halves(halves low, halves high) { return (words)vcombine_u16(low, high); }
static inline words split_halves(words lanes) {
  return join_halves(vmovn_u32(lanes), vshrn_n_u32(lanes, 16));
}
static inline floats swap_neighbours(floats lanes) { return vrev64q_f32(lanes); }
static inline floats repeat_each(floats lanes) { return vzip1q_f32(lanes, lanes); }

// SDOT multiplies only signed bytes. So a u8 is moved down by 128, and no zero point is taken off.
typedef int8_t term;

static inline int32_t term_offset(karat_dtype type, int32_t zero_point) {
  return (type == KARAT_U8 ? 128 : 0) - zero_point;
}

SPECIALISED words load_terms(karat_dtype type, const void *from, int64_t count,
                             int32_t zero_point) {
  (void)zero_point;
  return load_bytes(from, count) ^ (type == KARAT_U8 ? 0x80808080 : 0);
}

static inline words load_single_terms(const void *from) {
  return vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(load_long(from, LANES)))));
}

static inline words terms_of(words bytes, int which) {
  (void)which;
  return bytes;
}

static inline words add_dots(words sum, words a, words b) {
  const int8x16_t x = (int8x16_t)a, y = (int8x16_t)b;
#ifdef __ARM_FEATURE_DOTPROD
  return (words)vdotq_s32((ints)sum, x, y);
#else
  return sum + (words)vpaddq_s32(vpaddlq_s16(vmull_s8(vget_low_s8(x), vget_low_s8(y))),
                                 vpaddlq_s16(vmull_high_s8(x, y)));
#endif
}

static inline words add_byte_dots(words sum, words terms, words bytes, int which) {
  return add_dots(sum, terms, terms_of(bytes, which));
}

static inline ints settle_byte_dots(words sum) { return (ints)sum; }
static inline words add_nibble_dots(words sum, words bytes, words nibbles) {
  return add_dots(sum, bytes, nibbles);
}
static inline ints settle_nibble_dots(words sum) { return (ints)sum; }

#endif  // KARAT_ACCELERATED_NEON_PRIMITIVES_H_
