// Builds the kernels on first use, and keeps them until the device is closed.
#ifndef KARAT_ACCELERATED_OPENCL_PROGRAM_H_
#define KARAT_ACCELERATED_OPENCL_PROGRAM_H_

#include "accelerated/opencl/kernels/arguments.h"
#include "accelerated/opencl/opencl.h"

typedef struct karat_built_kernel {
  const char *name;
  cl_kernel kernel;
  cl_uint argument_count;
  size_t group_size;
} karat_built_kernel;

// A kernel of the program for the call's family and type. NULL leaves the reason in the call's
// note, and the log of a failed build on standard error. `name` must outlive the device.
const karat_built_kernel *karat_opencl_kernel(karat_call *call, const char *name);

// Whether the program that this call used computes in the device's own half.
bool karat_opencl_used_native_half(const karat_call *call);

void karat_opencl_release_programs(void);

#endif  // KARAT_ACCELERATED_OPENCL_PROGRAM_H_
