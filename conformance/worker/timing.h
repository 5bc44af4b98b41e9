// The worker's part of `karat bench`.
#ifndef KARAT_CONFORMANCE_WORKER_TIMING_H_
#define KARAT_CONFORMANCE_WORKER_TIMING_H_

#include "conformance/wire/messages.h"

void karat_stage_for_timing(const karat_kernel *kernel, const karat_memory *memory,
                            const karat_request *request);

// Runs the round, and answers the driver.
void karat_time_round(karat_timed_round *round);

#endif  // KARAT_CONFORMANCE_WORKER_TIMING_H_
