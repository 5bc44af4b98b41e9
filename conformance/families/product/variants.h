// The kernels that a library has for a product, and how to make a call of some size for each.
#ifndef KARAT_CONFORMANCE_FAMILIES_PRODUCT_VARIANTS_H_
#define KARAT_CONFORMANCE_FAMILIES_PRODUCT_VARIANTS_H_

#include "conformance/families/product/product.h"

// In a convolution these are the output's width, and the filters and the channels of a group. In a
// depthwise one the last is the groups.
typedef struct karat_sizes {
  int64_t rows, columns, depth;
} karat_sizes;

typedef enum karat_filters {
  KARAT_DENSE,
  KARAT_POINTWISE,
  KARAT_DEPTHWISE,
  KARAT_GROUPED
} karat_filters;

typedef struct karat_variant {
  karat_op op;
  karat_dtype type;
  karat_matmul_params matmul;
  karat_layout layout;
  karat_filters filters;
  karat_rounding rounding;
  int share;  // It takes one in so many of the cases of a schedule: 1 for the most used kernels.
} karat_variant;

// Their order is fixed for good, since their cases are drawn from their numbers.
const karat_variant *karat_variants_of(karat_op op, int *count);

typedef enum karat_extras {
  KARAT_BARE,     // No optional input, batch or unusual geometry.
  KARAT_DRAWN,    // Each of those now and then.
  KARAT_BATCHED,  // The same, but always a batch.
  KARAT_FULL_SET  // Every optional input that it can have.
} karat_extras;

karat_call karat_call_for(const karat_variant *variant, karat_sizes sizes, karat_extras extras,
                          karat_rng *rng);

// A convolution in full. The channels and the filters are those of one group.
typedef struct karat_layer_sizes {
  int64_t images, size[2], channels, filters, groups, kernel[2], stride[2], dilation[2], padding[4];
} karat_layer_sizes;

// For a variant whose `filters` it overrides.
karat_call karat_call_of_layer(const karat_variant *variant, const karat_layer_sizes *layer,
                               karat_extras extras, karat_rng *rng);

// schedule.c: whether a call belongs among the large cases.
bool karat_is_large_product(const karat_call *call);

// regimes.c and special_paths.c: each sends a variant's large cases, or the rest. `index` is its
// number.
void karat_list_regimes(karat_sink *sink, const karat_variant *variant, int index, bool large);
void karat_list_special_paths(karat_sink *sink, const karat_variant *variant, int index,
                              bool large);

// combinations.c: all of these count as large.
void karat_list_combinations(karat_sink *sink, const karat_variant *variant, int index);

#endif  // KARAT_CONFORMANCE_FAMILIES_PRODUCT_VARIANTS_H_
