// The ports `opencl` and `opencl-rows`: one for each version of the Winograd transforms, so that
// each version meets every case.
#include <stdlib.h>

#include "accelerated/opencl/opencl.h"

#ifdef KARAT_OPENCL_ROWS
#define NAME "opencl-rows"
#define RUN karat_opencl_winograd_by_row
#else
#define NAME "opencl"
#define RUN karat_opencl_run
#endif

#define EXACT(operation) .op = (operation), .level = KARAT_EXACT, .plan = karat_plan, .run = RUN
#define INVARIANT(operation) EXACT(operation), .batch_invariant = true

static const karat_kernel kernels[] = {
#ifndef KARAT_OPENCL_ROWS
    {EXACT(KARAT_PHILOX_BLOCK)},
    {EXACT(KARAT_RANDOM_BITS), .optional_outputs = true},
    {EXACT(KARAT_RANDOM_INT), .optional_outputs = true},
    {EXACT(KARAT_RANDOM_UNIFORM), .optional_outputs = true},
    {EXACT(KARAT_RANDOM_NORMAL), .optional_outputs = true},
    {EXACT(KARAT_RANDOM_TRUNCATED_NORMAL), .optional_outputs = true},
    {EXACT(KARAT_SLICE)},
    {EXACT(KARAT_STRIDED_SLICE)},
    {EXACT(KARAT_SPARSE_VALIDATE)},
    {EXACT(KARAT_SPARSE_TO_DENSE), .scratch_bytes = karat_opencl_scratch_bytes},
    {EXACT(KARAT_SPARSE_REORDER), .scratch_bytes = karat_opencl_scratch_bytes},
    {EXACT(KARAT_MAX_POOL2D), .optional_outputs = true},
    {EXACT(KARAT_AVG_POOL2D)},
    {INVARIANT(KARAT_RMS_NORM), .in_place = true},
    {INVARIANT(KARAT_LAYER_NORM), .in_place = true},
    {INVARIANT(KARAT_SOFTMAX), .in_place = true},
    {EXACT(KARAT_ACTIVATION), .in_place = true},
    {EXACT(KARAT_ROPE), .in_place = true},
    {EXACT(KARAT_CAST)},
    {EXACT(KARAT_QUANTIZE)},
    {EXACT(KARAT_DEQUANTIZE)},
    {INVARIANT(KARAT_MATMUL)},
    {INVARIANT(KARAT_QUANTIZED_MATMUL)},
    {INVARIANT(KARAT_CONV2D)},
    {INVARIANT(KARAT_QUANTIZED_CONV2D)},
    {INVARIANT(KARAT_ATTENTION), .scratch_bytes = karat_opencl_scratch_bytes,
     .optional_outputs = true},
    {INVARIANT(KARAT_PAGED_ATTENTION), .scratch_bytes = karat_opencl_scratch_bytes,
     .optional_outputs = true},
#endif
    {EXACT(KARAT_WINOGRAD_INPUT)},
    {EXACT(KARAT_WINOGRAD_FILTER)},
    {EXACT(KARAT_WINOGRAD_OUTPUT)},
    {EXACT(KARAT_WINOGRAD_CONV2D), .scratch_bytes = karat_opencl_scratch_bytes},
};

static karat_status open_device(karat_device *device) {
  const char *choice = getenv("KARAT_OPENCL_DEVICE");
  // PoCL's usual device hands every command to another thread, and most cases are so small that
  // this takes most of the time of a run. Its `basic` device runs them in the caller.
  if (!choice || !choice[0]) (void)setenv("POCL_DEVICES", "basic", false);
  return karat_opencl_open_choice(choice, device);
}

static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = NAME, .open = open_device,
                                .close = karat_opencl_close, .memory = &karat_opencl_memory};

const karat_port *karat_get_port(void) { return &port; }
