// The device, and its memory.
#include "accelerated/cuda/cuda.h"
#include "accelerated/cuda/runtime.cuh"

karat_status karat_cuda_open(karat_device *device) {
  int ordinal = 0;
  cudaDeviceProp properties;
  cudaError_t error = cudaGetDevice(&ordinal);
  if (error == cudaSuccess) error = cudaGetDeviceProperties(&properties, ordinal);
  if (error != cudaSuccess) {
    (void)snprintf(device->note, sizeof device->note, "no NVIDIA GPU can be used (%s)",
                   cudaGetErrorString(error));
    return KARAT_UNSUPPORTED;
  }
  (void)snprintf(device->name, sizeof device->name, "%s", properties.name);
  device->emulated = KARAT_CUDA_EMULATED;
  return KARAT_OK;
}

namespace {

void *allocate(size_t bytes) {
  void *buffer = nullptr;
  return cudaMalloc(&buffer, bytes) == cudaSuccess ? buffer : nullptr;
}

void release(void *buffer) {
  const cudaError_t error = cudaFree(buffer);
  if (error != cudaSuccess) (void)fprintf(stderr, "cudaFree: %s\n", cudaGetErrorString(error));
}

bool upload(void *buffer, const void *host, size_t bytes) {
  return cudaMemcpy(buffer, host, bytes, cudaMemcpyHostToDevice) == cudaSuccess;
}

bool download(void *host, void *buffer, size_t bytes) {
  return cudaMemcpy(host, buffer, bytes, cudaMemcpyDeviceToHost) == cudaSuccess;
}

}  // namespace

const karat_memory karat_cuda_memory = {allocate, release, upload, download};
