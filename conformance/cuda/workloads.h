// The calls that the CUDA benchmark times. The tensors of those with a target are several times the
// size of any GPU's cache.
#ifndef KARAT_CONFORMANCE_CUDA_WORKLOADS_H_
#define KARAT_CONFORMANCE_CUDA_WORKLOADS_H_

#include "conformance/bench/traffic.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum karat_peer { KARAT_NO_PEER, KARAT_CURAND, KARAT_CUDNN, KARAT_DEVICE_COPY } karat_peer;

typedef struct karat_workload {
  char name[80];
  karat_call call;  // Planned, and without data.
  karat_peer peer;
  double target;  // The peer's time over ours, or 0 for none.
} karat_workload;

// Returns how many there are. Small ones have the same code paths, at a size for the simulator.
int karat_list_workloads(bool small, const karat_workload **workloads);

static inline bool karat_is_fill(const karat_call *call) {
  return karat_ops[call->op].type_input < 0;
}

#ifdef __cplusplus
}
#endif

#endif  // KARAT_CONFORMANCE_CUDA_WORKLOADS_H_
