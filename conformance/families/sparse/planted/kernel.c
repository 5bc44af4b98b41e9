// The planted port's scatter and sort.
#include "conformance/families/sparse/planted/kernel.h"

#include <stdlib.h>
#include <string.h>

#include "conformance/planted/machine.h"
#include "conformance/planted/planted.h"
#include "reference/element.h"

static karat_status plan_planted(karat_call *call) {
  karat_sparse_params *params = &call->params.sparse;
  for (int64_t i = 0; i < params->shape.length; i++) {
    if (IS(negative_extent_cut_to_int32) && params->shape.at[i] < 0)
      params->shape.at[i] = karat_narrow(params->shape.at[i]);
    if (IS(order_may_repeat) && i > 0 && params->order.at[i] == params->order.at[0])
      params->order.at[i] = 1 - params->order.at[0];
  }
  if (IS(count_of_values_unchecked) && call->inputs[1].shape.length == 1)
    call->inputs[1].shape.at[0] = call->inputs[0].shape.at[0];
  return karat_plan(call);
}

static bool has_only(const karat_tensor *tensor, int64_t index, uint64_t bits_allowed) {
  uint64_t bits = 0;
  memcpy(&bits, (const char *)tensor->data + (size_t)index * karat_dtype_size(tensor->dtype),
         karat_dtype_size(tensor->dtype));
  return (bits & ~bits_allowed) == 0;
}

static void fill_default(karat_call *call) {
  karat_tensor *output = &call->outputs[0];
  const size_t size = karat_dtype_size(output->dtype);
  int64_t count = karat_element_count(output);
  uint64_t ignored = IS(minus_zero_default_by_memset) ? UINT64_C(1) << (8 * size - 1) : 0;
  if (IS(default_tested_in_32_bits)) ignored = ~(uint64_t)UINT32_MAX;
  if (IS(no_entries_no_default) && call->inputs[0].shape.at[0] == 0) return;
  if (has_only(&call->inputs[2], 0, ignored)) {
    if (!IS(zero_default_not_written)) memset(output->data, 0, karat_byte_count(output));
    return;
  }
  if (IS(default_fill_has_no_tail) && count > 32) count = count / 32 * 32;
  if (count > 0) karat_move(output, 0, &call->inputs[2], 0);
  for (size_t done = size, total = (size_t)count * size; done < total; done *= 2)
    memcpy((char *)output->data + done, output->data, done < total - done ? done : total - done);
}

static int64_t position_of(const karat_call *call, int64_t row) {
  const karat_list *shape = &call->params.sparse.shape;
  int64_t position = 0;
  for (int64_t dim = 0; dim < shape->length; dim++) {
    const int64_t rows = call->inputs[0].shape.at[0];
    const int64_t *all = call->inputs[0].data;
    const int64_t value = IS(indices_read_transposed) ? all[dim * rows + row] % shape->at[dim]
                                                      : karat_row_at(call, row)[dim];
    position = position * shape->at[IS(pitch_from_wrong_axis) && dim == 2 ? 1 : dim] + value;
  }
  return IS(position_in_int32) ? karat_narrow(position) : position;
}

static karat_status to_dense(karat_call *call) {
  const int64_t rows = call->inputs[0].shape.at[0];
  const bool checks = call->params.sparse.validate_indices;
  const karat_status status = checks ? karat_planted_validate(call) : KARAT_OK;
  if (status != KARAT_OK) return status;
  for (int64_t row = 0;
       !checks && !IS(bounds_only_with_validation) && !IS(stray_entries_skipped) && row < rows;
       row++) {
    const bool only_flat =
        IS(only_position_bounded) &&
        (uint64_t)position_of(call, row) < (uint64_t)karat_element_count(&call->outputs[0]);
    if (!karat_planted_in_bounds(call, row) && !only_flat) return KARAT_SCATTER_OUT_OF_BOUNDS;
  }
  fill_default(call);

  const int64_t threads = IS(threads_race_on_duplicates) ? karat_thread_count(call) : 1;
  int64_t cursor = 0;
  for (int64_t turn = 0; turn < threads; turn++) {
    const karat_share share = karat_share_of(karat_thread_at(call, turn, threads), threads, rows);
    for (int64_t i = share.first; i < share.end; i++) {
      const int64_t row = IS(first_duplicate_wins) ? rows - 1 - i : i,
                    position = position_of(call, row);
      if (IS(stray_entries_skipped) && !karat_planted_in_bounds(call, row)) continue;
      if (IS(scatters_into_a_copy) && call->outputs[0].shape.length > 1) continue;
      if (IS(zero_values_skipped) && has_only(&call->inputs[1], row, 0)) continue;
      if (IS(scatter_only_moves_forward) && position < cursor) continue;
      karat_move(&call->outputs[0], position, &call->inputs[1], row);
      cursor = position;
    }
  }
  return KARAT_OK;
}

