// Puts kernels on the queue.
#ifndef KARAT_ACCELERATED_OPENCL_LAUNCH_H_
#define KARAT_ACCELERATED_OPENCL_LAUNCH_H_

#include "accelerated/opencl/kernels/arguments.h"
#include "accelerated/opencl/opencl.h"

// TENSOR() of kernels/common.cl.
typedef struct karat_address {
  cl_mem buffer;
  cl_ulong offset;
} karat_address;

static inline karat_address karat_address_in(const karat_tensor *tensor, int64_t bytes) {
  return (karat_address){tensor->buffer, tensor->buffer ? tensor->offset + (cl_ulong)bytes : 0};
}

static inline karat_address karat_address_of(const karat_tensor *tensor) {
  return karat_address_in(tensor, 0);
}

// Null for an optional input that the call leaves out.
static inline karat_address karat_input_address(const karat_call *call, int input) {
  return karat_has_input(call, input) ? karat_address_of(karat_input(call, input))
                                      : (karat_address){0};
}

// A divisor of 0 belongs to a launch without work items.
static inline karat_divisor karat_divisor_of(uint64_t value) {
  return (karat_divisor){value, value ? UINT64_MAX / value : 0};
}

typedef struct karat_launch {
  const char *kernel;
  const void *arguments;
  size_t arguments_size;
  karat_address tensors[11];  // The kernel takes as many as it has.
  karat_items items;
  bool whole_groups;  // WHOLE_GROUPS of kernels/common.cl.
} karat_launch;

#define KARAT_ARGUMENTS(variable) .arguments = &(variable), .arguments_size = sizeof(variable)

// Takes any number of work items, none too, and does not wait. False leaves the reason in the
// call's note.
bool karat_opencl_enqueue(karat_call *call, karat_launch launch);

// The same for a call that has no other launch, and takes this path.
karat_status karat_opencl_enqueue_only(karat_call *call, const char *path, karat_launch launch);

#endif  // KARAT_ACCELERATED_OPENCL_LAUNCH_H_
