// What each family's file offers. CUDA's errors go to the queue, and the spec's are returned.
#ifndef KARAT_ACCELERATED_CUDA_FAMILIES_CUH_
#define KARAT_ACCELERATED_CUDA_FAMILIES_CUH_

#include "accelerated/cuda/queue.cuh"
#include "karat/port.h"

namespace karat_cuda {

enum class Stores { kVector, kScalar };

void enqueue_philox_block(Queue &queue, karat_call *call);
void enqueue_fill(Queue &queue, karat_call *call, Stores stores);

void enqueue_slice(Queue &queue, karat_call *call);
// Copies a scalar to every element.
void enqueue_broadcast(Queue &queue, const karat_tensor &scalar, const karat_tensor &output);

size_t sparse_scratch_bytes(Queue &queue, const karat_call *call);
karat_status enqueue_sparse(Queue &queue, karat_call *call);

void enqueue_pool(Queue &queue, karat_call *call);

size_t winograd_scratch_bytes(const karat_call *call);
void enqueue_winograd(Queue &queue, karat_call *call);

inline uint64_t count_of(const karat_tensor &tensor) {
  return static_cast<uint64_t>(karat_element_count(&tensor));
}

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_FAMILIES_CUH_
