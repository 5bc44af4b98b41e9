// A row in groups of 32 elements, one for each part of NORM-2's sums. In bf16, a pair of vectors
// has the even elements and then the odd ones, which need no shuffle to widen or to narrow.
#ifndef KARAT_ACCELERATED_CPU_ROWS_GROUPS_H_
#define KARAT_ACCELERATED_CPU_ROWS_GROUPS_H_

#include "accelerated/cpu/elements.h"

#ifndef GROUP  // A kernel without a sum may take more.
#define GROUP INT64_C(32)
#endif
#define PARTS ((int)(GROUP / LANES))  // Vectors in a group.

// Short rows go through each pass together, so that the CPU overlaps their trees and divisions.
#define ROWS_TOGETHER LANES
#define ELEMENTS_TOGETHER 2048

static inline int64_t rows_together(int64_t length) {
  return clamp(ELEMENTS_TOGETHER / round_up(length, GROUP), 1, ROWS_TOGETHER);
}

typedef struct group {
  karat_dtype dtype;
  int64_t at;   // Its first element.
  int64_t few;  // How many elements it has, if not all; otherwise 0.
} group;

// Calls a SPECIALISED function with each group of a row as its first argument.
#define FOR_GROUPS(dtype, length, function, ...)                         \
  do {                                                                   \
    const int64_t few_ = (length) & (GROUP - 1), whole_ = (length)-few_; \
    for (int64_t at_ = 0; at_ < whole_; at_ += GROUP)                    \
      function((group){dtype, at_, 0}, __VA_ARGS__);                     \
    if (few_) function((group){dtype, whole_, few_}, __VA_ARGS__);       \
  } while (0)

// How many of the bytes of this vector in memory belong to a partial group.
SPECIALISED int64_t bytes_in(group of, int vector) {
  return clamp(of.few * size_of(of.dtype) - vector * VECTOR, 0, VECTOR);
}

// Missing elements are +0.
SPECIALISED void load_group(group of, const void *line, floats x[PARTS]) {
  const char *from = (const char *)line + of.at * size_of(of.dtype);
  UNROLLED for (int i = 0; i < PARTS; i++) {
    const int vector = of.dtype == KARAT_F32 ? i : i / 2;
    const words bits = of.few ? load_bytes(from + vector * VECTOR, bytes_in(of, vector))
                              : (words)load(from + vector * VECTOR);
    if (of.dtype == KARAT_F32) {
      x[i] = (floats)bits;
    } else if (of.dtype == KARAT_BF16) {
      x[i] = (floats)(i % 2 ? bits & 0xffff0000 : bits << 16);
    } else {
      x[i] = of.few ? widen(KARAT_F16, i % 2 ? high_half(bits) : low_half(bits))
                    : load_as(KARAT_F16, from + i * VECTOR / 2);
    }
  }
}

SPECIALISED words narrow_pair(karat_dtype dtype, const floats pair[2]) {
  if (dtype == KARAT_F16) return join_halves(narrow(dtype, pair[0]), narrow(dtype, pair[1]));
  return round_to_bf16(pair[0]) >> 16 | (round_to_bf16(pair[1]) & 0xffff0000);
}

SPECIALISED void store_group(group of, void *line, const floats x[PARTS]) {
  char *to = (char *)line + of.at * size_of(of.dtype);
  const int vectors = of.dtype == KARAT_F32 ? PARTS : PARTS / 2;
  UNROLLED for (int i = 0; i < vectors; i++) {
    const words bits = of.dtype == KARAT_F32 ? (words)x[i] : narrow_pair(of.dtype, x + i + i);
    if (of.few) {
      store_bytes(to + i * VECTOR, bytes_in(of, i), bits);
    } else {
      store(to + i * VECTOR, (floats)bits);
    }
  }
}

// Puts `filler` where a partial group has no element.
SPECIALISED void fill_group(group of, float filler, floats x[PARTS]) {
  if (!of.few) return;
  UNROLLED for (int i = 0; i < PARTS; i++) {
    const ints places = of.dtype == KARAT_BF16
                            ? 2 * lane_numbers() + (int32_t)(i / 2 * (2 * LANES) + i % 2)
                            : lane_numbers() + (int32_t)(i * LANES);
    x[i] = blend(places < (int32_t)of.few, x[i], splat(filler));
  }
}

// Asks for what lies `ahead` bytes after a group.
SPECIALISED void prefetch_group(group of, const void *line, int64_t ahead) {
  UNROLLED for (int64_t at = 0; at < GROUP * size_of(of.dtype); at += 64)
      prefetch(line, of.at * size_of(of.dtype) + ahead + at);
}

// An initialiser would keep the vectors in memory.
SPECIALISED void clear_group(floats x[PARTS]) {
  UNROLLED for (int i = 0; i < PARTS; i++) x[i] = splat(0);
}

// NORM-2's tree down to two vectors: the even or the odd ones.
SPECIALISED floats add_alternate(const floats *parts) {
  if (PARTS == 2) return parts[0];
  if (PARTS == 4) return parts[0] + parts[2];
  return (parts[0] + parts[PARTS / 2]) + (parts[PARTS / 4] + parts[PARTS - 2]);
}

// The whole tree, whose last step adds the odd parts to the even ones.
SPECIALISED float add_parts(karat_dtype dtype, const floats parts[PARTS]) {
  const floats first = add_alternate(parts), second = add_alternate(parts + 1);
  return dtype == KARAT_BF16 ? add_lanes(first) + add_lanes(second) : add_lanes(first + second);
}

#endif  // KARAT_ACCELERATED_CPU_ROWS_GROUPS_H_
