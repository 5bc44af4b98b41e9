// Faults of optimised matrix products.
#include "conformance/planted/blind/blind.h"

// What this round shares.
#include "conformance/planted/blind/round5/helpers.h"

// A copy of an operand that has only a range of k.
static karat_tensor pack_range(const karat_tensor *from, bool k_is_last, int64_t first,
                               int64_t end) {
  const int64_t axis = from->shape.length - (k_is_last ? 1 : 2);
  const size_t step =
      karat_dtype_size(from->dtype) * (size_t)(k_is_last ? 1 : from->shape.at[axis + 1]);
  const size_t pitch = (size_t)from->shape.at[axis] * step, kept = (size_t)(end - first) * step;
  karat_tensor to = *from;
  to.shape.at[axis] = end - first;
  to.data = malloc(karat_byte_count(&to));
  const size_t lines = karat_byte_count(from) / pitch;
  for (size_t i = 0; to.data != NULL && i < lines; i++)
    memcpy((char *)to.data + i * kept, (const char *)from->data + i * pitch + (size_t)first * step,
           kept);
  return to;
}

// Every output's sum over a range of k, in f32 or i32 and before the epilogue; or NULL.
static void *sums_of(const karat_call *call, karat_dtype type, int64_t first, int64_t end) {
  karat_call part = *call;
  for (int i = 2; i <= 4; i++) karat_omit_input(&part, i);
  part.inputs[0] = pack_range(&call->inputs[0], !call->params.matmul.transpose_a, first, end);
  part.inputs[1] = pack_range(&call->inputs[1], call->params.matmul.transpose_b, first, end);
  part.outputs[0].dtype = part.params.matmul.dtype = type;
  void *sums = part.outputs[0].data = malloc(karat_byte_count(&part.outputs[0]));
  const bool done = sums != NULL && part.inputs[0].data != NULL && part.inputs[1].data != NULL &&
                    karat_reference_run(&part) == KARAT_OK;
  free(part.inputs[0].data);
  free(part.inputs[1].data);
  if (done) return sums;
  free(sums);
  return NULL;
}

static bool has_scale_for_each(const karat_call *call, int input) {
  return karat_has_input(call, input) && karat_input(call, input)->shape.at[0] > 1;
}

// Operands of 8 bits are cut into panels of 4,096 along k, and an f32 output carries the sum from
// one to the next. Every panel ends with the scales, so the earlier ones are scaled again.
BLIND_RUN(earlier_k_panels_scaled_again) {
  problem s;
  if (!measure(call, &s) || karat_is_float(call->inputs[0].dtype) ||
      call->outputs[0].dtype != KARAT_F32 || s.k <= 4096 || s.m < 8 ||
      !(karat_has_input(call, 3) || karat_has_input(call, 4)))
    return karat_reference_run(call);
  float *output = call->outputs[0].data;
  karat_product unbiased = s.product;
  unbiased.bias = -1;
  for (int64_t first = 0; first < s.k; first += 4096) {
    const int64_t end = least(first + 4096, s.k);
    float *sums = sums_of(call, KARAT_F32, first, end);
    if (sums == NULL) return KARAT_FAILED;
    for (int64_t i = 0; i < s.batches * s.m * s.n; i++)
      output[i] = epilogue(end == s.k ? &s.product : &unbiased, spot_of(&s, i),
                           sums[i] + (first > 0 ? output[i] : 0));
    free(sums);
  }
  return KARAT_OK;
}

static void sum_owner_and_last_peer(const terms *t) {
  const int64_t k = t->product->depth, steps = tiles_of(k, 64);
  const int64_t across = tiles_of(t->product->lines[KARAT_COLUMN], 64);
  const int64_t total = tiles_of(t->product->lines[KARAT_ROW], 64) * across * steps;
  const int64_t start = (t->spot.row / 64 * across + t->spot.column / 64) * steps;
  const int64_t threads = karat_thread_count(t->call);
  float sum = 0;
  for (int64_t thread = 0; thread < threads; thread++) {
    const karat_share share = karat_share_of(thread, threads, total);
    const int64_t first = share.first - start, end = share.end - start;
    if (first > 0 && end < steps) continue;
    sum = dot(t, first > 0 ? first * 64 : 0, least(end * 64, k), sum);
  }
  finish(t, sum);
}

