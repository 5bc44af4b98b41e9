// From a batch of blocks to their groups of values (RAND-3). A group has 16 bytes here: those of
// the 16-bit types are f32 until they are stored.
#ifndef KARAT_ACCELERATED_X86_RANDOM_DISTRIBUTIONS_H_
#define KARAT_ACCELERATED_X86_RANDOM_DISTRIBUTIONS_H_

#include "accelerated/x86/random/philox.h"

#define REAL float
#define REALS floats
#define BITS words
#define NAMED(name) name##_f32
#define TERMS(name) karat_##name##_f32_terms
#define ON_REALS(name) WIDE(name##_ps)
#define FRACTION_BITS 23
#define ROOT_HALF 0x3f3504f3
#include "accelerated/x86/random/box_muller.h"

#define REAL double
#define REALS doubles
#define BITS longs
#define NAMED(name) name##_f64
#define TERMS(name) karat_##name##_f64_terms
#define ON_REALS(name) WIDE(name##_pd)
#define FRACTION_BITS 52
#define ROOT_HALF 0x3fe6a09e667f3bcd
#include "accelerated/x86/random/box_muller.h"

#define GROUP INT64_C(16)   // Bytes.
#define CHUNK INT64_C(256)  // Groups that go through the passes together, in the first-level cache.

typedef struct fill {
  schedule rounds;
  counter start;
  const karat_call *call;
  karat_dtype dtype;
} fill;

// Vectors of a chunk, four for each batch.
typedef struct chunk {
  floats vectors[CHUNK * GROUP / VECTOR];
} chunk;

// RAND-6: the low bits of each word, as the fraction of a number from 1 to 2.
static inline floats uniform_f32(words word, int bits) {
  return (floats)((word & ((1U << bits) - 1)) << (23 - bits) | 0x3f800000) - 1;
}

static inline doubles uniform_f64(floats pairs) {
  const longs swapped = (longs)PICK(pairs, pairs, 1, 0, 3, 2);
  return (doubles)((swapped & 0xfffffffffffff) | 0x3ff0000000000000) - 1;
}

// Writes the blocks in order.
SPECIALISED void put_blocks(batch blocks, char *to) {
  floats rows[4];
  UNROLLED for (int i = 0; i < 4; i++) rows[i] = (floats)blocks.word[i];
  transpose_quads(rows);
  UNROLLED for (int i = 0; i < 4; i++) store(to + i * VECTOR, rows[i]);
}

// Turns blocks into normals, in place. Radii and angles have a pass each: a short chain of
// dependent instructions lets the CPU overlap several rounds of a loop.
static inline void make_normals(karat_dtype dtype, floats *vectors, int64_t count) {
  for (int64_t i = 0; dtype == KARAT_F64 && i < count; i += 2) {
    const doubles a = uniform_f64(vectors[i]), b = uniform_f64(vectors[i + 1]);
    vectors[i] = (floats)radius_f64(WIDE(unpacklo_pd)(a, b));
    vectors[i + 1] = (floats)(0x1.921fb54442d18p+2 * WIDE(unpackhi_pd)(a, b));
  }
  for (int64_t i = 0; dtype == KARAT_F64 && i < count; i += 2) {
    doubles first, second;
    turn_f64((doubles)vectors[i], (doubles)vectors[i + 1], &first, &second);
    vectors[i] = (floats)WIDE(unpacklo_pd)(first, second);
    vectors[i + 1] = (floats)WIDE(unpackhi_pd)(first, second);
  }
  for (int64_t i = 0; dtype != KARAT_F64 && i < count; i += 2) {
    const floats a = vectors[i], b = vectors[i + 1];
    const floats turns = uniform_f32((words)PICK(a, b, 1, 3, 1, 3), 23);
    vectors[i] = radius_f32(uniform_f32((words)PICK(a, b, 0, 2, 0, 2), 23));
    vectors[i + 1] = fused(turns, splat(0x1.921fb6p+2f), turns * -0x1.777a5cp-23f);
  }
  for (int64_t i = 0; dtype != KARAT_F64 && i < count; i += 2) {
    floats first, second;
    turn_f32(vectors[i], vectors[i + 1], &first, &second);
    vectors[i] = WIDE(unpacklo_ps)(first, second);
    vectors[i + 1] = WIDE(unpackhi_ps)(first, second);
  }
}

// RAND-10, for up to CHUNK groups from `first` on.
void ISA(karat_x86_truncated_normals)(const fill *job, int64_t first, int64_t groups,
                                      chunk *values);

#endif  // KARAT_ACCELERATED_X86_RANDOM_DISTRIBUTIONS_H_
