// What the faults in the four products share.
#ifndef KARAT_CONFORMANCE_PLANTED_BLIND_ROUND5_HELPERS_H_
#define KARAT_CONFORMANCE_PLANTED_BLIND_ROUND5_HELPERS_H_

#include <math.h>
#include <stdlib.h>

#include "conformance/planted/blind/blind.h"
#include "reference/product/terms.h"

static inline int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

static inline int64_t tiles_of(int64_t extent, int64_t tile) { return (extent + tile - 1) / tile; }

static inline int64_t low_16_bits(int64_t value) { return (int16_t)(uint16_t)value; }

static inline bool is_half(karat_dtype type) { return type == KARAT_F16 || type == KARAT_BF16; }

// A call as batches of an [m, k] matrix times a [k, n] one.
typedef struct problem {
  karat_product product;
  int64_t batches, m, n, k;
} problem;

// False for calls that no fast path takes: an empty tensor, or a parameter beyond 16 bits.
static inline bool measure(const karat_call *call, problem *s) {
  if (karat_element_count(&call->inputs[0]) == 0 || karat_element_count(&call->outputs[0]) == 0)
    return false;
  const karat_conv_params *p = &call->params.conv;
  for (int i = 0; karat_is_convolution(call->op) && i < 4; i++) {
    if ((p->stride[i / 2] | p->dilation[i / 2] | p->padding[i]) > UINT16_MAX) return false;
  }
  const karat_product product = karat_product_of(call);
  *s = (problem){product, product.batches, product.lines[KARAT_ROW], product.lines[KARAT_COLUMN],
                 product.depth};
  return true;
}

// Of an output of a matrix product.
static inline karat_spot spot_of(const problem *s, int64_t index) {
  return (karat_spot){index / s->n / s->m, index / s->n % s->m, index % s->n};
}

// The same tensor in memory of its own. Its data is NULL if there is none to be had.
static inline karat_tensor copy_of(const karat_tensor *tensor) {
  karat_tensor copy = *tensor;
  copy.data = malloc(karat_byte_count(tensor));
  if (copy.data != NULL) memcpy(copy.data, tensor->data, karat_byte_count(tensor));
  return copy;
}

static inline int64_t matrices_in(const karat_tensor *tensor) {
  int64_t count = 1;
  for (int64_t i = 0; i < tensor->shape.length - 2; i++) count *= tensor->shape.at[i];
  return count;
}

static inline karat_tensor matrix_at(const karat_tensor *tensor, int64_t index) {
  const int64_t *last = tensor->shape.at + tensor->shape.length - 2;
  karat_tensor matrix = {.dtype = tensor->dtype, .shape = KARAT_LIST(last[0], last[1])};
  matrix.data = (char *)tensor->data + (size_t)index * karat_byte_count(&matrix);
  return matrix;
}

// Runs the reference with another tensor for one input, and frees that.
static inline karat_status run_with(const karat_call *call, int input, karat_tensor tensor) {
  karat_call altered = *call;
  *karat_input(&altered, input) = tensor;
  const karat_status status = karat_reference_run(&altered);
  free(tensor.data);
  return status;
}

// PROD-4.
static inline float epilogue(const karat_product *product, karat_spot spot, float sum) {
  return sum * karat_output_scale(product, KARAT_ROW, spot) *
             karat_output_scale(product, KARAT_COLUMN, spot) +
         (float)karat_bias_of(product, spot);
}

// The terms of one output.
typedef struct terms {
  karat_call *call;
  const karat_product *product;
  karat_spot spot;
  const int64_t *x_places, *w_places;
  const float *x, *w;
} terms;

// Goes on with the chain of PROD-2.
KARAT_WITH_FMA static inline float dot(const terms *t, int64_t first, int64_t end, float sum) {
  for (int64_t i = first; i < end; i++) sum = fmaf(t->x[i], t->w[i], sum);
  return sum;
}

static inline void put(const terms *t, float value) {
  karat_store(&t->call->outputs[0], karat_output_place(t->product, t->spot), value);
}

static inline void finish(const terms *t, float sum) { put(t, epilogue(t->product, t->spot, sum)); }

// PROD-8, without the bias.
static inline int64_t sum_of_terms(const terms *t) {
  int64_t sum = 0;
  for (int64_t i = 0; i < t->product->depth; i++) sum += (int32_t)(t->x[i] * t->w[i]);
  return sum;
}

// PROD-3 or PROD-4, as the output's type says.
static inline void finish_integers(const terms *t, int64_t sum) {
  karat_tensor *output = &t->call->outputs[0];
  if (output->dtype != KARAT_I32) {
    finish(t, (float)karat_narrow(sum));
    return;
  }
  sum += (int64_t)karat_bias_of(t->product, t->spot);
  ((int32_t *)output->data)[karat_output_place(t->product, t->spot)] = (int32_t)karat_narrow(sum);
}

