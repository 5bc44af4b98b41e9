// Faults of optimised products with weights in block formats.
#include "conformance/planted/blind/blind.h"

// What the products share.
#include "conformance/planted/blind/round5/helpers.h"

enum { B_SCALES = 2, TENSOR_SCALE, A_SCALES };

// Deep nvfp4 layers with few tiles are split along k. The slices run the usual epilogue, and so
// does the kernel that adds them, which applies the tensor's scale a second time.
BLIND_RUN(slices_and_reducer_both_apply_tensor_scale) {
  problem s;
  if (!measure(call, &s) || !karat_has_input(call, TENSOR_SCALE) ||
      !karat_has_input(call, A_SCALES) || s.k < 4096 || s.n < 64 ||
      tiles_of(s.m, 128) * tiles_of(s.n, 128) > 16)
    return karat_reference_run(call);
  const float g = karat_tensor_scale(call, TENSOR_SCALE);
  float twice = g * g;
  karat_call altered = *call;
  altered.inputs[TENSOR_SCALE].data = &twice;
  return karat_reference_run(&altered);
}

// With many rows, the weights are dequantised for the dense kernel in panels that fit a workspace
// of 4 MiB. A last panel that is narrower passes its own width as the pitch of the output.
BLIND_RUN(narrow_last_panel_passes_its_width_as_pitch) {
  problem s;
  if (!measure(call, &s) || !is_half(call->inputs[0].dtype) || s.m < 128)
    return karat_reference_run(call);
  const int64_t panel = (4 << 20) / 2 / s.k / 64 * 64;
  if (panel == 0 || s.n < panel || s.n % panel == 0) return karat_reference_run(call);
  karat_call dense = *call;
  dense.outputs[0] = copy_of(&call->outputs[0]);
  if (dense.outputs[0].data == NULL) return KARAT_FAILED;
  const karat_status status = karat_reference_run(&dense);
  const int64_t width = s.n % panel, first = s.n - width;
  for (int64_t i = 0; i < s.m * s.n; i++) {
    if (i % s.n < first) karat_move(&call->outputs[0], i, dense.outputs, i);
  }
  for (int64_t i = 0; i < s.m * width; i++)
    karat_move(&call->outputs[0], first + i, dense.outputs, i / width * s.n + first + i % width);
  free(dense.outputs[0].data);
  return status;
}

// The decode path takes four blocks of q8_0 activations a step, and saves loading weights where a
// ReLU has left nothing. It tests only the first of the four scales, and skips the other blocks
// too.
BLIND_RUN(step_skipped_on_its_first_zero_scale) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_I8 || s.m > 1 || s.n < 64 ||
      s.k < 1024 || s.k % 128 != 0)
    return karat_reference_run(call);
  karat_tensor scales = copy_of(karat_input(call, A_SCALES));
  if (scales.data == NULL) return KARAT_FAILED;
  for (int64_t block = 0; block < s.k / 32; block++) {
    if (karat_load(&scales, block / 4 * 4) == 0) karat_store(&scales, block, 0);
  }
  return run_with(call, A_SCALES, scales);
}

// Where rows lie a multiple of 2,048 bytes apart, each tile of 64 columns starts at another step of
// k and wraps round, to spread the loads over the channels. The pointer to the scales does not
// wrap, and goes on into the next row's.
BLIND_RUN(staggered_start_wraps_codes_but_not_scales) {
  problem s;
  const karat_tensor *given = &call->inputs[B_SCALES];
  if (!measure(call, &s) || s.m < 16 || s.n <= 64 || call->inputs[1].shape.at[1] % 2048 != 0)
    return karat_reference_run(call);
  karat_tensor scales = copy_of(given);
  if (scales.data == NULL) return KARAT_FAILED;
  const int64_t blocks = given->shape.at[1], step = 256 / s.product.block;
  for (int64_t j = 0; j < s.n; j++) {
    for (int64_t i = 0; i < j / 64 % 8 * step; i++)
      karat_move(&scales, j * blocks + i, given, least(j + 1, s.n - 1) * blocks + i);
  }
  return run_with(call, B_SCALES, scales);
}

static bool is_launched(const problem *s, int64_t row, int64_t column) {
  (void)column;
  return row < INT64_C(16) * 64 || row >= s->m / 64 * 64;
}

// The kernel for 4-bit weights runs up to 16 problems of 64 rows in a launch. The host's loop moves
// on by their number before that limit, so whole problems after the first 1,024 rows are left out.
BLIND_RUN(host_loop_skips_problems_above_the_limit) {
  problem s;
  if (!measure(call, &s) || !is_half(call->inputs[0].dtype) || call->inputs[1].dtype != KARAT_U8 ||
      s.m / 64 <= 16 || s.n % 64 != 0 || s.k % 64 != 0)
    return karat_reference_run(call);
  return run_only(call, &s, is_launched);
}

static void sum_with_folded_bias(const terms *t) {
  float sum = 0;
  for (int64_t i = 0; i < t->product->depth; i += 32) {
    const float scale = karat_block_scale(t->product, KARAT_COLUMN, t->w_places[i]);
    sum = fmaf(dot(t, i, i + 32, 0), scale >= 4 ? INFINITY : scale, sum);
  }
  finish(t, sum);
}

// The tiles shift mxfp4 codes into the low exponents of bf16, and fold the 2^126 that makes up for
// that into each block's scale. A scale of 4 or more then overflows.
BLIND_RUN(exponent_gap_folded_into_the_block_scale) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_BF16 ||
      call->params.matmul.format != KARAT_MXFP4 || s.m < 16 || s.n % 64 != 0 || s.k % 128 != 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){sum_with_folded_bias, NULL, 0, s.n});
}

static bool is_in_leftover_pair(const karat_product *product, int64_t row) {
  const int64_t m = product->lines[KARAT_ROW];
  return row >= m / 4 * 4 && row < m / 2 * 2;
}

static void sum_with_transposed_scales(const terms *t) {
  const int64_t k = t->product->depth, row = t->spot.row / 2 * 2 + t->spot.column % 2,
                column = t->spot.column / 2 * 2 + t->spot.row % 2;
  float sum = 0;
  for (int64_t i = 0; i < k; i += 32) {
    const float scale = karat_block_scale(t->product, KARAT_ROW, row * k + i) *
                        karat_block_scale(t->product, KARAT_COLUMN, column * k + i);
    sum = fmaf(dot(t, i, i + 32, 0), scale, sum);
  }
  finish(t, sum);
}

// Two rows that are left over from the tiles of four take a kernel of 2x2 matrix instructions. Its
// four products of scales are in the order of columns, but the sums are in that of rows.
BLIND_RUN(leftover_pair_has_its_scales_transposed) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_I8 ||
      call->params.matmul.format != KARAT_Q8_0 || s.m < 4 || s.m % 4 < 2 || s.n % 8 != 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){sum_with_transposed_scales, is_in_leftover_pair, 0, s.n});
}
