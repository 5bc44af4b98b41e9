// The planted port's copy: threads share the rows, and a row goes by vectors where it can.
#include "conformance/families/slice/planted/kernel.h"

#include <math.h>
#include <string.h>

#include "conformance/planted/machine.h"
#include "conformance/planted/planted.h"
#include "reference/element.h"

#define VECTOR 16

// With whole inner dimensions merged into the row.
typedef struct layout {
  int64_t rank, extents[KARAT_SLICE_MAX_RANK + 1];
  karat_range ranges[KARAT_SLICE_MAX_RANK + 1];
  karat_dtype dtype;
  size_t size;
} layout;

static layout layout_of(const karat_call *call, const karat_selection *selection) {
  const karat_tensor *input = &call->inputs[0];
  layout shape = {.rank = 1,
                  .extents = {1},
                  .ranges = {{0, 1, 1}},
                  .dtype = input->dtype,
                  .size = karat_dtype_size(input->dtype)};
  for (int64_t dim = 0; dim < input->shape.length; dim++) {
    const karat_range range = selection->ranges[dim];
    const int64_t extent = input->shape.at[dim];
    karat_range *outer = &shape.ranges[shape.rank - 1];
    const bool whole = range.count == extent && (range.step == 1 || IS(merges_reversed_dimension));
    if (whole && (outer->step == 1 || IS(merges_into_strided_dimension))) {
      *outer = (karat_range){outer->start * (IS(merged_start_not_scaled) ? 1 : extent), 1,
                             outer->count * extent};
      shape.extents[shape.rank - 1] *= extent;
    } else {
      shape.extents[shape.rank] = extent;
      shape.ranges[shape.rank++] = range;
    }
  }
  return shape;
}

static int64_t quotient_of(int64_t number, int64_t divisor) {
  // Exact only while the number is small.
  if (IS(divides_by_16_bit_reciprocal) && number < 65536)
    return number * (65536 / divisor + 1) >> 16;
  return number / divisor;
}

// In elements.
static int64_t start_of(const layout *shape, int64_t row) {
  int64_t start = shape->ranges[shape->rank - 1].start, pitch = shape->extents[shape->rank - 1];
  for (int64_t dim = shape->rank - 2; dim >= 0; pitch *= shape->extents[dim--]) {
    const karat_range range = shape->ranges[dim];
    const int64_t outer = quotient_of(row, range.count),
                  j = (row - outer * range.count + range.count) % range.count;
    if (IS(only_five_dimensions_indexed) && shape->rank - dim > 5) break;
    start += (range.start + j * range.step) * pitch;
    row = outer;
  }
  return IS(slice_index_in_int32) ? karat_narrow(start) : start;
}

// Through a register, as a number.
static void copy_element(const layout *shape, char *to, const char *from) {
  memcpy(to, from, shape->size);
  const bool changes = IS(copy_quiets_nans) || IS(copy_adds_zero) || IS(copy_flushes_as_declared);
  if (!changes || shape->dtype > KARAT_BF16) return;
  karat_tensor element = {.dtype = shape->dtype, .data = to};
  const float value = karat_load(&element, 0);
  if (IS(copy_quiets_nans) && isnan(value)) karat_store(&element, 0, value + value);
  if (IS(copy_adds_zero) && value == 0) karat_store(&element, 0, 0);
  if (IS(copy_flushes_as_declared) && !isnan(value))
    karat_store(&element, 0, karat_flush(shape->dtype, value));
}

// Returns the bytes that went as vectors.
static size_t copy_vectors(char *to, const char *from, size_t bytes, const karat_call *call) {
  uintptr_t tested = (uintptr_t)to | (uintptr_t)from;
  if (IS(wide_copy_chosen_by_length)) tested = bytes;
  if (IS(only_source_alignment_tested)) tested = (uintptr_t)from;
  if (IS(only_target_alignment_tested)) tested = (uintptr_t)to;
  if (IS(only_base_alignment_tested))
    tested = (uintptr_t)call->inputs[0].data | (uintptr_t)call->outputs[0].data;
  const bool as_numbers =
      IS(copy_quiets_nans) || IS(copy_adds_zero) || IS(copy_flushes_as_declared);
  if (tested % VECTOR != 0 || as_numbers) return 0;

  size_t done = bytes / VECTOR * VECTOR;
  if (done) karat_require_aligned(to, IS(wider_store_than_tested) && bytes >= 64 ? 64 : VECTOR);
  if (done) karat_require_aligned(from, VECTOR);
  memcpy(to, from, IS(unrolled_copy_drops_odd_vector) && done > 128 ? done / 32 * 32 : done);
  if (IS(last_vector_steps_back_too_far) && bytes < VECTOR)
    memcpy(to + bytes - VECTOR, from + bytes - VECTOR, VECTOR);
  if (IS(copy_has_no_tail) && done) done = bytes;
  return done;
}

static void copy_row(const layout *shape, char *to, const char *from, const karat_call *call) {
  const karat_range range = shape->ranges[shape->rank - 1];
  const int64_t size = (int64_t)shape->size, lanes = VECTOR / size;
  int64_t j = range.step == 1
                  ? (int64_t)copy_vectors(to, from, (size_t)(range.count * size), call) / size
                  : 0;
  if (IS(even_lanes_load_whole_pairs) && range.step == 2 && range.count % lanes == 0)
    karat_touch(from, (size_t)(2 * range.count * size));
  for (; j < range.count; j++) {
    int64_t step = j * range.step;
    if (IS(backward_index_unsigned)) step &= UINT32_MAX;
    if (IS(reversal_stays_in_lanes) && range.step == -1 &&
        j < range.count / (2 * lanes) * 2 * lanes)
      step = -(j ^ lanes);
    if (IS(slice_stays_in_first_pack) && range.step == 1 && range.start % 4 + j >= 4 &&
        range.start % 4 && range.count <= 4)
      step -= 4;
    copy_element(shape, to + j * size, from + step * size);
  }
}

static karat_status run_planted(karat_call *call) {
  karat_selection selection;
  const karat_status status = karat_planted_select(call, &selection);
  const int64_t count = karat_element_count(&call->outputs[0]);
  if (status != KARAT_OK || count == 0) return status;
  const layout shape = layout_of(call, &selection);
  const int64_t length = shape.ranges[shape.rank - 1].count, threads = karat_thread_count(call);
  int64_t rows = count / length;
  if (IS(rows_capped_at_65535) && rows > 65535) rows = 65535;
  if (IS(threads_drop_remainder_of_rows)) rows = rows < threads ? rows : rows / threads * threads;
  if (IS(short_rows_go_in_eights) && length == 1 && rows > 8) rows = rows / 8 * 8;

  for (int64_t turn = 0; turn < threads; turn++) {
    const karat_share share = karat_share_of(karat_thread_at(call, turn, threads), threads, rows);
    for (int64_t row = share.first; row < share.end; row++) {
      copy_row(&shape, (char *)call->outputs[0].data + (size_t)(row * length) * shape.size,
               (const char *)call->inputs[0].data + start_of(&shape, row) * (int64_t)shape.size,
               call);
    }
  }
  return KARAT_OK;
}

const karat_planted_family karat_planted_slice = {karat_planted_plan_slice, run_planted, NULL};
