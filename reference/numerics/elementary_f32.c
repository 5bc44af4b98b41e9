#include <math.h>

#include "reference/numerics/coefficients.h"
#include "reference/numerics/elementary.h"
#include "reference/numerics/float.h"

// RAND-8: with x = 2^e (1 + f), log x = (e ln2_hi + f) + (f^2 P(f) + e ln2_lo). The first bracket
// is exact for every uniform value, which leaves one rounding of full size. Worst error 0.831 ULP,
// at 0x1.67add4p-1.
float karat_log_f32(float x) {
  const uint32_t sqrt_half = 0x3f3504f3;
  const uint32_t shifted = karat_f32_bits(x) + (0x3f800000 - sqrt_half);
  const float exponent = (float)((int32_t)(shifted >> 23) - 127);
  const float f = karat_f32_from_bits((shifted & 0x7fffff) + sqrt_half) - 1.0f;

  const float head = fmaf(exponent, karat_ln2_f32_terms[0], f);
  const float tail =
      fmaf(KARAT_POLYNOMIAL(karat_log_f32_terms, f), f * f, exponent * karat_ln2_f32_terms[1]);
  return head + tail;
}

// RAND-9: angle = k pi/2 + r + low with |r| <= pi/4, then a polynomial in z = r^2 for each
// function. pi/2 has three parts because next to a zero of either function the first two cancel.
// Worst errors: sin 0.846 ULP at 0x1.324dbcp+1, cos 0.806 ULP at 0x1.2bfa38p+1.
void karat_sincos_f32(float angle, float *sine, float *cosine) {
  const float *half_pi = karat_half_pi_f32_terms;
  const float integer_shift = 0x1.8p23f;  // Adding it rounds to an integer.
  const float k = fmaf(angle, karat_two_over_pi_f32_terms[0], integer_shift) - integer_shift;
  const float coarse = fmaf(-k, half_pi[0], angle);
  const float r = fmaf(-k, half_pi[1], coarse);
  const float low = fmaf(-k, half_pi[2], fmaf(-k, half_pi[1], coarse - r));
  const float z = r * r;

  const float s = r + fmaf(r * z, KARAT_POLYNOMIAL(karat_sin_f32_terms, z), low);

  const float minus_half_r = -0.5f * r;
  const float head = fmaf(minus_half_r, r, 1.0f);
  const float lost = fmaf(minus_half_r, r, 1.0f - head);
  const float c = head + fmaf(z * z, KARAT_POLYNOMIAL(karat_cos_f32_terms, z), fmaf(-r, low, lost));

  const float by_quadrant[4] = {s, c, -s, -c};
  *sine = by_quadrant[(int)k % 4];
  *cosine = by_quadrant[((int)k + 1) % 4];
}
