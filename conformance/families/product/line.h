// What the bound needs to know of one row or one column of a product, and of their sum.
#ifndef KARAT_CONFORMANCE_FAMILIES_PRODUCT_LINE_H_
#define KARAT_CONFORMANCE_FAMILIES_PRODUCT_LINE_H_

#include "conformance/families/product/product.h"

#define KARAT_LANES 16

typedef struct karat_line {
  // Each is padded with zeros to whole lanes. A size is a magnitude as a matrix unit sees it.
  float *values, *sizes;
  int64_t nonzero;
  double grain;           // Every value is a multiple of this power of two.
  double largest, total;  // Of the finite sizes.
  // What a kernel may take from a factor before it multiplies: a share of each, and of the small
  // ones an amount, of which these are the most and the total.
  double share, most_lost, total_lost;
  bool finite, padded;
  bool wild;  // A kernel may overflow on it, or read it otherwise.
} karat_line;

static inline int64_t karat_padded_depth(const karat_product *product) {
  return (product->depth + KARAT_LANES - 1) / KARAT_LANES * KARAT_LANES;
}

// `line` has its arrays, whose padding is zero. `places` is room for the depth.
void karat_read_line(const karat_comparison *comparison, const karat_product *product,
                     karat_side side, karat_spot spot, int64_t *places, karat_line *line);

typedef struct karat_sum {
  double value;
  double total, root;  // Of the terms' sizes: their sum, and the root of their squares' sum.
  double partial;      // The largest magnitude seen on the way, from the left and in each lane.
} karat_sum;

karat_sum karat_sum_of(const karat_line *row, const karat_line *column, int64_t padded_depth);

// The exponent of a number's lowest bit. For 0 it is above any other's.
int karat_grain_of(float value);

#endif  // KARAT_CONFORMANCE_FAMILIES_PRODUCT_LINE_H_
