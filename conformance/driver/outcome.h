// What became of one case.
#ifndef KARAT_CONFORMANCE_DRIVER_OUTCOME_H_
#define KARAT_CONFORMANCE_DRIVER_OUTCOME_H_

#include "conformance/judge/judge.h"

typedef struct karat_outcome {
  karat_verdict verdict;
  const karat_kernel *kernel;  // NULL if the port has none for it.
  bool plans;                  // Whether that kernel has a `plan`.
  // What the verdict is about, unless it is exact. There is no result after a crash or a breach.
  karat_placement where;
  karat_result *result;
  char *placement;   // `where` in words, if the call has tensors.
  char *threads;     // Those of that placement, if another one did better.
  GPtrArray *paths;  // The distinct code paths that the port named.
  char *printed;     // NULL if nothing.
  bool gave_up;      // The port returned KARAT_FAILED in some placement.
  bool computed;     // In some placement it accepted the call, and its result was not empty.
  bool vanished;     // The wire closed, and the worker had not said that it was dying.
} karat_outcome;

void karat_outcome_clear(karat_outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(karat_outcome, karat_outcome_clear)

#endif  // KARAT_CONFORMANCE_DRIVER_OUTCOME_H_
