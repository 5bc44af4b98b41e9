// The CUDA runtime or, for any other compiler than nvcc, the simulator that stands in for it.
#ifndef KARAT_ACCELERATED_CUDA_RUNTIME_CUH_
#define KARAT_ACCELERATED_CUDA_RUNTIME_CUH_

#ifdef __CUDACC__
#include <cuda_runtime.h>
#define KARAT_LAUNCH(kernel, blocks, threads, ...) kernel<<<blocks, threads>>>(__VA_ARGS__)
#define KARAT_CUDA_EMULATED false
#else
#include "accelerated/cuda/sim/runtime.cuh"
#endif

#include <stdio.h>

#include "karat/port.h"

// KARAT_OK, or KARAT_FAILED with the error's text in the note.
inline karat_status karat_cuda_status(cudaError_t error, char (&note)[KARAT_TEXT_SIZE]) {
  if (error == cudaSuccess) return KARAT_OK;
  (void)snprintf(note, sizeof note, "CUDA: %s", cudaGetErrorString(error));
  return KARAT_FAILED;
}

#endif  // KARAT_ACCELERATED_CUDA_RUNTIME_CUH_
