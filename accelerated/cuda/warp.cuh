// What the threads of a warp do together. All 32 must take part.
#ifndef KARAT_ACCELERATED_CUDA_WARP_CUH_
#define KARAT_ACCELERATED_CUDA_WARP_CUH_

#include "accelerated/cuda/queue.cuh"

namespace karat_cuda {

constexpr unsigned kWarp = 32, kWarps = kThreads / kWarp;

__device__ inline unsigned lane_number() { return threadIdx.x % kWarp; }

// For kernels in which warps stride over the work, as threads do in others. Few items are spread
// over many blocks, and so over the device's processors.
__device__ inline uint64_t warp_number() {
  return uint64_t{threadIdx.x / kWarp} * gridDim.x + blockIdx.x;
}
__device__ inline uint64_t warp_count() { return thread_count() / kWarp; }
inline uint64_t warp_blocks(uint64_t items) {
  return std::max(divide_up(items, kWarps), std::min<uint64_t>(items, 128));
}

__device__ inline float from_partner(float value, unsigned distance) {
  return __shfl_xor_sync(0xffffffff, value, distance);
}

// In each aligned run of `lanes` threads, all get the result. NaNs are passed over.
__device__ inline float largest_across(float value, unsigned lanes) {
  for (unsigned h = lanes / 2; h > 0; h /= 2) value = max(value, from_partner(value, h));
  return value;
}

// The same by NORM-2's tree.
__device__ inline float sum_across(float value, unsigned lanes) {
  for (unsigned h = lanes / 2; h > 0; h /= 2) value += from_partner(value, h);
  return value;
}

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_WARP_CUH_
