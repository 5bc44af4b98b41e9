// Faults of optimised matrix products.
#include "conformance/planted/blind/blind.h"

// What the products share.
#include "conformance/planted/blind/round5/helpers.h"

enum { BIAS = 2, A_SCALE, B_SCALE };

static bool has_many(const karat_call *call, int input) {
  return karat_has_input(call, input) && karat_input(call, input)->shape.at[0] > 1;
}

// The sum before the epilogue, in any type of operand.
static float sum_of(const terms *t) {
  if (t->call->inputs[1].dtype != KARAT_I8) return dot(t, 0, t->product->depth, 0);
  int64_t sum = 0;
  for (int64_t i = 0; i < t->product->depth; i++) sum += (int32_t)(t->x[i] * t->w[i]);
  return (float)karat_narrow(sum);
}

static int64_t slice_length(int64_t k) { return tiles_of(tiles_of(k, 128), 8) * 128; }

static void repeat_last_step_in_empty_slices(const terms *t) {
  const int64_t k = t->product->depth;
  float sum = dot(t, 0, k, 0);
  for (int64_t slice = tiles_of(k, slice_length(k)); slice < 8; slice++)
    sum += dot(t, (k - 1) / 128 * 128, k, 0);
  finish(t, sum);
}

// Split-K gives eight slices equal numbers of steps of 128, which can leave the last with none. The
// loop tests at its end and the loads are clamped, so an empty slice adds the last step again.
BLIND_RUN(empty_k_slice_runs_one_step) {
  problem s;
  if (!measure(call, &s) || !is_half(call->inputs[0].dtype) || s.batches > 1 || s.k < 4096 ||
      s.m > 64 || s.n > 1024 || 7 * slice_length(s.k) < s.k)
    return karat_reference_run(call);
  return redo(call, &s, (rework){repeat_last_step_in_empty_slices, NULL, 0, s.n});
}

#define RESIDENT_BLOCKS 132

static bool has_later_tiles(const karat_product *product, int64_t row) {
  return (row / 128 + 1) * tiles_of(product->lines[KARAT_COLUMN], 128) > RESIDENT_BLOCKS;
}

static void add_bias_of_first_tile(const terms *t) {
  const int64_t n = t->product->lines[KARAT_COLUMN], across = tiles_of(n, 128);
  const int64_t first_tile = (t->spot.row / 128 * across + t->spot.column / 128) % RESIDENT_BLOCKS;
  const int64_t column = first_tile % across * 128 + t->spot.column % 128;
  const float scaled = sum_of(t) * karat_output_scale(t->product, KARAT_ROW, t->spot) *
                       karat_output_scale(t->product, KARAT_COLUMN, t->spot);
  put(t, scaled + (column < n ? karat_load(&t->call->inputs[BIAS], column) : 0));
}

// A persistent kernel has 132 blocks that loop over tiles of 128x128. The bias is staged before
// that loop, so a block's later tiles get the bias of its first.
BLIND_RUN(persistent_block_stages_bias_once) {
  problem s;
  const karat_dtype type = call->inputs[0].dtype;
  if (!measure(call, &s) || !(is_half(type) || karat_is_fp8(type)) || s.batches > 1 || s.m < 64 ||
      !karat_has_input(call, BIAS))
    return karat_reference_run(call);
  return redo(call, &s, (rework){add_bias_of_first_tile, has_later_tiles, 0, s.n});
}

static void saturate_pairs_of_remainder(const terms *t) {
  const int64_t k = t->product->depth;
  int64_t sum = 0;
  for (int64_t i = 0; i < k; i += 2) {
    int64_t pair = (int32_t)(t->x[i] * t->w[i] + (i + 1 < k ? t->x[i + 1] * t->w[i + 1] : 0));
    if (i >= k / 64 * 64 && i < k / 32 * 32)
      pair = pair < INT16_MIN ? INT16_MIN : least(pair, INT16_MAX);
    sum += pair;
  }
  if (t->call->outputs[0].dtype != KARAT_I32) {
    finish(t, (float)karat_narrow(sum));
    return;
  }
  ((int32_t *)t->call->outputs[0].data)[karat_output_place(t->product, t->spot)] =
      (int32_t)karat_narrow(sum + (int64_t)karat_bias_of(t->product, t->spot));
}