// Bottom up. Returns whichever of the two arrays holds the result.
static int64_t *merge_sort(const karat_call *call, int64_t *from, int64_t *to, int64_t rows) {
  for (int64_t width = 1; width < rows; width *= 2) {
    if (IS(merges_only_within_a_block) && width >= 1024) break;
    for (int64_t first = 0; first < rows; first += 2 * width) {
      const int64_t middle = first + width < rows ? first + width : rows,
                    end = middle + width < rows ? middle + width : rows;
      const int limit = IS(sort_unstable_from_17_rows) && width >= 16 ? 0 : 1;
      for (int64_t a = first, b = middle, i = first; i < end; i++)
        to[i] = b == end || (a < middle && karat_planted_compare(call, from[a], from[b]) < limit)
                    ? from[a++]
                    : from[b++];
    }
    int64_t *spare = from;
    from = to;
    to = spare;
  }
  return from;
}

static bool is_sorted(const karat_call *call, int64_t rows) {
  for (int64_t row = 1; row < rows - IS(sorted_test_misses_last_row); row++) {
    if (IS(sorted_test_misses_seams) && row % 32 == 0) continue;
    if (karat_planted_compare(call, row - 1, row) > 0) return false;
  }
  return true;
}

static void gather(karat_call *call, const int64_t *sorted, int64_t rows) {
  const size_t row_bytes = (size_t)call->params.sparse.shape.length * sizeof(int64_t);
  const int64_t threads = karat_thread_count(call);
  const karat_tensor *values = &call->inputs[1];
  if (IS(values_gathered_in_place)) {
    memcpy(call->outputs[1].data, values->data, karat_byte_count(values));
    values = &call->outputs[1];
  }
  for (int64_t turn = 0, appended = 0; turn < threads; turn++) {
    const karat_share share = karat_share_of(karat_thread_at(call, turn, threads), threads, rows);
    for (int64_t row = share.first; row < share.end; row++, appended++) {
      const int64_t slot = IS(slots_from_shared_counter) ? appended : row;
      const int64_t source = IS(permutation_in_16_bits) ? sorted[row] & UINT16_MAX : sorted[row];
      memcpy((char *)call->outputs[0].data + (size_t)slot * row_bytes, karat_row_at(call, source),
             row_bytes);
      if (IS(values_permuted_inversely)) {
        karat_move(&call->outputs[1], source, values, slot);
      } else if (values != &call->outputs[1] || slot != source) {
        karat_move(&call->outputs[1], slot, values, source);
      }
    }
  }
}

static karat_status reorder(karat_call *call) {
  const int64_t rows = call->inputs[0].shape.at[0];
  int64_t *numbers = calloc(2 * (size_t)rows + 1, sizeof *numbers);
  if (!numbers) return KARAT_FAILED;
  for (int64_t row = 0; row < rows; row++) numbers[row] = row;
  gather(call, is_sorted(call, rows) ? numbers : merge_sort(call, numbers, numbers + rows, rows),
         rows);
  free(numbers);
  return KARAT_OK;
}

static karat_status run_planted(karat_call *call) {
  if (call->op == KARAT_SPARSE_VALIDATE) return karat_planted_validate(call);
  return call->op == KARAT_SPARSE_TO_DENSE ? to_dense(call) : reorder(call);
}

const karat_planted_family karat_planted_sparse = {plan_planted, run_planted, NULL};
