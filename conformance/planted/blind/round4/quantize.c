// Faults of optimised quantising.
#include "conformance/planted/blind/blind.h"
#include "reference/quant/codes.h"

// The standard library.
#include <math.h>

typedef struct quantize_sizes {
  karat_block_format format;
  int64_t rows, k;
  int64_t length, bytes;  // Of a block, and of its codes.
  int64_t per_row, blocks;
} quantize_sizes;

// All of the counts are zero for an empty input.
static quantize_sizes sizes_of(const karat_call *call) {
  const karat_block_format format = call->params.quant.format;
  const karat_blocks *layout = karat_blocks_of(format);
  quantize_sizes s = {.format = format, .length = layout->length};
  s.bytes = layout->length / layout->per_byte;
  if (karat_element_count(&call->inputs[0]) == 0) return s;
  s.rows = call->inputs[0].shape.at[0];
  s.k = call->inputs[0].shape.at[1];
  s.per_row = s.k / s.length;
  s.blocks = s.rows * s.per_row;
  return s;
}

static void narrow(karat_tensor *tensor, int64_t first, int64_t count) {
  tensor->shape = (karat_list){.length = 2, .at = {1, count}};
  tensor->data = (char *)tensor->data + (size_t)first * karat_dtype_size(tensor->dtype);
}

// Quantises `count` blocks rightly, and puts their scales from the index `scales` on.
static void quantize_blocks(const karat_call *call, int64_t first, int64_t count, int64_t scales) {
  const quantize_sizes s = sizes_of(call);
  karat_call part = *call;
  narrow(&part.inputs[0], first * s.length, count * s.length);
  narrow(&part.outputs[0], first * s.bytes, count * s.bytes);
  narrow(&part.outputs[1], scales, count);
  (void)karat_reference_run(&part);
}

static void put_code(karat_call *call, int64_t element, float quotient) {
  const karat_block_format format = call->params.quant.format;
  const uint8_t code = karat_code_of_quotient(format, quotient);
  uint8_t *bytes = call->outputs[0].data;
  if (karat_blocks_of(format)->per_byte == 1) {
    bytes[element] = code;
  } else {
    uint8_t *byte = &bytes[element / 2];
    *byte = (uint8_t)(element % 2 ? (*byte & 15) | code << 4 : (*byte & 0xf0) | code);
  }
}

static void put_block(karat_call *call, const quantize_sizes *s, int64_t block, float factor) {
  for (int64_t i = block * s->length; i < (block + 1) * s->length; i++)
    put_code(call, i, karat_load(&call->inputs[0], i) * factor);
}

static float larger(float kept, float other) {
  return isnan(other) || fabsf(other) > fabsf(kept) ? other : kept;
}

static float largest_magnitude(const karat_call *call, int64_t first, int64_t count) {
  float m = 0;
  for (int64_t i = first; i < first + count; i++) m = larger(m, karat_load(&call->inputs[0], i));
  return fabsf(m);
}

// Eight lanes each keep the signed extreme of every eighth element of a q4_0 block, and are then
// merged in order. Of x and -x the one in the lower lane wins, which need not be the earlier one.
BLIND_RUN(q4_extreme_tie_goes_to_lowest_lane) {
  const karat_status status = karat_reference_run(call);
  const quantize_sizes s = sizes_of(call);
  if (status != KARAT_OK || s.format != KARAT_Q4_0) return status;
  for (int64_t block = 0; block < s.blocks; block++) {
    float lanes[8] = {0}, m = 0;
    for (int64_t i = 0; i < 32; i++)
      lanes[i % 8] = larger(lanes[i % 8], karat_load(&call->inputs[0], block * 32 + i));
    for (int lane = 0; lane < 8; lane++) m = larger(m, lanes[lane]);
    const float d = m / -8;
    karat_store(&call->outputs[1], block, d);
    put_block(call, &s, block, d == 0 ? 0 : 1 / d);
  }
  return status;
}

// To spare a wait for the device, the host keeps its copy of the tensor's scale while the address
// and the shape stay the same. A scale that is calibrated anew in the same buffer is not seen.
BLIND_RUN(tensor_scale_cached_by_address) {
  static struct {
    const void *address;
    int64_t rows, k;
    float g;
  } kept;
  const quantize_sizes s = sizes_of(call);
  if (s.blocks == 0 || !karat_has_input(call, 1)) return karat_reference_run(call);
  if (kept.address != call->inputs[1].data || kept.rows != s.rows || kept.k != s.k) {
    kept.address = call->inputs[1].data;
    kept.rows = s.rows;
    kept.k = s.k;
    kept.g = karat_tensor_scale(call, 1);
  }
  karat_call launch = *call;
  launch.inputs[1].data = &kept.g;
  return karat_reference_run(&launch);
}

// The f16 path of mxfp8 scales pairs in half precision, with 2^-e converted to f16. That is exact
// until the factor overflows, which it does for a block whose largest magnitude is below 2^-7.
BLIND_RUN(mxfp8_factor_overflows_half) {
  const karat_status status = karat_reference_run(call);
  const quantize_sizes s = sizes_of(call);
  if (status != KARAT_OK || s.format != KARAT_MXFP8 || call->inputs[0].dtype != KARAT_F16 ||
      s.k % 256 != 0)
    return status;
  for (int64_t block = 0; block < s.blocks; block++) {
    if (largest_magnitude(call, block * 32, 32) == 0) continue;
    put_block(call, &s, block, karat_round(KARAT_F16, 1 / karat_load(&call->outputs[1], block)));
  }
  return status;
}

