// The tests of a whole output, for errors that each element's rounding hides (docs/spec/bounds.md).
#ifndef KARAT_CONFORMANCE_JUDGE_WHOLE_TENSOR_H_
#define KARAT_CONFORMANCE_JUDGE_WHOLE_TENSOR_H_

#include "conformance/judge/comparison.h"

// One element. Its errors are those before it is rounded to its type.
typedef struct karat_sample {
  int64_t index;
  double value;  // The true one.
  double usual;  // What the RMS error of a legitimate kernel stays below. It is not 0.
  double drift;  // The part of that which need not cancel from one element to the next.
} karat_sample;

// Sets `too_noisy`, and says why, if these elements of the first output are wrong together.
void karat_judge_together(karat_comparison *comparison, const GArray *samples);

#endif  // KARAT_CONFORMANCE_JUDGE_WHOLE_TENSOR_H_
