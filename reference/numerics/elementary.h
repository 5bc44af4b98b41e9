// log, sin and cos as fixed sequences of add, multiply and fma, so that every device can give the
// same bits. They serve the normal distribution only, and hold only on the ranges stated here.
#ifndef KARAT_REFERENCE_NUMERICS_ELEMENTARY_H_
#define KARAT_REFERENCE_NUMERICS_ELEMENTARY_H_

// RAND-8, for x in [1e-7, 1).
float karat_log_f32(float x);
double karat_log_f64(double x);

// RAND-9, for angles in [0, 2 pi].
void karat_sincos_f32(float angle, float *sine, float *cosine);
void karat_sincos_f64(double angle, double *sine, double *cosine);

#endif  // KARAT_REFERENCE_NUMERICS_ELEMENTARY_H_
