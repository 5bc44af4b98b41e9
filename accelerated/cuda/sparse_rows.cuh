// The rows of a sparse tensor's indices, and the search for the first bad one.
#ifndef KARAT_ACCELERATED_CUDA_SPARSE_ROWS_CUH_
#define KARAT_ACCELERATED_CUDA_SPARSE_ROWS_CUH_

#include "accelerated/cuda/families.cuh"

namespace karat_cuda {

struct Rows {
  const int64_t *indices;
  uint64_t count;
  int rank;
  uint8_t order[KARAT_MAX_RANK];  // The dimensions, most significant first.
  uint64_t shape[KARAT_MAX_RANK];

  explicit Rows(const karat_call *call)
      : indices(static_cast<const int64_t *>(call->inputs[0].data)),
        count(static_cast<uint64_t>(call->inputs[0].shape.at[0])),
        rank(static_cast<int>(call->params.sparse.shape.length)),
        order(),
        shape() {
    const karat_sparse_params &params = call->params.sparse;
    for (int i = 0; i < rank; i++) {
      order[i] = static_cast<uint8_t>(call->op == KARAT_SPARSE_TO_DENSE ? i : params.order.at[i]);
      shape[i] = static_cast<uint64_t>(params.shape.at[i]);
    }
  }

  __device__ const int64_t *at(uint64_t row) const {
    return indices + row * static_cast<uint64_t>(rank);
  }
};

struct Verdict {
  karat_status status;  // KARAT_OK, one of SPARSE-3's errors, or KARAT_FAILED if the queue has.
  int64_t row;
};

enum class Checks { kBounds, kBoundsAndOrder };

// It uses the first 8 bytes of the call's scratch, sets its path, and waits.
Verdict find_first_bad_row(Queue &queue, karat_call *call, Checks checks);

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_SPARSE_ROWS_CUH_
