// Launches on one stream. The first error is kept, and nothing is launched after it.
#ifndef KARAT_ACCELERATED_CUDA_QUEUE_CUH_
#define KARAT_ACCELERATED_CUDA_QUEUE_CUH_

#include <algorithm>

#include "accelerated/cuda/runtime.cuh"

namespace karat_cuda {

constexpr int kThreads = 256;                   // Of every block.
constexpr size_t kUsualSharedBytes = 48 << 10;  // A kernel must ask for more.
constexpr uint64_t kMostBlocks = 1 << 16;       // Of a grid.

// With T threads, thread t takes items t, t + T, t + 2T and so on. No result depends on T.
__device__ inline uint64_t thread_number() { return uint64_t{blockIdx.x} * kThreads + threadIdx.x; }
__device__ inline uint64_t thread_count() { return uint64_t{gridDim.x} * kThreads; }

constexpr uint64_t divide_up(uint64_t a, uint64_t b) { return a / b + (a % b != 0); }

template <typename Number>
__device__ Number at_most(Number value, Number most) {
  return value < most ? value : most;
}

// How many of the `size` things from `first` on lie before `end`.
__device__ inline unsigned count_within(uint64_t first, unsigned size, uint64_t end) {
  return first < end ? static_cast<unsigned>(at_most<uint64_t>(end - first, size)) : 0;
}

class Queue {
 public:
  explicit Queue(cudaStream_t stream) : stream_(stream) {}

  cudaStream_t stream() const { return stream_; }
  cudaError_t error() const { return error_; }
  bool ok() const { return error_ == cudaSuccess; }

  // Returns whether all is still well.
  bool check(cudaError_t error) {
    if (ok()) error_ = error;
    return ok();
  }

  // For a kernel whose threads stride over `items`.
  template <typename... Parameters, typename... Arguments>
  void launch(void (*kernel)(Parameters...), uint64_t items, const Arguments &...arguments) {
    launch_blocks(kernel, divide_up(items, kThreads), 0, arguments...);
  }

  // For a kernel whose blocks stride over `pieces`. The grid is at most what the device holds at
  // once: more blocks would only repeat each thread's set-up.
  template <typename... Parameters, typename... Arguments>
  void launch_blocks(void (*kernel)(Parameters...), uint64_t pieces, size_t shared,
                     const Arguments &...arguments) {
    int device = 0, processors = 0, resident = 0;
    if (ok() && pieces > 0 && check(cudaGetDevice(&device)) &&
        check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device)) &&
        check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, kThreads, shared))) {
      launch_grid(
          kernel,
          std::min(pieces, static_cast<uint64_t>(processors) * static_cast<uint64_t>(resident)),
          shared, arguments...);
    }
  }

  // The same with a block for each piece, so that the device can balance pieces that differ. Only
  // here may a block have more than the usual shared memory.
  template <typename... Parameters, typename... Arguments>
  void launch_grid(void (*kernel)(Parameters...), uint64_t pieces, size_t shared,
                   const Arguments &...arguments) {
    if (ok() && shared > kUsualSharedBytes) {
      check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 static_cast<int>(shared)));
    }
    if (!ok() || pieces == 0) return;
    cudaLaunchConfig_t config = {};
    config.gridDim.x = static_cast<unsigned>(std::min(pieces, kMostBlocks));
    config.blockDim.x = kThreads;
    config.dynamicSmemBytes = shared;
    config.stream = stream_;
    check(cudaLaunchKernelEx(&config, kernel, arguments...));
  }

 private:
  cudaStream_t stream_;
  cudaError_t error_ = cudaSuccess;
};

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_QUEUE_CUH_
