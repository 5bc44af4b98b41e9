// Karat's CUDA kernels, on the current device and the default stream. Tensors are in device memory.
#ifndef KARAT_ACCELERATED_CUDA_CUDA_H_
#define KARAT_ACCELERATED_CUDA_CUDA_H_

#include "karat/port.h"

#ifdef __cplusplus
extern "C" {
#endif

karat_status karat_cuda_open(karat_device *device);
extern const karat_memory karat_cuda_memory;

// random_bits, random_int or random_uniform, after karat_plan(). It waits for the result.
karat_status karat_cuda_fill(karat_call *call);

#ifdef __cplusplus
}
#endif

#endif  // KARAT_ACCELERATED_CUDA_CUDA_H_
