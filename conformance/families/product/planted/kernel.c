// The loops: panels of columns, with the rows shared among threads. Strided tensors are copied
// first.
#include <stdlib.h>

#include "conformance/families/product/planted/kernels.h"

#define PANEL 64
#define TILE 4

typedef struct work {
  karat_product product;
  int64_t *places;
  karat_packed lines[PANEL + 1];  // The last is the row.
} work;

static void multiply_row(work *at, karat_spot spot, int64_t width) {
  const karat_product *product = &at->product;
  const int64_t rows = product->lines[KARAT_ROW];
  karat_spot read = spot;
  if (IS(product_three_row_tile_repeats_one) && rows % TILE == 3 && spot.row == rows - 1)
    read.row--;
  karat_planted_pack(product, KARAT_ROW, read, at->places, at->lines[PANEL]);
  for (int64_t j = 0; j < width; j++, spot.column++) {
    if (product->block || product->call->inputs[1].dtype != KARAT_I8) {
      karat_planted_store(product, spot,
                          karat_planted_sum(product, at->lines[PANEL], at->lines[j], spot));
    } else {
      karat_planted_store_integer(
          product, spot, karat_planted_integer_sum(product, at->lines[PANEL], at->lines[j]));
    }
  }
}

static void multiply_panel(work *at, karat_spot first, int64_t width) {
  const karat_call *call = at->product.call;
  int64_t rows = at->product.lines[KARAT_ROW];
  const int64_t threads = karat_thread_count(call);
  if (IS(product_shares_drop_remainder) && rows > threads) rows -= rows % threads;
  if (IS(product_grid_has_16_bits) && rows > 65535) rows = 65535;
  for (karat_spot spot = first; spot.column < first.column + width; spot.column++)
    karat_planted_pack(&at->product, KARAT_COLUMN, spot, at->places,
                       at->lines[spot.column - first.column]);
  for (int64_t turn = 0; turn < threads; turn++) {
    const karat_share share = karat_share_of(karat_thread_at(call, turn, threads), threads, rows);
    for (first.row = share.first; first.row < share.end; first.row++)
      multiply_row(at, first, width);
  }
}

static karat_status run_dense(const karat_call *call) {
  work at = {.product = karat_product_of(call)};
  const int64_t room = at.product.depth + KARAT_PLANTED_VECTOR,
                columns = at.product.lines[KARAT_COLUMN];
  if (IS(product_returns_early_without_terms) && at.product.depth == 0) return KARAT_OK;
  at.places = calloc((size_t)room, sizeof(int64_t) + sizeof(float) * 2 * (PANEL + 1));
  if (!at.places) return KARAT_FAILED;
  float *floats = (float *)(at.places + room);
  for (int64_t i = 0; i <= PANEL; i++)
    at.lines[i] = (karat_packed){floats + 2 * i * room, floats + (2 * i + 1) * room};
  for (karat_spot first = {0}; first.batch < at.product.batches; first.batch++) {
    for (first.column = 0; first.column < columns; first.column += PANEL)
      multiply_panel(&at, first, columns - first.column < PANEL ? columns - first.column : PANEL);
  }
  free(at.places);
  return KARAT_OK;
}

// The weights of the last call, if they had this address and size.
static void *cached_weights(const karat_tensor *weights) {
  static const void *address;
  static size_t size;
  static void *copy;
  if (address == weights->data && size == karat_byte_count(weights)) return copy;
  address = weights->data, size = karat_byte_count(weights);
  free(copy);
  copy = malloc(size + 1);
  return copy ? memcpy(copy, address, size) : NULL;
}

