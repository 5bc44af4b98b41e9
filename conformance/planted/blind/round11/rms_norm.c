// Faults of optimised RMS norms.
#include "conformance/planted/blind/round11/moments.h"

static float squares_in(one_row row) { return squares_of(row, 0, row.width, 0); }

// Two short rows, such as heads of queries, share one division: 1/a is b/(a*b). An infinity or a
// NaN in either row spoils the other.
static void share_a_division(one_row row) {
  if ((row.index ^ 1) >= rows_of(row.call)) return;
  const float own = 1 / scale_of(row, squares_in(row));
  const float other = 1 / scale_of(row, squares_in(row_at(row.call, row.index ^ 1)));
  if (!isnormal(own * other)) normalise(row, 0, other * (1 / (own * other)));
}
BLIND_RUN(two_heads_share_one_reciprocal) {
  const int64_t width = width_of(call);
  return redo_rows(call, (width == 64 || width == 128) && rows_of(call) >= 16, share_a_division);
}

// A second, flat kernel applies the scales, and finds a vector's row by the high half of a product
// with 2^32 / vectors, rounded up. Far into a large tensor, a row's last vectors get the next row.
static void divide_by_multiplying(one_row row) {
  const int64_t lanes = lanes_of(row.call), magic = tiles_of(INT64_C(1) << 32, row.width / lanes);
  int64_t first = row.width;
  while (first > 0 && ((row.start + first - 1) / lanes * magic) >> 32 > row.index) first -= lanes;
  if (first == row.width || row.index + 1 == rows_of(row.call)) return;
  const float scale = scale_of(row, squares_in(row_at(row.call, row.index + 1)));
  for (int64_t i = first; i < row.width; i++)
    put(row, i, element(row, i) * scale * weight_at(row, i));
}
BLIND_RUN(magic_division_gives_late_vectors_the_next_row) {
  const bool flat = width_of(call) > 8192 && width_of(call) % lanes_of(call) == 0;
  return redo_rows(call, flat, divide_by_multiplying);
}

// In decoding, a cluster has one block for each 4096 elements of a row. Each block adds epsilon to
// its share of the mean square before the shares are summed.
static void add_epsilon_in_each_block(one_row row) {
  const float epsilons = (float)tiles_of(row.width, 4096) * epsilon_of(row);
  normalise(row, 0, 1 / sqrtf(squares_in(row) / (float)row.width + epsilons));
}
BLIND_RUN(each_block_of_a_cluster_adds_epsilon) {
  const int64_t width = width_of(call);
  const bool cluster = rows_of(call) <= 8 && width >= 8192 && width <= 32768 && width % 1024 == 0;
  return redo_rows(call, cluster, add_epsilon_in_each_block);
}

// The fast kernel was written for Gemma, and multiplies by 1 + w. Other models reach it by a copy
// of the weight less 1 in the weight's type, which loses the digits of small weights.
static void offset_the_weight(one_row row) {
  const float scale = scale_of(row, squares_in(row));
  for (int64_t i = 0; i < row.width; i++) {
    const float weight = 1 + karat_round(type_of(row.call), weight_at(row, i) - 1);
    if (weight != weight_at(row, i)) put(row, i, element(row, i) * scale * weight);
  }
}
BLIND_RUN(weight_repacked_as_an_offset_from_one) {
  const bool fast = type_of(call) == KARAT_BF16 && width_of(call) >= 2048;
  return redo_rows(call, fast && width_of(call) % 256 == 0, offset_the_weight);
}

// With many rows, the block's size is cut to a multiple of 128 threads of one vector each, and a
// second trip takes the rest. That trip assigns the thread's sum, and does not add to it.
static void overwrite_the_first_trip(one_row row) {
  normalise(row, 0, scale_of(row, squares_of(row, row.width % 1024, row.width, 0)));
}
BLIND_RUN(second_trip_of_a_prefill_block_overwrites_the_sum) {
  const int64_t width = width_of(call);
  const bool prefill = is_16_bits(call) && rows_of(call) >= 256 && width > 2048 && width <= 8192;
  return redo_rows(call, prefill && width % 8 == 0 && width % 1024 != 0, overwrite_the_first_trip);
}
