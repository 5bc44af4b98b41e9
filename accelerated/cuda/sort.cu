// CUB's radix sort, which is stable. This is the port's only use of CUB.
#include "accelerated/cuda/sort.cuh"

#ifdef __CUDACC__
#include <cub/device/device_radix_sort.cuh>
#else
#include "accelerated/cuda/sim/cub.cuh"
#endif

namespace karat_cuda {
namespace {

size_t workspace_bytes(Queue &queue, uint64_t count) {
  cub::DoubleBuffer<int64_t> keys(nullptr, nullptr);
  cub::DoubleBuffer<uint64_t> rows(nullptr, nullptr);
  size_t bytes = 0;
  queue.check(cub::DeviceRadixSort::SortPairs(nullptr, bytes, keys, rows, count));
  return bytes;
}

}  // namespace

size_t RowSort::scratch_bytes(Queue &queue, uint64_t count) {
  return count == 0 ? 0 : 4 * count * sizeof(uint64_t) + workspace_bytes(queue, count);
}

RowSort::RowSort(void *scratch, uint64_t count)
    : count_(count),
      keys_{static_cast<int64_t *>(scratch), static_cast<int64_t *>(scratch) + count},
      rows_{static_cast<uint64_t *>(scratch) + 2 * count,
            static_cast<uint64_t *>(scratch) + 3 * count},
      workspace_(static_cast<uint64_t *>(scratch) + 4 * count) {}

void RowSort::sort(Queue &queue) {
  size_t bytes = workspace_bytes(queue, count_);
  if (!queue.ok()) return;
  cub::DoubleBuffer<int64_t> keys(keys_[0], keys_[1]);
  cub::DoubleBuffer<uint64_t> rows(rows_[0], rows_[1]);
  queue.check(cub::DeviceRadixSort::SortPairs(workspace_, bytes, keys, rows, count_, 0, 64,
                                              queue.stream()));
  if (keys.Current() != keys_[0]) std::swap(keys_[0], keys_[1]);
  if (rows.Current() != rows_[0]) std::swap(rows_[0], rows_[1]);
}

}  // namespace karat_cuda