// The main loop for u8 takes 64 terms with the dot product that is exact. A remaining half step
// uses the older instruction, which saturates each pair of products at 16 bits.
BLIND_RUN(half_step_of_k_saturates_pairs) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_U8 || !call->params.matmul.transpose_b ||
      s.k < 64 || s.k % 64 < 32)
    return karat_reference_run(call);
  return redo(call, &s, (rework){saturate_pairs_of_remainder, NULL, 0, s.n});
}

static void skip_zero_activations(const terms *t) {
  float sum = 0;
  for (int64_t i = 0; i < t->product->depth; i++) {
    if (fabsf(t->x[i]) > 0) sum = fmaf(t->x[i], t->w[i], sum);
  }
  finish(t, sum);
}

// The path for one row lists the activations that a ReLU has left, and reads only their weights.
// Its test is that the magnitude is above 0, so a NaN is dropped, and so is 0 times an infinity.
BLIND_RUN(sparse_decode_drops_nan_activations) {
  problem s;
  if (!measure(call, &s) || !karat_is_float(call->inputs[0].dtype) || s.m != 1 ||
      call->params.matmul.transpose_b || s.k < 256 || s.n < 256)
    return karat_reference_run(call);
  return redo(call, &s, (rework){skip_zero_activations, NULL, 0, s.n});
}

// Operands with equally many matrices are taken to have the same batch shape, and advance together.
// But [h, 1] against [1, h] has h times h products, and not h of them over and over.
BLIND_RUN(equal_batch_counts_taken_for_equal_shapes) {
  problem s;
  if (!measure(call, &s)) return karat_reference_run(call);
  const int64_t count = matrices_in(&call->inputs[0]);
  if (count != matrices_in(&call->inputs[1]) || count == s.batches)
    return karat_reference_run(call);
  karat_status status = KARAT_OK;
  for (int64_t batch = 0; status == KARAT_OK && batch < s.batches; batch++) {
    karat_call part = *call;
    for (int i = 0; i < 2; i++) part.inputs[i] = matrix_at(&call->inputs[i], batch % count);
    part.outputs[0] = matrix_at(&call->outputs[0], batch);
    status = karat_reference_run(&part);
  }
  return status;
}

// The descriptor for packing weights that lie as [k, n] has 16 bits for their pitch. So with a
// vocabulary of 65,536 or more, the rows of each panel of 16 are read too close together.
BLIND_RUN(packing_pitch_kept_in_16_bits) {
  problem s;
  if (!measure(call, &s) || !is_half(call->inputs[0].dtype) || call->params.matmul.transpose_b ||
      s.batches > 1 || s.m < 2 || s.n <= UINT16_MAX)
    return karat_reference_run(call);
  karat_tensor packed = copy_of(&call->inputs[1]);
  if (packed.data == NULL) return KARAT_FAILED;
  for (int64_t i = 0; i < s.k; i++) {
    const int64_t start = i / 16 * 16 * s.n + i % 16 * (uint16_t)s.n;
    for (int64_t j = 0; j < s.n; j++) karat_move(&packed, i * s.n + j, &call->inputs[1], start + j);
  }
  return run_with(call, 1, packed);
}

// For few rows of fp8 the operands change places, but the test for the scalar epilogue does not. It
// looks at the weights' scale only, so beside one scale for those, every token gets the first's.
BLIND_RUN(swapped_operands_lose_token_scales) {
  problem s;
  if (!measure(call, &s) || !karat_is_fp8(call->inputs[0].dtype) || s.m > 16 || s.n < 128 ||
      !call->params.matmul.transpose_b || !has_many(call, A_SCALE) || has_many(call, B_SCALE))
    return karat_reference_run(call);
  karat_call altered = *call;
  karat_input(&altered, A_SCALE)->shape.at[0] = 1;
  return karat_reference_run(&altered);
}

static void scale_by_column(const terms *t) {
  put(t, sum_of(t) * karat_load(karat_input(t->call, A_SCALE), t->spot.column) *
                 karat_output_scale(t->product, KARAT_COLUMN, t->spot) +
             (float)karat_bias_of(t->product, t->spot));
}

