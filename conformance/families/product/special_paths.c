// Calls for which a library has code of its own, and which no sweep or draw of sizes would give.
#include "conformance/families/product/variants.h"

// A kernel that chooses its path from the operands' addresses may forget the smaller inputs.
static void list_lone_offsets(karat_sink *sink, const karat_call *call) {
  for (int input = 0; input < karat_ops[call->op].input_count; input++) {
    if (!karat_has_input(call, input)) continue;
    karat_case made = {.call = *call, .offset_inputs = (uint8_t)(1 << input)};
    karat_case_offsets(&made, 4, 0);
    karat_emit_product(sink, made, karat_product_kinds(call)[0], -1, 0);
  }
}

// Libraries know a matrix times itself by its address, and compute half of it.
static void list_squares(karat_sink *sink, const karat_variant *variant) {
  const bool square = variant->matmul.transpose_a == variant->matmul.transpose_b;
  KARAT_EACH(extras, KARAT_BARE, KARAT_FULL_SET) {
    const karat_case made = {
        .call = karat_call_for(variant, (karat_sizes){24, 24, square ? 24 : 40},
                               (karat_extras)extras, &(karat_rng){0}),
        .shared_input = 1};
    karat_emit_product(sink, made, "itself", -1, 0);
  }
}

// Sizes with an algorithm of their own: an empty product of many tiles, as for an expert that got
// no tokens; a cube that is large enough for Strassen; the masked weights of attention; and filters
// that are long enough for an FFT.
static void list_other_algorithms(karat_sink *sink, const karat_variant *variant, bool large) {
  static const karat_sizes empty[] = {{128, 128, 0}, {0, 256, 512}, {128, 0, 512}};
  static const karat_layer_sizes signals[] = {
      {1, {1, 250}, 8, 8, 4, {1, 128}, {1, 1}, {1, 1}, {0, 64, 0, 64}},
      {2, {1, 256}, 1, 1, 8, {1, 256}, {1, 1}, {1, 1}, {0, 255, 0, 0}}};
  const bool convolves = karat_is_convolution(variant->op);
  karat_rng rng = {0};
  for (int i = 0; i < (convolves ? 2 : 6); i++) {
    const karat_extras extras = i % 2 ? KARAT_FULL_SET : KARAT_BARE;
    const karat_case made = {.call = convolves
                                         ? karat_call_of_layer(variant, &signals[i], extras, &rng)
                                         : karat_call_for(variant, empty[i / 2], extras, &rng)};
    if (karat_is_large_product(&made.call) == large && (i < 2 || variant->share <= 3))
      karat_emit_product(sink, made, karat_product_kinds(&made.call)[0], -1, 0);
  }
  if (!large || variant->op != KARAT_MATMUL || variant->share > 1) return;
  karat_case made = {.call =
                         karat_call_for(variant, (karat_sizes){515, 513, 517}, KARAT_BARE, &rng)};
  if (!variant->matmul.transpose_b) karat_emit_product(sink, made, "integers", -1, 0);
  made.call = karat_call_for(variant, (karat_sizes){256, 64, 256}, KARAT_BARE, &rng);
  made.call.inputs[0].shape = KARAT_LIST(2, 256, 256);
  made.call.inputs[1].shape =
      variant->matmul.transpose_b ? KARAT_LIST(2, 64, 256) : KARAT_LIST(2, 256, 64);
  karat_emit_product(sink, made, "masked", -1, 0);
}

// More batches than a grid has rows, or than a GPU has processors; and each way in which three
// dimensions of a batch can be broadcast.
static void list_batches(karat_sink *sink, const karat_variant *variant, bool large) {
  static const karat_list many[] = {{1, {66000}}, {1, {120}}, {2, {5, 30}}, {1, {300}}};
  const int ways = 3 * 3 * 3;
  for (int i = 0; i < ways + (int)G_N_ELEMENTS(many); i++) {
    karat_list batches[2] = {{3, {2, 3, 2}}, {3, {2, 3, 2}}};
    karat_sizes sizes = {3, 16, 32};
    if (i < ways) {
      for (int dim = 0, way = i; dim < 3; dim++, way /= 3) {
        if (way % 3 < 2) batches[way % 3].at[dim] = 1;
      }
    } else {
      batches[0] = batches[1] = many[i - ways];
      sizes = i == ways ? (karat_sizes){1, 2, 3} : (karat_sizes){2, 8, 256};
    }
    karat_case made = {.call = karat_call_for(variant, sizes, i % 2 ? KARAT_BARE : KARAT_FULL_SET,
                                              &(karat_rng){0})};
    for (int side = 0; side < 2; side++) {
      karat_list *shape = &made.call.inputs[side].shape, *batch = &batches[side];
      batch->at[batch->length++] = shape->at[0];
      batch->at[batch->length++] = shape->at[1];
      *shape = *batch;
    }
    if (karat_is_large_product(&made.call) == large)
      karat_emit_product(sink, made, karat_product_kinds(&made.call)[0], -1, 0);
  }
}

void karat_list_special_paths(karat_sink *sink, const karat_variant *variant, int index,
                              bool large) {
  const bool convolves = karat_is_convolution(variant->op);
  if (variant->filters != KARAT_DENSE) return;
  list_other_algorithms(sink, variant, large);
  if (variant->op == KARAT_MATMUL && variant->share == 1) list_batches(sink, variant, large);
  if (large || variant->share > 3) return;
  karat_rng rng = karat_rng_for(variant->op, index, -1);
  const karat_call aligned =
      karat_call_for(variant, (karat_sizes){16, 32, convolves ? 16 : 128}, KARAT_FULL_SET, &rng);
  list_lone_offsets(sink, &aligned);
  if (variant->op == KARAT_QUANTIZED_CONV2D) {
    const karat_call bare =
        karat_call_for(variant, (karat_sizes){9, 16, 4}, KARAT_BARE, &(karat_rng){0});
    karat_emit_product(sink, (karat_case){.call = bare}, "odd_multipliers", -1, 0);
  }
  for (int64_t i = 0; variant->op == KARAT_MATMUL && i < 8; i += variant->share) {
    const karat_sizes sizes = {16 + 8 * (i % 3), 16 * (1 + i % 3), 33 + 31 * (i / 3)};
    const karat_case made = {.call = karat_call_for(variant, sizes, KARAT_BATCHED, &rng)};
    karat_emit_product(sink, made, karat_product_kinds(&made.call)[0], -1, 0);
  }
  if (variant->op == KARAT_MATMUL && variant->type != KARAT_U8) list_squares(sink, variant);
}
