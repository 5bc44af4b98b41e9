// A stable sort of row numbers by signed 64-bit keys, in a call's scratch.
#ifndef KARAT_ACCELERATED_CUDA_SORT_CUH_
#define KARAT_ACCELERATED_CUDA_SORT_CUH_

#include "accelerated/cuda/queue.cuh"

namespace karat_cuda {

class RowSort {
 public:
  static size_t scratch_bytes(Queue &queue, uint64_t count);
  RowSort(void *scratch, uint64_t count);

  // Fill both before sort(). Afterwards they point to the sorted arrays.
  int64_t *keys() const { return keys_[0]; }
  uint64_t *rows() const { return rows_[0]; }
  void sort(Queue &queue);

 private:
  uint64_t count_;
  int64_t *keys_[2];  // The current array, and the spare.
  uint64_t *rows_[2];
  void *workspace_;
};

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_SORT_CUH_
