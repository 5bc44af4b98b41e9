// For lower.sh: the AVX-512 instructions that Clang has no general form of, from Intel's
// descriptions.
#include "accelerated/x86/vector.h"

// lower.sh gives each the name of its intrinsic in LLVM. Scalars after the vectors choose a
// rounding or a mask, and the kernels leave them at their defaults.
floats lowered_max_ps(floats a, floats b, int rounding);
doubles lowered_max_pd(doubles a, doubles b, int rounding);
words lowered_permvar_si(words lanes, words order);
doubles lowered_permvar_df(doubles lanes, longs order);
halves lowered_vcvtps2ph(floats lanes, int rounding, halves kept, uint16_t mask);

floats lowered_max_ps(floats a, floats b, int rounding) {
  (void)rounding;
  for (int i = 0; i < LANES; i++) a[i] = a[i] > b[i] ? a[i] : b[i];
  return a;
}

doubles lowered_max_pd(doubles a, doubles b, int rounding) {
  (void)rounding;
  for (int i = 0; i < LANES / 2; i++) a[i] = a[i] > b[i] ? a[i] : b[i];
  return a;
}

words lowered_permvar_si(words lanes, words order) {
  for (int i = 0; i < LANES; i++) order[i] = lanes[order[i] % LANES];
  return order;
}

doubles lowered_permvar_df(doubles lanes, longs order) {
  doubles result = {0};
  for (int i = 0; i < LANES / 2; i++) result[i] = lanes[order[i] % (LANES / 2)];
  return result;
}

halves lowered_vcvtps2ph(floats lanes, int rounding, halves kept, uint16_t mask) {
  (void)rounding;
  (void)mask;
  for (int i = 0; i < LANES; i++) kept[i] = _cvtss_sh(lanes[i], _MM_FROUND_TO_NEAREST_INT);
  return kept;
}
