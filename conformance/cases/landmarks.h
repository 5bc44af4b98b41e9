// Bit patterns that random bits never hit, and that code which treats moved data as numbers loses.
#ifndef KARAT_CONFORMANCE_CASES_LANDMARKS_H_
#define KARAT_CONFORMANCE_CASES_LANDMARKS_H_

#include "conformance/cases/case.h"

typedef enum karat_landmark {
  KARAT_NO_BITS,
  KARAT_SIGN_BIT,  // -0, which compares equal to zero.
  KARAT_LOWEST_BIT,
  KARAT_ALL_BITS,
  KARAT_HIGH_HALF,  // Its low half is zero, and the next one's high half.
  KARAT_LOW_HALF,
  KARAT_EQUAL_HALVES,  // But not equal bytes.
  KARAT_EXPONENT_BITS,
  KARAT_SIGNALLING_NAN,
  KARAT_LANDMARK_COUNT
} karat_landmark;

extern const char *const karat_landmark_names[KARAT_LANDMARK_COUNT];

void karat_set_landmark(karat_tensor *tensor, int64_t index, karat_landmark landmark);

// Replaces about half of the elements.
void karat_strew_landmarks(karat_tensor *tensor, karat_rng *rng);

#endif  // KARAT_CONFORMANCE_CASES_LANDMARKS_H_
