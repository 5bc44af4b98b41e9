// The calls whose instructions are counted.
#ifndef KARAT_CONFORMANCE_NEON_WORKLOADS_H_
#define KARAT_CONFORMANCE_NEON_WORKLOADS_H_

#include "karat/ops.h"

typedef struct karat_workload_input {
  karat_dtype dtype;
  karat_list shape;
} karat_workload_input;

typedef struct karat_workload {
  karat_op op;
  karat_dtype dtype;
  const char *detail;
  karat_list shape;  // Of the first input; for a fill or a sparse operation, the parameter.
  karat_params params;
  int64_t entries;  // Of a sparse operation.
  bool shuffled;    // Its rows.
  bool indices;     // Of a maximum are wanted.
  // The inputs after the first, for a layer's operation. One of rank 0 is left out.
  karat_workload_input others[5];
} karat_workload;

extern const karat_workload karat_workloads[];
extern const size_t karat_workload_count;

// Sets the parameters, and the type and shape of each input. A convolution has as many filters as
// channels.
void karat_workload_describe(const karat_workload *work, karat_call *call);

// Writes ordinary values into the inputs, whose memory must be whole 64-bit words.
void karat_workload_fill(const karat_workload *work, karat_call *call);

#endif  // KARAT_CONFORMANCE_NEON_WORKLOADS_H_
