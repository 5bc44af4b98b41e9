// What real models hold in a few places: pruned lines, masks, and unusual scales and biases.
#include <math.h>

#include "conformance/families/product/operand.h"

#define MX_NAN 0xff

static karat_tensor *scale_of(const karat_call *call, int input) {
  return call->op == KARAT_MATMUL && karat_has_input(call, input) ? karat_input(call, input) : NULL;
}

void karat_prune(const karat_product *product) {
  const karat_call *call = product->call;
  const karat_operand weights = karat_operand_of(product, KARAT_COLUMN);
  g_autofree int64_t *places = g_new(int64_t, product->depth + 1);
  karat_find_places(product, KARAT_COLUMN, 0, product->lines[KARAT_COLUMN] / 2, places);
  for (int64_t i = 0; i < product->depth; i++)
    karat_set_bits(weights.tensor,
                   places[i] / (weights.count / karat_element_count(weights.tensor)), 0);
  for (int input = 3; input <= 4; input++) {
    karat_tensor *scale = scale_of(call, input);
    if (scale) karat_store(scale, karat_element_count(scale) - 1, 0);
  }
  // One multiplier serves all filters but the last.
  for (int64_t i = 1; call->op == KARAT_QUANTIZED_CONV2D && i < product->filters.count - 1; i++)
    karat_move(karat_input(call, 2), i, karat_input(call, 2), 0);
}

// The first matrix of a has a causal mask, and the others a window too.
void karat_mask_rows(const karat_product *product) {
  karat_tensor *a = karat_input(product->call, 0);
  const int64_t k = product->depth, rows = product->lines[KARAT_ROW];
  for (int64_t i = 0; i < karat_element_count(a); i++) {
    const int64_t age = i / k % rows - i % k;
    if (age < 0 || (i >= rows * k && age >= k / 4)) karat_set_bits(a, i, 0);
  }
}

void karat_write_odd_scales(const karat_product *product, karat_rng *rng) {
  const karat_call *call = product->call;
  karat_tensor *scales =
      call->op == KARAT_QUANTIZED_MATMUL ? karat_input(call, 2) : scale_of(call, 4);
  if (!scales) return;
  if (scales->dtype == KARAT_F8_E8M0) {
    karat_set_bits(scales, karat_rng_below(rng, karat_element_count(scales)), MX_NAN);
  } else if (scales->dtype == KARAT_F8_E4M3) {
    // The tensor's scale is below the normal range of f16, and the weights are within it.
    for (int64_t i = 0; i < karat_element_count(scales); i++) karat_store(scales, i, 448);
    if (karat_has_input(call, 3)) karat_store(karat_input(call, 3), 0, 0x1.6p-22f);
  } else {
    for (int64_t i = 0; i < karat_element_count(scales); i++) {
      if (karat_one_in(rng, 3)) karat_store(scales, i, -karat_load(scales, i));
    }
  }
}

// Scales of 1 and a bias of zeros; or multipliers that are all shifts.
void karat_make_epilogue_plain(const karat_product *product) {
  const karat_call *call = product->call;
  const bool requantizes = call->op == KARAT_QUANTIZED_CONV2D;
  for (int input = 2; input < karat_ops[call->op].input_count; input++) {
    karat_tensor *tensor = karat_input(call, input);
    for (int64_t i = 0; i < karat_element_count(tensor); i++) {
      if (input == product->bias) {
        karat_set_bits(tensor, i, 0);
      } else if (tensor->dtype == KARAT_F32) {
        karat_store(tensor, i, requantizes ? ldexpf(1, -1 - (int)(i % 3)) : 1);
      }
    }
  }
}

void karat_write_odd_multipliers(const karat_product *product) {
  static const float odd[] = {-0.25f, -0x1.2p-6f, 0x1.8p23f, -0x1p40f, INFINITY, -INFINITY, NAN, 0};
  for (int64_t i = 0; i < product->filters.count; i++)
    karat_store(karat_input(product->call, 2), i, odd[(size_t)i % G_N_ELEMENTS(odd)]);
}

void karat_write_wrapping_bias(const karat_product *product, karat_rng *rng) {
  karat_tensor *bias = product->bias < 0 ? NULL : karat_input(product->call, product->bias);
  for (int64_t i = 0; bias && bias->dtype == KARAT_I32 && i < karat_element_count(bias); i++)
    karat_set_bits(bias, i, (uint64_t)(INT32_MAX + karat_draw_between(rng, -1000, 1000)));
}
