// The open device, for the kernels' host code.
#ifndef KARAT_ACCELERATED_OPENCL_DEVICE_H_
#define KARAT_ACCELERATED_OPENCL_DEVICE_H_

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "karat/port.h"

// Programs are built on first use, and kept until the device is closed.
typedef enum karat_program {
  KARAT_WINOGRAD_F32,
  KARAT_WINOGRAD_F16,
  KARAT_PROGRAM_COUNT
} karat_program;

bool karat_opencl_keeps_subnormals(void);
bool karat_opencl_has_program(karat_program program);

// A failed build prints its log on standard error.
karat_status karat_opencl_build(karat_call *call, karat_program program, const char *preamble,
                                const char *source);

typedef struct karat_argument {
  size_t size;
  const void *value;
} karat_argument;

// Runs at least this many work items in one dimension, and waits for them.
karat_status karat_opencl_launch(karat_call *call, karat_program program, const char *name,
                                 const karat_argument *arguments, cl_uint argument_count,
                                 size_t items);

#endif  // KARAT_ACCELERATED_OPENCL_DEVICE_H_
