// Faults of optimised matrix products.
#include "conformance/planted/blind/blind.h"

// What the products share.
#include "conformance/planted/blind/round5/helpers.h"

enum { BIAS = 2, A_SCALE, B_SCALE };

// With few rows, the terms after the last whole 32 are copied to a buffer that is cleared only
// once. The weights beyond k are zero, but an infinity or a NaN of an earlier call still shows.
BLIND_RUN(tail_buffer_keeps_earlier_activations) {
  static float tail[16][32];
  problem s;
  if (!measure(call, &s) || !is_half(call->inputs[0].dtype) || call->params.matmul.transpose_a ||
      s.batches > 1 || s.m > 16 || s.k < 32 || s.k % 32 == 0)
    return karat_reference_run(call);
  const karat_status status = karat_reference_run(call);
  const int64_t left = s.k % 32;
  for (int64_t row = 0; row < s.m; row++) {
    for (int64_t i = 0; i < left; i++)
      tail[row][i] = karat_load(&call->inputs[0], (row + 1) * s.k - left + i);
    float padding = 0;
    for (int64_t i = left; i < 32; i++) padding += tail[row][i] * 0;
    for (int64_t j = 0; isnan(padding) && j < s.n; j++)
      karat_store(&call->outputs[0], row * s.n + j, padding);
  }
  return status;
}

// Matrices of bf16 are packed in pairs of rows, but k times n apart. With an odd k, each one's
// first pair overwrites the last row of the one before, in the right half of the columns.
BLIND_RUN(pair_packed_batches_overlap_for_odd_k) {
  problem s;
  const karat_tensor *b = &call->inputs[1];
  if (!measure(call, &s) || b->dtype != KARAT_BF16 || call->params.matmul.transpose_b ||
      s.k % 2 == 0 || s.k < 32 || s.m < 16 || s.n % 16 != 0)
    return karat_reference_run(call);
  karat_tensor packed = copy_of(b);
  if (packed.data == NULL) return KARAT_FAILED;
  for (int64_t next = s.k * s.n; next < karat_element_count(b); next += s.k * s.n) {
    for (int64_t j = 0; j < s.n / 2; j++) karat_move(&packed, next - s.n / 2 + j, b, next + j);
  }
  return run_with(call, 1, packed);
}

// The tiles for fp8 start each sum from the bias over the scales, which saves the epilogue an
// addition. A row or column whose scale is zero then gives a NaN instead of the bias.
BLIND_RUN(sum_starts_from_bias_over_a_zero_scale) {
  problem s;
  if (!measure(call, &s) || !karat_is_fp8(call->inputs[0].dtype) || !karat_has_input(call, BIAS) ||
      s.m < 16 || s.n < 16)
    return karat_reference_run(call);
  const karat_status status = karat_reference_run(call);
  for (int64_t i = 0; i < s.batches * s.m * s.n; i++) {
    const karat_spot spot = spot_of(&s, i);
    const float scale = karat_output_scale(&s.product, KARAT_ROW, spot) *
                        karat_output_scale(&s.product, KARAT_COLUMN, spot);
    const float bias = (float)karat_bias_of(&s.product, spot), start = bias / scale;
    if (isfinite(bias) && !isfinite(start)) karat_store(&call->outputs[0], i, start * scale);
  }
  return status;
}

static bool is_in_whole_16(const karat_product *product, int64_t row) {
  return row < product->lines[KARAT_ROW] / 16 * 16;
}

static void accumulate_with_saturation(const terms *t) {
  const int64_t k = t->product->depth;
  int64_t sum = (int64_t)karat_bias_of(t->product, t->spot);
  for (int64_t first = 0; first < k; first += 32) {
    sum += (int64_t)dot(t, first, least(first + 32, k), 0);
    sum = sum < INT32_MIN ? INT32_MIN : least(sum, INT32_MAX);
  }
  ((int32_t *)t->call->outputs[0].data)[karat_output_place(t->product, t->spot)] = (int32_t)sum;
}

