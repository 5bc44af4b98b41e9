// Karat's NEON kernels: every operation on AArch64, and pooling on ARMv7. docs/ports.md has an
// example. They expect the default floating-point mode. They use the calling thread, allocate
// nothing and keep no state, unless `threads` is above 1 in a large call of a kernel of
// accelerated/cpu. That starts threads, which then wait for later calls.
#ifndef KARAT_ACCELERATED_NEON_NEON_H_
#define KARAT_ACCELERATED_NEON_NEON_H_

#include "karat/ops.h"

#ifdef __cplusplus
extern "C" {
#endif

// Each function takes a call that karat_plan() has accepted.

// How many bytes `call->scratch.data` must point at, aligned to 64. Only sparse_reorder, the
// products, the convolutions and attention need any.
size_t karat_neon_scratch_bytes(const karat_call *call);

// Writes the outputs and names the kernel in `call->path`, or returns the spec's error. An optional
// output, or a slice that could be a view, is written if its `data` is not NULL. Returns
// KARAT_FAILED if scratch is needed and NULL, and on ARMv7 KARAT_UNSUPPORTED for all but pooling.
karat_status karat_neon_run(karat_call *call);

// The same for max_pool2d or avg_pool2d, without linking the other families.
karat_status karat_neon_pool(karat_call *call);

#ifdef __cplusplus
}
#endif

#endif  // KARAT_ACCELERATED_NEON_NEON_H_
