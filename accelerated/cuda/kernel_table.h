// What the real and the simulated port both declare.
#ifndef KARAT_ACCELERATED_CUDA_KERNEL_TABLE_H_
#define KARAT_ACCELERATED_CUDA_KERNEL_TABLE_H_

#include "accelerated/cuda/cuda.h"
#include "karat/ops.h"

static inline void karat_cuda_list_kernels(karat_kernel kernels[KARAT_OP_COUNT],
                                           karat_status (*run)(karat_call *call)) {
  for (karat_op op = 0; op < KARAT_OP_COUNT; op++) {
    const bool has_scratch =
        karat_ops[op].family == KARAT_FAMILY_SPARSE || op == KARAT_WINOGRAD_CONV2D;
    kernels[op] = (karat_kernel){
        .op = op,
        .level = KARAT_EXACT,
        .plan = karat_plan,
        .run = run,
        .scratch_bytes = has_scratch ? karat_cuda_scratch_bytes : NULL,
        .optional_outputs = karat_ops[op].output_count > karat_ops[op].required_outputs};
  }
}

#endif  // KARAT_ACCELERATED_CUDA_KERNEL_TABLE_H_