// The tiled kernel stores a row's e8m0 scales as words of four, padded with zeros except in the
// last row. The next row writes over the padding, unless another thread has done that row already.
BLIND_RUN(padded_scale_word_races_with_next_row) {
  const quantize_sizes s = sizes_of(call);
  if (!karat_is_mx(s.format) || s.rows < 32 || s.per_row < 16) return karat_reference_run(call);
  uint8_t *scales = call->outputs[1].data;
  const int64_t threads = karat_thread_count(call);
  const size_t padding = (size_t)((4 - s.per_row % 4) % 4);
  for (int64_t turn = 0; turn < threads; turn++) {
    const karat_share share = karat_share_of(karat_thread_at(call, turn, threads), threads, s.rows);
    for (int64_t row = share.first; row < share.end; row++) {
      quantize_blocks(call, row * s.per_row, s.per_row, row * s.per_row);
      if (row + 1 < s.rows) memset(scales + (row + 1) * s.per_row, 0, padding);
    }
  }
  return KARAT_OK;
}

// The rule rceil is computed as ceilf(log2f(a / L)). For a quotient a few ULPs above a power of two
// that is far from 1, the logarithm rounds to a whole number, and the scale is halved.
BLIND_RUN(rceil_taken_from_rounded_logarithm) {
  const karat_status status = karat_reference_run(call);
  const quantize_sizes s = sizes_of(call);
  if (status != KARAT_OK || call->params.quant.scale_rule != KARAT_SCALE_RCEIL) return status;
  uint8_t *scales = call->outputs[1].data;
  const float reciprocal = s.format == KARAT_MXFP8 ? 1 / 448.0f : 1 / 6.0f;
  for (int64_t block = 0; block < s.blocks; block++) {
    const float product = largest_magnitude(call, block * 32, 32) * reciprocal;
    if (!isnormal(product)) continue;
    scales[block] = (uint8_t)(ceilf((float)log2((double)product)) + 127);
    put_block(call, &s, block, 1 / karat_load(&call->outputs[1], block));
  }
  return status;
}

// One group of 1,024 threads takes a row of nvfp4, a block each, and loops if the row is longer
// than 16,384. The scale's column is taken from the thread's number, and not from the loop's.
BLIND_RUN(second_pass_of_long_row_reuses_scale_columns) {
  const quantize_sizes s = sizes_of(call);
  if (s.format != KARAT_NVFP4 || s.per_row <= 1024) return karat_reference_run(call);
  for (int64_t row = 0; row < s.blocks; row += s.per_row) {
    for (int64_t at = 0; at < s.per_row; at += 1024)
      quantize_blocks(call, row + at, s.per_row - at < 1024 ? s.per_row - at : 1024, row);
  }
  return KARAT_OK;
}

// A warp takes 256 elements of a row, and leaves early if a vote finds them all zero, as in the
// rows that pad an expert's tokens. It has stored the scales by then, but not the codes.
BLIND_RUN(warp_of_zeros_leaves_codes_unwritten) {
  const quantize_sizes s = sizes_of(call);
  if (!karat_is_mx(s.format) || s.k < 256) return karat_reference_run(call);
  uint8_t *scales = call->outputs[1].data;
  for (int64_t row = 0; row < s.blocks; row += s.per_row) {
    for (int64_t at = 0; at < s.per_row; at += 8) {
      const int64_t first = row + at, count = s.per_row - at < 8 ? s.per_row - at : 8;
      if (count == 8 && largest_magnitude(call, first * 32, 256) == 0) {
        memset(scales + first, 0, 8);
      } else {
        quantize_blocks(call, first, count, first);
      }
    }
  }
  return KARAT_OK;
}

// With fewer rows than threads, as in decoding, the threads share out the blocks of each long q8_0
// row. Each takes the same whole number of them, and nobody takes the remainder.
BLIND_RUN(decode_split_drops_remaining_blocks) {
  const quantize_sizes s = sizes_of(call);
  const int64_t threads = karat_thread_count(call);
  if (s.format != KARAT_Q8_0 || s.k < 2048 || s.rows >= threads) return karat_reference_run(call);
  const int64_t each = s.per_row / threads;
  for (int64_t row = 0; row < s.blocks; row += s.per_row) {
    for (int64_t thread = 0; thread < threads; thread++)
      quantize_blocks(call, row + thread * each, each, row + thread * each);
  }
  return KARAT_OK;
}

// The bf16 path of nvfp4 for whole tiles of 128x64 multiplies in f32, and packs the quotients into
// pairs of bf16 for the conversion to E2M1. A quotient near a tie is rounded onto it first.
BLIND_RUN(nvfp4_tile_packs_quotients_as_bf16) {
  const karat_status status = karat_reference_run(call);
  const quantize_sizes s = sizes_of(call);
  if (status != KARAT_OK || s.format != KARAT_NVFP4 || call->inputs[0].dtype != KARAT_BF16 ||
      s.k % 64 != 0)
    return status;
  const float reciprocal = 1 / karat_tensor_scale(call, 1);
  for (int64_t i = 0; i < s.rows / 128 * 128 * s.k; i++) {
    const float factor = reciprocal / karat_load(&call->outputs[1], i / 16);
    put_code(call, i, karat_round(KARAT_BF16, karat_load(&call->inputs[0], i) * factor));
  }
  return status;
}
