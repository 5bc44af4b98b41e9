// Gathers a row or a column as floats.
#include "conformance/families/product/planted/kernels.h"

static void find_in_matrix(const karat_product *product, karat_side side, karat_spot spot,
                           int64_t *places) {
  const karat_call *call = product->call;
  const int64_t line = side == KARAT_ROW ? spot.row : spot.column,
                size = product->lines[side] * product->depth;
  karat_call read = *call;
  karat_product other = *product;
  other.call = &read;
  if (IS(matmul_ignores_transpose_a)) read.params.matmul.transpose_a = false;
  if (IS(matmul_ignores_transpose_b)) read.params.matmul.transpose_b = false;
  const bool flat = IS(matmul_broadcasts_by_remainder) ||
                    (IS(matmul_few_rows_index_b_by_batch) && side == KARAT_COLUMN &&
                     product->lines[KARAT_ROW] <= 4);
  karat_find_places(&other, side, flat ? 0 : spot.batch, line, places);
  for (int64_t i = 0; flat && i < product->depth; i++)
    places[i] += spot.batch * size % karat_element_count(&call->inputs[side]);
}

static void find_in_images(const karat_product *product, karat_side side, karat_spot spot,
                           int64_t *places) {
  const int64_t depth = product->depth, channels = product->filters.channels,
                groups = product->batches;
  if (side == KARAT_COLUMN) {
    karat_find_places(product, side, spot.batch, spot.column, places);
    const int64_t start = karat_channel_of(product, spot) * depth;
    for (int64_t i = 0; IS(conv_weights_are_always_nchw) && i < depth; i++)
      places[i] = start + i % channels * (depth / channels) + i / channels;
    for (int64_t i = 0; IS(conv_flips_filter) && i < depth / channels / 2 * channels; i++) {
      const int64_t opposite = depth - channels - i / channels * channels + i % channels,
                    place = places[i];
      places[i] = places[opposite], places[opposite] = place;
    }
    return;
  }
  if (IS(conv_groups_read_first_channels) && channels > 1) spot.batch = 0;
  if (IS(conv_depthwise_interleaves_filters) && channels == 1)
    spot.batch = spot.batch * product->lines[KARAT_COLUMN] % groups;
  karat_find_places(product, side, spot.batch, spot.row, places);
  const int64_t pixel =
      product->call->params.conv.layout == KARAT_NHWC ? product->input.channels : 1;
  for (int64_t i = channels;
       i < depth && (IS(conv_pads_with_edge) || IS(conv_right_pad_reads_next_row)); i++) {
    if (places[i] != KARAT_PADDING || places[i - channels] == KARAT_PADDING ||
        i / channels % product->filters.size[1] == 0)
      continue;
    const int64_t next = places[i - channels] + (IS(conv_pads_with_edge) ? 0 : pixel);
    if (next < karat_element_count(product->call->inputs)) places[i] = next;
  }
}

static void find(const karat_product *product, karat_side side, karat_spot spot, int64_t *places) {
  const int64_t length = product->block, half = length / 2;
  if (karat_is_convolution(product->call->op)) {
    find_in_images(product, side, spot, places);
  } else if (!length && karat_planted != KARAT_UNCHANGED) {
    find_in_matrix(product, side, spot, places);
  } else {
    karat_find_places(product, side, spot.batch, side == KARAT_ROW ? spot.row : spot.column,
                      places);
  }
  const bool packed =
      side == KARAT_COLUMN && length && karat_blocks_of(product->formats[side])->per_byte == 2;
  for (int64_t i = 0; packed && IS(quantized_matmul_swaps_nibbles) && i < product->depth; i++)
    places[i] ^= 1;
  for (int64_t i = 0; packed && IS(quantized_matmul_reads_gguf_order) && i < product->depth; i++)
    places[i] += 2 * (i % half) + i % length / half - i % length;
  const bool narrow = (IS(matmul_vector_offset_in_int32) && product->lines[KARAT_ROW] == 1) ||
                      IS(conv_offset_in_int32);
  for (int64_t i = 0; narrow && i < product->depth; i++) places[i] = karat_narrow(places[i]);
}

