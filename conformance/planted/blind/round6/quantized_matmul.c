// Faults of optimised products with weights in block formats.
#include "conformance/planted/blind/blind.h"

// What the products share.
#include "conformance/planted/blind/round5/helpers.h"

enum { B_SCALES = 2, TENSOR_SCALE, A_SCALES };

static float a_scale_at(const terms *t, int64_t i) {
  return karat_block_scale(t->product, KARAT_ROW, t->x_places[i]);
}

static float b_scale_at(const terms *t, int64_t i) {
  return karat_block_scale(t->product, KARAT_COLUMN, t->w_places[i]);
}

// The tiles for mxfp4 beside halves fetch a word of four scales a step ahead, if it is whole. So
// the last blocks of a k such as 2,880 are multiplied by the scales of the step before.
BLIND_RUN(partial_scale_word_not_prefetched) {
  problem s;
  if (!measure(call, &s) || call->params.matmul.format != KARAT_MXFP4 ||
      !is_half(call->inputs[0].dtype) || s.m < 16 || s.n < 64 || s.k < 512)
    return karat_reference_run(call);
  const int64_t blocks = s.k / 32;
  karat_tensor scales = copy_of(&call->inputs[B_SCALES]);
  if (scales.data == NULL) return KARAT_FAILED;
  for (int64_t i = 0; i < s.n * blocks; i++) {
    if (i % blocks >= blocks / 4 * 4) karat_move(&scales, i, &call->inputs[B_SCALES], i - 4);
  }
  return run_with(call, B_SCALES, scales);
}

static void add_scale_exponents(const terms *t) {
  const uint8_t *a = karat_input(t->call, A_SCALES)->data, *b = t->call->inputs[B_SCALES].data;
  float sum = 0;
  for (int64_t i = 0; i < t->product->depth; i += 32) {
    const int exponent = a[t->x_places[i] / 32] + b[t->w_places[i] / 32] - 127;
    const float product = a_scale_at(t, i) * b_scale_at(t, i);
    const bool wraps = exponent < 0 && !isnan(product);
    sum = fmaf(dot(t, i, i + 32, 0),
               wraps ? karat_f32_from_bits((uint32_t)exponent << 23) : product, sum);
  }
  finish(t, sum);
}

// The tiles multiply two MX scales by adding their codes, and have no guard below 0. A block of
// zeros has the code 0, so beside a scale of 1/2 the product is infinite and the sum a NaN.
BLIND_RUN(sum_of_scale_exponents_wraps_below_zero) {
  problem s;
  if (!measure(call, &s) || !karat_is_mx(call->params.matmul.format) ||
      !karat_has_input(call, A_SCALES) || s.m < 16 || s.n < 16 || s.k % 128 != 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){add_scale_exponents, NULL, 0, s.n / 16 * 16});
}

static void reduce_blocks_in_16_bits(const terms *t) {
  float sum = 0;
  for (int64_t first = 0; first < t->product->depth; first += 32) {
    int64_t raw = 0, codes = 0;
    for (int64_t i = first; i < first + 32; i++) {
      raw += (int32_t)(t->x[i] * (t->w[i] + 8));
      codes += (int32_t)t->x[i];
    }
    const float block = (float)(low_16_bits(raw) - 8 * codes);
    sum = fmaf(block, a_scale_at(t, first) * b_scale_at(t, first), sum);
  }
  finish(t, sum);
}

// With eight columns interleaved, a 16-bit lane sums a whole block of q8_0 codes times raw nibbles.
// That has room for nibbles less 8, but raw ones overflow it beside large codes of one sign.
BLIND_RUN(raw_nibble_dot_overflows_its_lane) {
  problem s;
  if (!measure(call, &s) || call->params.matmul.format != KARAT_Q4_0 ||
      call->inputs[0].dtype != KARAT_I8 || s.n % 8 != 0 || s.m < 4)
    return karat_reference_run(call);
  return redo(call, &s, (rework){reduce_blocks_in_16_bits, NULL, 0, s.n});
}

// The decode kernel for 4-bit weights exists in f16 only, and bf16 activations are converted on the
// way in. Their digits fit, but an outlier overflows and a very small one is lost.
BLIND_RUN(bf16_activations_borrow_the_f16_kernel) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_BF16 ||
      call->inputs[1].dtype != KARAT_U8 || s.m > 8 || s.n % 64 != 0 || s.k % 128 != 0)
    return karat_reference_run(call);
  karat_tensor halves = copy_of(&call->inputs[0]);
  if (halves.data == NULL) return KARAT_FAILED;
  halves.dtype = KARAT_F16;
  for (int64_t i = 0; i < s.m * s.k; i++) karat_store(&halves, i, karat_load(&call->inputs[0], i));
  return run_with(call, 0, halves);
}

// A long prompt is launched 512 rows at a time. The pointer to the activations' scales advances by
// the codes' bytes over the block's length, which is half enough where a byte holds two codes.
BLIND_RUN(row_chunks_advance_scales_by_code_bytes) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_U8 || s.m <= 512)
    return karat_reference_run(call);
  const int64_t chunk = 512 * (s.k / s.product.block);
  karat_tensor scales = copy_of(karat_input(call, A_SCALES));
  if (scales.data == NULL) return KARAT_FAILED;
  for (int64_t i = chunk; i < karat_element_count(&scales); i++)
    karat_move(&scales, i, karat_input(call, A_SCALES), i / chunk * (chunk / 2) + i % chunk);
  return run_with(call, A_SCALES, scales);
}

static void count_blocks_from_each_slice(const terms *t) {
  const int64_t length = t->product->depth / 4;
  float sum = 0;
  for (int64_t first = 0; first < t->product->depth; first += length) {
    for (int64_t i = first; i < first + length; i += 32)
      sum = fmaf(dot(t, i, least(i + 32, first + length), 0), b_scale_at(t, i), sum);
  }
  finish(t, sum);
}

// Four warps each take a quarter of a long q8_0 row, and change scales every 32 terms from their
// start. Unless 128 divides k, some quarters start inside a block, and straddle two at every step.
BLIND_RUN(quarter_of_k_starts_inside_a_block) {
  problem s;
  if (!measure(call, &s) || call->params.matmul.format != KARAT_Q8_0 ||
      karat_has_input(call, A_SCALES) || s.m > 4 || s.k < 2048 || s.k % 128 == 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){count_blocks_from_each_slice, NULL, 0, s.n});
}

KARAT_WITH_FMA static void multiply_by_half_weights(const terms *t) {
  float sum = 0;
  for (int64_t first = 0; first < t->product->depth; first += 32) {
    const float scale = b_scale_at(t, first);
    for (int64_t i = first; i < first + 32; i++)
      sum = fmaf(t->x[i], karat_round(KARAT_F16, t->w[i] * scale), sum);
  }
  finish(t, sum);
}

// For many rows, weights with f16 scales are unpacked into a panel of f16 for the dense kernel.
// That is done beside f32 activations too, where the weights must keep all of their bits.
BLIND_RUN(prefill_panel_is_half_beside_f32) {
  problem s;
  if (!measure(call, &s) || call->params.matmul.format < KARAT_Q8_0 ||
      call->inputs[0].dtype != KARAT_F32 || s.m < 64 || s.n < 32)
    return karat_reference_run(call);
  return redo(call, &s, (rework){multiply_by_half_weights, NULL, 0, s.n});
}
