// Operations in which each output depends on the elements at its own place.
#ifndef KARAT_ACCELERATED_CUDA_ELEMENTWISE_CUH_
#define KARAT_ACCELERATED_CUDA_ELEMENTWISE_CUH_

#include "accelerated/cuda/queue.cuh"

namespace karat_cuda {

// A Map has `apply<kLanes>(at)`, which makes that many outputs from `at` on. What the whole packs
// leave is done one element at a time.
template <int kLanes, typename Map>
__global__ void __launch_bounds__(kThreads)
    map_elements(const __grid_constant__ Map map, uint64_t packs, uint64_t count) {
  for (uint64_t pack = thread_number(); pack < packs; pack += thread_count())
    map.template apply<kLanes>(pack * kLanes);
  for (uint64_t at = packs * kLanes + thread_number(); at < count; at += thread_count())
    map.template apply<1>(at);
}

// `wide` says that every tensor is aligned for packs. Returns the path.
template <int kLanes, typename Map>
const char *launch_map(Queue &queue, const Map &map, uint64_t count, bool wide) {
  queue.launch(map_elements<kLanes, Map>, wide ? divide_up(count, kLanes) : count, map,
               wide ? count / kLanes : uint64_t{0}, count);
  return wide ? "vectors" : "elements";
}

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_ELEMENTWISE_CUH_