// What the kernel takes a convolution's parameters to be.
static void misread(karat_conv_params *params, bool pointwise) {
  const karat_conv_params given = *params;
  if (IS(conv_exchanges_pads))
    params->padding[0] = given.padding[2], params->padding[1] = given.padding[3];
  if (IS(conv_takes_pads_by_axis)) params->padding[1] = given.padding[2];
  if (IS(conv_ignores_dilation_across)) params->dilation[1] = 1;
  if (IS(conv_has_one_stride)) params->stride[1] = given.stride[0];
  if (IS(conv_pointwise_ignores_stride) && pointwise) params->stride[0] = params->stride[1] = 1;
  if (IS(conv_pointwise_ignores_padding) && pointwise) params->padding[0] = params->padding[1] = 0;
  if (IS(requantize_ignores_rounding)) params->rounding = KARAT_ROUNDING_FLOAT;
  if (IS(quantized_conv_adds_zero_point)) params->input_zero_point = -given.input_zero_point;
}

static bool make_dense(karat_tensor *tensor, const int64_t *strides, bool copies) {
  const karat_tensor strided = *tensor;
  tensor->data = malloc(karat_byte_count(tensor) + 1);
  for (int64_t i = 0; copies && tensor->data && i < karat_element_count(tensor); i++)
    karat_move(tensor, i, &strided, karat_strided(tensor, strides, i));
  return tensor->data;
}

static karat_status run_planted(karat_call *call) {
  karat_call dense = *call;
  if (karat_plan(&dense) != KARAT_OK || karat_element_count(call->outputs) == 0) return KARAT_OK;
  dense = *call;
  if (karat_is_convolution(call->op))
    misread(&dense.params.conv,
            karat_product_of(call).filters.size[0] * karat_product_of(call).filters.size[1] == 1);
  if (IS(product_takes_weights_as_dense)) dense.input_strides[1] = NULL;
  if (IS(product_takes_output_as_dense)) dense.output_strides[0] = NULL;
  if (IS(product_caches_weights_by_address) && !dense.input_strides[1])
    dense.inputs[1].data = cached_weights(&call->inputs[1]);
  bool has_memory = !dense.output_strides[0] || make_dense(dense.outputs, NULL, false);
  for (int i = 0; i < KARAT_MAX_INPUTS; i++) {
    if (dense.input_strides[i])
      has_memory &= make_dense(karat_input(&dense, i), dense.input_strides[i], true);
  }
  const karat_status status = has_memory ? run_dense(&dense) : KARAT_FAILED;
  for (int64_t i = 0;
       status == KARAT_OK && dense.output_strides[0] && i < karat_element_count(call->outputs); i++)
    karat_move(call->outputs, karat_strided(call->outputs, call->output_strides[0], i),
               dense.outputs, i);
  if (dense.output_strides[0]) free(dense.outputs[0].data);
  for (int i = 0; i < KARAT_MAX_INPUTS; i++) {
    if (dense.input_strides[i]) free(karat_input(&dense, i)->data);
  }
  return status;
}

static karat_status plan_planted(karat_call *call) {
  const karat_status status = karat_plan(call);
  const bool convolves = karat_is_convolution(call->op);
  if (IS(conv_spans_whole_dilations) && status == KARAT_OK && convolves) {
    karat_call longer = *call;
    longer.params.conv.padding[3] -= call->params.conv.dilation[1] - 1;
    if (karat_plan(&longer) == KARAT_OK) call->outputs[0] = longer.outputs[0];
  }
  const bool lenient = (IS(matmul_accepts_other_k) && strncmp(call->note, "k is", 4) == 0) ||
                       (IS(conv_accepts_any_groups) && strncmp(call->note, "groups", 6) == 0) ||
                       (IS(conv_gives_empty_output) && status == KARAT_OUTPUT_TOO_SMALL);
  if (status == KARAT_OK || !lenient) return status;
  call->outputs[0].shape = KARAT_LIST(0);
  return KARAT_OK;
}

static void declare(karat_kernel *kernel) {
  kernel->strided = true;
  karat_planted_declare_arithmetic(kernel);
}

const karat_planted_family karat_planted_product = {plan_planted, run_planted, declare};
