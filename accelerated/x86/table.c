#include "accelerated/cpu/kernels.h"
#include "accelerated/shared/row_sort.h"
#include "accelerated/x86/kernels.h"

const karat_cpu_kernel ISA(karat_x86_table)[KARAT_OP_COUNT] = {
    [KARAT_PHILOX_BLOCK] = {.run = ISA(karat_x86_philox_block)},
    [KARAT_RANDOM_BITS] = {.run = ISA(karat_x86_fill)},
    [KARAT_RANDOM_INT] = {.run = ISA(karat_x86_fill)},
    [KARAT_RANDOM_UNIFORM] = {.run = ISA(karat_x86_fill)},
    [KARAT_RANDOM_NORMAL] = {.run = ISA(karat_x86_fill)},
    [KARAT_RANDOM_TRUNCATED_NORMAL] = {.run = ISA(karat_x86_fill)},
    [KARAT_SLICE] = {.run = ISA(karat_x86_slice)},
    [KARAT_STRIDED_SLICE] = {.run = ISA(karat_x86_slice)},
    [KARAT_SPARSE_VALIDATE] = {.run = ISA(karat_x86_validate)},
    [KARAT_SPARSE_TO_DENSE] = {.run = ISA(karat_x86_to_dense)},
    [KARAT_SPARSE_REORDER] = {.run = ISA(karat_x86_reorder),
                              .scratch_bytes = karat_sort_scratch_bytes},
    [KARAT_MAX_POOL2D] = {.run = ISA(karat_x86_pool)},
    [KARAT_AVG_POOL2D] = {.run = ISA(karat_x86_pool)},
    [KARAT_WINOGRAD_INPUT] = {.run = ISA(karat_x86_transform)},
    [KARAT_WINOGRAD_FILTER] = {.run = ISA(karat_x86_transform)},
    [KARAT_WINOGRAD_OUTPUT] = {.run = ISA(karat_x86_transform)},
    [KARAT_WINOGRAD_CONV2D] = {.run = ISA(karat_x86_convolve),
                               .scratch_bytes = ISA(karat_x86_convolve_scratch),
                               .prepare = ISA(karat_x86_pack_filters)},
    KARAT_CPU_KERNELS,
};
