// The kernels of accelerated/cpu, in one instruction set.
#include "accelerated/cpu/kernels.h"
#include "accelerated/neon/kernels.h"

const karat_cpu_kernel ISA(karat_neon_table)[KARAT_OP_COUNT] = {KARAT_CPU_KERNELS};
