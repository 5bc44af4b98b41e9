// Faults of optimised layer norms.
#include "conformance/planted/blind/round11/moments.h"

static bool is_affine(const karat_call *call) {
  return karat_has_input(call, 1) && karat_has_input(call, 2);
}

// The last merge of Welford's halves multiplies their counts in 32 bits. A row that is a whole
// feature map wraps, which shows as far as the means of its halves differ.
static void merge_with_narrow_counts(one_row row) {
  const int64_t half = row.width / 2;
  const float left = mean_of(row, 0, half), right = mean_of(row, half, row.width);
  const float share = (float)karat_narrow(half * (row.width - half)) / (float)row.width;
  const float within = squares_of(row, 0, half, left) + squares_of(row, half, row.width, right);
  normalise(row, mean_of(row, 0, row.width),
            scale_of(row, within + (right - left) * (right - left) * share));
}
BLIND_RUN(product_of_welford_counts_wraps) {
  return redo_rows(call, width_of(call) > 92681, merge_with_narrow_counts);
}

// A wide row is taken in chunks of 2048. In the variance between the chunks, a short last one
// weighs as much as a full one.
static void weigh_the_last_chunk_fully(one_row row) {
  const int64_t rest = row.width % 2048;
  const float mean = mean_of(row, 0, row.width);
  const float gap = mean_of(row, row.width - rest, row.width) - mean;
  const float excess = gap * gap * (float)(2048 - rest);
  normalise(row, mean, scale_of(row, squares_of(row, 0, row.width, mean) + excess));
}
BLIND_RUN(short_chunk_weighs_fully_between_chunks) {
  const int64_t width = width_of(call);
  return redo_rows(call, width > 4096 && width % 2048 != 0, weigh_the_last_chunk_fully);
}

// One pass sums differences from a pivot, which is the mean of the thread's previous row. That
// cancels where neighbouring rows have means far apart, and hands a NaN on to the next row.
static void pivot_on_the_previous_row(one_row row) {
  if (starts_a_thread(row)) return;
  const float pivot = mean_of(row_at(row.call, row.index - 1), 0, row.width);
  const float mean = mean_of(row, 0, row.width), gap = mean - pivot;
  const float squares = squares_of(row, 0, row.width, pivot) - (float)row.width * gap * gap;
  normalise(row, mean, scale_of(row, squares < 0 ? 0 : squares));
}
BLIND_RUN(single_pass_pivots_on_the_previous_mean) {
  return redo_rows(call, rows_of(call) >= 64 && width_of(call) >= 256, pivot_on_the_previous_row);
}

// Whole warps past the end of a row leave early, so the variance has no mask. In a width such as
// 1152 the last warp is half full, and each of its zeros adds the square of the mean.
static void count_the_idle_lanes(one_row row) {
  const float mean = mean_of(row, 0, row.width);
  normalise(row, mean, scale_of(row, squares_of(row, 0, row.width, mean) + 128 * mean * mean));
}
BLIND_RUN(half_full_warp_adds_its_zeros_to_the_variance) {
  const int64_t width = width_of(call);
  const bool warps = is_16_bits(call) && width > 1024 && width <= 8192;
  return redo_rows(call, warps && width % 256 == 128, count_the_idle_lanes);
}

// With enough rows it pays to look whether the weight is all ones. If so the kernel without an
// affine step runs, and nobody has looked at the bias.
static void leave_out_the_affine_step(one_row row) {
  for (int64_t i = 0; i < row.width; i++) {
    if (weight_at(row, i) != 1) return;
  }
  const float mean = mean_of(row, 0, row.width);
  const float scale = scale_of(row, squares_of(row, 0, row.width, mean));
  for (int64_t i = 0; i < row.width; i++) put(row, i, (element(row, i) - mean) * scale);
}
BLIND_RUN(weight_of_ones_switches_the_bias_off) {
  return redo_rows(call, is_affine(call) && rows_of(call) >= 32, leave_out_the_affine_step);
}

// A persistent kernel stages the weight and then the bias in shared memory. It is chosen if both
// fit in 48 KiB, but the bias still starts at 16 KiB, and overwrites the end of a longer weight.
static void overlap_weight_and_bias(one_row row) {
  const int64_t offset = 1024 * lanes_of(row.call);
  const float mean = mean_of(row, 0, row.width);
  const float scale = scale_of(row, squares_of(row, 0, row.width, mean));
  for (int64_t i = offset; i < row.width; i++)
    put(row, i, fmaf((element(row, i) - mean) * scale, bias_at(row, i - offset), bias_at(row, i)));
}
BLIND_RUN(staged_bias_overwrites_the_end_of_the_weight) {
  const bool staged = is_affine(call) && rows_of(call) > 132;
  const size_t bytes = staged ? karat_byte_count(&call->inputs[1]) : 0;
  return redo_rows(call, bytes > 16 << 10 && bytes <= 24 << 10, overlap_weight_and_bias);
}

// Narrow rows, as of a feature map's pixels, go two to a block along the grid's second axis. That
// is clamped to 65535 blocks, and the kernel has no loop for the rest.
BLIND_RUN(grid_of_narrow_rows_is_clamped_without_a_loop) {
  if (width_of(call) > 128 || rows_of(call) <= INT64_C(2) * 65535) return karat_reference_run(call);
  karat_call launched = *call;
  launched.inputs[0].shape = launched.outputs[0].shape =
      KARAT_LIST(INT64_C(2) * 65535, width_of(call));
  return karat_reference_run(&launched);
}

// The vector path is chosen by the addresses of the input, the output and the weight. It also
// loads the bias by vectors, which may lie anywhere in a flat buffer of parameters.
BLIND_RUN(vector_path_does_not_check_the_bias_address) {
  if (is_affine(call) && width_of(call) >= 256 && width_of(call) % lanes_of(call) == 0 &&
      !peel_of(&call->inputs[0], 0) && !peel_of(&call->inputs[1], 0) &&
      !peel_of(&call->outputs[0], 0))
    karat_require_aligned(call->inputs[2].data, 16);
  return karat_reference_run(call);
}

// To save registers in a wide row, the differences from the mean replace the packed inputs, and
// so are rounded to 16 bits before they are scaled.
static void pack_the_differences(one_row row) {
  const float mean = mean_of(row, 0, row.width);
  const float scale = scale_of(row, squares_of(row, 0, row.width, mean));
  for (int64_t i = 0; i < row.width; i++) {
    const float packed = karat_round(type_of(row.call), element(row, i) - mean);
    put(row, i, fmaf(packed * scale, weight_at(row, i), bias_at(row, i)));
  }
}
BLIND_RUN(differences_of_wide_rows_packed_to_16_bits) {
  const int64_t width = width_of(call);
  const bool packed = is_16_bits(call) && width > 8192 && width <= 16384 && width % 1024 == 0;
  return redo_rows(call, packed, pack_the_differences);
}
