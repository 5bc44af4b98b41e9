// The spec's own log, exp2 and tanh, which are fixed sequences of operations.
#ifndef KARAT_ACCELERATED_CUDA_ELEMENTARY_CUH_
#define KARAT_ACCELERATED_CUDA_ELEMENTARY_CUH_

#include "accelerated/cuda/access.cuh"
#include "reference/numerics/coefficients.h"

namespace karat_cuda {

__device__ inline float fused(float a, float b, float c) { return __fmaf_rn(a, b, c); }
__device__ inline double fused(double a, double b, double c) { return __fma_rn(a, b, c); }
__device__ inline float root(float x) { return __fsqrt_rn(x); }
__device__ inline double root(double x) { return __dsqrt_rn(x); }

template <typename Real, size_t kCount>
struct Terms {
  Real at[kCount];

  explicit Terms(const Real (&terms)[kCount]) { memcpy(at, terms, sizeof at); }

  __device__ Real polynomial(Real x) const {
    Real sum = at[0];
#pragma unroll
    for (size_t i = 1; i < kCount; i++) sum = fused(sum, x, at[i]);
    return sum;
  }
};

// Device code cannot read the host's tables, so they travel among a kernel's parameters. That is
// constant memory, which an instruction reads at no cost.
template <typename Real>
struct Constants;

// NOLINTBEGIN(bugprone-macro-parentheses): `name` is a declarator.
#define KARAT_TERMS(name, table) \
  decltype(Terms(table)) name { table }
// NOLINTEND(bugprone-macro-parentheses)

template <>
struct Constants<float> {
  using Bits = uint32_t;
  static constexpr int kFractionBits = 23;
  static constexpr Bits kOne = 0x3f800000, kRootHalf = 0x3f3504f3;
  static constexpr float kLeast = 1e-7f, kIntegerShift = 0x1.8p23f;
  KARAT_TERMS(ln2, karat_ln2_f32_terms);
  KARAT_TERMS(log, karat_log_f32_terms);
  KARAT_TERMS(two_over_pi, karat_two_over_pi_f32_terms);
  KARAT_TERMS(half_pi, karat_half_pi_f32_terms);
  KARAT_TERMS(sin, karat_sin_f32_terms);
  KARAT_TERMS(cos, karat_cos_f32_terms);
};

template <>
struct Constants<double> {
  using Bits = uint64_t;
  static constexpr int kFractionBits = 52;
  static constexpr Bits kOne = 0x3ff0000000000000, kRootHalf = 0x3fe6a09e667f3bcd;
  static constexpr double kLeast = 1e-7, kIntegerShift = 0x1.8p52;
  KARAT_TERMS(ln2, karat_ln2_f64_terms);
  KARAT_TERMS(log, karat_log_f64_terms);
  KARAT_TERMS(two_over_pi, karat_two_over_pi_f64_terms);
  KARAT_TERMS(half_pi, karat_half_pi_f64_terms);
  KARAT_TERMS(sin, karat_sin_f64_terms);
  KARAT_TERMS(cos, karat_cos_f64_terms);
};

// RAND-8.
template <typename Real, typename Known = Constants<Real>>
__device__ Real logarithm(const Constants<Real> &terms, Real x) {
  using Bits = typename Known::Bits;
  constexpr int kShift = Known::kFractionBits;
  const Bits shifted = bits_as<Bits>(x) + (Known::kOne - Known::kRootHalf);
  const auto e = static_cast<Real>(static_cast<int>(shifted >> kShift) -
                                   static_cast<int>(Known::kOne >> kShift));
  const Real f = bits_as<Real>((shifted & ((Bits{1} << kShift) - 1)) + Known::kRootHalf) - 1;
  return fused(e, terms.ln2.at[0], f) + fused(terms.log.polynomial(f), f * f, e * terms.ln2.at[1]);
}

class Exponentials {
 public:
  __device__ float log2e() const { return log2e_.at[0]; }

  // SOFT-2, for x <= 0.
  __device__ float exp2(float x) const {
    const auto [power, f] = reduce(x < -127 ? -127 : x);  // Selections are quicker than a branch.
    return fused(exp2_.polynomial(f), f, 1) * (x < -126 ? 0 : power);
  }

  __device__ float exp(float x) const { return exp2(x * log2e()); }

  // SOFT-4.
  __device__ float log(float sum) const { return isnan(sum) ? sum : logarithm(logs_, sum); }

  // ATT-4.
  __device__ float tanh(float x) const {
    const auto [power, f] = reduce(fabsf(x) * (-2 * log2e()));
    const float t = fused(exp2_.polynomial(f) * f, power, power - 1);
    return copysignf(fabsf(x) > 10 ? 1 : __fdiv_rn(t, 2 + t), x);
  }

  // ACT-2, for a >= 0.
  __device__ float normal_tail(float a) const {
    return a > 6 ? 0 : exp2(fused(tail_.polynomial(a), a, -1));
  }

  // ACT-3's t / x for gelu_tanh.
  __device__ float tanh_slope(float x) const { return cubic_.polynomial(x * x); }

 private:
  struct Reduced {
    float power, fraction;  // 2^n and x - n.
  };

  // The shifted sum has n in its lowest bits.
  __device__ static Reduced reduce(float x) {
    const float shifted = x + Constants<float>::kIntegerShift;
    return {__uint_as_float((__float_as_uint(shifted) << 23) + Constants<float>::kOne),
            x - (shifted - Constants<float>::kIntegerShift)};
  }

  KARAT_TERMS(log2e_, karat_log2e_f32_terms);
  KARAT_TERMS(exp2_, karat_exp2_f32_terms);
  KARAT_TERMS(tail_, karat_tail_f32_terms);
  KARAT_TERMS(cubic_, karat_cubic_f32_terms);
  Constants<float> logs_;
};

#undef KARAT_TERMS

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_ELEMENTARY_CUH_
