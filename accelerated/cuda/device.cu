// The device, and its memory.
#include <stdio.h>

#include "accelerated/cuda/cuda.h"
#include "accelerated/cuda/runtime.cuh"
#include "karat/clock.h"

karat_status karat_cuda_open(karat_device *device) {
  int ordinal = 0;
  cudaDeviceProp properties;
  cudaError_t error = cudaGetDevice(&ordinal);
  if (error == cudaSuccess) error = cudaGetDeviceProperties(&properties, ordinal);
  if (error != cudaSuccess) {
    // CUDA says the same of a missing driver as of an old one.
    const char *hint = error == cudaErrorInsufficientDriver ? ", or there is no driver" : "";
    (void)snprintf(device->note, sizeof device->note, "no NVIDIA GPU can be used (%s%s)",
                   cudaGetErrorString(error), hint);
    return KARAT_UNSUPPORTED;
  }
  (void)snprintf(device->name, sizeof device->name, "%s", properties.name);
  device->emulated = karat_cuda::kEmulated;
  return KARAT_OK;
}

namespace {

// karat_memory has no place for a reason. What a port prints is kept with the case.
bool succeeded(const char *function, cudaError_t error) {
  if (error == cudaSuccess) return true;
  (void)fprintf(stderr, "%s: %s\n", function, cudaGetErrorString(error));
  (void)cudaGetLastError();  // Or CUB would report it as its own.
  return false;
}

void *allocate(size_t bytes) {
  void *buffer = nullptr;
  // For 0 bytes CUDA gives NULL, which here means that the device is full.
  return succeeded("cudaMalloc", cudaMalloc(&buffer, bytes ? bytes : 1)) ? buffer : nullptr;
}

void release(void *buffer) { succeeded("cudaFree", cudaFree(buffer)); }

// From pageable memory, cudaMemcpy returns once the bytes are staged. A kernel on a non-blocking
// stream could start before they arrive.
bool upload(void *buffer, const void *host, size_t bytes) {
  return succeeded("cudaMemcpy", cudaMemcpy(buffer, host, bytes, cudaMemcpyHostToDevice)) &&
         succeeded("cudaStreamSynchronize", cudaStreamSynchronize(nullptr));
}

bool download(void *host, void *buffer, size_t bytes) {
  return succeeded("cudaMemcpy", cudaMemcpy(host, buffer, bytes, cudaMemcpyDeviceToHost));
}

cudaEvent_t events[2];
bool started;

bool record(cudaEvent_t &event) {
  return (event || succeeded("cudaEventCreate", cudaEventCreate(&event))) &&
         succeeded("cudaEventRecord", cudaEventRecord(event, nullptr));
}

}  // namespace

void karat_cuda_start_timing(const karat_call *call) {
  if (karat_is_timed(call)) started = record(events[0]);
}

void karat_cuda_stop_timing(karat_call *call) {
  float milliseconds = 0;
  if (karat_is_timed(call) && started && record(events[1]) &&
      succeeded("cudaStreamSynchronize", cudaStreamSynchronize(nullptr)) &&
      succeeded("cudaEventElapsedTime", cudaEventElapsedTime(&milliseconds, events[0], events[1])))
    call->seconds = milliseconds / 1e3;
}

const karat_memory karat_cuda_memory = {allocate, release, upload, download};
