// Division by a number that the host knows. A GPU has no instruction for it.
#ifndef KARAT_ACCELERATED_CUDA_DIVISOR_CUH_
#define KARAT_ACCELERATED_CUDA_DIVISOR_CUH_

#include "accelerated/cuda/runtime.cuh"

namespace karat_cuda {

__device__ inline uint32_t high_product(uint32_t a, uint32_t b) { return __umulhi(a, b); }
__device__ inline uint64_t high_product(uint64_t a, uint64_t b) { return __umul64hi(a, b); }

template <typename Word>
struct DivisorOf {
  struct Result {
    Word quotient, rest;
  };

  Word by = 0, reciprocal = 0;

  DivisorOf() = default;
  // 0 is accepted, for an empty tensor in which nothing will be divided.
  template <typename Integer>
  explicit DivisorOf(Integer divisor)
      : by(static_cast<Word>(divisor)), reciprocal(by ? ~Word{0} / by : 0) {}

  // The quotient by the reciprocal is at most 1 too small.
  __device__ Result divide(Word number) const {
    const Word quotient = high_product(number, reciprocal), rest = number - quotient * by;
    return rest >= by ? Result{quotient + 1, rest - by} : Result{quotient, rest};
  }
};

using Divisor = DivisorOf<uint64_t>;

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_DIVISOR_CUH_
