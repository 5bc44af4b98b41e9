// What `karat bench` times (docs/performance.md).
#ifndef KARAT_CONFORMANCE_BENCH_WORKLOADS_H_
#define KARAT_CONFORMANCE_BENCH_WORKLOADS_H_

#include "conformance/cases/case.h"

// Of karat_case. An id is OP/TYPE/WHAT/SIZE. If `calls` is not NULL, they are those calls instead.
GArray *karat_list_benchmarks(const GArray *calls);

#endif  // KARAT_CONFORMANCE_BENCH_WORKLOADS_H_