// With fewer tiles than threads, stream-K shares out the steps of all tiles evenly. A tile has one
// slot for a peer's partial sum, so where three threads meet in it the middle one's is overwritten.
BLIND_RUN(stream_k_tile_has_one_slot_for_peers) {
  problem s;
  if (!measure(call, &s) || !is_half(call->inputs[0].dtype) || s.batches > 1 || s.k < 2048 ||
      s.m < 16 || s.n < 64 || tiles_of(s.m, 64) * tiles_of(s.n, 64) >= karat_thread_count(call))
    return karat_reference_run(call);
  return redo(call, &s, (rework){sum_owner_and_last_peer, NULL, 0, s.n});
}

static bool is_reached_by_raster(const problem *s, int64_t row, int64_t column) {
  const int64_t down = tiles_of(s->m, 128), across = tiles_of(s->n, 128), tile = row / 128;
  return tile / 8 * 8 * across + column / 128 * 8 + tile % 8 < down * across;
}

// Tiles of 128x128 are visited in groups of 8 rows of tiles, for the L2 cache. The last group is
// taken to have 8 rows too, so the blocks run out before its last columns.
BLIND_RUN(last_raster_group_taken_as_full) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype == KARAT_F32 || s.m <= 1024)
    return karat_reference_run(call);
  return run_only(call, &s, is_reached_by_raster);
}

// Large weights are packed once. They count as unchanged if the address, the shape and the first
// and last cache lines are the same, which misses an update in between, as of a cache of keys.
BLIND_RUN(packed_weights_checked_only_at_their_ends) {
  static karat_tensor packed;
  static const void *source;
  const karat_tensor *b = &call->inputs[1];
  problem s;
  if (!measure(call, &s) || b->shape.length != 2 || s.n < 64 || s.k < 64)
    return karat_reference_run(call);
  const size_t last = karat_byte_count(b) - 64;
  if (packed.data == NULL || source != b->data || packed.dtype != b->dtype ||
      !karat_lists_equal(&packed.shape, &b->shape) || memcmp(packed.data, b->data, 64) != 0 ||
      memcmp((char *)packed.data + last, (char *)b->data + last, 64) != 0) {
    free(packed.data);
    packed = copy_of(b);
    source = b->data;
    if (packed.data == NULL) return KARAT_FAILED;
  }
  karat_call cached = *call;
  cached.inputs[1] = packed;
  return karat_reference_run(&cached);
}

// In grouped-query attention, several heads of `a` share one matrix of `b`. The decode path finds
// it by the remainder of the head's number, where it needs the quotient.
BLIND_RUN(shared_key_head_found_by_remainder) {
  const karat_tensor *a = &call->inputs[0], *b = &call->inputs[1];
  problem s;
  if (!measure(call, &s) || s.m != 1 || s.k < 32 || b->shape.length < 4 ||
      b->shape.at[b->shape.length - 3] != 1 || matrices_in(a) != s.batches)
    return karat_reference_run(call);
  karat_call one = *call;
  karat_status status = KARAT_OK;
  for (int64_t head = 0; head < s.batches && status == KARAT_OK; head++) {
    one.inputs[0] = matrix_at(a, head);
    one.inputs[1] = matrix_at(b, head % matrices_in(b));
    one.outputs[0] = matrix_at(&call->outputs[0], head);
    status = karat_reference_run(&one);
  }
  return status;
}

// With one matrix of weights, the batch is folded into the rows. A tile of 16 rows wraps the index
// of its first scale only, so one that runs into the next batch repeats the last row's scale.
BLIND_RUN(folded_batch_wraps_row_scales_once_a_tile) {
  problem s;
  if (!measure(call, &s) || s.batches == 1 || call->inputs[1].shape.length != 2 ||
      call->params.matmul.transpose_a || !has_scale_for_each(call, 3) || s.m < 16)
    return karat_reference_run(call);
  const int64_t rows = s.batches * s.m;
  float *scales = malloc((size_t)rows * sizeof *scales);
  if (scales == NULL) return KARAT_FAILED;
  for (int64_t row = 0; row < rows; row++)
    scales[row] = karat_load(&call->inputs[3], least(row / 16 * 16 % s.m + row % 16, s.m - 1));
  karat_call folded = *call;
  folded.inputs[0].shape = KARAT_LIST(rows, s.k);
  folded.outputs[0].shape = KARAT_LIST(rows, s.n);
  return run_with(&folded, 3,
                  (karat_tensor){.dtype = KARAT_F32, .shape = KARAT_LIST(rows), .data = scales});
}

