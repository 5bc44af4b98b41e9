// The CUDA runtime or, for any other compiler than nvcc, the simulator that stands in for it.
#ifndef KARAT_ACCELERATED_CUDA_RUNTIME_CUH_
#define KARAT_ACCELERATED_CUDA_RUNTIME_CUH_

#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#else
#include "accelerated/cuda/sim/language.cuh"
#include "accelerated/cuda/sim/runtime.cuh"
#endif

namespace karat_cuda {

#ifdef __CUDACC__
constexpr bool kEmulated = false;
extern __shared__ uint4 shared_bytes[];
#else
constexpr bool kEmulated = true;
static uint8_t *const shared_bytes = karat_sim_shared;
#endif

// The block's shared memory, whose size the launch gave.
template <typename Layout>
__device__ Layout &shared_memory() {
  return *reinterpret_cast<Layout *>(shared_bytes);
}

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_RUNTIME_CUH_
