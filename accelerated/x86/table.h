// The kernels of one instruction set, by operation.
#ifndef KARAT_ACCELERATED_X86_TABLE_H_
#define KARAT_ACCELERATED_X86_TABLE_H_

#include "accelerated/cpu/table.h"

extern const karat_cpu_kernel karat_x86_table_avx2[KARAT_OP_COUNT],
    karat_x86_table_avx512[KARAT_OP_COUNT];

// Products and convolutions of integers, for AVX-512 with VNNI.
extern const karat_cpu_kernel karat_x86_matmul_vnni, karat_x86_conv2d_vnni;

#endif  // KARAT_ACCELERATED_X86_TABLE_H_
