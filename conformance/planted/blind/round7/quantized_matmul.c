// Faults of optimised products with weights in block formats.
#include "conformance/planted/blind/blind.h"

// What the products share.
#include "conformance/planted/blind/round5/helpers.h"

enum { B_SCALES = 2, TENSOR_SCALE, A_SCALES };

static float scale_of_term(const terms *t, karat_side side, int64_t i) {
  return karat_block_scale(t->product, side, (side == KARAT_ROW ? t->x_places : t->w_places)[i]);
}

static void halve_scales_by_their_codes(const terms *t) {
  float sum = 0;
  for (int64_t i = 0; i < t->product->depth; i += 32) {
    const float block = dot(t, i, i + 32, 0), scale = scale_of_term(t, KARAT_COLUMN, i);
    sum = isnan(scale) ? fmaf(2 * block, 0x1p127f, sum) : fmaf(block, scale, sum);
  }
  finish(t, sum);
}

// The decode path for mxfp4 looks up doubled codes, and halves the scale by taking 1 from its code.
// It has no test for ff, so a NaN becomes 2^127 and the output a huge number or an infinity.
BLIND_RUN(halved_nan_scale_is_a_number) {
  problem s;
  if (!measure(call, &s) || call->params.matmul.format != KARAT_MXFP4 ||
      karat_has_input(call, A_SCALES) || s.m > 4 || s.k < 256)
    return karat_reference_run(call);
  return redo(call, &s, (rework){halve_scales_by_their_codes, NULL, 0, s.n});
}

// The tiles for nvfp4 beside f16 keep the tensor's scale in f16. A scale such as 10^-6 is subnormal
// there and loses most of its bits, although the weights that it gives are normal numbers.
BLIND_RUN(tensor_scale_is_subnormal_as_a_half) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_F16 ||
      !karat_has_input(call, TENSOR_SCALE) || s.n % 64 != 0 || s.k % 64 != 0)
    return karat_reference_run(call);
  karat_tensor scale = copy_of(&call->inputs[TENSOR_SCALE]);
  if (scale.data == NULL) return KARAT_FAILED;
  karat_store(&scale, 0, karat_round(KARAT_F16, karat_load(&scale, 0)));
  return run_with(call, TENSOR_SCALE, scale);
}

static void merge_pairs_of_blocks(const terms *t) {
  float sum = 0;
  for (int64_t i = 0; i < t->product->depth; i += 32) {
    const float scale = scale_of_term(t, KARAT_COLUMN, i);
    const bool merged = i % 64 != 0 && scale == scale_of_term(t, KARAT_COLUMN, i - 32);
    const float product = scale_of_term(t, KARAT_ROW, merged ? i - 32 : i) * scale;
    sum = fmaf(dot(t, i, i + 32, 0), product, sum);
  }
  finish(t, sum);
}

// Where two blocks of mxfp4 weights have one scale, the decode path sums both in integers and
// scales them once. The activations' scales are not compared, so the second gets the first's.
BLIND_RUN(blocks_merged_on_the_weights_scales_alone) {
  problem s;
  if (!measure(call, &s) || call->params.matmul.format != KARAT_MXFP4 ||
      !karat_has_input(call, A_SCALES) || s.m > 2 || s.k < 1024 || s.k % 64 != 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){merge_pairs_of_blocks, NULL, 0, s.n});
}

// The decode path loads 16 bytes of codes at a time if the weights' address allows it. Every other
// row of nvfp4 with an odd number of blocks starts 8 bytes off, and the first load there traps.
BLIND_RUN(wide_loads_test_only_the_first_row) {
  problem s;
  const uint8_t *codes = call->inputs[1].data;
  if (measure(call, &s) && call->params.matmul.format == KARAT_NVFP4 && s.m <= 8 && s.k >= 512 &&
      (uintptr_t)codes % 16 == 0) {
    for (int64_t j = 0; j < s.n; j++) karat_require_aligned(codes + j * (s.k / 2), 16);
  }
  return karat_reference_run(call);
}

// The tiles for q8_0 pack the scales of two columns in a word, and widen the lower one with its
// sign. No quantiser makes a negative scale, but one turns that of the next column into a NaN.
BLIND_RUN(negative_scale_smears_over_its_pair) {
  problem s;
  if (!measure(call, &s) || call->params.matmul.format != KARAT_Q8_0 || s.m < 16 || s.n < 32)
    return karat_reference_run(call);
  const karat_tensor scales = copy_of(&call->inputs[B_SCALES]);
  if (scales.data == NULL) return KARAT_FAILED;
  uint16_t *bits = scales.data;
  const int64_t blocks = s.k / 32;
  for (int64_t i = 0; i < s.n / 32 * 32 * blocks; i++) {
    if (i / blocks % 2 == 1 && bits[i - blocks] >> 15) bits[i] = 0xffff;
  }
  return run_with(call, B_SCALES, scales);
}

// Whole tiles of 64x64 reorder their results in the buffer of the activations, and in their type.
// An output of f32 is widened from there, and has the digits and the range of 16 bits only.
BLIND_RUN(f32_output_reordered_in_a_half_buffer) {
  problem s;
  const karat_dtype type = call->inputs[0].dtype;
  karat_tensor *output = &call->outputs[0];
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !measure(call, &s) || !is_half(type) || output->dtype != KARAT_F32)
    return status;
  for (int64_t i = 0; i < s.m / 64 * 64 * s.n; i++) {
    if (i % s.n < s.n / 64 * 64) karat_store(output, i, karat_round(type, karat_load(output, i)));
  }
  return status;
}

// Each of 132 blocks takes a stripe of 128x128 tiles of q4_0, down k and on into the next columns.
// Where a stripe turns, its first tile there is multiplied by the scales of the tile before.
BLIND_RUN(stripe_turns_without_reloading_scales) {
  problem s;
  if (!measure(call, &s) || call->params.matmul.format != KARAT_Q4_0 ||
      !is_half(call->inputs[0].dtype) || s.m > 64 || s.n % 128 != 0 || s.k % 128 != 0)
    return karat_reference_run(call);
  const int64_t steps = s.k / 128, blocks = s.k / 32, stripe = tiles_of(s.n / 128 * steps, 132);
  karat_tensor scales = copy_of(&call->inputs[B_SCALES]);
  if (scales.data == NULL) return KARAT_FAILED;
  for (int64_t j = 128; j < s.n; j++) {
    for (int64_t i = 0; j / 128 * steps % stripe != 0 && i < 4; i++)
      karat_move(&scales, j * blocks + i, &call->inputs[B_SCALES], (j - 127) * blocks - 4 + i);
  }
  return run_with(call, B_SCALES, scales);
}
