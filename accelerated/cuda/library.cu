// The library's entry points: they pass a call to its family, and report CUDA's errors.
#include <stdio.h>

#include "accelerated/cuda/cuda.h"
#include "accelerated/cuda/families.cuh"
#include "karat/ops.h"

namespace karat_cuda {
namespace {

size_t scratch_bytes(Queue &queue, const karat_call *call) {
  const karat_family family = karat_ops[call->op].family;
  if (family == KARAT_FAMILY_SPARSE) return sparse_scratch_bytes(queue, call);
  if (family == KARAT_FAMILY_ATTENTION) return attention_scratch_bytes(call);
  if (call->op == KARAT_CONV2D || call->op == KARAT_QUANTIZED_CONV2D)
    return convolution_scratch_bytes(call);
  return call->op == KARAT_WINOGRAD_CONV2D ? winograd_scratch_bytes(call) : 0;
}

// The operations that have nothing to do if their first output is empty, and that cannot fail.
// clang-format off
constexpr struct {
  karat_op op;
  void (*enqueue)(Queue &queue, karat_call *call);
} kPlainOperations[] = {
    {KARAT_PHILOX_BLOCK, enqueue_philox_block},
    {KARAT_SLICE, enqueue_slice},                 {KARAT_STRIDED_SLICE, enqueue_slice},
    {KARAT_MAX_POOL2D, enqueue_pool},             {KARAT_AVG_POOL2D, enqueue_pool},
    {KARAT_WINOGRAD_INPUT, enqueue_winograd},     {KARAT_WINOGRAD_FILTER, enqueue_winograd},
    {KARAT_WINOGRAD_OUTPUT, enqueue_winograd},    {KARAT_WINOGRAD_CONV2D, enqueue_winograd},
    {KARAT_RMS_NORM, enqueue_norm},               {KARAT_LAYER_NORM, enqueue_norm},
    {KARAT_SOFTMAX, enqueue_softmax},             {KARAT_ACTIVATION, enqueue_activation},
    {KARAT_ROPE, enqueue_rope},                   {KARAT_CAST, enqueue_cast},
    {KARAT_QUANTIZE, enqueue_quantize},           {KARAT_DEQUANTIZE, enqueue_dequantize},
    {KARAT_MATMUL, enqueue_matmul},               {KARAT_QUANTIZED_MATMUL, enqueue_quantized_matmul},
    {KARAT_CONV2D, enqueue_convolution},          {KARAT_QUANTIZED_CONV2D, enqueue_convolution},
};
// clang-format on

karat_status dispatch(Queue &queue, karat_call *call, Stores stores) {
  const size_t needed = scratch_bytes(queue, call);
  const size_t given = call->scratch.data ? karat_byte_count(&call->scratch) : 0;
  if (!queue.ok()) return KARAT_FAILED;
  if (given < needed) {
    (void)snprintf(call->note, sizeof call->note,
                   "the call needs %zu bytes of scratch, and has %zu", needed, given);
    return KARAT_FAILED;
  }

  for (const auto &each : kPlainOperations) {
    if (each.op != call->op) continue;
    if (count_of(call->outputs[0]) > 0) each.enqueue(queue, call);
    return KARAT_OK;
  }
  const karat_family family = karat_ops[call->op].family;
  if (family == KARAT_FAMILY_SPARSE) return enqueue_sparse(queue, call);
  if (family == KARAT_FAMILY_RANDOM) {
    enqueue_fill(queue, call, stores);  // An empty one still gives its counter.
  } else if (family == KARAT_FAMILY_ATTENTION) {
    enqueue_attention(queue, call);
  } else {
    return KARAT_UNSUPPORTED;
  }
  return KARAT_OK;
}

karat_status report(cudaError_t error, karat_call *call, karat_status otherwise) {
  if (error == cudaSuccess) return otherwise;
  (void)snprintf(call->note, sizeof call->note, "CUDA: %s", cudaGetErrorString(error));
  return KARAT_FAILED;
}

karat_status enqueue(karat_call *call, cudaStream_t stream, Stores stores) {
  Queue queue(stream);
  const karat_status status = dispatch(queue, call, stores);
  return report(queue.error(), call, status);
}

karat_status run(karat_call *call, Stores stores) {
  karat_cuda_start_timing(call);
  const karat_status status = enqueue(call, nullptr, stores);
  karat_cuda_stop_timing(call);
  return report(cudaStreamSynchronize(nullptr), call, status);
}

}  // namespace
}  // namespace karat_cuda

using karat_cuda::Stores;

// If CUDA fails here, it fails again when the call is run, and is reported then.
size_t karat_cuda_scratch_bytes(const karat_call *call) {
  karat_cuda::Queue queue(nullptr);
  return karat_cuda::scratch_bytes(queue, call);
}

karat_status karat_cuda_enqueue(karat_call *call, cudaStream_t stream) {
  return karat_cuda::enqueue(call, stream, Stores::kVector);
}

karat_status karat_cuda_enqueue_scalar(karat_call *call, cudaStream_t stream) {
  return karat_cuda::enqueue(call, stream, Stores::kScalar);
}

karat_status karat_cuda_run(karat_call *call) { return karat_cuda::run(call, Stores::kVector); }

karat_status karat_cuda_run_scalar(karat_call *call) {
  return karat_cuda::run(call, Stores::kScalar);
}
