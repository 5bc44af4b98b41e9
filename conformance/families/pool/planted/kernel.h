// How the planted port reduces one window.
#ifndef KARAT_CONFORMANCE_FAMILIES_POOL_PLANTED_KERNEL_H_
#define KARAT_CONFORMANCE_FAMILIES_POOL_PLANTED_KERNEL_H_

#include "reference/pool/window.h"

typedef struct karat_lane {
  const karat_call *call;
  karat_window window;
  bool in_vector;  // Or in the tail.
  bool tiled;      // On the fast path.
} karat_lane;

float karat_planted_maximum(const karat_lane *lane, int64_t *place);
float karat_planted_average(const karat_lane *lane);

#endif  // KARAT_CONFORMANCE_FAMILIES_POOL_PLANTED_KERNEL_H_
