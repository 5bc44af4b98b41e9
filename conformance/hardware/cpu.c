// The bf16 dot products of x86 and Arm, as the pseudocode in their manuals describes them.
#include "conformance/hardware/steps.h"

static inline float zero_like(double value) { return signbit(value) ? -0.0f : 0.0f; }

static inline double flushed_product(float a, float b) {
  return (double)karat_flush(a) * karat_flush(b);
}

// x86.

// Neither term has more than 24 bits, so rounding to double first cannot change the result. x86
// looks for underflow after rounding, so a sum that rounds up to 2^-126 is not flushed.
static inline float x86_add(double x, double y) {
  const double sum = x + y;
  return fabs(sum) < 0x1.ffffffp-127 ? zero_like(sum) : (float)sum;
}

// A step is a full row of a tile. The even and the odd terms each have a chain of fused
// multiply-adds that starts at zero, and the accumulator comes last.
float karat_amx_step(const karat_step_params *params, const float *a, const float *b, float c) {
  float even = 0, odd = 0;
  for (int i = 0; i < params->length; i += 2) {
    even = x86_add(even, flushed_product(a[i], b[i]));
    odd = x86_add(odd, flushed_product(a[i + 1], b[i + 1]));
  }
  return x86_add(karat_flush(c), x86_add(even, odd));
}

// Two fused multiply-adds, of which the odd term's comes first.
float karat_vdpbf16ps_step(const karat_step_params *params, const float *a, const float *b,
                           float c) {
  (void)params;
  const float partial = x86_add(karat_flush(c), flushed_product(a[1], b[1]));
  return x86_add(partial, flushed_product(a[0], b[0]));
}

// Arm.

// x + y, rounded to odd in double, so that a later rounding to f32 is that of the exact sum.
static inline double sum_to_odd(double x, double y) {
  const double sum = x + y, y_part = sum - x;
  const double error = (x - (sum - y_part)) + (y - y_part);  // Knuth's TwoSum.
  if (error == 0 || !isfinite(sum)) return sum;
  const uint64_t bits = karat_f64_bits(sum);
  const uint64_t rounded_away = (bits ^ karat_f64_bits(error)) >> 63;
  return karat_f64_from_bits((bits - rounded_away) | 1);
}

// Arm looks for underflow before rounding.
static inline float bfdot_round(double value) {
  return fabs(value) < FLT_MIN ? zero_like(value) : karat_round_to_odd(value);
}

float karat_bfdot_step(const karat_step_params *params, const float *a, const float *b, float c) {
  (void)params;
  const float even = bfdot_round(flushed_product(a[0], b[0]));
  const float odd = bfdot_round(flushed_product(a[1], b[1]));
  return bfdot_round(sum_to_odd(karat_flush(c), bfdot_round(sum_to_odd(even, odd))));
}

// With FPCR.EBF set and the rest of FPCR as a process starts: to nearest even, with subnormals.
float karat_bfdot_ebf_step(const karat_step_params *params, const float *a, const float *b,
                           float c) {
  (void)params;
  return c + (float)sum_to_odd((double)a[0] * b[0], (double)a[1] * b[1]);
}
