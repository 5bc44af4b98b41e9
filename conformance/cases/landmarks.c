#include "conformance/cases/landmarks.h"

#include "conformance/cases/formats.h"

const char *const karat_landmark_names[KARAT_LANDMARK_COUNT] = {
    "zero",     "sign_bit",     "lowest_bit", "all_bits",  "high_half",
    "low_half", "equal_halves", "inf",        "signalling"};

void karat_set_landmark(karat_tensor *tensor, int64_t index, karat_landmark landmark) {
  const int width = 8 * (int)karat_dtype_size(tensor->dtype);
  const int fraction =
      tensor->dtype <= KARAT_F64 ? karat_format_of(tensor->dtype)->precision - 1 : 1;
  const uint64_t sign = UINT64_C(1) << (width - 1), low_half = (UINT64_C(1) << width / 2) - 1;
  const uint64_t infinity = (sign - 1) >> fraction << fraction;
  const uint64_t bits[KARAT_LANDMARK_COUNT] = {
      0, sign, 1, UINT64_MAX, ~low_half, low_half, low_half + 2, infinity, infinity | 1};
  karat_set_bits(tensor, index, tensor->dtype == KARAT_BOOL ? bits[landmark] & 1 : bits[landmark]);
}

void karat_strew_landmarks(karat_tensor *tensor, karat_rng *rng) {
  const int64_t count = karat_element_count(tensor);
  for (int64_t i = 0; i < count; i++) {
    const int64_t landmark = karat_rng_below(rng, INT64_C(2) * KARAT_LANDMARK_COUNT);
    if (landmark < KARAT_LANDMARK_COUNT) karat_set_landmark(tensor, i, (karat_landmark)landmark);
  }
}