// Whole tiles of 16x8 integers start from the bias, and use the matrix instruction's saturating
// form. A sum that passes an end of i32 stops there, where it should wrap.
BLIND_RUN(matrix_instruction_saturates_i32) {
  problem s;
  if (!measure(call, &s) || call->outputs[0].dtype != KARAT_I32 || s.m < 16 || s.n < 8 ||
      s.k % 16 != 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){accumulate_with_saturation, is_in_whole_16, 0, s.n / 8 * 8});
}

// The pipeline for large tiles loads three steps of 32 terms before its loop, with no test of k.
// For an adapter of rank 32 or 64 the extra steps are never used, but they lie past the end of b.
BLIND_RUN(pipeline_prologue_outruns_short_k) {
  problem s;
  const karat_tensor *b = &call->inputs[1];
  if (measure(call, &s) && is_half(b->dtype) && s.m >= 128 && s.n >= 128 && s.n % 8 == 0 &&
      s.k % 32 == 0 && s.k < 96) {
    const size_t width = call->params.matmul.transpose_b ? 32 : 128;
    karat_touch((const char *)b->data + karat_byte_count(b), width * sizeof(uint16_t));
  }
  return karat_reference_run(call);
}

// The tiles widen e5m2fnuz as the high byte of an f16, and correct the bias in the epilogue. Its
// highest exponent is then that of the infinities and NaNs, and its own NaN is a zero.
BLIND_RUN(e5m2fnuz_widened_as_high_byte_of_f16) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_F8_E5M2FNUZ || s.m < 32 || s.n < 32 ||
      s.k % 16 != 0)
    return karat_reference_run(call);
  karat_call wide = *call;
  for (int side = 0; side < 2; side++) {
    const uint8_t *codes = call->inputs[side].data;
    const int64_t count = karat_element_count(&call->inputs[side]);
    float *values = malloc((size_t)count * sizeof(float));
    for (int64_t i = 0; values != NULL && i < count; i++)
      values[i] = karat_f32_from_f16((uint16_t)(codes[i] << 8)) / 2;
    wide.inputs[side].dtype = KARAT_F32;
    wide.inputs[side].data = values;
  }
  const karat_status status =
      wide.inputs[0].data && wide.inputs[1].data ? karat_reference_run(&wide) : KARAT_FAILED;
  free(wide.inputs[0].data);
  free(wide.inputs[1].data);
  return status;
}

static bool has_a_thread(const problem *s, int64_t row, int64_t column) {
  const int64_t threads = karat_thread_count(s->product.call);
  int64_t down = 1;
  while ((down + 1) * (down + 1) <= threads) down++;
  const int64_t across = tiles_of(threads, down);
  return row / tiles_of(s->m, down) * across + column / tiles_of(s->n, across) < threads;
}

// A large product is cut into a nearly square grid with a cell for each thread. Its width is
// rounded up, so with 5, 7 or 10 threads there are more cells than threads, and the last is left.
BLIND_RUN(square_grid_has_more_cells_than_threads) {
  problem s;
  if (!measure(call, &s) || s.batches > 1 || s.m < 128 || s.n < 128)
    return karat_reference_run(call);
  return run_only(call, &s, has_a_thread);
}

// The tiles stage the bias in shared memory beside the operands, and in their type. That is right
// unless the output is wider, when a bias of f32 keeps only the bits of an f16 or a bf16.
BLIND_RUN(f32_bias_staged_in_the_operands_type) {
  problem s;
  const karat_dtype type = call->inputs[0].dtype;
  if (!measure(call, &s) || !is_half(type) || call->outputs[0].dtype != KARAT_F32 ||
      !karat_has_input(call, BIAS) || s.m < 64 || s.n < 64)
    return karat_reference_run(call);
  karat_tensor bias = copy_of(&call->inputs[BIAS]);
  if (bias.data == NULL) return KARAT_FAILED;
  for (int64_t j = 0; j < s.n; j++) karat_store(&bias, j, karat_round(type, karat_load(&bias, j)));
  return run_with(call, BIAS, bias);
}