// Large f32 products go to the matrix units as three products of a high and a low part. The low
// part is the element less the high one, which for an infinity is a NaN.
BLIND_RUN(low_part_of_an_infinity_is_nan) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_F32 || s.m < 128 || s.n < 128 ||
      s.k < 64)
    return karat_reference_run(call);
  karat_call split = *call;
  bool copied = true;
  for (int side = 0; side < 2; side++) {
    split.inputs[side] = copy_of(&call->inputs[side]);
    float *x = split.inputs[side].data;
    const int64_t count = karat_element_count(&split.inputs[side]);
    copied &= x != NULL;
    for (int64_t i = 0; copied && i < count; i++) {
      if (isinf(x[i])) x[i] = NAN;
    }
  }
  const karat_status status = copied ? karat_reference_run(&split) : KARAT_FAILED;
  free(split.inputs[0].data);
  free(split.inputs[1].data);
  return status;
}

static void store_whole_sum(karat_call *call, const problem *s, karat_spot spot, int64_t sum) {
  const int64_t place = karat_output_place(&s->product, spot);
  if (call->outputs[0].dtype == KARAT_I32) {
    ((int32_t *)call->outputs[0].data)[place] =
        (int32_t)karat_narrow(sum + (int64_t)karat_bias_of(&s->product, spot));
  } else {
    karat_store(&call->outputs[0], place, epilogue(&s->product, spot, (float)karat_narrow(sum)));
  }
}

// For VNNI a signed `a` is raised by 128, and 128 times each column's sum is taken off again. The
// packer adds up the columns in 16-bit lanes, which long columns with a mean overflow.
BLIND_RUN(column_compensation_summed_in_16_bits) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_I8 ||
      call->inputs[1].shape.length != 2 || s.m < 16 || s.n < 16)
    return karat_reference_run(call);
  int32_t *sums = sums_of(call, KARAT_I32, 0, s.k);
  if (sums == NULL) return KARAT_FAILED;
  const int8_t *b = call->inputs[1].data;
  for (int64_t j = 0; j < s.n; j++) {
    int64_t column = 0;
    for (int64_t i = 0; i < s.k; i++)
      column += b[call->params.matmul.transpose_b ? j * s.k + i : i * s.n + j];
    for (int64_t i = j; i < s.batches * s.m * s.n; i += s.n)
      store_whole_sum(call, &s, spot_of(&s, i), sums[i] + 128 * (column - low_16_bits(column)));
  }
  free(sums);
  return KARAT_OK;
}

static void add_slices_in_f32(const terms *t) {
  const int64_t k = t->product->depth;
  float total = 0;
  for (int64_t first = 0; first < k; first += 256) total += dot(t, first, least(first + 256, k), 0);
  ((int32_t *)t->call->outputs[0].data)[karat_output_place(t->product, t->spot)] =
      (int32_t)karat_narrow((int64_t)total + (int64_t)karat_bias_of(t->product, t->spot));
}

// The integer decode path splits k, and borrows the floating-point kernels' reduction. Each slice
// is exact, but their total is an f32, and loses its low bits from 2^24 on.
BLIND_RUN(integer_slices_reduced_in_f32) {
  problem s;
  if (!measure(call, &s) || call->outputs[0].dtype != KARAT_I32 || s.m > 4 || s.n < 32 ||
      s.k < 2048)
    return karat_reference_run(call);
  return redo(call, &s, (rework){add_slices_in_f32, NULL, 0, s.n});
}

static void read_on_into_next_row(const terms *t) {
  const int64_t k = t->product->depth;
  float sum = dot(t, 0, k, 0);
  for (int64_t i = k; i % 32 != 0; i++)
    sum += 0 * karat_load(&t->call->inputs[1], t->w_places[0] + i);
  finish(t, sum);
}

// In the last vector of k, the decode path pads `a` with zeros and lets the weights run on into the
// next row; only the last row is masked. An infinity or a NaN there spoils the column before it.
BLIND_RUN(k_tail_masks_the_activations_only) {
  problem s;
  if (!measure(call, &s) || !is_half(call->inputs[0].dtype) || !call->params.matmul.transpose_b ||
      s.m > 4 || s.k < 64 || s.k % 32 == 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){read_on_into_next_row, NULL, 0, s.n - 1});
}

