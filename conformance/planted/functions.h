// The approximations that real kernels have in the place of the spec's functions.
#ifndef KARAT_CONFORMANCE_PLANTED_FUNCTIONS_H_
#define KARAT_CONFORMANCE_PLANTED_FUNCTIONS_H_

#include "conformance/planted/machine.h"
#include "reference/numerics/exponentials.h"

// A GPU's instruction, which is up to 2 ULP off and flushes its results.
static inline float karat_approximate_exp2(float x) {
  return karat_flush(KARAT_F32, karat_blur(exp2f(x), 22));
}

// FlashAttention-4's cubic, with a relative error of 8.8e-5.
static inline float karat_cubic_exp2(float x) {
  if (!(x >= -126 && x < 128)) return x < 0 ? 0 : x * INFINITY;
  const float whole = floorf(x), f = x - whole;
  return (1 + f * (0.69514614f + f * (0.22756439f + f * 0.07711909f))) *
         karat_f32_power((int)whole);
}

#endif  // KARAT_CONFORMANCE_PLANTED_FUNCTIONS_H_
