// Times the CUDA port against its peers, by events on the default stream.
#ifndef KARAT_CONFORMANCE_CUDA_CONTEST_H_
#define KARAT_CONFORMANCE_CUDA_CONTEST_H_

#include "conformance/cuda/workloads.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct karat_timing {
  const char *contender;
  double median, least, most;  // Seconds a call.
  char note[KARAT_TEXT_SIZE];  // If not empty: why there are no times.
} karat_timing;

typedef struct karat_contest {
  int count;
  karat_timing timings[3];  // The port, its scalar build for a fill, and last any peer.
} karat_contest;

// For a call in device memory, whose outputs are spoiled. Contenders take turns in each round.
karat_contest karat_time_contest(karat_call *call, karat_peer peer, int rounds);

#ifdef __cplusplus
}
#endif

#endif  // KARAT_CONFORMANCE_CUDA_CONTEST_H_
