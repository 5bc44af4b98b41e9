// Stands in for CUB's radix sort. It keeps the contract, and has none of CUB's kernels.
#ifndef KARAT_ACCELERATED_CUDA_SIM_CUB_CUH_
#define KARAT_ACCELERATED_CUDA_SIM_CUB_CUH_

#include <algorithm>
#include <vector>

#include "accelerated/cuda/sim/runtime.cuh"

namespace cub {

template <typename T>
struct DoubleBuffer {
  T *d_buffers[2];
  int selector = 0;

  DoubleBuffer(T *current, T *alternate) : d_buffers{current, alternate} {}
  T *Current() { return d_buffers[selector]; }
  T *Alternate() { return d_buffers[selector ^ 1]; }
};

struct DeviceRadixSort {
  // Like CUB it uses its workspace, spoils the other buffers, and may end in either of the two.
  template <typename Key, typename Value>
  static cudaError_t SortPairs(void *workspace, size_t &bytes, DoubleBuffer<Key> &keys,
                               DoubleBuffer<Value> &values, size_t count, int /*begin_bit*/ = 0,
                               int /*end_bit*/ = 0, cudaStream_t /*stream*/ = nullptr) {
    if (const cudaError_t error = karat_sim_enter()) return error;
    const size_t needed = 255 + count / 8;
    if (workspace == nullptr) {
      bytes = needed;
      return cudaSuccess;
    }
    if (bytes < needed) return cudaErrorInvalidValue;
    memset(workspace, 0xa5, needed);

    std::vector<std::pair<Key, Value>> pairs(count);
    for (size_t i = 0; i < count; i++) pairs[i] = {keys.Current()[i], values.Current()[i]};
    std::stable_sort(pairs.begin(), pairs.end(),
                     [](const auto &a, const auto &b) { return a.first < b.first; });
    keys.selector = values.selector = karat_sim.schedule.order == KARAT_SIM_REVERSE;
    for (size_t i = 0; i < count; i++) {
      keys.Current()[i] = pairs[i].first;
      values.Current()[i] = pairs[i].second;
      keys.Alternate()[i] = values.Alternate()[i] = 0x5a5a5a5a5a5a5a5a;
    }
    return cudaSuccess;
  }
};

}  // namespace cub

#endif  // KARAT_ACCELERATED_CUDA_SIM_CUB_CUH_
