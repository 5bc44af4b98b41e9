// Karat's CUDA kernels, on the current device. Each takes a call that karat_plan() has accepted,
// with its tensors and its scratch in device memory. KARAT_FAILED comes with CUDA's text in `note`.
#ifndef KARAT_ACCELERATED_CUDA_CUDA_H_
#define KARAT_ACCELERATED_CUDA_CUDA_H_

#include "karat/port.h"

#ifdef __cplusplus
extern "C" {
#endif

struct CUstream_st;  // What a cudaStream_t points to.

karat_status karat_cuda_open(karat_device *device);
extern const karat_memory karat_cuda_memory;

// If the call is timed, its `seconds` becomes that of what is put on the default stream between
// these two, by the device's events. karat_cuda_run() uses them.
void karat_cuda_start_timing(const karat_call *call);
void karat_cuda_stop_timing(karat_call *call);

// What a call needs in `scratch`. Only the sparse operations, the convolutions and attention need
// any.
size_t karat_cuda_scratch_bytes(const karat_call *call);

// Any operation, on the default stream. It waits for the result.
karat_status karat_cuda_run(karat_call *call);

// Any operation, without waiting. Only sparse_validate and sparse_to_dense wait, for their verdict.
karat_status karat_cuda_enqueue(karat_call *call, struct CUstream_st *stream);

// The same, but a fill stores one element at a time. It is there to be measured against.
karat_status karat_cuda_enqueue_scalar(karat_call *call, struct CUstream_st *stream);
karat_status karat_cuda_run_scalar(karat_call *call);

#ifdef __cplusplus
}
#endif

#endif  // KARAT_ACCELERATED_CUDA_CUDA_H_
