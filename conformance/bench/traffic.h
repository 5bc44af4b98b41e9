// The bytes that a call must move.
#ifndef KARAT_CONFORMANCE_BENCH_TRAFFIC_H_
#define KARAT_CONFORMANCE_BENCH_TRAFFIC_H_

#include "karat/ops.h"

// What a perfect kernel reads and writes, for a planned call. A fill reads nothing to speak of.
size_t karat_bytes_read(const karat_call *call);
size_t karat_bytes_written(const karat_call *call);

static inline size_t karat_bytes_moved(const karat_call *call) {
  return karat_bytes_read(call) + karat_bytes_written(call);
}

#endif  // KARAT_CONFORMANCE_BENCH_TRAFFIC_H_