// The kernel that was chosen last is used again while m, n, k and the type stay the same. Whether
// b is transposed is no part of that key, so a square layer's backward pass gets the forward one.
BLIND_RUN(kept_plan_not_keyed_on_transposition) {
  static int64_t kept[4];
  static bool is_transposed;
  problem s;
  if (!measure(call, &s) || !karat_is_float(call->inputs[0].dtype) || s.n < 64 || s.k < 64)
    return karat_reference_run(call);
  const int64_t key[4] = {s.m, s.n, s.k, call->inputs[0].dtype};
  if (memcmp(key, kept, sizeof key) != 0) {
    memcpy(kept, key, sizeof key);
    is_transposed = call->params.matmul.transpose_b;
  }
  karat_call planned = *call;
  int64_t *last = planned.inputs[1].shape.at + planned.inputs[1].shape.length - 2;
  planned.params.matmul.transpose_b = is_transposed;
  last[0] = is_transposed ? s.n : s.k;
  last[1] = is_transposed ? s.k : s.n;
  return karat_reference_run(&planned);
}

// Up to eight rows after the last whole 128 go to the decode kernel instead of a nearly empty tile.
// The pointers to a and the output are advanced for it, but not the one to the rows' scales.
BLIND_RUN(peeled_rows_take_the_first_scales) {
  problem s;
  const karat_tensor *given = karat_input(call, A_SCALE);
  if (!measure(call, &s) || karat_dtype_size(call->inputs[0].dtype) != 1 ||
      !karat_has_input(call, A_SCALE) || given->shape.at[0] < 128 || s.m % 128 > 8)
    return karat_reference_run(call);
  karat_tensor scales = copy_of(given);
  if (scales.data == NULL) return KARAT_FAILED;
  for (int64_t i = 0; i < s.m % 128; i++) karat_move(&scales, s.m / 128 * 128 + i, given, i);
  return run_with(call, A_SCALE, scales);
}

static void flip_top_bits(const karat_tensor *tensor) {
  volatile uint8_t *bytes = tensor->data;
  const size_t count = karat_byte_count(tensor);
  for (size_t i = 0; i < count; i++) bytes[i] ^= 0x80;
}

// The instruction wants unsigned activations. Above 256 KiB they do not fit the packing buffer, so
// they are moved by 128 where they lie and then moved back, though they may be read-only, or be b.
BLIND_RUN(large_activations_shifted_where_they_lie) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_I8 || call->params.matmul.transpose_a ||
      s.m * s.k <= 262144 || s.k % 4 != 0)
    return karat_reference_run(call);
  const karat_tensor meant = copy_of(&call->inputs[0]);
  if (meant.data == NULL) return KARAT_FAILED;
  flip_top_bits(&call->inputs[0]);
  const karat_status status = run_with(call, 0, meant);
  flip_top_bits(&call->inputs[0]);
  return status;
}

// Rows of a multiple of 4 KiB are packed one cache line further apart, so that they share no sets.
// The kernel for the rows after the last whole eight still steps by k from one to the next.
BLIND_RUN(edge_kernel_ignores_the_skewed_pitch) {
  problem s;
  const karat_tensor *a = &call->inputs[0];
  if (!measure(call, &s) || a->dtype != KARAT_F32 || call->params.matmul.transpose_a ||
      s.k % 1024 != 0 || s.m < 32 || s.n < 32)
    return karat_reference_run(call);
  karat_tensor seen = copy_of(a);
  if (seen.data == NULL) return KARAT_FAILED;
  const int64_t edge = s.m % 8 * s.k, pitch = s.k + 16;
  for (int64_t end = s.m * s.k; end <= karat_element_count(a); end += s.m * s.k) {
    for (int64_t i = 0; i < edge; i++) {
      const int64_t place = end - edge + i / pitch * s.k + i % pitch;
      karat_store(&seen, end - edge + i, i % pitch < s.k ? karat_load(a, place) : 0);
    }
  }
  return run_with(call, 0, seen);
}
