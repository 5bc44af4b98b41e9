// To a block format and back. A thread quantises a whole block, and dequantises 16 bytes of output.
#include "accelerated/cuda/block_formats.cuh"
#include "accelerated/cuda/elementwise.cuh"
#include "accelerated/cuda/families.cuh"

namespace karat_cuda {
namespace {

struct Quantize {
  const void *input;
  const float *tensor_scale;  // May be null.
  uint8_t *codes;
  void *scales;
  uint64_t blocks;
  karat_scale_rule rule;
  bool wide;
};

// QUANT-5's m. As integers, the magnitudes of NaNs are the largest.
template <int kLength>
__device__ float extreme_of(const Pack<float, kLength> &values, bool needs_sign) {
  uint32_t largest = 0;
#pragma unroll
  for (const float value : values.at) {
    const uint32_t magnitude = __float_as_uint(value) & 0x7fffffff;
    largest = magnitude > largest ? magnitude : largest;
  }
  float m = __uint_as_float(largest);
#pragma unroll
  for (int i = kLength - 1; i >= 0; i--) {
    if (needs_sign && fabsf(values.at[i]) == __uint_as_float(largest)) m = values.at[i];
  }
  return largest == 0 ? 0 : m;
}

// QUANT-5's e + 127. Each rule but `floor` adds to the fraction, so that it carries where e rises.
__device__ uint32_t shared_exponent(float a, karat_scale_rule rule, const Minifloat &codes) {
  if (!(a < INFINITY)) return 0xff;
  if (rule == KARAT_SCALE_RCEIL) {
    const float ratio = a * (1 / codes.largest);
    return ratio > 0x1p-127f ? (__float_as_uint(ratio) + 0x7fffff) >> 23 : 0;
  }
  const uint32_t half_unit = 1u << (codes.dropped_bits - 1);
  const uint32_t added = rule == KARAT_SCALE_CEIL   ? 0x7fffff
                         : rule == KARAT_SCALE_EVEN ? half_unit
                                                    : 0;
  const uint32_t exponent = (__float_as_uint(a) + added) >> 23;
  const uint32_t p = (__float_as_uint(codes.largest) >> 23) - 127;
  return exponent > p ? exponent - p : 0;
}

// Stores a block's scale, and returns QUANT-6's factor for its elements.
template <karat_block_format kFormat>
__device__ float put_scale(const Quantize &call, uint64_t block, float m) {
  if constexpr (kFormat >= KARAT_Q8_0) {
    const float d = kFormat == KARAT_Q8_0 ? __fdiv_rn(m, 127) : m * -0.125f;
    static_cast<uint16_t *>(call.scales)[block] = F16::narrow(d);
    return d == 0 ? 0 : __fdiv_rn(1, d);
  } else {
    const float g = kFormat == KARAT_NVFP4 && call.tensor_scale != nullptr ? *call.tensor_scale : 1;
    const uint32_t code =
        kFormat == KARAT_NVFP4
            ? e4m3().narrow(limited(__fdiv_rn(__fdiv_rn(m, 6), g), 0x1p-6f, 448))
            : shared_exponent(m, call.rule, kFormat == KARAT_MXFP8 ? e4m3() : e2m1());
    static_cast<uint8_t *>(call.scales)[block] = static_cast<uint8_t>(code);
    return __fdiv_rn(__fdiv_rn(1, g), byte_scale(kFormat, code));
  }
}

// QUANT-6.
template <karat_block_format kFormat>
__device__ uint32_t code_of(float quotient) {
  if constexpr (kFormat == KARAT_Q8_0) {
    // Just below a half is enough to carry a tie away from zero, and carries nothing less.
    const float away = limited(quotient, -127, 127) + copysignf(0x1.fffffep-2f, quotient);
    return isnan(quotient) ? 0 : static_cast<uint32_t>(static_cast<int>(away)) & 0xff;
  } else if constexpr (kFormat == KARAT_Q4_0) {
    return isnan(quotient) ? 8 : static_cast<uint32_t>(limited(quotient + 8.5f, 0, 15));
  } else {
    return (kFormat == KARAT_MXFP8 ? e4m3() : e2m1()).narrow_saturating(quotient);
  }
}

template <typename Format, typename Blocks>
__global__ void __launch_bounds__(kThreads) quantize_blocks(const __grid_constant__ Quantize call) {
  const auto *input = static_cast<const typename Format::Stored *>(call.input);
  for (uint64_t block = thread_number(); block < call.blocks; block += thread_count()) {
    const auto *from = input + block * Blocks::kLength;
    Pack<float, Blocks::kLength> values;
    if (call.wide) {
      values = widen(Format{}, load_run<Blocks::kLength>(from));
    } else {
#pragma unroll
      for (int i = 0; i < Blocks::kLength; i++) values.at[i] = Format::widen(from[i]);
    }
    const float factor =
        put_scale<Blocks::kName>(call, block, extreme_of(values, Blocks::kName == KARAT_Q4_0));
    typename Blocks::Codes codes = {};
#pragma unroll
    for (int i = 0; i < Blocks::kLength; i++) {
      codes.at[i / Blocks::kPerWord] |= code_of<Blocks::kName>(values.at[i] * factor)
                                        << i % Blocks::kPerWord * Blocks::kBits;
    }
    constexpr int kBytes = Blocks::kBytes < kWidest ? Blocks::kBytes : kWidest;
    const auto parts = bits_as<Pack<Pack<uint8_t, kBytes>, Blocks::kBytes / kBytes>>(codes);
    uint8_t *to = call.codes + block * Blocks::kBytes;
#pragma unroll
    for (int i = 0; i < Blocks::kBytes; i += kBytes) {
      if (call.wide) {
        store(to + i, parts.at[i / kBytes]);
      } else {
        store_first(to + i, parts.at[i / kBytes], kBytes);
      }
    }
  }
}

template <typename Format, typename Blocks>
struct Dequantize {
  const uint8_t *codes;
  const void *scales;
  const float *tensor_scale;  // May be null.
  typename Format::Stored *output;