// As an activation of q8_0 is, which loses all but 7 bits of the block's largest.
static void requantise(float *factors, int64_t depth) {
  for (int64_t start = 0; start + KARAT_LONGEST_BLOCK <= depth; start += KARAT_LONGEST_BLOCK) {
    float largest = 0;
    for (int64_t i = start; i < start + KARAT_LONGEST_BLOCK; i++)
      largest = fmaxf(largest, fabsf(factors[i]));
    for (int64_t i = start; largest > 0 && i < start + KARAT_LONGEST_BLOCK; i++)
      factors[i] = roundf(factors[i] * 127 / largest) * (largest / 127);
  }
}

static void misread(const karat_product *product, karat_side side, const int64_t *places,
                    float *factors) {
  const karat_call *call = product->call;
  const karat_dtype type = call->inputs[side].dtype;
  const bool shifted = call->op == KARAT_QUANTIZED_CONV2D && side == KARAT_ROW;
  if (IS(quantized_matmul_quantises_activations) && !product->scales[side])
    requantise(factors, product->depth);
  for (int64_t i = 0; i < product->depth; i++) {
    if (IS(matmul_reads_u8_as_signed) && type == KARAT_U8 && factors[i] > 127) factors[i] -= 256;
    if (IS(matmul_reads_fnuz_with_twins_bias) && type >= KARAT_F8_E4M3FNUZ) factors[i] *= 2;
    if (IS(quantized_conv_pads_with_code_zero) && shifted && places[i] == KARAT_PADDING)
      factors[i] = (float)-call->params.conv.input_zero_point;
    if (IS(quantized_conv_subtracts_in_8_bits) && shifted)
      factors[i] = (float)(((int)factors[i] + 384) % 256 - 128);
    if (IS(quantized_matmul_q4_is_twos_complement) && product->scales[side] &&
        product->formats[side] == KARAT_Q4_0)
      factors[i] += factors[i] < 0 ? 8 : -8;
  }
}

static float scale_at(const karat_product *product, karat_side side, karat_spot spot, int64_t place,
                      int64_t block) {
  const int64_t blocks = product->depth / product->block;
  if (IS(quantized_matmul_odd_block_reuses_scale) && blocks % 2 && block == blocks - 1 && block > 0)
    place -= product->block;
  if (IS(quantized_matmul_rows_share_scales) && side == KARAT_ROW)
    place -= spot.row % 2 * product->depth;
  const float scale = karat_block_scale(product, side, place);
  if (IS(quantized_matmul_flushes_scales) && product->scales[side])
    return product->scales[side]->dtype == KARAT_F8_E4M3 && scale < 0x1p-6f
               ? 0
               : karat_flush(product->scales[side]->dtype, scale);
  return IS(quantized_matmul_scale_has_no_sign) ? fabsf(scale) : scale;
}

void karat_planted_pack(const karat_product *product, karat_side side, karat_spot spot,
                        int64_t *places, karat_packed line) {
  karat_product read = *product;
  find(product, side, spot, places);
  // The last vector of weights is loaded whole, and only the row is padded with zeros.
  if (IS(matmul_loads_past_last_weight) && side == KARAT_COLUMN &&
      product->call->params.matmul.transpose_b) {
    for (; read.depth % KARAT_PLANTED_VECTOR; read.depth++)
      places[read.depth] = places[read.depth - 1] + 1;
  }
  karat_load_factors(&read, side, places, line.factors);
  if (karat_planted != KARAT_UNCHANGED) misread(product, side, places, line.factors);
  for (int64_t block = 0; product->block && block < product->depth / product->block; block++)
    line.scales[block] = scale_at(product, side, spot, places[block * product->block], block);
}
