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
floats lowered_min_ps(floats a, floats b, int rounding);
ints lowered_cvtps2dq(floats lanes, ints kept, uint16_t mask, int rounding);
doubles lowered_cvtps2pd(__m256 lanes, doubles kept, uint8_t mask, int rounding);
words lowered_pmaddw_d(words a, words b);
words lowered_pmaddubs_w(words a, words b);
words lowered_pshuf_b(words a, words b);
__v16qi lowered_pmov_db(ints lanes, __v16qi kept, uint16_t mask);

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

floats lowered_min_ps(floats a, floats b, int rounding) {
  (void)rounding;
  for (int i = 0; i < LANES; i++) a[i] = a[i] < b[i] ? a[i] : b[i];
  return a;
}

ints lowered_cvtps2dq(floats lanes, ints kept, uint16_t mask, int rounding) {
  (void)rounding;
  (void)mask;
  for (int i = 0; i < LANES; i++) kept[i] = _mm_cvtss_si32(_mm_set_ss(lanes[i]));
  return kept;
}

doubles lowered_cvtps2pd(__m256 lanes, doubles kept, uint8_t mask, int rounding) {
  (void)rounding;
  (void)mask;
  for (int i = 0; i < LANES / 2; i++) kept[i] = lanes[i];
  return kept;
}

// These three are AVX2's instruction on each half.
#define ON_HALVES(name, intrinsic)                                      \
  words name(words a, words b) {                                        \
    __m256i x[VECTOR / 32], y[VECTOR / 32];                             \
    memcpy(x, &a, sizeof x);                                            \
    memcpy(y, &b, sizeof y);                                            \
    for (int i = 0; i < VECTOR / 32; i++) x[i] = intrinsic(x[i], y[i]); \
    memcpy(&a, x, sizeof a);                                            \
    return a;                                                           \
  }

ON_HALVES(lowered_pmaddw_d, _mm256_madd_epi16)
ON_HALVES(lowered_pmaddubs_w, _mm256_maddubs_epi16)
ON_HALVES(lowered_pshuf_b, _mm256_shuffle_epi8)

__v16qi lowered_pmov_db(ints lanes, __v16qi kept, uint16_t mask) {
  (void)mask;
  for (int i = 0; i < LANES; i++) kept[i] = (char)lanes[i];
  return kept;
}
