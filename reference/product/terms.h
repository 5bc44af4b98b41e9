// Each of the four products as batches of matrix products: which elements are the terms of which
// output. In a convolution a batch is a group, a row is an output pixel, and a column is a filter.
#ifndef KARAT_REFERENCE_PRODUCT_TERMS_H_
#define KARAT_REFERENCE_PRODUCT_TERMS_H_

#include "karat/ops.h"
#include "reference/convolution/geometry.h"
#include "reference/quant/codes.h"

// The rows come from the first input, and the columns from the second.
typedef enum karat_side { KARAT_ROW, KARAT_COLUMN } karat_side;

typedef struct karat_product {
  const karat_call *call;  // Planned.
  int64_t batches, lines[2];
  int64_t depth;  // Terms in a sum.
  // For a side that holds codes, its scales and its format. Otherwise NULL.
  const karat_tensor *scales[2];
  karat_block_format formats[2];
  int64_t block;                        // The terms that share a scale, or 0.
  karat_images input, filters, output;  // Of a convolution.
  int bias;                             // The input's number, or -1 if there is none.
} karat_product;

// Where an output lies among the products.
typedef struct karat_spot {
  int64_t batch, row, column;
} karat_spot;

#define KARAT_PADDING (-1)

karat_product karat_product_of(const karat_call *planned);

static inline bool karat_is_convolution(karat_op op) {
  return op == KARAT_CONV2D || op == KARAT_QUANTIZED_CONV2D;
}

// Which element of the side's input each term of a line has, in the order of the sum.
void karat_find_places(const karat_product *product, karat_side side, int64_t batch, int64_t line,
                       int64_t *places);

// The factors at those places: a code without its scale, and an integer less its zero point.
void karat_load_factors(const karat_product *product, karat_side side, const int64_t *places,
                        float *factors);

// That of the block which a place is in, or 1.
float karat_block_scale(const karat_product *product, karat_side side, int64_t place);

int64_t karat_output_place(const karat_product *product, karat_spot spot);

// The index of an output's bias and multiplier.
static inline int64_t karat_channel_of(const karat_product *product, karat_spot spot) {
  return karat_is_convolution(product->call->op) ? spot.batch * product->lines[1] + spot.column
                                                 : spot.column;
}

// PROD-4 and PROD-5: what a sum is multiplied by for each side, and what is then added to it.
float karat_output_scale(const karat_product *product, karat_side side, karat_spot spot);
double karat_bias_of(const karat_product *product, karat_spot spot);

// PROD-9.
int8_t karat_requantize(const karat_conv_params *params, int32_t sum, float multiplier);

#endif  // KARAT_REFERENCE_PRODUCT_TERMS_H_
