// Whole layers of real models, in the types that CPUs run them in. They are timed, and are no
// cases.
#ifndef KARAT_CONFORMANCE_BENCH_MODELS_H_
#define KARAT_CONFORMANCE_BENCH_MODELS_H_

#include "conformance/generator/workloads.h"

// Those of the family that `all` has now.
void karat_add_model_workloads(karat_workloads *all);

#endif  // KARAT_CONFORMANCE_BENCH_MODELS_H_
