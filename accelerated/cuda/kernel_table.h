// What the real and the simulated port both declare.
#ifndef KARAT_ACCELERATED_CUDA_KERNEL_TABLE_H_
#define KARAT_ACCELERATED_CUDA_KERNEL_TABLE_H_

#include "accelerated/cuda/cuda.h"
#include "karat/ops.h"

// The initialiser of their kernels, which run through this function.
// clang-format off
#define KARAT_CUDA_KERNEL(op, function) op, KARAT_EXACT, .plan = karat_plan, .run = (function)
#define KARAT_CUDA_INVARIANT(op, function) KARAT_CUDA_KERNEL(op, function), .batch_invariant = true
#define KARAT_CUDA_KERNELS(run) {                                                                 \
    {KARAT_CUDA_KERNEL(KARAT_PHILOX_BLOCK, run)},                                                 \
    {KARAT_CUDA_KERNEL(KARAT_RANDOM_BITS, run), .optional_outputs = true},                        \
    {KARAT_CUDA_KERNEL(KARAT_RANDOM_INT, run), .optional_outputs = true},                         \
    {KARAT_CUDA_KERNEL(KARAT_RANDOM_UNIFORM, run), .optional_outputs = true},                     \
    {KARAT_CUDA_KERNEL(KARAT_RANDOM_NORMAL, run), .optional_outputs = true},                      \
    {KARAT_CUDA_KERNEL(KARAT_RANDOM_TRUNCATED_NORMAL, run), .optional_outputs = true},            \
    {KARAT_CUDA_KERNEL(KARAT_SLICE, run)},                                                        \
    {KARAT_CUDA_KERNEL(KARAT_STRIDED_SLICE, run)},                                                \
    {KARAT_CUDA_KERNEL(KARAT_SPARSE_VALIDATE, run), .scratch_bytes = karat_cuda_scratch_bytes},   \
    {KARAT_CUDA_KERNEL(KARAT_SPARSE_TO_DENSE, run), .scratch_bytes = karat_cuda_scratch_bytes},   \
    {KARAT_CUDA_KERNEL(KARAT_SPARSE_REORDER, run), .scratch_bytes = karat_cuda_scratch_bytes},    \
    {KARAT_CUDA_KERNEL(KARAT_MAX_POOL2D, run), .optional_outputs = true},                         \
    {KARAT_CUDA_KERNEL(KARAT_AVG_POOL2D, run)},                                                   \
    {KARAT_CUDA_KERNEL(KARAT_WINOGRAD_INPUT, run)},                                               \
    {KARAT_CUDA_KERNEL(KARAT_WINOGRAD_FILTER, run)},                                              \
    {KARAT_CUDA_KERNEL(KARAT_WINOGRAD_OUTPUT, run)},                                              \
    {KARAT_CUDA_KERNEL(KARAT_WINOGRAD_CONV2D, run), .scratch_bytes = karat_cuda_scratch_bytes},   \
    {KARAT_CUDA_INVARIANT(KARAT_RMS_NORM, run), .in_place = true},                                \
    {KARAT_CUDA_INVARIANT(KARAT_LAYER_NORM, run), .in_place = true},                              \
    {KARAT_CUDA_INVARIANT(KARAT_SOFTMAX, run), .in_place = true},                                 \
    {KARAT_CUDA_KERNEL(KARAT_ACTIVATION, run), .in_place = true},                                 \
    {KARAT_CUDA_KERNEL(KARAT_ROPE, run), .in_place = true},                                       \
    {KARAT_CUDA_KERNEL(KARAT_CAST, run)},                                                         \
    {KARAT_CUDA_KERNEL(KARAT_QUANTIZE, run)},                                                     \
    {KARAT_CUDA_KERNEL(KARAT_DEQUANTIZE, run)},                                                   \
    {KARAT_CUDA_INVARIANT(KARAT_MATMUL, run)},                                                    \
    {KARAT_CUDA_INVARIANT(KARAT_QUANTIZED_MATMUL, run)},                                          \
    {KARAT_CUDA_INVARIANT(KARAT_CONV2D, run), .scratch_bytes = karat_cuda_scratch_bytes},         \
    {KARAT_CUDA_INVARIANT(KARAT_QUANTIZED_CONV2D, run), .scratch_bytes = karat_cuda_scratch_bytes},\
    {KARAT_CUDA_INVARIANT(KARAT_ATTENTION, run), .scratch_bytes = karat_cuda_scratch_bytes,       \
     .optional_outputs = true},                                                                   \
    {KARAT_CUDA_INVARIANT(KARAT_PAGED_ATTENTION, run), .scratch_bytes = karat_cuda_scratch_bytes, \
     .optional_outputs = true},                                                                   \
  }
// clang-format on

#endif  // KARAT_ACCELERATED_CUDA_KERNEL_TABLE_H_
