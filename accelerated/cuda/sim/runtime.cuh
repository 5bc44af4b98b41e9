// As much of CUDA's runtime as the port and its benchmark use, for a host compiler.
#ifndef KARAT_ACCELERATED_CUDA_SIM_RUNTIME_CUH_
#define KARAT_ACCELERATED_CUDA_SIM_RUNTIME_CUH_

#include <stdlib.h>
#include <string.h>

#include <chrono>

#include "accelerated/cuda/sim/machine.h"

// So that the compiler finds any status that is dropped.
enum [[nodiscard]] cudaError_t{cudaSuccess,
                               cudaErrorMisalignedAddress = KARAT_SIM_MISALIGNED,
                               cudaErrorLaunchFailure = KARAT_SIM_DIVERGENT_BARRIER,
                               cudaErrorIllegalAddress = KARAT_SIM_SHARED_OVERRUN,
                               cudaErrorMemoryAllocation,
                               cudaErrorInvalidConfiguration,
                               cudaErrorInvalidValue,
                               cudaErrorInsufficientDriver};

inline const char *cudaGetErrorString(cudaError_t error) {
  static const char *const texts[] = {"no error",
                                      "misaligned address",
                                      "a barrier that not all threads of the block or warp reach",
                                      "a write past the end of shared memory",
                                      "out of memory",
                                      "invalid configuration argument",
                                      "invalid argument",
                                      "the driver is too old"};
  return texts[error];
}

// Each function starts with this, so that a test can make any one call fail.
inline cudaError_t karat_sim_enter() {
  return ++karat_sim.calls == karat_sim.failing_call ? cudaErrorMemoryAllocation : cudaSuccess;
}

inline cudaError_t cudaGetLastError() { return cudaSuccess; }  // Nothing is kept once returned.

// The device.

enum cudaDeviceAttr { cudaDevAttrMultiProcessorCount };

struct cudaDeviceProp {
  const char *name;
};

inline cudaError_t cudaGetDevice(int *device) {
  *device = 0;
  return karat_sim_enter();
}

inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int /*device*/) {
  properties->name = "a GPU simulated on the CPU";
  return karat_sim_enter();
}

inline cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr /*which*/, int /*device*/) {
  *value = karat_sim.schedule.processors;
  return karat_sim_enter();
}

// Memory.

using cudaStream_t = struct CUstream_st *;
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };

inline cudaError_t cudaMalloc(void **buffer, size_t bytes) {
  if (const cudaError_t error = karat_sim_enter()) return error;
  return posix_memalign(buffer, 256, bytes) == 0 ? cudaSuccess : cudaErrorMemoryAllocation;
}

inline cudaError_t cudaFree(void *buffer) {
  free(buffer);
  return karat_sim_enter();
}

inline cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
  if (const cudaError_t error = karat_sim_enter()) return error;
  karat_sim.is_uploading = kind == cudaMemcpyHostToDevice;
  memcpy(to, from, bytes);
  return cudaSuccess;
}

inline cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                                   cudaStream_t /*stream*/) {
  return cudaMemcpy(to, from, bytes, kind);
}

inline cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t /*stream*/) {
  if (const cudaError_t error = karat_sim_enter()) return error;
  memset(to, value, bytes);
  return cudaSuccess;
}

// Launches.

struct cudaLaunchConfig_t {
  karat_sim_index gridDim, blockDim;
  size_t dynamicSmemBytes;
  cudaStream_t stream;
};

enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize };

// The kernel that has last asked for more shared memory than each may have without asking.
inline const void *karat_sim_large_kernel;

template <typename Kernel>
cudaError_t cudaFuncSetAttribute(Kernel kernel, cudaFuncAttribute /*which*/, int /*bytes*/) {
  karat_sim_large_kernel = reinterpret_cast<const void *>(kernel);
  return karat_sim_enter();
}

template <typename Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Kernel /*kernel*/,
                                                          int threads, size_t /*shared*/) {
  *blocks = karat_sim.schedule.threads_per_processor / threads;
  return karat_sim_enter();
}

template <typename... Parameters, typename... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(Parameters...),
                               const Arguments &...arguments) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a pointer counts as a pointer.
  static_assert((sizeof(Parameters) + ...) <= 4096, "CUDA's limit on a kernel's parameters");
  if (const cudaError_t error = karat_sim_enter()) return error;
  if (config->dynamicSmemBytes > 48 << 10 &&
      karat_sim_large_kernel != reinterpret_cast<const void *>(kernel))
    return cudaErrorInvalidValue;
  const auto body = [&] { kernel(arguments...); };
  const karat_sim_grid grid = {
      config->gridDim.x, config->blockDim.x, config->dynamicSmemBytes,
      [](const void *context) { (*static_cast<decltype(body) *>(context))(); }, &body};
  return karat_sim_launch(&grid) ? cudaSuccess : cudaErrorInvalidConfiguration;
}

inline cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) {
  const auto fault = static_cast<cudaError_t>(karat_sim.fault);
  karat_sim.fault = KARAT_SIM_NO_FAULT;
  karat_sim.is_uploading = false;
  return fault ? fault : karat_sim_enter();
}

// Events, on the host's clock.

using cudaEvent_t = std::chrono::steady_clock::time_point *;

inline cudaError_t cudaEventCreate(cudaEvent_t *event) {
  *event = new std::chrono::steady_clock::time_point;
  return karat_sim_enter();
}

inline cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t /*stream*/) {
  *event = std::chrono::steady_clock::now();
  return karat_sim_enter();
}

inline cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
  *milliseconds = std::chrono::duration<float, std::milli>(*end - *start).count();
  return karat_sim_enter();
}

#endif  // KARAT_ACCELERATED_CUDA_SIM_RUNTIME_CUH_
