// The numbers of fresh cases. C leaves the order of arguments and of initialisers open, so no
// expression may draw twice, or an id would mean another case with another compiler.
#ifndef KARAT_CONFORMANCE_CASES_DRAW_H_
#define KARAT_CONFORMANCE_CASES_DRAW_H_

#include "conformance/cases/family.h"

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

// A shape of this rank with at most so many elements, whose longest extent may be anywhere.
karat_list karat_draw_shape(karat_rng *rng, int64_t rank, int64_t most);

// A number that 32 or 64 bits only just hold, or just do not.
int64_t karat_draw_far(karat_rng *rng);

#endif  // KARAT_CONFORMANCE_CASES_DRAW_H_
