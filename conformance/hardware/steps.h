// One step of each unit: the terms that it takes in before its accumulator is an f32 again.
//
// The models compute in double, where the product of two operands and any scaling by a power of two
// are exact, and can neither overflow nor underflow. Each rounding is thus one that the code names.
#ifndef KARAT_CONFORMANCE_HARDWARE_STEPS_H_
#define KARAT_CONFORMANCE_HARDWARE_STEPS_H_

#include <math.h>

#include "reference/numerics/float.h"

#define KARAT_LONGEST_STEP 32
#define KARAT_F32_MIN_EXPONENT (-126)

typedef struct karat_step_params {
  int length;             // How many terms.
  int fraction_bits;      // How many a term keeps, below the largest exponent of its step.
  int min_exponent;       // Of the operands' normal numbers.
  uint32_t operand_mask;  // The bits of an f32 that the unit reads.
} karat_step_params;

typedef float karat_step(const karat_step_params *params, const float *a, const float *b, float c);

karat_step karat_nvidia_step, karat_nvidia_half_step, karat_mi200_step, karat_mi300_step;
karat_step karat_amx_step, karat_vdpbf16ps_step, karat_bfdot_step, karat_bfdot_ebf_step;

// A subnormal becomes a zero of its sign.
static inline float karat_flush(float value) {
  const uint32_t bits = karat_f32_bits(value);
  return karat_f32_from_bits(bits & KARAT_F32_INFINITY ? bits : bits & ~KARAT_F32_MAGNITUDE);
}

// Cuts to 24 significant bits, and sets the last if anything was lost. It is right for any result
// but a subnormal one. From 2^128 on, it gives an infinity.
static inline float karat_round_to_odd(double value) {
  const uint64_t lost = (UINT64_C(1) << (DBL_MANT_DIG - FLT_MANT_DIG)) - 1;
  const uint64_t bits = karat_f64_bits(value);
  return (float)karat_f64_from_bits((bits | ((bits & lost) + lost)) & ~lost);
}

#endif  // KARAT_CONFORMANCE_HARDWARE_STEPS_H_
