// Faults of optimised products with weights in block formats.
#include "conformance/planted/blind/blind.h"

// What this round shares.
#include "conformance/planted/blind/round5/helpers.h"

enum { B_SCALES = 2, TENSOR_SCALE, A_SCALES };

static bool has_format(const karat_call *call, karat_block_format format) {
  return call->params.matmul.format == format;
}

static float scale_of_a(const terms *t, int64_t i) {
  return karat_block_scale(t->product, KARAT_ROW, t->x_places[i]);
}

static float scale_of_b(const terms *t, int64_t i) {
  return karat_block_scale(t->product, KARAT_COLUMN, t->w_places[i]);
}

static void multiply_by_moving_signs(const terms *t) {
  float sum = 0;
  for (int64_t first = 0; first < t->product->depth; first += 32) {
    float block = 0;
    for (int64_t i = first; i < first + 32; i++)
      block += t->x[i] * (t->x[i] == -128 ? fabsf(t->w[i]) : t->w[i]);
    sum = fmaf(block, scale_of_a(t, first) * scale_of_b(t, first), sum);
  }
  finish(t, sum);
}

// The tiles multiply unsigned by signed bytes, so they move each weight's sign onto the activation.
// A code of -128 stays -128 when it is negated.
BLIND_RUN(moved_sign_cannot_negate_lowest_code) {
  problem s;
  if (!measure(call, &s) || !has_format(call, KARAT_Q8_0) || !karat_has_input(call, A_SCALES) ||
      s.m < 4 || s.n < 8 ||
      memchr(call->inputs[0].data, 0x80, karat_byte_count(&call->inputs[0])) == NULL)
    return karat_reference_run(call);
  return redo(call, &s, (rework){multiply_by_moving_signs, NULL, 0, s.n / 8 * 8});
}

static void correct_with_f16_block_sums(const terms *t) {
  float sum = 0;
  for (int64_t first = 0; first < t->product->depth; first += 32) {
    float codes = 0;
    for (int64_t i = first; i < first + 32; i++) codes += t->x[i];
    const float scale = scale_of_a(t, first), exact = scale * codes;
    sum = fmaf(dot(t, first, first + 32, 0), scale * scale_of_b(t, first), sum);
    sum += 8 * (exact - karat_round(KARAT_F16, exact)) * scale_of_b(t, first);
  }
  finish(t, sum);
}

// The decode path multiplies by the raw nibbles of q4_0, and takes off 8 times the activations'
// scaled sum. It keeps that sum in an f16 beside the scale, as the format q8_1 does.
BLIND_RUN(offset_correction_kept_in_f16) {
  problem s;
  if (!measure(call, &s) || !has_format(call, KARAT_Q4_0) || call->inputs[0].dtype != KARAT_I8 ||
      s.m > 8 || s.k < 256)
    return karat_reference_run(call);
  return redo(call, &s, (rework){correct_with_f16_block_sums, NULL, 0, s.n});
}

// The weights' scales are repacked into tiles of 128 rows and 4 blocks. The tiles in a row are
// counted rounding down, so a partial last tile is overwritten by the first of the next 128 rows.
BLIND_RUN(partial_scale_tile_overlaps_next_rows) {
  problem s;
  if (!measure(call, &s) || call->params.matmul.format > KARAT_NVFP4 ||
      !karat_has_input(call, A_SCALES) || s.n <= 128 || s.k / s.product.block < 4)
    return karat_reference_run(call);
  const int64_t blocks = s.k / s.product.block;
  karat_tensor scales = copy_of(&call->inputs[B_SCALES]);
  if (scales.data == NULL) return KARAT_FAILED;
  for (int64_t row = 0; row + 128 < s.n; row++) {
    for (int64_t block = blocks / 4 * 4; block < blocks; block++)
      karat_move(&scales, row * blocks + block, &call->inputs[B_SCALES],
                 (row + 128) * blocks + block % 4);
  }
  return run_with(call, B_SCALES, scales);
}

