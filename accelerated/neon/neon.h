// Karat's NEON kernels, for AArch64. Each takes a call that karat_plan() has accepted.
#ifndef KARAT_ACCELERATED_NEON_NEON_H_
#define KARAT_ACCELERATED_NEON_NEON_H_

#include "karat/port.h"

#ifdef __cplusplus
extern "C" {
#endif

// max_pool2d or avg_pool2d, in every type and layout.
karat_status karat_neon_pool(karat_call *call);

#ifdef __cplusplus
}
#endif

#endif  // KARAT_ACCELERATED_NEON_NEON_H_
