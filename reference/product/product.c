// The products of docs/spec/product.md. A row meets a panel of columns at once, so that real layers
// take little time; each output still has a sum of its own, in the spec's order.
#include <math.h>
#include <stdlib.h>

#include "reference/kernels.h"
#include "reference/plan.h"
#include "reference/product/terms.h"

#define PANEL 128

typedef struct panel {
  karat_product product;
  int64_t width;
  int64_t *places;
  float *row;
  float *columns;  // [depth][width]
  float *scales;   // [depth / block][width]
} panel;

// PROD-2.
KARAT_WITH_FMA static void add_terms(const panel *work, int64_t first, int64_t end,
                                     float *restrict sums) {
  for (int64_t i = first; i < end; i++) {
    for (int64_t j = 0; j < work->width; j++)
      sums[j] = fmaf(work->row[i], work->columns[i * work->width + j], sums[j]);
  }
}

// PROD-5.
KARAT_WITH_FMA static void add_blocks(const panel *work, float *restrict sums) {
  const int64_t length = work->product.block;
  for (int64_t block = 0; block < work->product.depth / length; block++) {
    float t[PANEL] = {0};
    add_terms(work, block * length, (block + 1) * length, t);
    const float scale = karat_block_scale(&work->product, KARAT_ROW, work->places[block * length]);
    for (int64_t j = 0; j < work->width; j++)
      sums[j] = fmaf(t[j], scale * work->scales[block * work->width + j], sums[j]);
  }
}

// PROD-3. Each product is exact in f32.
KARAT_WITH_FMA static void add_integers(const panel *work, uint32_t *restrict sums) {
  for (int64_t i = 0; i < work->product.depth; i++) {
    for (int64_t j = 0; j < work->width; j++)
      sums[j] += (uint32_t)(int32_t)(work->row[i] * work->columns[i * work->width + j]);
  }
}

// PROD-4.
static void store_float(karat_call *call, const karat_product *product, karat_spot spot, float s) {
  karat_store(&call->outputs[0], karat_output_place(product, spot),
              s * karat_output_scale(product, KARAT_ROW, spot) *
                      karat_output_scale(product, KARAT_COLUMN, spot) +
                  (float)karat_bias_of(product, spot));
}

static void store_integer(karat_call *call, const karat_product *product, karat_spot spot,
                          uint32_t bits) {
  karat_tensor *output = &call->outputs[0];
  if (!karat_is_float(output->dtype)) bits += (uint32_t)(int32_t)karat_bias_of(product, spot);
  int32_t sum;
  memcpy(&sum, &bits, sizeof sum);
  if (output->dtype == KARAT_I32) {
    ((int32_t *)output->data)[karat_output_place(product, spot)] = sum;
  } else if (output->dtype == KARAT_I8) {
    ((int8_t *)output->data)[karat_output_place(product, spot)] = karat_requantize(
        &call->params.conv, sum, karat_load(&call->inputs[2], karat_channel_of(product, spot)));
  } else {
    store_float(call, product, spot, (float)sum);
  }
}

static void load_line(panel *work, karat_side side, int64_t batch, int64_t line) {
  karat_find_places(&work->product, side, batch, line, work->places);
  karat_load_factors(&work->product, side, work->places, work->row);
}

static void load_columns(panel *work, karat_spot first) {
  const karat_product *product = &work->product;
  for (int64_t j = 0; j < work->width; j++) {
    load_line(work, KARAT_COLUMN, first.batch, first.column + j);
    for (int64_t i = 0; i < product->depth; i++) work->columns[i * work->width + j] = work->row[i];
    for (int64_t i = 0; product->block && i < product->depth; i += product->block)
      work->scales[i / product->block * work->width + j] =
          karat_block_scale(product, KARAT_COLUMN, work->places[i]);
  }
}

static void multiply_row(karat_call *call, panel *work, karat_spot spot) {
  const karat_product *product = &work->product;
  float sums[PANEL];
  uint32_t whole[PANEL];
  for (int64_t j = 0; j < work->width; j++) sums[j] = 0, whole[j] = 0;
  load_line(work, KARAT_ROW, spot.batch, spot.row);
  const bool integers = !product->block && call->inputs[1].dtype == KARAT_I8;
  if (integers) {
    add_integers(work, whole);
  } else if (product->block) {
    add_blocks(work, sums);
  } else {
    add_terms(work, 0, product->depth, sums);
  }
  for (int64_t j = 0; j < work->width; j++, spot.column++) {
    if (integers) {
      store_integer(call, product, spot, whole[j]);
    } else {
      store_float(call, product, spot, sums[j]);
    }
  }
}

karat_status karat_run_product(karat_call *call) {
  panel work = {.product = karat_product_of(call)};
  const int64_t depth = work.product.depth, columns = work.product.lines[KARAT_COLUMN],
                widest = columns < PANEL ? columns : PANEL;
  // One more, so that no depth asks for nothing.
  work.places =
      calloc((size_t)depth + 1, sizeof(int64_t) + (size_t)(1 + 2 * widest) * sizeof(float));
  if (!work.places) return karat_refuse(call, KARAT_FAILED, "out of memory");
  work.row = (float *)(work.places + depth);
  work.columns = work.row + depth;
  work.scales = work.columns + depth * widest;
  for (karat_spot spot = {0}; spot.batch < work.product.batches; spot.batch++) {
    for (spot.column = 0; spot.column < columns; spot.column += PANEL) {
      work.width = columns - spot.column < PANEL ? columns - spot.column : PANEL;
      load_columns(&work, spot);
      for (spot.row = 0; spot.row < work.product.lines[KARAT_ROW]; spot.row++)
        multiply_row(call, &work, spot);
    }
  }
  free(work.places);
  return KARAT_OK;
}
