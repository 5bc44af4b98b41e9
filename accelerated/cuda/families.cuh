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
// Copies [filters, channels, height, width] to [filters, height, width, channels].
void enqueue_channels_last(Queue &queue, const karat_tensor &input, void *output);

size_t sparse_scratch_bytes(Queue &queue, const karat_call *call);
karat_status enqueue_sparse(Queue &queue, karat_call *call);

void enqueue_pool(Queue &queue, karat_call *call);

size_t winograd_scratch_bytes(const karat_call *call);
void enqueue_winograd(Queue &queue, karat_call *call);

void enqueue_norm(Queue &queue, karat_call *call);
void enqueue_softmax(Queue &queue, karat_call *call);
void enqueue_activation(Queue &queue, karat_call *call);
void enqueue_rope(Queue &queue, karat_call *call);

void enqueue_cast(Queue &queue, karat_call *call);
void enqueue_quantize(Queue &queue, karat_call *call);
void enqueue_dequantize(Queue &queue, karat_call *call);

void enqueue_matmul(Queue &queue, karat_call *call);
void enqueue_quantized_matmul(Queue &queue, karat_call *call);
size_t convolution_scratch_bytes(const karat_call *call);
void enqueue_convolution(Queue &queue, karat_call *call);

size_t attention_scratch_bytes(const karat_call *call);
void enqueue_attention(Queue &queue, karat_call *call);

// Null for an optional input that the call leaves out.
template <typename Element = void>
const Element *input_of(const karat_call *call, int index) {
  return karat_has_input(call, index) ? static_cast<const Element *>(karat_input(call, index)->data)
                                      : nullptr;
}

// Counting from 1 for the last. A dimension that is missing has the extent 1.
inline uint64_t extent_from_end(const karat_tensor &tensor, int64_t place) {
  const karat_list &shape = tensor.shape;
  return place <= shape.length ? static_cast<uint64_t>(shape.at[shape.length - place]) : 1;
}

inline uint64_t count_of(const karat_tensor &tensor) {
  return static_cast<uint64_t>(karat_element_count(&tensor));
}

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_FAMILIES_CUH_
