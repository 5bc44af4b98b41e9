// The factors of a product, fetched four at a time. Fetching and widening are apart, so that a
// thread can do other work while its loads are in flight.
//
// A Storage has `one(at)`, `packed(at)` for four aligned neighbours, and `widen(raw)`. It is `wide`
// if every quad is aligned and whole. All of its quads are then packed, and otherwise none is.
#ifndef KARAT_ACCELERATED_CUDA_QUADS_CUH_
#define KARAT_ACCELERATED_CUDA_QUADS_CUH_

#include "accelerated/cuda/minifloat.cuh"
#include "karat/ops.h"

namespace karat_cuda {

constexpr unsigned kQuad = 4;

// Four elements: packed as in memory, or each in a word of its own.
using Raw = Pack<uint32_t, kQuad>;

template <typename Word>
__device__ Raw raw_of(const Word &word) {
  Raw raw = {};
  memcpy(&raw, &word, sizeof word);
  return raw;
}

__device__ inline Raw unpacked(const Raw &raw, unsigned bits) {
  if (bits == 32) return raw;
  if (bits == 16)
    return {{raw.at[0] & 0xffff, raw.at[0] >> 16, raw.at[1] & 0xffff, raw.at[1] >> 16}};
  Raw each;
#pragma unroll
  for (unsigned i = 0; i < kQuad; i++) each.at[i] = raw.at[0] >> i * bits & ((1u << bits) - 1);
  return each;
}

template <typename Format>
struct Typed {
  using Stored = typename Format::Stored;
  using Bits = std::conditional_t<sizeof(Stored) == 4, uint32_t, Stored>;
  const Bits *data;
  bool wide;

  // `run` is the length of the runs that quads are cut from.
  Typed(const void *address, uint64_t run)
      : data(static_cast<const Bits *>(address)),
        wide(run % kQuad == 0 && is_aligned(address, kQuad * sizeof(Stored))) {}
  Typed(const karat_tensor &tensor, uint64_t run) : Typed(tensor.data, run) {}

  __device__ uint32_t one(uint64_t at) const { return data[at]; }
  __device__ Raw packed(uint64_t at) const {
    return raw_of(load<sizeof(Stored)>(reinterpret_cast<const uint32_t *>(data + at)));
  }

  __device__ auto widen(const Raw &raw) const {
    const Raw each = wide ? unpacked(raw, 8 * sizeof(Stored)) : raw;
    Pack<decltype(Format::widen(Stored{})), kQuad> values;
#pragma unroll
    for (unsigned i = 0; i < kQuad; i++)
      values.at[i] = Format::widen(bits_as<Stored>(static_cast<Bits>(each.at[i])));
    return values;
  }
};

// Any float or fp8 type, or a block format's codes, for a kernel that learns which when it runs.
struct Untyped {
  enum Kind { kF32, kF16, kBF16, kMinifloat, kInteger };
  const uint8_t *data;
  Kind kind;
  unsigned bits;
  Minifloat small;
  bool wide;

  Untyped(const karat_tensor &tensor, uint64_t run)
      : data(static_cast<const uint8_t *>(tensor.data)),
        kind(karat_is_float(tensor.dtype) ? static_cast<Kind>(tensor.dtype)
             : karat_is_fp8(tensor.dtype) ? kMinifloat
                                          : kInteger),
        bits(tensor.dtype == KARAT_U8 ? 4
                                      : 8 * static_cast<unsigned>(karat_dtype_size(tensor.dtype))),
        small(minifloat_of(tensor.dtype)),
        wide(run % kQuad == 0 && is_aligned(data, kQuad * bits / 8)) {}

  // Bytes with two codes are those of q4_0, unless this says otherwise.
  void take_as(karat_block_format format) {
    if (format == KARAT_MXFP4 || format == KARAT_NVFP4) {
      if (bits == 4) kind = kMinifloat, small = e2m1();
    }
  }

  __device__ uint32_t one(uint64_t at) const {
    if (bits == 32) return reinterpret_cast<const uint32_t *>(data)[at];
    if (bits == 16) return reinterpret_cast<const uint16_t *>(data)[at];
    return bits == 8 ? data[at] : data[at / 2] >> at % 2 * 4 & 15u;
  }

  __device__ Raw packed(uint64_t at) const {
    const auto *words = reinterpret_cast<const uint32_t *>(data + at * bits / 8);
    if (bits == 16) return raw_of(load<2>(words));
    if (bits == 32) return load<4>(words);
    if (bits == 8) return raw_of(load<1>(words));
    return {{load<1>(reinterpret_cast<const uint16_t *>(data + at / 2)).at[0]}};
  }

  __device__ Pack<float, kQuad> widen(const Raw &raw) const {
    const auto each = [&](unsigned width, const auto &convert) {
      const Raw codes = wide ? unpacked(raw, width) : raw;
      Pack<float, kQuad> values;
#pragma unroll
      for (unsigned i = 0; i < kQuad; i++) values.at[i] = convert(codes.at[i]);
      return values;
    };
    if (kind == kBF16) return each(16, [](uint32_t x) { return __uint_as_float(x << 16); });
    if (kind == kF16)
      return each(16, [](uint32_t x) { return F16::widen(static_cast<uint16_t>(x)); });
    if (kind == kF32) return bits_as<Pack<float, kQuad>>(raw);
    const unsigned width = bits == 8 ? 8 : 4;
    if (kind == kMinifloat) return each(width, [&](uint32_t x) { return small.widen(x); });
    return each(width, [&](uint32_t x) {
      return static_cast<float>(bits == 8 ? static_cast<int8_t>(x) : static_cast<int>(x) - 8);
    });
  }
};

static_assert(Untyped::kF32 == int{KARAT_F32} && Untyped::kF16 == int{KARAT_F16} &&
              Untyped::kBF16 == int{KARAT_BF16});

// `count` neighbours, and zeros for the rest of the quad.
template <typename Storage>
__device__ Raw fetch_run(const Storage &storage, uint64_t at, unsigned count) {
  Raw raw = {};
  if (storage.wide) {
    if (count > 0) raw = storage.packed(at);
  } else {
#pragma unroll
    for (unsigned i = 0; i < kQuad; i++) {
      if (i < count) raw.at[i] = storage.one(at + i);
    }
  }
  return raw;
}

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_QUADS_CUH_
