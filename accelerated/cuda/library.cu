// The library's entry points: they pass a call to its family, and report CUDA's errors.
#include <stdio.h>

#include "accelerated/cuda/cuda.h"
#include "accelerated/cuda/families.cuh"
#include "karat/ops.h"

namespace karat_cuda {
namespace {

bool is_fill(const karat_call *call) {
  return karat_ops[call->op].family == KARAT_FAMILY_RANDOM && call->op != KARAT_PHILOX_BLOCK;
}

size_t scratch_bytes(Queue &queue, const karat_call *call) {
  if (karat_ops[call->op].family == KARAT_FAMILY_SPARSE) return sparse_scratch_bytes(queue, call);
  return call->op == KARAT_WINOGRAD_CONV2D ? winograd_scratch_bytes(call) : 0;
}

karat_status dispatch(Queue &queue, karat_call *call, Stores stores) {
  const size_t needed = scratch_bytes(queue, call);
  const size_t given = call->scratch.data ? karat_byte_count(&call->scratch) : 0;
  if (!queue.ok()) return KARAT_FAILED;
  if (given < needed) {
    (void)snprintf(call->note, sizeof call->note,
                   "the call needs %zu bytes of scratch, and has %zu", needed, given);
    return KARAT_FAILED;
  }

  const karat_family family = karat_ops[call->op].family;
  if (family == KARAT_FAMILY_SPARSE) return enqueue_sparse(queue, call);
  if (is_fill(call)) {
    enqueue_fill(queue, call, stores);  // An empty one still gives its counter.
  } else if (count_of(call->outputs[0]) == 0) {
    return KARAT_OK;
  } else if (family == KARAT_FAMILY_RANDOM) {
    enqueue_philox_block(queue, call);
  } else if (family == KARAT_FAMILY_SLICE) {
    enqueue_slice(queue, call);
  } else if (family == KARAT_FAMILY_POOL) {
    enqueue_pool(queue, call);
  } else if (family == KARAT_FAMILY_WINOGRAD) {
    enqueue_winograd(queue, call);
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
