// As much of CUDA's language and runtime as the port uses, for a host compiler.
#ifndef KARAT_ACCELERATED_CUDA_SIM_RUNTIME_CUH_
#define KARAT_ACCELERATED_CUDA_SIM_RUNTIME_CUH_

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "accelerated/cuda/sim/machine.h"

// The names are CUDA's.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#define __global__
#define __device__
#define gridDim karat_sim.grid_size
#define blockDim karat_sim.block_size
#define blockIdx karat_sim.block
#define threadIdx karat_sim.thread

// Copying a vector is what loads and stores it, so that is where its alignment is checked.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define KARAT_SIM_CHECKED_COPIES(type)                                    \
  type(const type &other) { karat_sim_move(this, &other, sizeof other); } \
  type &operator=(const type &other) {                                    \
    if (this != &other) karat_sim_move(this, &other, sizeof other);       \
    return *this;                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

struct alignas(8) uint2 {
  uint2(uint32_t first, uint32_t second) : x(first), y(second) {}
  KARAT_SIM_CHECKED_COPIES(uint2)
  uint32_t x, y;
};

struct alignas(16) uint4 {
  uint4(uint32_t first, uint32_t second, uint32_t third, uint32_t fourth)
      : x(first), y(second), z(third), w(fourth) {}
  KARAT_SIM_CHECKED_COPIES(uint4)
  uint32_t x, y, z, w;
};

inline uint2 make_uint2(uint32_t x, uint32_t y) { return {x, y}; }
inline uint4 make_uint4(uint32_t x, uint32_t y, uint32_t z, uint32_t w) { return {x, y, z, w}; }

template <typename To, typename From>
To karat_sim_bits_as(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

inline float __uint_as_float(uint32_t bits) { return karat_sim_bits_as<float>(bits); }
inline uint32_t __float_as_uint(float value) { return karat_sim_bits_as<uint32_t>(value); }
inline double __longlong_as_double(long long bits) { return karat_sim_bits_as<double>(bits); }
inline long long __double_as_longlong(double value) { return karat_sim_bits_as<long long>(value); }
inline uint32_t __umulhi(uint32_t a, uint32_t b) {
  return static_cast<uint32_t>(static_cast<uint64_t>(a) * b >> 32);
}
inline uint64_t __umul64hi(uint64_t a, uint64_t b) {
  return static_cast<uint64_t>(static_cast<__uint128_t>(a) * b >> 64);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

enum cudaError_t {
  cudaSuccess,
  cudaErrorMemoryAllocation,
  cudaErrorInvalidConfiguration,
  cudaErrorMisalignedAddress
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
enum cudaDeviceAttr { cudaDevAttrMultiProcessorCount, cudaDevAttrMaxThreadsPerMultiProcessor };

struct cudaDeviceProp {
  const char *name;
};

inline const char *cudaGetErrorString(cudaError_t error) {
  static const char *const texts[] = {"no error", "out of memory", "invalid configuration argument",
                                      "misaligned address"};
  return texts[error];
}

inline cudaError_t cudaGetDevice(int *device) {
  *device = 0;
  return cudaSuccess;
}

inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int /*device*/) {
  properties->name = "a GPU simulated on the CPU";
  return cudaSuccess;
}

inline cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int /*device*/) {
  *value = attribute == cudaDevAttrMultiProcessorCount ? karat_sim.schedule.processors
                                                       : karat_sim.schedule.threads_per_processor;
  return cudaSuccess;
}

inline cudaError_t cudaMalloc(void **buffer, size_t bytes) {
  return posix_memalign(buffer, 256, bytes) == 0 ? cudaSuccess : cudaErrorMemoryAllocation;
}

inline cudaError_t cudaFree(void *buffer) {
  free(buffer);
  return cudaSuccess;
}

inline cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind /*kind*/) {
  memcpy(to, from, bytes);
  return cudaSuccess;
}

inline cudaError_t karat_sim_take(bool *fault, cudaError_t error) {
  const bool happened = *fault;
  *fault = false;
  return happened ? error : cudaSuccess;
}

inline cudaError_t cudaGetLastError() {
  return karat_sim_take(&karat_sim.bad_launch, cudaErrorInvalidConfiguration);
}
inline cudaError_t cudaDeviceSynchronize() {
  return karat_sim_take(&karat_sim.misaligned, cudaErrorMisalignedAddress);
}

template <typename Body>
void karat_sim_launch_body(unsigned blocks, unsigned threads, const Body &body) {
  karat_sim_launch(
      blocks, threads, [](const void *context) { (*static_cast<const Body *>(context))(); }, &body);
}

#define KARAT_LAUNCH(kernel, blocks, threads, ...) \
  karat_sim_launch_body(blocks, threads, [&] { (kernel)(__VA_ARGS__); })
#define KARAT_CUDA_EMULATED true

#endif  // KARAT_ACCELERATED_CUDA_SIM_RUNTIME_CUH_