static inline float multiplier_of(const terms *t) {
  return karat_load(&t->call->inputs[2], karat_channel_of(t->product, t->spot));
}

// Outputs to be computed again, in every batch.
typedef struct rework {
  void (*output)(const terms *t);
  bool (*has_row)(const karat_product *product, int64_t row);  // NULL for all.
  int64_t first_column, end_column;
} rework;

#define REWORK_PANEL 64

// Line 0 of the buffers is for the row, and the others are for a panel of columns.
static inline void redo_panel(terms t, const rework *work, int64_t *places, float *factors) {
  const int64_t k = t.product->depth, first = t.spot.column;
  const int64_t width = least(REWORK_PANEL, work->end_column - first);
  for (int64_t j = 1; j <= width; j++) {
    karat_find_places(t.product, KARAT_COLUMN, t.spot.batch, first + j - 1, places + j * k);
    karat_load_factors(t.product, KARAT_COLUMN, places + j * k, factors + j * k);
  }
  for (t.spot.row = 0; t.spot.row < t.product->lines[KARAT_ROW]; t.spot.row++) {
    if (work->has_row != NULL && !work->has_row(t.product, t.spot.row)) continue;
    karat_find_places(t.product, KARAT_ROW, t.spot.batch, t.spot.row, places);
    karat_load_factors(t.product, KARAT_ROW, places, factors);
    for (int64_t j = 1; j <= width; j++) {
      t.spot.column = first + j - 1;
      t.w_places = places + j * k;
      t.w = factors + j * k;
      work->output(&t);
    }
  }
}

// Runs the reference, unless every output is to be replaced, and then the rework.
static inline karat_status redo(karat_call *call, const problem *s, rework work) {
  const bool is_whole = work.has_row == NULL && work.end_column - work.first_column == s->n;
  const karat_status status = is_whole ? KARAT_OK : karat_reference_run(call);
  if (status != KARAT_OK) return status;
  const size_t count = (size_t)((least(REWORK_PANEL, s->n) + 1) * s->k);
  int64_t *places = malloc(count * (sizeof(int64_t) + sizeof(float)));
  if (places == NULL) return KARAT_FAILED;
  float *factors = (float *)(places + count);
  terms t = {.call = call, .product = &s->product, .x_places = places, .x = factors};
  for (; t.spot.batch < s->batches; t.spot.batch++) {
    for (t.spot.column = work.first_column; t.spot.column < work.end_column;
         t.spot.column += REWORK_PANEL)
      redo_panel(t, &work, places, factors);
  }
  free(places);
  return KARAT_OK;
}

// Runs the reference, but leaves some outputs of a matrix product as they were.
static inline karat_status run_only(karat_call *call, const problem *s,
                                    bool (*is_written)(const problem *s, int64_t row,
                                                       int64_t column)) {
  const karat_tensor before = copy_of(&call->outputs[0]);
  if (before.data == NULL) return KARAT_FAILED;
  const karat_status status = karat_reference_run(call);
  for (int64_t i = 0; i < s->batches * s->m * s->n; i++) {
    if (!is_written(s, i / s->n % s->m, i % s->n)) karat_move(&call->outputs[0], i, &before, i);
  }
  free(before.data);
  return status;
}

// Convolutions.

typedef struct pixel {
  int64_t image, y, x;
} pixel;

static inline pixel output_pixel(const karat_product *product, int64_t row) {
  const int64_t *size = product->output.size;
  return (pixel){row / size[1] / size[0], row / size[1] % size[0], row % size[1]};
}

// The pixel of the input, or of its padding, that a tap of an output pixel reads.
static inline pixel under_tap(const karat_product *product, pixel at, int64_t tap) {
  const karat_conv_params *p = &product->call->params.conv;
  const int64_t width = product->filters.size[1];
  return (pixel){at.image, at.y * p->stride[0] + tap / width * p->dilation[0] - p->padding[0],
                 at.x * p->stride[1] + tap % width * p->dilation[1] - p->padding[1]};
}

static inline int64_t taps_of(const karat_product *product) {
  return product->filters.size[0] * product->filters.size[1];
}

static inline bool is_depthwise(const problem *s) {
  return s->batches > 1 && s->n == 1 && s->product.filters.channels == 1;
}

static inline bool is_unpadded(const karat_conv_params *p) {
  return (p->padding[0] | p->padding[1] | p->padding[2] | p->padding[3]) == 0;
}

#endif  // KARAT_CONFORMANCE_PLANTED_BLIND_ROUND5_HELPERS_H_
