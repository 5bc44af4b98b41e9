// Each distribution gives a group of values by its number (RAND-3), and keeps no state.
#ifndef KARAT_ACCELERATED_CUDA_DISTRIBUTIONS_CUH_
#define KARAT_ACCELERATED_CUDA_DISTRIBUTIONS_CUH_

#include "accelerated/cuda/box_muller.cuh"
#include "accelerated/cuda/divisor.cuh"
#include "accelerated/cuda/formats.cuh"
#include "accelerated/cuda/philox.cuh"

namespace karat_cuda {

template <typename Element>
constexpr int kGroupOf = sizeof(Element) == 8 ? 2 : 4;

template <typename Element>
using Group = Pack<Element, kGroupOf<Element>>;

// RAND-4. The device is little-endian, so a block is its own group at either width.
template <typename Word>
struct Bits {
  using Element = Word;
  __device__ Group<Word> group(const Stream &stream, uint64_t number) const {
    return bits_as<Group<Word>>(stream.block(number));
  }
};

// RAND-5.
template <typename Word>
struct Ranged {
  using Element = Word;
  Word minval;
  DivisorOf<Word> range;

  explicit Ranged(const karat_random_params &params)
      : minval(static_cast<Word>(params.minval)),
        range(static_cast<Word>(params.maxval) - minval) {}

  __device__ Group<Word> group(const Stream &stream, uint64_t number) const {
    Group<Word> values = Bits<Word>{}.group(stream, number);
#pragma unroll
    for (Word &value : values.at) value = minval + range.divide(value).rest;
    return values;
  }
};

struct F64 {
  using Stored = double;
  __device__ static double narrow(double value) { return value; }
};

// RAND-6: the low bits become the fraction of a number in [1, 2), and taking 1 away is exact.
template <typename Format>
__device__ auto uniform(const Block &block, int position) {
  if constexpr (std::is_same_v<Format, F64>) {
    const uint32_t high = 0x3ff00000 | (block.at[position + position] & 0xfffff);
    return bits_as<double>(joined(block.at[position + position + 1], high)) - 1.0;
  } else {
    constexpr int kBits = Format::kFractionBits;
    const uint32_t fraction = (block.at[position] & ((1u << kBits) - 1)) << (23 - kBits);
    return __uint_as_float(0x3f800000 | fraction) - 1.0f;
  }
}

template <typename Format>
struct Uniform {
  using Element = typename Format::Stored;

  __device__ Group<Element> group(const Stream &stream, uint64_t number) const {
    const Block block = stream.block(number);
    Group<Element> values;
#pragma unroll
    for (int i = 0; i < kGroupOf<Element>; i++)
      values.at[i] = Format::narrow(uniform<Format>(block, i));
    return values;
  }
};

// RAND-7 and, if truncated, RAND-10. The 16-bit types are rounded from f32.
template <typename Format, bool kTruncated>
struct Normal {
  using Element = typename Format::Stored;
  using Wide = std::conditional_t<std::is_same_v<Format, F64>, F64, F32>;
  using Real = typename Wide::Stored;
  static constexpr int kSize = kGroupOf<Element>;
  BoxMuller<Real> transform;

  __device__ Group<Real> normals(const Block &block) const {
    Group<Real> values;
#pragma unroll
    for (int i = 0; i < kSize; i += 2) {
      const auto pair = transform.normals(uniform<Wide>(block, i), uniform<Wide>(block, i + 1));
      values.at[i] = pair.at[0];
      values.at[i + 1] = pair.at[1];
    }
    return values;
  }

  // Kept values are shifted in: an index known only at run time would put the group in memory.
  __device__ Group<Real> truncated(const Stream &stream, uint64_t number) const {
    Group<Real> kept = {};
    uint64_t next = number * (uint64_t{KARAT_RESERVED_PER_VALUE} / 4 * kSize);
    for (int missing = kSize; missing > 0;) {
      const Group<Real> candidates = normals(stream.block(next++));
#pragma unroll
      for (const Real candidate : candidates.at) {
        if (missing == 0 || candidate <= -2 || candidate >= 2) continue;
#pragma unroll
        for (int i = 1; i < kSize; i++) kept.at[i - 1] = kept.at[i];
        kept.at[kSize - 1] = candidate;
        missing--;
      }
    }
    return kept;
  }

  __device__ Group<Element> group(const Stream &stream, uint64_t number) const {
    const Group<Real> wide = kTruncated ? truncated(stream, number) : normals(stream.block(number));
    Group<Element> values;
#pragma unroll
    for (int i = 0; i < kSize; i++) values.at[i] = Format::narrow(wide.at[i]);
    return values;
  }
};

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_DISTRIBUTIONS_CUH_
