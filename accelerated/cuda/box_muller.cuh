// RAND-7 to RAND-9: two normals from two uniforms, by the spec's own log, sin and cos.
#ifndef KARAT_ACCELERATED_CUDA_BOX_MULLER_CUH_
#define KARAT_ACCELERATED_CUDA_BOX_MULLER_CUH_

#include "accelerated/cuda/access.cuh"
#include "reference/numerics/coefficients.h"

namespace karat_cuda {

__device__ inline float fused(float a, float b, float c) { return __fmaf_rn(a, b, c); }
__device__ inline double fused(double a, double b, double c) { return __fma_rn(a, b, c); }
__device__ inline float root(float x) { return __fsqrt_rn(x); }
__device__ inline double root(double x) { return __dsqrt_rn(x); }

__device__ inline float angle_of(float u) { return fused(u, 0x1.921fb6p+2f, u * -0x1.777a5cp-23f); }
__device__ inline double angle_of(double u) { return 0x1.921fb54442d18p+2 * u; }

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

#undef KARAT_TERMS

template <typename Real>
class BoxMuller {
 public:
  __device__ Pack<Real, 2> normals(Real first, Real second) const {
    const Real radius = root(-2 * log(first < Known::kLeast ? Known::kLeast : first));
    const Pack<Real, 2> unit = sin_cos(angle_of(second));
    return {{unit.at[0] * radius, unit.at[1] * radius}};
  }

 private:
  using Known = Constants<Real>;
  using Bits = typename Known::Bits;

  // RAND-8.
  __device__ Real log(Real x) const {
    constexpr int kShift = Known::kFractionBits;
    const Bits shifted = bits_as<Bits>(x) + (Known::kOne - Known::kRootHalf);
    const auto e = static_cast<Real>(static_cast<int>(shifted >> kShift) -
                                     static_cast<int>(Known::kOne >> kShift));
    const Real f = bits_as<Real>((shifted & ((Bits{1} << kShift) - 1)) + Known::kRootHalf) - 1;
    return fused(e, terms_.ln2.at[0], f) +
           fused(terms_.log.polynomial(f), f * f, e * terms_.ln2.at[1]);
  }

  // RAND-9. The shifted sum has the quadrant in its lowest bits, which saves a conversion.
  __device__ Pack<Real, 2> sin_cos(Real angle) const {
    const Real shifted = fused(angle, terms_.two_over_pi.at[0], Known::kIntegerShift);
    const Real k = shifted - Known::kIntegerShift;
    const Real coarse = fused(-k, terms_.half_pi.at[0], angle);
    const Real r = fused(-k, terms_.half_pi.at[1], coarse);
    const Real low = fused(-k, terms_.half_pi.at[2], fused(-k, terms_.half_pi.at[1], coarse - r));
    const Real z = r * r, one = 1, slope = Real{-0.5} * r;

    const Real s = r + fused(r * z, terms_.sin.polynomial(z), low);
    const Real head = fused(slope, r, one), lost = fused(slope, r, one - head);
    const Real c = head + fused(z * z, terms_.cos.polynomial(z), fused(-r, low, lost));

    const auto quadrant = static_cast<uint32_t>(bits_as<Bits>(shifted));
    const Real sine = quadrant & 1 ? c : s, cosine = quadrant & 1 ? -s : c;
    return {{quadrant & 2 ? -sine : sine, quadrant & 2 ? -cosine : cosine}};
  }

  Known terms_;
};

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_BOX_MULLER_CUH_
