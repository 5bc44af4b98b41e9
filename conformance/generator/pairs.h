// Rows in which every value of each factor meets every value of each other one. A fault that needs
// two conditions at once is sure to meet them, and one that needs three is likely to.
//
// They are an orthogonal array: with a prime p, factor f of row (a, b) takes a + f * b modulo p.
#ifndef KARAT_CONFORMANCE_GENERATOR_PAIRS_H_
#define KARAT_CONFORMANCE_GENERATOR_PAIRS_H_

#include "conformance/cases/case.h"

#define KARAT_PAIR_LEVELS 11  // The most values of a factor, and the most factors.
#define KARAT_PAIR_ROWS 121

typedef struct karat_row {
  int64_t number;
  uint64_t variant;  // Each has other rows, and so other triples.
} karat_row;

// Which of so many values a factor takes.
static inline int64_t karat_level_of(karat_row row, int64_t factor, int64_t count) {
  g_assert(factor < KARAT_PAIR_LEVELS && count <= KARAT_PAIR_LEVELS);
  karat_rng rng = {row.variant * KARAT_PAIR_LEVELS + (uint64_t)factor};
  const int64_t scale = 1 + karat_rng_below(&rng, KARAT_PAIR_LEVELS - 1);
  const int64_t level = row.number % KARAT_PAIR_LEVELS + factor * (row.number / KARAT_PAIR_LEVELS);
  return (level * scale + karat_rng_below(&rng, KARAT_PAIR_LEVELS)) % KARAT_PAIR_LEVELS % count;
}

#define KARAT_FACTOR(row, factor, ...)             \
  ((const int64_t[]){__VA_ARGS__})[karat_level_of( \
      row, factor, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))]

#endif  // KARAT_CONFORMANCE_GENERATOR_PAIRS_H_