// The tiles' epilogue for one vector of scales tells its axis from its length, and tries n first.
// So where there are as many tokens as columns, the tokens' scales are applied across.
BLIND_RUN(axis_of_scale_guessed_from_its_length) {
  problem s;
  if (!measure(call, &s) || karat_is_float(call->inputs[0].dtype) || s.m != s.n || s.m < 32 ||
      !has_many(call, A_SCALE) || has_many(call, B_SCALE))
    return karat_reference_run(call);
  return redo(call, &s, (rework){scale_by_column, NULL, 0, s.n});
}

// Full tiles of 8-bit operands narrow to f16 with the conversion that the fp8 outputs use, which
// saturates. An overflow gives 65,504, and hides from a loss scaler that looks for infinities.
BLIND_RUN(full_tiles_saturate_f16_outputs) {
  problem s;
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !measure(call, &s) || karat_is_float(call->inputs[0].dtype) ||
      call->outputs[0].dtype != KARAT_F16)
    return status;
  for (int64_t i = 0; i < s.batches * s.m * s.n; i++) {
    const float y = karat_load(&call->outputs[0], i);
    if (isinf(y) && i / s.n % s.m < s.m / 64 * 64 && i % s.n < s.n / 64 * 64)
      karat_store(&call->outputs[0], i, copysignf(65504, y));
  }
  return status;
}

// With several panels of k, the corner tile goes through a buffer and is merged as beta times the
// output plus that. The first panel's beta is 0, which keeps a NaN that the memory held before.
BLIND_RUN(corner_tile_multiplies_old_output_by_zero) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_F32 ||
      call->outputs[0].dtype != KARAT_F32 || s.k <= 256 || s.m < 6 || s.n < 16)
    return karat_reference_run(call);
  const karat_tensor before = copy_of(&call->outputs[0]);
  if (before.data == NULL) return KARAT_FAILED;
  const karat_status status = karat_reference_run(call);
  for (int64_t i = 0; i < s.batches * s.m * s.n; i++) {
    if (i / s.n % s.m >= s.m / 6 * 6 && i % s.n >= s.n / 16 * 16 &&
        !isfinite(karat_load(&before, i)))
      karat_store(&call->outputs[0], i, NAN);
  }
  free(before.data);
  return status;
}

// The tiles stage every type of bias in one buffer of f32, and turn it back for an output of i32.
// A bias above 2^24, as one that holds the share of a zero point, loses its low bits.
BLIND_RUN(integer_bias_staged_as_f32) {
  problem s;
  if (!measure(call, &s) || call->outputs[0].dtype != KARAT_I32 || !karat_has_input(call, BIAS) ||
      s.m < 16 || s.n < 32 || s.k < 64)
    return karat_reference_run(call);
  const karat_tensor staged = copy_of(&call->inputs[BIAS]);
  int32_t *bias = staged.data;
  if (bias == NULL) return KARAT_FAILED;
  for (int64_t i = 0; i < s.n; i++) bias[i] = (int32_t)least((int64_t)(float)bias[i], INT32_MAX);
  return run_with(call, BIAS, staged);
}

#define MOST_WARPS 16

static int64_t warps_for(int64_t k) { return least(tiles_of(k, 2048), MOST_WARPS); }

static void reduce_by_halving(const terms *t) {
  const int64_t k = t->product->depth, warps = warps_for(k);
  float sums[MOST_WARPS] = {0};
  for (int64_t i = 0; i < k; i += 256)
    sums[i / 256 % warps] = dot(t, i, least(i + 256, k), sums[i / 256 % warps]);
  for (int64_t half = warps / 2; half > 0; half /= 2) {
    for (int64_t i = 0; i < half; i++) sums[i] += sums[i + half];
  }
  finish(t, sums[0]);
}

// The decode path gives a row of weights one warp for each 2,048 terms, and adds their sums by
// halving. That loses some unless their number is a power of two, which it is not for 5,120.
BLIND_RUN(halving_reduction_loses_odd_warps) {
  problem s;
  if (!measure(call, &s) || !is_half(call->inputs[0].dtype) || !call->params.matmul.transpose_b ||
      s.m > 4 || s.n < 32 || (warps_for(s.k) & (warps_for(s.k) - 1)) == 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){reduce_by_halving, NULL, 0, s.n});
}
