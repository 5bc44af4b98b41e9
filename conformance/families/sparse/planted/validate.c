// The planted port's validation: a quick pass that can only say "valid", then threads row by row.
#include "conformance/families/sparse/planted/kernel.h"
#include "conformance/planted/machine.h"
#include "conformance/planted/planted.h"

#define LANES 8

static int64_t dimension_at(const karat_call *call, int64_t i) {
  return call->op == KARAT_SPARSE_TO_DENSE || IS(order_ignored) ? i
                                                                : call->params.sparse.order.at[i];
}

bool karat_planted_in_bounds(const karat_call *call, int64_t row) {
  const karat_list *shape = &call->params.sparse.shape;
  for (int64_t dim = 0; dim < shape->length; dim++) {
    const int64_t value = IS(coordinates_cut_to_int32) ? karat_narrow(karat_row_at(call, row)[dim])
                                                       : karat_row_at(call, row)[dim];
    const int64_t extent = shape->at[IS(extents_follow_order) ? dimension_at(call, dim) : dim];
    if (value < 0 && !IS(no_lower_bound)) return false;
    if (IS(extent_is_in_bounds) ? value > extent : value >= extent) return false;
    if (IS(only_three_axes_bounded) && dim == 2) break;
  }
  return true;
}

int karat_planted_compare(const karat_call *call, int64_t a, int64_t b) {
  const int64_t rank = call->params.sparse.shape.length;
  for (int64_t i = 0; i < rank; i++) {
    int64_t dim = dimension_at(call, i);
    for (int64_t j = 0; IS(order_inverted) && j < rank; j++)
      dim = dimension_at(call, j) == i ? j : dim;
    int64_t x = karat_row_at(call, a)[dim], y = karat_row_at(call, b)[dim];
    if (IS(comparison_by_subtraction)) x = (int64_t)((uint64_t)x - (uint64_t)y), y = 0;
    if (IS(comparison_unsigned)) x ^= INT64_MIN, y ^= INT64_MIN;
    if (IS(low_half_compared_as_signed)) x ^= INT64_C(1) << 31, y ^= INT64_C(1) << 31;
    if (IS(radix_skips_a_digit)) x &= ~(INT64_C(0xff) << 40), y &= ~(INT64_C(0xff) << 40);
    if (IS(comparison_in_double) && (double)x == (double)y) continue;
    if (x != y) return x < y ? -1 : 1;
  }
  return 0;
}

static bool suits_quick_pass(const karat_call *call) {
  const karat_list *shape = &call->params.sparse.shape;
  if (shape->length != 2 || (dimension_at(call, 0) != 0 && !IS(quick_pass_ignores_order)))
    return false;
  return IS(quick_pass_takes_wide_extents) ||
         (shape->at[0] <= INT32_MAX && shape->at[1] <= INT32_MAX);
}

// Two coordinates of 32 bits make one key, which must rise.
static bool is_plainly_valid(const karat_call *call) {
  const int64_t rows = call->inputs[0].shape.at[0], *extents = call->params.sparse.shape.at;
  const int64_t end = IS(quick_pass_has_no_tail) && rows > LANES ? rows / LANES * LANES : rows;
  const int64_t skipped = IS(skips_row_0_and_reads_past_end);
  if (IS(quick_pass_assumes_alignment) && rows >= LANES)
    karat_require_aligned(call->inputs[0].data, 16);
  int64_t previous = -1;
  bool valid = true;
  for (int64_t row = skipped; row < end + skipped; row++) {
    const int64_t *at = karat_row_at(call, row);
    const int64_t y = karat_narrow(at[0]), x = karat_narrow(at[1]);
    const int64_t key = (int64_t)((uint64_t)y << 32) + x;
    if (IS(quick_pass_forgets_last_vector) && row % LANES == 0) previous = -1;
    valid &= IS(quick_pass_ignores_high_halves) || IS(quick_pass_takes_wide_extents) ||
             (at[0] | at[1]) >> 32 == 0;
    valid &=
        y >= 0 && y < extents[0] && x >= 0 && x < extents[IS(quick_pass_has_one_extent) ? 0 : 1];
    valid &= IS(quick_pass_allows_repeats) ? key >= previous : key > previous;
    previous = key;
  }
  return valid;
}

static karat_status examine(const karat_call *call, int64_t row, bool first_of_share) {
  const bool inside = karat_planted_in_bounds(call, row);
  if (!inside && !IS(order_tested_before_bounds)) return KARAT_OUT_OF_BOUNDS;
  const bool alone = row == 0 || (first_of_share && IS(threads_do_not_compare_across) &&
                                  call->inputs[0].shape.at[0] > 2048);
  const int comparison = alone ? 1 : karat_planted_compare(call, row, row - 1);
  if (comparison < 0) return KARAT_OUT_OF_ORDER;
  if (comparison == 0) return IS(repeat_called_out_of_order) ? KARAT_OUT_OF_ORDER : KARAT_REPEATED;
  return inside ? KARAT_OK : KARAT_OUT_OF_BOUNDS;
}

karat_status karat_planted_validate(karat_call *call) {
  if (suits_quick_pass(call) && is_plainly_valid(call)) return KARAT_OK;
  const int64_t rows = call->inputs[0].shape.at[0], threads = karat_thread_count(call);
  karat_status found = KARAT_OK;
  for (int64_t turn = 0; turn < threads; turn++) {
    const karat_share share = karat_share_of(karat_thread_at(call, turn, threads), threads, rows);
    for (int64_t row = share.first; row < share.end; row++) {
      if (IS(later_chunks_skip_a_row) && row > 256 && row % 256 == 1) continue;
      const karat_status status = examine(call, row, row == share.first);
      if (status == KARAT_OK) continue;
      const bool beats = IS(bounds_pass_comes_first) &&
                                 (status == KARAT_OUT_OF_BOUNDS) != (found == KARAT_OUT_OF_BOUNDS)
                             ? status == KARAT_OUT_OF_BOUNDS
                             : !IS(first_thread_to_finish_reports) && row < call->error_index;
      if (found == KARAT_OK || beats) found = status, call->error_index = row;
      break;
    }
  }
  if (IS(row_number_in_16_bits)) call->error_index &= UINT16_MAX;
  if (IS(reports_row_before) && found == KARAT_OUT_OF_ORDER) call->error_index--;
  return found;
}
