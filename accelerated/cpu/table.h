// A row of a port's table of kernels, and what a port declares about those of this folder.
#ifndef KARAT_ACCELERATED_CPU_TABLE_H_
#define KARAT_ACCELERATED_CPU_TABLE_H_

#include "karat/port.h"

typedef struct karat_cpu_kernel {
  karat_status (*run)(karat_call *call);
  size_t (*scratch_bytes)(const karat_call *call);  // May be NULL.
  void (*prepare)(const karat_call *call);          // May be NULL.
} karat_cpu_kernel;

// Rows of karat_kernel. EXACT(op) begins each.
// clang-format off
#define KARAT_CPU_DECLARATIONS(EXACT, scratch)                                                     \
  {EXACT(KARAT_RMS_NORM), .batch_invariant = true, .in_place = true},                              \
  {EXACT(KARAT_LAYER_NORM), .batch_invariant = true, .in_place = true},                            \
  {EXACT(KARAT_SOFTMAX), .batch_invariant = true, .in_place = true},                               \
  {EXACT(KARAT_ACTIVATION), .in_place = true},                                                     \
  {EXACT(KARAT_ROPE), .in_place = true},                                                           \
  {EXACT(KARAT_CAST)},                                                                             \
  {EXACT(KARAT_QUANTIZE)},                                                                         \
  {EXACT(KARAT_DEQUANTIZE)},                                                                       \
  {EXACT(KARAT_MATMUL), .batch_invariant = true, .scratch_bytes = (scratch)},                      \
  {EXACT(KARAT_QUANTIZED_MATMUL), .batch_invariant = true, .scratch_bytes = (scratch)},            \
  {EXACT(KARAT_CONV2D), .batch_invariant = true, .scratch_bytes = (scratch)},                      \
  {EXACT(KARAT_QUANTIZED_CONV2D), .batch_invariant = true, .scratch_bytes = (scratch)},            \
  {EXACT(KARAT_ATTENTION), .batch_invariant = true, .scratch_bytes = (scratch),                    \
   .optional_outputs = true},                                                                      \
  {EXACT(KARAT_PAGED_ATTENTION), .batch_invariant = true, .scratch_bytes = (scratch),              \
   .optional_outputs = true}
// clang-format on

#endif  // KARAT_ACCELERATED_CPU_TABLE_H_
