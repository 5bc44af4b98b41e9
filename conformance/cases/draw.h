// The numbers of fresh cases. C leaves the order of arguments and of initialisers open, so no
// expression may draw twice, or an id would mean another case with another compiler.
#ifndef KARAT_CONFORMANCE_CASES_DRAW_H_
#define KARAT_CONFORMANCE_CASES_DRAW_H_

#include "conformance/cases/case.h"

static inline int64_t karat_draw_between(karat_rng *rng, int64_t low, int64_t high) {
  return low + karat_rng_below(rng, high - low + 1);
}

static inline bool karat_one_in(karat_rng *rng, int64_t odds) {
  return karat_rng_below(rng, odds) == 0;
}

// One of these values.
#define KARAT_DRAW(rng, ...) \
  ((const int64_t[]){        \
      __VA_ARGS__})[karat_rng_below(rng, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))]

// From 1 to `most`, with every order of magnitude as likely, and often at or next to a multiple of
// a vector's length.
int64_t karat_draw_size(karat_rng *rng, int64_t most);

// Such a size, or now and then 0, which the budget is then divided by.
int64_t karat_draw_extent(karat_rng *rng, int64_t *budget);

// A place in a row that is not empty: mostly at an end, or beside the edge of a tile.
int64_t karat_draw_column(int64_t width, karat_rng *rng);

// A shape of this rank with at most so many elements, whose longest extent may be anywhere.
karat_list karat_draw_shape(karat_rng *rng, int64_t rank, int64_t most);

// Extents of about so many elements in all, each no less than its `least`, as layers have them:
// multiples of a power of two, and in some dimensions or in all, neighbours of those or any
// numbers.
karat_list karat_draw_large_shape(karat_rng *rng, karat_list least, int64_t elements);

// From 2^low up to 2^high, with each power of two as likely.
static inline int64_t karat_draw_elements(karat_rng *rng, int low, int high) {
  return INT64_C(1) << karat_draw_between(rng, low, high);
}

// The numbers of a fixed case that is drawn like a fresh one. They depend on these alone.
karat_rng karat_rng_for(karat_op op, int64_t variant, int64_t number);

// A number that 32 or 64 bits only just hold, or just do not.
int64_t karat_draw_far(karat_rng *rng);

#endif  // KARAT_CONFORMANCE_CASES_DRAW_H_