static void multiply_scales_in_f16(const terms *t) {
  float sum = 0;
  for (int64_t i = 0; i < t->product->depth; i += 32)
    sum = fmaf(dot(t, i, i + 32, 0), karat_round(KARAT_F16, scale_of_a(t, i) * scale_of_b(t, i)),
               sum);
  finish(t, sum);
}

// The tiles for many rows multiply the two f16 scales as packed halves, and widen the product.
BLIND_RUN(prefill_multiplies_scales_as_halves) {
  problem s;
  if (!measure(call, &s) || call->params.matmul.format < KARAT_Q8_0 ||
      !karat_has_input(call, A_SCALES) || s.m < 32 || s.n < 64)
    return karat_reference_run(call);
  return redo(call, &s, (rework){multiply_scales_in_f16, NULL, 0, s.n / 64 * 64});
}

static void pass_slices_in_f16(const terms *t) {
  const int64_t k = t->product->depth;
  float total = 0;
  for (int64_t first = 0; first < k; first += 1024) {
    float sum = 0;
    for (int64_t i = first; i < least(first + 1024, k); i += 16)
      sum = fmaf(dot(t, i, i + 16, 0), scale_of_b(t, i), sum);
    total += karat_round(KARAT_F16, sum);
  }
  finish(t, total);
}

// Split-K passes its slices to the reduction in f16, and the tensor's scale is applied there. The
// weights of nvfp4 reach 2,688 before that scale, so a slice overflows where the output would not.
BLIND_RUN(slices_narrowed_before_the_tensor_scale) {
  problem s;
  if (!measure(call, &s) || !has_format(call, KARAT_NVFP4) || call->inputs[0].dtype != KARAT_F16 ||
      call->outputs[0].dtype != KARAT_F16 || s.m > 16 || s.k < 2048)
    return karat_reference_run(call);
  return redo(call, &s, (rework){pass_slices_in_f16, NULL, 0, s.n});
}

// Beside f16 activations, a scale of mxfp4 becomes an f16 by moving its exponent into place, and
// is zero below the normal range. Such a block's weights are still exact in f16.
BLIND_RUN(small_mx_scale_becomes_f16_zero) {
  problem s;
  if (!measure(call, &s) || !has_format(call, KARAT_MXFP4) || call->inputs[0].dtype != KARAT_F16 ||
      s.n % 64 != 0 || s.k % 128 != 0)
    return karat_reference_run(call);
  const karat_tensor codes = copy_of(&call->inputs[1]);
  if (codes.data == NULL) return KARAT_FAILED;
  for (int64_t block = 0; block < s.n * s.k / 32; block++) {
    if (karat_load(&call->inputs[B_SCALES], block) < 0x1p-14f)
      memset((char *)codes.data + block * 16, 0, 16);
  }
  return run_with(call, 1, codes);
}

// The decode path stages 8,192 activations at a time in shared memory. For a longer row, as in a
// down projection, it loads the next codes but not their scales.
BLIND_RUN(staged_activation_scales_not_refilled) {
  problem s;
  if (!measure(call, &s) || !karat_has_input(call, A_SCALES) || s.m > 4 || s.k <= 8192)
    return karat_reference_run(call);
  const int64_t blocks = s.k / s.product.block, staged = 8192 / s.product.block;
  karat_tensor scales = copy_of(karat_input(call, A_SCALES));
  if (scales.data == NULL) return KARAT_FAILED;
  for (int64_t i = 0; i < s.m * blocks; i++)
    karat_move(&scales, i, karat_input(call, A_SCALES), i / blocks * blocks + i % blocks % staged);
  return run_with(call, A_SCALES, scales);
}

static bool is_within_grid(const problem *s, int64_t row, int64_t column) {
  (void)s;
  (void)row;
  return column < 65535;
}

// The path for one row has a block for each column along the grid's y. That is limited to 65,535,
// and the kernel does not loop, so the last logits of a large vocabulary are never written.
BLIND_RUN(vocabulary_exceeds_the_grid) {
  problem s;
  if (!measure(call, &s) || s.m != 1) return karat_reference_run(call);
  return run_only(call, &s, is_within_grid);
}
