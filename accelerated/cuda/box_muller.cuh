// RAND-7 to RAND-9: two normals from two uniforms, by the spec's own log, sin and cos.
#ifndef KARAT_ACCELERATED_CUDA_BOX_MULLER_CUH_
#define KARAT_ACCELERATED_CUDA_BOX_MULLER_CUH_

#include "accelerated/cuda/elementary.cuh"

namespace karat_cuda {

__device__ inline float angle_of(float u) { return fused(u, 0x1.921fb6p+2f, u * -0x1.777a5cp-23f); }
__device__ inline double angle_of(double u) { return 0x1.921fb54442d18p+2 * u; }

template <typename Real>
class BoxMuller {
 public:
  __device__ Pack<Real, 2> normals(Real first, Real second) const {
    const Real radius = root(-2 * logarithm(terms_, first < Known::kLeast ? Known::kLeast : first));
    const Pack<Real, 2> unit = sin_cos(angle_of(second));
    return {{unit.at[0] * radius, unit.at[1] * radius}};
  }

 private:
  using Known = Constants<Real>;
  using Bits = typename Known::Bits;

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
