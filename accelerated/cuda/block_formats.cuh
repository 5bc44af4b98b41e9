// The block formats (QUANT-4), and the numbers that their codes and scales stand for (QUANT-7).
#ifndef KARAT_ACCELERATED_CUDA_BLOCK_FORMATS_CUH_
#define KARAT_ACCELERATED_CUDA_BLOCK_FORMATS_CUH_

#include "accelerated/cuda/minifloat.cuh"

namespace karat_cuda {

// The field of kBits bits from bit `at` of a word, less `zero`. It is laid into the fraction of a
// number whose last place there is 1, which is quicker than a shift and a conversion.
template <int kBits>
__device__ float field_less(uint32_t word, int at, uint32_t zero) {
  const int shift = at % 16;
  const uint32_t anchor = static_cast<uint32_t>(150 - shift) << 23;
  return __uint_as_float((word >> (at - shift) & ((1u << kBits) - 1) << shift) | anchor) -
         __uint_as_float(anchor | zero << shift);
}

// For the formats whose scales have 8 bits.
__device__ inline float byte_scale(karat_block_format format, uint32_t code) {
  if (format == KARAT_NVFP4) return e4m3().widen(code);
  return code == 0xff ? NAN : code == 0 ? 0x1p-127f : __uint_as_float(code << 23);
}

__device__ inline float block_scale(karat_block_format format, const void *scales, uint64_t block) {
  if (format >= KARAT_Q8_0) return F16::widen(static_cast<const uint16_t *>(scales)[block]);
  return byte_scale(format, static_cast<const uint8_t *>(scales)[block]);
}

template <karat_block_format kFormat>
struct BlockFormat {
  static constexpr karat_block_format kName = kFormat;
  static constexpr int kLength = kFormat == KARAT_NVFP4 ? 16 : 32;
  static constexpr int kBits = kFormat == KARAT_MXFP8 || kFormat == KARAT_Q8_0 ? 8 : 4;
  static constexpr int kPerWord = 32 / kBits, kWords = kLength / kPerWord, kBytes = 4 * kWords;
  using Codes = Pack<uint32_t, kWords>;  // Of one block.

  // Of a word's code number i.
  __device__ static float value(uint32_t word, int i) {
    if (kFormat == KARAT_Q8_0) return field_less<8>(word ^ 0x80808080, 8 * i, 128);
    if (kFormat == KARAT_Q4_0) return field_less<4>(word, 4 * i, 8);
    if (kFormat == KARAT_MXFP8) return e4m3().widen(word >> 8 * i & 0xff);
    const uint32_t top = word << (28 - 4 * i);
    return __uint_as_float((top & 0x80000000) | (top >> 6 & 0x01c00000)) * 0x1p126f;
  }

  __device__ static Pack<float, kLength> values(const Codes &codes) {
    Pack<float, kLength> all;
#pragma unroll
    for (int i = 0; i < kLength; i++) all.at[i] = value(codes.at[i / kPerWord], i % kPerWord);
    return all;
  }

  // The codes must be aligned for vectors.
  __device__ static Codes codes_of(const uint8_t *codes, uint64_t block) {
    return load_run<kWords>(reinterpret_cast<const uint32_t *>(codes) + block * kWords);
  }
};

template <typename Visit>
void with_block_format(karat_block_format format, const Visit &visit) {
  if (format == KARAT_MXFP8) visit(BlockFormat<KARAT_MXFP8>{});
  if (format == KARAT_MXFP4) visit(BlockFormat<KARAT_MXFP4>{});
  if (format == KARAT_NVFP4) visit(BlockFormat<KARAT_NVFP4>{});
  if (format == KARAT_Q8_0) visit(BlockFormat<KARAT_Q8_0>{});
  if (format == KARAT_Q4_0) visit(BlockFormat<KARAT_Q4_0>{});
}

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_BLOCK_FORMATS_CUH_