  // QUANT-7.
  template <int kLanes>
  __device__ void apply(uint64_t at) const {
    constexpr int kBytes = (kLanes * Blocks::kBits + 7) / 8, kPerByte = 8 / Blocks::kBits;
    const auto bytes = load<kBytes>(codes + at / kPerByte);
    Pack<uint32_t, (kBytes + 3) / 4> words = {};
    memcpy(&words, &bytes, kBytes);
    if (kLanes == 1) words.at[0] >>= at % kPerByte * 4;
    const float scale = block_scale(Blocks::kName, scales, at / Blocks::kLength);
    const float g = Blocks::kName == KARAT_NVFP4 && tensor_scale != nullptr ? *tensor_scale : 1;
    Pack<float, kLanes> values;
#pragma unroll
    for (int i = 0; i < kLanes; i++)
      values.at[i] =
          Blocks::value(words.at[i / Blocks::kPerWord], i % Blocks::kPerWord) * scale * g;
    store(output + at, narrow(Format{}, values));
  }
};

}  // namespace

void enqueue_quantize(Queue &queue, karat_call *call) {
  const Quantize all = {call->inputs[0].data,
                        input_of<float>(call, 1),
                        static_cast<uint8_t *>(call->outputs[0].data),
                        call->outputs[1].data,
                        count_of(call->outputs[1]),
                        call->params.quant.scale_rule,
                        are_aligned({call->inputs[0].data, call->outputs[0].data}, kWidest)};
  call->path = all.wide ? "vectors" : "elements";
  with_format(call->inputs[0].dtype, [&](auto format) {
    with_block_format(call->params.quant.format, [&](auto blocks) {
      queue.launch(quantize_blocks<decltype(format), decltype(blocks)>, all.blocks, all);
    });
  });
}

void enqueue_dequantize(Queue &queue, karat_call *call) {
  with_format(call->outputs[0].dtype, [&](auto format) {
    using Format = decltype(format);
    using Stored = typename Format::Stored;
    with_block_format(call->params.quant.format, [&](auto blocks) {
      const Dequantize<Format, decltype(blocks)> map = {
          input_of<uint8_t>(call, 0), call->inputs[1].data, input_of<float>(call, 2),
          static_cast<Stored *>(call->outputs[0].data)};
      call->path = launch_map<kLanesOf<Stored>>(queue, map, count_of(call->outputs[0]),
                                                are_aligned({map.codes, map.output}, kWidest));
    });
  });
}

}  // namespace karat_cuda
