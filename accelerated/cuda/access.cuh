// Loads and stores of several elements at once. A GPU faults unless the address is a multiple of
// the access's whole size.
#ifndef KARAT_ACCELERATED_CUDA_ACCESS_CUH_
#define KARAT_ACCELERATED_CUDA_ACCESS_CUH_

#include <initializer_list>
#include <type_traits>

#include "accelerated/cuda/runtime.cuh"

namespace karat_cuda {

constexpr int kWidest = 16;  // Bytes of one access.

template <typename Element>
constexpr int kLanesOf = kWidest / static_cast<int>(sizeof(Element));

template <typename Element, int kLanes>
struct Pack {
  Element at[kLanes];
};

template <int kLanes, typename Element>
__device__ Pack<Element, kLanes> filled(Element value) {
  Pack<Element, kLanes> pack;
#pragma unroll
  for (Element &lane : pack.at) lane = value;
  return pack;
}

template <typename To, typename From>
__device__ To bits_as(const From &from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void *>(&to), static_cast<const void *>(&from), sizeof to);
  return to;
}

template <size_t kBytes>
using Access = std::conditional_t<
    kBytes == 16, uint4,
    std::conditional_t<
        kBytes == 8, uint2,
        std::conditional_t<kBytes == 4, uint1, std::conditional_t<kBytes == 2, ushort1, uchar1>>>>;

template <int kLanes, typename Element>
__device__ Pack<Element, kLanes> load(const Element *from) {
  using Word = Access<sizeof(Pack<Element, kLanes>)>;
  const Word word = *reinterpret_cast<const Word *>(from);
  return bits_as<Pack<Element, kLanes>>(word);
}

// To global memory. The compiler may split an assignment of a vector, but not the intrinsic.
template <typename Element, int kLanes>
__device__ void store(Element *to, const Pack<Element, kLanes> &pack) {
  using Word = Access<sizeof pack>;
  if constexpr (sizeof pack >= 8) {
    __stwb(reinterpret_cast<Word *>(to), bits_as<Word>(pack));
  } else {
    *reinterpret_cast<Word *>(to) = bits_as<Word>(pack);
  }
}

// Any whole number of accesses, from an address that is aligned for them.
template <int kCount, typename Element>
__device__ Pack<Element, kCount> load_run(const Element *from) {
  constexpr int kLanes = kCount < kLanesOf<Element> ? kCount : kLanesOf<Element>;
  Pack<Pack<Element, kLanes>, kCount / kLanes> parts;
#pragma unroll
  for (int i = 0; i < kCount; i += kLanes) parts.at[i / kLanes] = load<kLanes>(from + i);
  return bits_as<Pack<Element, kCount>>(parts);
}

template <typename Element, int kLanes>
__device__ void store_shared(Element *to, const Pack<Element, kLanes> &pack) {
  using Word = Access<sizeof pack>;
  *reinterpret_cast<Word *>(to) = bits_as<Word>(pack);
}

// At most `count` elements, one at a time, to any address.
template <typename Element, int kLanes>
__device__ void store_first(Element *to, const Pack<Element, kLanes> &pack, uint64_t count) {
#pragma unroll
  for (unsigned i = 0; i < kLanes; i++) {
    if (i < count) to[i] = pack.at[i];
  }
}

inline bool is_aligned(const void *address, size_t bytes) {
  return reinterpret_cast<uintptr_t>(address) % bytes == 0;
}

inline bool are_aligned(std::initializer_list<const void *> addresses, size_t bytes) {
  bool all = true;
  for (const void *address : addresses) all &= is_aligned(address, bytes);
  return all;
}

// Calls `visit` with a zero of the unsigned type of that size, for kernels that only move data.
template <typename Visit>
void with_unit(size_t bytes, const Visit &visit) {
  if (bytes == 1) visit(uint8_t{});
  if (bytes == 2) visit(uint16_t{});
  if (bytes == 4) visit(uint32_t{});
  if (bytes == 8) visit(uint64_t{});
}

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_ACCESS_CUH_
