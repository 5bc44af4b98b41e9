// The types that are computed in f32: how each is stored, widened, and rounded (GEN-1).
#ifndef KARAT_ACCELERATED_CUDA_FORMATS_CUH_
#define KARAT_ACCELERATED_CUDA_FORMATS_CUH_

#include "accelerated/cuda/access.cuh"
#include "karat/port.h"

namespace karat_cuda {

struct F32 {
  using Stored = float;
  static constexpr int kFractionBits = 23;
  static constexpr float kLargest = 0x1.fffffep127f;
  __device__ static float widen(float value) { return value; }
  __device__ static float narrow(float value) { return value; }
};

struct F16 {
  using Stored = uint16_t;
  static constexpr int kFractionBits = 10;
  static constexpr float kLargest = 65504;
  __device__ static float widen(uint16_t bits) { return __half2float(__ushort_as_half(bits)); }
  __device__ static uint16_t narrow(float value) {
    return __half_as_ushort(__float2half_rn(value));
  }
};

struct BF16 {
  using Stored = uint16_t;
  static constexpr int kFractionBits = 7;
  static constexpr float kLargest = 0x1.fep127f;
  __device__ static float widen(uint16_t bits) { return __uint_as_float(uint32_t{bits} << 16); }
  __device__ static uint16_t narrow(float value) {
    return static_cast<uint16_t>(narrow_pair(value, 0));
  }

  // GPUs before sm_80 have no such conversion.
  __device__ static uint32_t narrow_pair(float low, float high) {
#if __CUDA_ARCH__ >= 800
    uint32_t pair;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
#else
    const auto rounded = [](float value) {
      const uint32_t bits = __float_as_uint(value);
      return isnan(value) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    };
    return rounded(low) | rounded(high) << 16;
#endif
  }
};

// Packs of bf16 are converted a word at a time, which saves taking the words apart.
template <typename Format, int kLanes>
constexpr bool kInPairs = kLanes % 2 == 0 && std::is_same_v<Format, BF16>;

template <typename Format, int kLanes>
__device__ Pack<float, kLanes> widen(const Format &format,
                                     const Pack<typename Format::Stored, kLanes> &stored) {
  Pack<float, kLanes> values;
#pragma unroll
  for (int i = 0; i < kLanes; i++) {
    if constexpr (kInPairs<Format, kLanes>) {
      const uint32_t pair = bits_as<Pack<uint32_t, kLanes / 2>>(stored).at[i / 2];
      values.at[i] = __uint_as_float(i % 2 ? pair & 0xffff0000 : pair << 16);
    } else {
      values.at[i] = format.widen(stored.at[i]);
    }
  }
  return values;
}

template <typename Format, typename Number, int kLanes>
__device__ auto narrow(const Format &format, const Pack<Number, kLanes> &values) {
  Pack<typename Format::Stored, kLanes> stored;
  if constexpr (kInPairs<Format, kLanes>) {
    Pack<uint32_t, kLanes / 2> pairs;
#pragma unroll
    for (int i = 0; i < kLanes; i += 2)
      pairs.at[i / 2] = BF16::narrow_pair(values.at[i], values.at[i + 1]);
    stored = bits_as<decltype(stored)>(pairs);
  } else {
#pragma unroll
    for (int i = 0; i < kLanes; i++) stored.at[i] = format.narrow(values.at[i]);
  }
  return stored;
}

// For a kernel that learns a type only when it runs.
template <int kLanes>
__device__ Pack<float, kLanes> load_floats(karat_dtype dtype, const void *from, uint64_t at) {
  if (dtype == KARAT_F32) return load<kLanes>(static_cast<const float *>(from) + at);
  const auto bits = load<kLanes>(static_cast<const uint16_t *>(from) + at);
  return dtype == KARAT_F16 ? widen(F16{}, bits) : widen(BF16{}, bits);
}

template <int kLanes>
__device__ void store_floats(karat_dtype dtype, void *to, uint64_t at,
                             const Pack<float, kLanes> &values) {
  if (dtype == KARAT_F32) {
    store(static_cast<float *>(to) + at, values);
  } else {
    store(static_cast<uint16_t *>(to) + at,
          dtype == KARAT_F16 ? narrow(F16{}, values) : narrow(BF16{}, values));
  }
}

template <typename Visit>
void with_format(karat_dtype dtype, const Visit &visit) {
  if (dtype == KARAT_F32) visit(F32{});
  if (dtype == KARAT_F16) visit(F16{});
  if (dtype == KARAT_BF16) visit(BF16{});
}

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_FORMATS_CUH_
