#include "accelerated/cpu/kernels.h"
#include "accelerated/x86/table.h"

const karat_cpu_kernel karat_x86_matmul_vnni = {WITH_SCRATCH(karat_cpu_matmul)},
                       karat_x86_conv2d_vnni = {WITH_SCRATCH(karat_cpu_conv2d),
                                                ISA(karat_cpu_conv2d_prepare)};
