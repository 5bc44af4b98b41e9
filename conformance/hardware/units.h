// Bit-exact models of real matrix units, one output at a time. They need the host's default
// floating-point mode: rounding to nearest, with subnormals.
#ifndef KARAT_CONFORMANCE_HARDWARE_UNITS_H_
#define KARAT_CONFORMANCE_HARDWARE_UNITS_H_

#include "karat/port.h"

typedef enum karat_unit {
  KARAT_V100,
  KARAT_A100,
  KARAT_ADA,
  KARAT_H100,
  KARAT_B200,
  KARAT_MI200,
  KARAT_MI300,
  KARAT_AMX,
  KARAT_VDPBF16PS,
  KARAT_BFDOT,
  KARAT_BFDOT_EBF,
  KARAT_UNIT_COUNT
} karat_unit;

// Whether the unit multiplies this type. KARAT_F32 stands for TF32 or XF32.
bool karat_unit_takes(karat_unit unit, karat_dtype type);

// c plus the dot product, in as many of the unit's steps as it takes, with the last one padded by
// zeros. a and b hold numbers of `type`, widened to f32.
float karat_unit_dot(karat_unit unit, karat_dtype type, const float *a, const float *b,
                     int64_t count, float c);

// The same on NVIDIA's units with an accumulator in f16, for f16 operands.
float karat_unit_dot_in_half(karat_unit unit, const float *a, const float *b, int64_t count,
                             float c);

#endif  // KARAT_CONFORMANCE_HARDWARE_UNITS_H_
