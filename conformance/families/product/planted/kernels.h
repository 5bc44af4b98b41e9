// The planted products. One kernel serves all four, since each is a matrix product of some kind.
#ifndef KARAT_CONFORMANCE_FAMILIES_PRODUCT_PLANTED_KERNELS_H_
#define KARAT_CONFORMANCE_FAMILIES_PRODUCT_PLANTED_KERNELS_H_

#include <math.h>

#include "conformance/planted/machine.h"
#include "conformance/planted/planted.h"
#include "reference/product/terms.h"

#define KARAT_PLANTED_VECTOR 8

// A row or a column. Each array has room for a vector more than the depth.
typedef struct karat_packed {
  float *factors, *scales;
} karat_packed;

// pack.c.
void karat_planted_pack(const karat_product *product, karat_side side, karat_spot spot,
                        int64_t *places, karat_packed line);

// sums.c.
float karat_planted_sum(const karat_product *product, karat_packed row, karat_packed column,
                        karat_spot spot);
int32_t karat_planted_integer_sum(const karat_product *product, karat_packed row,
                                  karat_packed column);
void karat_planted_declare_arithmetic(karat_kernel *kernel);

// Whether the sum has started from the bias.
bool karat_planted_sum_has_bias(const karat_product *product);

// store.c.
void karat_planted_store(const karat_product *product, karat_spot spot, float sum);
void karat_planted_store_integer(const karat_product *product, karat_spot spot, int32_t sum);

#endif  // KARAT_CONFORMANCE_FAMILIES_PRODUCT_PLANTED_KERNELS_H_