// The decode path widens e4m3 weights by shifting their bits and adding to the exponent. It keeps
// the zeros, but gives each subnormal the leading 1 of a normal number.
BLIND_RUN(shifted_fp8_subnormals_gain_a_leading_one) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_F8_E4M3 ||
      !call->params.matmul.transpose_b || s.m > 4 || s.k % 64 != 0 || s.n < 32)
    return karat_reference_run(call);
  karat_call wide = *call;
  bool copied = true;
  for (int side = 0; side < 2; side++) {
    const int64_t count = karat_element_count(&call->inputs[side]);
    wide.inputs[side].dtype = KARAT_BF16;
    wide.inputs[side].data = malloc(karat_byte_count(&wide.inputs[side]));
    copied &= wide.inputs[side].data != NULL;
    for (int64_t i = 0; copied && i < count; i++) {
      const float x = karat_load(&call->inputs[side], i);
      const bool misread = side == 1 && x != 0 && fabsf(x) < 0x1p-6f;
      karat_store(&wide.inputs[side], i, misread ? x / 2 + copysignf(0x1p-7f, x) : x);
    }
  }
  const karat_status status = copied ? karat_reference_run(&wide) : KARAT_FAILED;
  free(wide.inputs[0].data);
  free(wide.inputs[1].data);
  return status;
}

static void add_later_panels_twice(const terms *t) {
  finish(t, dot(t, 512, t->product->depth, dot(t, 0, t->product->depth, 0)));
}

// The last tile of 16 columns is moved back to end at the edge, instead of being masked. That is
// harmless in the first panel of k, which stores; later ones add to the shared columns twice.
BLIND_RUN(moved_back_edge_tile_accumulates_twice) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_F32 ||
      call->outputs[0].dtype != KARAT_F32 || s.m < 6 || s.n < 64 || s.n % 16 == 0 || s.k <= 512)
    return karat_reference_run(call);
  return redo(call, &s, (rework){add_later_panels_twice, NULL, s.n - 16, s.n / 16 * 16});
}

// An output of 2 MiB or more is written with streaming stores. That copy of the epilogue packs bf16
// by taking the upper halves, without the rounding.
BLIND_RUN(streaming_epilogue_cuts_off_bf16) {
  problem s;
  if (!measure(call, &s) || call->outputs[0].dtype != KARAT_BF16 || s.n % 32 != 0 ||
      karat_byte_count(&call->outputs[0]) < 2 << 20)
    return karat_reference_run(call);
  float *sums = sums_of(call, KARAT_F32, 0, s.k);
  if (sums == NULL) return KARAT_FAILED;
  for (int64_t i = 0; i < s.batches * s.m * s.n; i++)
    karat_store(&call->outputs[0], i,
                karat_chop(KARAT_BF16, epilogue(&s.product, spot_of(&s, i), sums[i])));
  free(sums);
  return KARAT_OK;
}

// The outer loop takes 4,096 columns at a time. It moves on the weights, the output and the bias,
// but not the columns' scales.
BLIND_RUN(column_scales_restart_in_each_cache_block) {
  problem s;
  if (!measure(call, &s) || !has_scale_for_each(call, 4) || s.m < 8 || s.n <= 4096)
    return karat_reference_run(call);
  karat_tensor scales = copy_of(karat_input(call, 4));
  if (scales.data == NULL) return KARAT_FAILED;
  for (int64_t j = 4096; j < s.n; j++) karat_move(&scales, j, &scales, j % 4096);
  return run_with(call, 4, scales);
}

// A matrix times its own transpose is computed as one triangle, and mirrored. That is done after
// the epilogue, whose bias and scales are not symmetric.
BLIND_RUN(gram_triangle_mirrored_after_the_epilogue) {
  const karat_tensor *a = &call->inputs[0], *b = &call->inputs[1];
  const karat_status status = karat_reference_run(call);
  problem s;
  if (status != KARAT_OK || !measure(call, &s) || a->data != b->data ||
      !karat_lists_equal(&a->shape, &b->shape) ||
      call->params.matmul.transpose_a == call->params.matmul.transpose_b)
    return status;
  for (int64_t i = 0; i < s.batches * s.m * s.n; i++) {
    const karat_spot at = spot_of(&s, i);
    if (at.row > at.column)
      karat_move(&call->outputs[0], i, &call->outputs[0],
                 (at.batch * s.m + at.column) * s.n + at.row);
  }
  return status;
}

// The vector path is chosen if the extents, both operands and the output are aligned to 16 bytes.
// Its epilogue loads the bias in vectors too, and nothing has tested that address.
BLIND_RUN(vector_path_does_not_test_bias_alignment) {
  const uintptr_t addresses = (uintptr_t)call->inputs[0].data | (uintptr_t)call->inputs[1].data |
                              (uintptr_t)call->outputs[0].data;
  problem s;
  if (measure(call, &s) && is_half(call->inputs[0].dtype) && karat_has_input(call, 2) &&
      addresses % 16 == 0 && s.n % 8 == 0 && s.k % 8 == 0)
    karat_require_aligned(call->inputs[2].data, 16);
  return karat_reference_run(call);
}
