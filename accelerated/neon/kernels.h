// The entry points of the families that only AArch64 has, for neon.c.
#ifndef KARAT_ACCELERATED_NEON_KERNELS_H_
#define KARAT_ACCELERATED_NEON_KERNELS_H_

#include "accelerated/cpu/table.h"

karat_status karat_neon_philox_block(karat_call *call);
karat_status karat_neon_fill(karat_call *call);

karat_status karat_neon_slice(karat_call *call);

karat_status karat_neon_validate(karat_call *call);
karat_status karat_neon_to_dense(karat_call *call);
karat_status karat_neon_reorder(karat_call *call);

karat_status karat_neon_winograd_input(karat_call *call);
karat_status karat_neon_winograd_filter(karat_call *call);
karat_status karat_neon_winograd_output(karat_call *call);
karat_status karat_neon_convolve(karat_call *call);
size_t karat_neon_convolve_scratch(const karat_call *call);

// The families of accelerated/cpu: for any CPU, and for one that has SDOT.
extern const karat_cpu_kernel karat_neon_table_neon[KARAT_OP_COUNT],
    karat_neon_table_dotprod[KARAT_OP_COUNT];

#endif  // KARAT_ACCELERATED_NEON_KERNELS_H_
