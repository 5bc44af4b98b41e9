// log, sin and cos as fixed sequences of add, multiply and fma, so that every device can give the
// same bits. They hold only on the ranges stated here.
#ifndef KARAT_REFERENCE_NUMERICS_ELEMENTARY_H_
#define KARAT_REFERENCE_NUMERICS_ELEMENTARY_H_

#include <math.h>
#include <stddef.h>

// The spec's poly(terms, x) in f32.
#define KARAT_POLYNOMIAL(terms, x) karat_horner(terms, sizeof(terms) / sizeof((terms)[0]), x)

static inline float karat_horner(const float *terms, size_t count, float x) {
  float sum = terms[0];
  for (size_t i = 1; i < count; i++) sum = fmaf(sum, x, terms[i]);
  return sum;
}

// RAND-8, for any positive normal number in f32, and for x in [1e-7, 1) in f64.
float karat_log_f32(float x);
double karat_log_f64(double x);

// RAND-9, for angles in [0, 2 pi].
void karat_sincos_f32(float angle, float *sine, float *cosine);
void karat_sincos_f64(double angle, double *sine, double *cosine);

#endif  // KARAT_REFERENCE_NUMERICS_ELEMENTARY_H_
