// The Philox4x32-10 generator.
#ifndef KARAT_ACCELERATED_CUDA_PHILOX_CUH_
#define KARAT_ACCELERATED_CUDA_PHILOX_CUH_

#include "accelerated/cuda/access.cuh"
#include "reference/random/constants.h"

namespace karat_cuda {

using Block = Pack<uint32_t, 4>;

__device__ inline uint32_t low_word(uint64_t value) { return static_cast<uint32_t>(value); }
__device__ inline uint32_t high_word(uint64_t value) { return static_cast<uint32_t>(value >> 32); }
__device__ inline uint64_t joined(uint32_t low, uint32_t high) {
  return low | uint64_t{high} << 32;
}

// RAND-1. Each product is written as its two halves, which ptxas makes one instruction. Written in
// 64 bits it takes two.
__device__ inline Block philox(uint32_t key0, uint32_t key1, Block block) {
  constexpr uint32_t kFirst = KARAT_PHILOX_MULTIPLIER_0, kSecond = KARAT_PHILOX_MULTIPLIER_1;
#pragma unroll
  for (uint32_t round = 0; round < KARAT_PHILOX_ROUNDS; round++) {
    block = {
        {__umulhi(kSecond, block.at[2]) ^ block.at[1] ^ (key0 + round * KARAT_PHILOX_KEY_STEP_0),
         kSecond * block.at[2],
         __umulhi(kFirst, block.at[0]) ^ block.at[3] ^ (key1 + round * KARAT_PHILOX_KEY_STEP_1),
         kFirst * block.at[0]}};
  }
  return block;
}

struct Stream {
  uint64_t key, low, high;

  // RAND-2: block C + number.
  __device__ Block block(uint64_t number) const {
    const uint64_t sum = low + number, carried = high + (sum < number);
    return philox(low_word(key), high_word(key),
                  {{low_word(sum), high_word(sum), low_word(carried), high_word(carried)}});
  }
};

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_PHILOX_CUH_
