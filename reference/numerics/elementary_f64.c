#include <math.h>
#include <stddef.h>

#include "reference/numerics/coefficients.h"
#include "reference/numerics/elementary.h"
#include "reference/numerics/float.h"

#define POLYNOMIAL(terms, x) horner(terms, sizeof(terms) / sizeof((terms)[0]), x)

static double horner(const double *terms, size_t count, double x) {
  double sum = terms[0];
  for (size_t i = 1; i < count; i++) sum = fma(sum, x, terms[i]);
  return sum;
}

// RAND-8: with x = 2^e (1 + f), log x = (e ln2_hi + f) + (f^2 P(f) + e ln2_lo). The first bracket
// is exact for every uniform value, which leaves one rounding of full size. Worst error sampled:
// 0.812 ULP, at 0x1.67f6f33447cc6p-1.
double karat_log_f64(double x) {
  const uint64_t sqrt_half = 0x3fe6a09e667f3bcd;
  const uint64_t shifted = karat_f64_bits(x) + (0x3ff0000000000000 - sqrt_half);
  const double exponent = (double)((int32_t)(shifted >> 52) - 1023);
  const double f = karat_f64_from_bits((shifted & 0xfffffffffffff) + sqrt_half) - 1.0;

  const double head = fma(exponent, karat_ln2_f64_terms[0], f);
  const double tail =
      fma(POLYNOMIAL(karat_log_f64_terms, f), f * f, exponent * karat_ln2_f64_terms[1]);
  return head + tail;
}

// RAND-9: angle = k pi/2 + r + low with |r| <= pi/4, then a polynomial in z = r^2 for each
// function. pi/2 has three parts because next to a zero of either function the first two cancel.
// Worst errors sampled: sin 0.797 ULP at 0x1.617fe13052f3dp+2, cos 0.861 ULP at
// 0x1.2d3499fa7360bp+1.
void karat_sincos_f64(double angle, double *sine, double *cosine) {
  const double *half_pi = karat_half_pi_f64_terms;
  const double integer_shift = 0x1.8p52;  // Adding it rounds to an integer.
  const double k = fma(angle, karat_two_over_pi_f64_terms[0], integer_shift) - integer_shift;
  const double coarse = fma(-k, half_pi[0], angle);
  const double r = fma(-k, half_pi[1], coarse);
  const double low = fma(-k, half_pi[2], fma(-k, half_pi[1], coarse - r));
  const double z = r * r;

  const double s = r + fma(r * z, POLYNOMIAL(karat_sin_f64_terms, z), low);

  const double minus_half_r = -0.5 * r;
  const double head = fma(minus_half_r, r, 1.0);
  const double lost = fma(minus_half_r, r, 1.0 - head);
  const double c = head + fma(z * z, POLYNOMIAL(karat_cos_f64_terms, z), fma(-r, low, lost));

  const double by_quadrant[4] = {s, c, -s, -c};
  *sine = by_quadrant[(int)k % 4];
  *cosine = by_quadrant[((int)k + 1) % 4];
}
