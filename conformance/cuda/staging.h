// A workload in device memory, beside the reference's result for it.
#ifndef KARAT_CONFORMANCE_CUDA_STAGING_H_
#define KARAT_CONFORMANCE_CUDA_STAGING_H_

#include "conformance/cuda/workloads.h"

typedef struct karat_staged {
  karat_call host, device;  // Neither asks for optional outputs.
} karat_staged;

// False, with a reason in the device call's note, if memory runs out. Unstage it either way.
bool karat_stage(const karat_workload *workload, karat_staged *staged);
void karat_unstage(karat_staged *staged);

// Poisons the outputs, runs the call, and compares. KARAT_FAILED unless it gave the reference's
// bits.
karat_status karat_verify(karat_staged *staged, karat_status (*run)(karat_call *call));

#endif  // KARAT_CONFORMANCE_CUDA_STAGING_H_
