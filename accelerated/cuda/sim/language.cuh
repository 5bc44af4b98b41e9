// As much of CUDA's language and intrinsics as the port uses, for a host compiler.
#ifndef KARAT_ACCELERATED_CUDA_SIM_LANGUAGE_CUH_
#define KARAT_ACCELERATED_CUDA_SIM_LANGUAGE_CUH_

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "accelerated/cuda/sim/machine.h"

template <typename To, typename From>
To karat_sim_bits_as(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// Copying a vector is what loads and stores it, so that is where its alignment is checked.
template <size_t kBytes>
struct alignas(kBytes) karat_sim_vector {
  karat_sim_vector() = default;
  karat_sim_vector(const karat_sim_vector &other) { copy(&other); }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment,cert-oop54-cpp): memmove handles it.
  karat_sim_vector &operator=(const karat_sim_vector &other) {
    copy(&other);
    return *this;
  }

 private:
  void copy(const void *from) {
    uintptr_t addresses = reinterpret_cast<uintptr_t>(this) | reinterpret_cast<uintptr_t>(from);
    __asm__("" : "+r"(addresses));  // Or the compiler would take both to be aligned.
    if (addresses % kBytes == 0) {
      memmove(bytes_, from, kBytes);
    } else {
      karat_sim.fault = KARAT_SIM_MISALIGNED;
    }
  }

  uint8_t bytes_[kBytes] = {};
};

using uchar1 = uint8_t;
using ushort1 = karat_sim_vector<2>;
using uint1 = karat_sim_vector<4>;
using uint2 = karat_sim_vector<8>;
using uint4 = karat_sim_vector<16>;

// The names are CUDA's.
// NOLINTBEGIN(bugprone-reserved-identifier)
#define __global__
#define __device__
#define __host__
#define __grid_constant__
#define __launch_bounds__(...)

static const karat_sim_index &gridDim = karat_sim.grid_size;
static const karat_sim_index &blockIdx = karat_sim.block;
static const karat_sim_index &threadIdx = karat_sim.thread;

inline void __syncthreads() { karat_sim_barrier(false); }
inline int __syncthreads_or(int vote) { return karat_sim_barrier(vote != 0); }
inline void __syncwarp() { karat_sim_warp_barrier(); }

// All of the warp must take part.
inline float __shfl_xor_sync(unsigned /*members*/, float value, unsigned mask) {
  return karat_sim_bits_as<float>(karat_sim_exchange(karat_sim_bits_as<uint32_t>(value), mask));
}

template <typename Vector>
void __stwb(Vector *to, const Vector &value) {
  *to = value;
}

inline unsigned long long atomicMin(unsigned long long *address, unsigned long long value) {
  const unsigned long long old = *address;
  if (value < old) *address = value;
  return old;
}

inline float __uint_as_float(uint32_t bits) { return karat_sim_bits_as<float>(bits); }
inline float __int_as_float(int32_t bits) { return karat_sim_bits_as<float>(bits); }
inline uint32_t __float_as_uint(float value) { return karat_sim_bits_as<uint32_t>(value); }
inline int32_t __float_as_int(float value) { return karat_sim_bits_as<int32_t>(value); }
inline uint32_t __umulhi(uint32_t a, uint32_t b) {
  return static_cast<uint32_t>(uint64_t{a} * b >> 32);
}
inline uint64_t __umul64hi(uint64_t a, uint64_t b) {
  return static_cast<uint64_t>(static_cast<__uint128_t>(a) * b >> 64);
}

// Each nibble of the selector picks one of the eight bytes.
inline uint32_t __byte_perm(uint32_t low, uint32_t high, uint32_t selector) {
  const uint64_t bytes = low | uint64_t{high} << 32;
  uint32_t picked = 0;
  for (int i = 0; i < 4; i++)
    picked |= static_cast<uint32_t>(bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
  return picked;
}

// The sum wraps.
inline int32_t __dp4a(int32_t a, int32_t b, int32_t sum) {
  int32_t products = 0;
  for (int shift = 0; shift < 32; shift += 8)
    products += static_cast<int8_t>(a >> shift) * static_cast<int8_t>(b >> shift);
  return static_cast<int32_t>(static_cast<uint32_t>(sum) + static_cast<uint32_t>(products));
}

inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fsub_rn(float a, float b) { return a - b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline double __fma_rn(double a, double b, double c) { return fma(a, b, c); }
inline float __fsqrt_rn(float x) { return sqrtf(x); }
inline double __dsqrt_rn(double x) { return sqrt(x); }

// PTX's max.f32 passes over a NaN, and takes -0 to be below +0. C's fmaxf() may give either zero.
inline float max(float a, float b) { return a == b && signbit(a) ? b : a >= b || isnan(b) ? a : b; }

struct __half {
  uint16_t bits;
};

struct __half2 {
  __half x, y;
};

inline __half __ushort_as_half(uint16_t bits) { return {bits}; }
inline uint16_t __half_as_ushort(__half value) { return value.bits; }

inline float __half2float(__half value) {
  const uint32_t sign = (value.bits & 0x8000u) << 16, rest = value.bits & 0x7fffu;
  if (rest < 0x400)
    return __uint_as_float(sign | __float_as_uint(static_cast<float>(rest) * 0x1p-24f));
  return __uint_as_float(sign | ((rest << 13) + (rest < 0x7c00 ? 112u << 23 : 224u << 23)));
}

inline __half __float2half_rn(float value) {
  const uint32_t bits = __float_as_uint(value), sign = bits >> 16 & 0x8000,
                 rest = bits & 0x7fffffff;
  if (rest > 0x7f800000) return {0x7fff};
  uint32_t rounded = 0x7c00;
  if (rest < 113u << 23) {  // Next to 0.5, an f32 has the spacing of f16's subnormals.
    rounded = __float_as_uint(fabsf(value) + 0.5f) - __float_as_uint(0.5f);
  } else if (rest < 143u << 23) {
    rounded = (rest - (112u << 23) + 0xfff + (rest >> 13 & 1)) >> 13;
  }
  return {static_cast<uint16_t>(sign | rounded)};
}

inline __half2 __float2half2_rn(float value) {
  return {__float2half_rn(value), __float2half_rn(value)};
}

// GEN-1: an f32 operation rounded to f16 is the f16 operation.
inline __half __hadd_rn(__half a, __half b) {
  return __float2half_rn(__half2float(a) + __half2float(b));
}
inline __half __hsub_rn(__half a, __half b) {
  return __float2half_rn(__half2float(a) - __half2float(b));
}
inline __half __hmul_rn(__half a, __half b) {
  return __float2half_rn(__half2float(a) * __half2float(b));
}
inline __half2 __hadd2_rn(__half2 a, __half2 b) {
  return {__hadd_rn(a.x, b.x), __hadd_rn(a.y, b.y)};
}
inline __half2 __hsub2_rn(__half2 a, __half2 b) {
  return {__hsub_rn(a.x, b.x), __hsub_rn(a.y, b.y)};
}
inline __half2 __hmul2_rn(__half2 a, __half2 b) {
  return {__hmul_rn(a.x, b.x), __hmul_rn(a.y, b.y)};
}
// NOLINTEND(bugprone-reserved-identifier)

#endif  // KARAT_ACCELERATED_CUDA_SIM_LANGUAGE_CUH_
