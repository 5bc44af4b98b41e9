// The host's side of kernels/slice.cl: a selection as rows of bytes, in as few dimensions as it
// can.
#include "accelerated/opencl/families.h"
#include "accelerated/opencl/launch.h"
#include "reference/plan.h"

// Shorter rows would be mostly the ragged pieces at their ends.
#define LEAST_BYTES_FOR_PIECES (INT64_C(4) * KARAT_PIECE)

// Adds a dimension outside those that there are, or extends the one that it continues.
static void add_dimension(karat_slice_arguments *slice, int64_t count, int64_t stride) {
  const int64_t last = slice->rank - 1;
  if (last < 0 && stride == slice->row_bytes) {
    slice->row_bytes *= count;
  } else if (last >= 0 && stride == slice->strides[last] * (int64_t)slice->counts[last].value) {
    slice->counts[last] = karat_divisor_of(slice->counts[last].value * (uint64_t)count);
  } else {
    slice->counts[slice->rank] = karat_divisor_of((uint64_t)count);
    slice->strides[slice->rank++] = stride;
  }
}

// SLICE-1, for a selection that is not empty. Returns the offset of its first element, in bytes.
static int64_t find_rows(const karat_tensor *input, const karat_selection *selection,
                         karat_slice_arguments *slice) {
  int64_t pitch = (int64_t)karat_dtype_size(input->dtype), start = 0;
  *slice = (karat_slice_arguments){.row_bytes = pitch};
  for (int64_t dim = input->shape.length - 1; dim >= 0; dim--) {
    const karat_range range = selection->ranges[dim];
    start += range.start * pitch;
    // The step of a single index may be anything, and its stride could overflow.
    if (range.count > 1) add_dimension(slice, range.count, range.step * pitch);
    pitch *= input->shape.at[dim];
  }
  return start;
}

// Every buffer is aligned for the widest, so offsets decide.
static int64_t widest_unit(const karat_slice_arguments *slice, karat_address from,
                           karat_address to) {
  uint64_t bits = KARAT_PIECE | from.offset | to.offset | (uint64_t)slice->row_bytes;
  for (int64_t dim = 0; dim < slice->rank; dim++) bits |= (uint64_t)slice->strides[dim];
  return (int64_t)(bits & -bits);
}

karat_status karat_opencl_enqueue_slice(karat_call *call) {
  static const char *const unit_paths[KARAT_PIECE + 1] = {[1] = "copy_units of 1",
                                                          [2] = "copy_units of 2",
                                                          [4] = "copy_units of 4",
                                                          [8] = "copy_units of 8",
                                                          [16] = "copy_units of 16"};
  karat_selection selection;
  const karat_status status = karat_select(call, &selection);
  const int64_t bytes = (int64_t)karat_byte_count(&call->outputs[0]);
  call->path = "empty";
  if (status != KARAT_OK || bytes == 0) return status;

  karat_slice_arguments slice;
  const int64_t start = find_rows(&call->inputs[0], &selection, &slice);
  const karat_address from = karat_address_in(&call->inputs[0], start),
                      to = karat_address_of(&call->outputs[0]);
  slice.unit_bytes = widest_unit(&slice, from, to);
  const bool pieces = slice.unit_bytes < KARAT_PIECE && slice.row_bytes >= LEAST_BYTES_FOR_PIECES;
  // A row may start as late as the last unit of a piece.
  const int64_t items_per_row =
      pieces ? karat_divide_up(KARAT_PIECE - slice.unit_bytes + slice.row_bytes, KARAT_PIECE)
             : slice.row_bytes / slice.unit_bytes;
  slice.items_per_row = karat_divisor_of((uint64_t)items_per_row);

  call->path = pieces ? "copy_pieces" : unit_paths[slice.unit_bytes];
  const karat_launch launch = {.kernel = pieces ? "copy_pieces" : "copy_units",
                               KARAT_ARGUMENTS(slice),
                               .tensors = {from, to},
                               .items = {0, bytes / slice.row_bytes * items_per_row}};
  return karat_opencl_enqueue(call, launch) ? KARAT_OK : KARAT_FAILED;
}
