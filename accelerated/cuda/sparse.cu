// The sparse operations. No two threads ever write one element, so none has a race to win.
#include <inttypes.h>
#include <stdio.h>

#include "accelerated/cuda/access.cuh"
#include "accelerated/cuda/divisor.cuh"
#include "accelerated/cuda/sort.cuh"
#include "accelerated/cuda/sparse_rows.cuh"

namespace karat_cuda {
namespace {

// To dense.

__device__ uint64_t position_of(const Rows &rows, uint64_t row) {
  uint64_t position = 0;
  for (int dim = 0; dim < rows.rank; dim++)
    position = position * rows.shape[dim] + static_cast<uint64_t>(rows.at(row)[dim]);
  return position;
}

template <typename Unit>
__global__ void __launch_bounds__(kThreads)
    scatter_distinct(const __grid_constant__ Rows rows, const Unit *values, Unit *output) {
  for (uint64_t row = thread_number(); row < rows.count; row += thread_count())
    output[position_of(rows, row)] = values[row];
}

__global__ void __launch_bounds__(kThreads)
    key_by_position(const __grid_constant__ Rows rows, int64_t *keys, uint64_t *numbers) {
  for (uint64_t row = thread_number(); row < rows.count; row += thread_count()) {
    keys[row] = static_cast<int64_t>(position_of(rows, row));
    numbers[row] = row;
  }
}

// SPARSE-8: after a stable sort, the last of a run of equal positions is the last duplicate.
template <typename Unit>
__global__ void __launch_bounds__(kThreads)
    scatter_last(const int64_t *positions, const uint64_t *numbers, uint64_t count,
                 const Unit *values, Unit *output) {
  for (uint64_t i = thread_number(); i < count; i += thread_count()) {
    if (i + 1 == count || positions[i + 1] != positions[i])
      output[positions[i]] = values[numbers[i]];
  }
}

karat_status refuse(karat_call *call, Verdict verdict) {
  call->error_index = verdict.row;
  (void)snprintf(call->note, sizeof call->note, "row %" PRId64 " is the first bad one",
                 verdict.row);
  return verdict.status;
}

// Rows that ascend are distinct, so even without `validate_indices` they need no sort.
karat_status to_dense(Queue &queue, karat_call *call) {
  Verdict verdict = find_first_bad_row(queue, call, Checks::kBoundsAndOrder);
  const bool distinct = verdict.status == KARAT_OK;
  if (!distinct && !call->params.sparse.validate_indices) {
    verdict = find_first_bad_row(queue, call, Checks::kBounds);
    if (verdict.status == KARAT_OUT_OF_BOUNDS) verdict.status = KARAT_SCATTER_OUT_OF_BOUNDS;
  }
  if (verdict.status != KARAT_OK) return refuse(call, verdict);

  const Rows rows(call);
  call->path = distinct ? "scatter" : "sort and scatter";
  enqueue_broadcast(queue, call->inputs[2], call->outputs[0]);
  with_unit(karat_dtype_size(call->outputs[0].dtype), [&](auto unit) {
    using Unit = decltype(unit);
    const auto *values = static_cast<const Unit *>(call->inputs[1].data);
    auto *output = static_cast<Unit *>(call->outputs[0].data);
    if (distinct) return queue.launch(scatter_distinct<Unit>, rows.count, rows, values, output);
    RowSort sorted(call->scratch.data, rows.count);
    queue.launch(key_by_position, rows.count, rows, sorted.keys(), sorted.rows());
    sorted.sort(queue);
    queue.launch(scatter_last<Unit>, rows.count, sorted.keys(), sorted.rows(), rows.count, values,
                 output);
  });
  return KARAT_OK;
}

// Reorder.

__global__ void __launch_bounds__(kThreads) number_rows(uint64_t *numbers, uint64_t count) {
  for (uint64_t row = thread_number(); row < count; row += thread_count()) numbers[row] = row;
}

__global__ void __launch_bounds__(kThreads)
    key_by_dimension(const __grid_constant__ Rows rows, int dim, const uint64_t *numbers,
                     int64_t *keys) {
  for (uint64_t i = thread_number(); i < rows.count; i += thread_count())
    keys[i] = rows.at(numbers[i])[dim];
}

template <typename Unit>
__global__ void __launch_bounds__(kThreads)
    permute_rows(const Unit *input, const uint64_t *numbers, Divisor width, uint64_t count,
                 Unit *output) {
  for (uint64_t i = thread_number(); i < count; i += thread_count()) {
    const auto [row, column] = width.divide(i);
    output[i] = input[numbers[row] * width.by + column];
  }
}

// SPARSE-9: stable sorts by each dimension, the least significant first. Coordinates need not be in
// bounds here, so they cannot be folded into one key.
void reorder(Queue &queue, karat_call *call) {
  const Rows rows(call);
  if (rows.count == 0) return;
  call->path = "radix sort";
  RowSort sorted(call->scratch.data, rows.count);
  queue.launch(number_rows, rows.count, sorted.rows(), rows.count);
  for (int i = rows.rank - 1; i >= 0; i--) {
    queue.launch(key_by_dimension, rows.count, rows, int{rows.order[i]}, sorted.rows(),
                 sorted.keys());
    sorted.sort(queue);
  }
  for (int i = 0; i < 2; i++) {
    const uint64_t count = count_of(call->outputs[i]);
    with_unit(karat_dtype_size(call->outputs[i].dtype), [&](auto unit) {
      using Unit = decltype(unit);
      queue.launch(permute_rows<Unit>, count, static_cast<const Unit *>(call->inputs[i].data),
                   sorted.rows(), Divisor(count / rows.count), count,
                   static_cast<Unit *>(call->outputs[i].data));
    });
  }
}

}  // namespace

size_t sparse_scratch_bytes(Queue &queue, const karat_call *call) {
  const bool may_sort = call->op == KARAT_SPARSE_REORDER || (call->op == KARAT_SPARSE_TO_DENSE &&
                                                             !call->params.sparse.validate_indices);
  const auto count = static_cast<uint64_t>(call->inputs[0].shape.at[0]);
  return std::max(sizeof(uint64_t), may_sort ? RowSort::scratch_bytes(queue, count) : 0);
}

karat_status enqueue_sparse(Queue &queue, karat_call *call) {
  if (call->op == KARAT_SPARSE_TO_DENSE) return to_dense(queue, call);
  if (call->op == KARAT_SPARSE_REORDER) {
    reorder(queue, call);
    return KARAT_OK;
  }
  const Verdict verdict = find_first_bad_row(queue, call, Checks::kBoundsAndOrder);
  return verdict.status == KARAT_OK ? KARAT_OK : refuse(call, verdict);
}

}  // namespace karat_cuda
