// Turns the status of an OpenCL call into a message.
#ifndef KARAT_ACCELERATED_OPENCL_STATUS_H_
#define KARAT_ACCELERATED_OPENCL_STATUS_H_

#include "accelerated/opencl/opencl.h"

// Whether `error` is CL_SUCCESS. If not, the reason goes into `note`, which has KARAT_TEXT_SIZE
// bytes, or to standard error if that is NULL.
bool karat_opencl_check(char *note, const char *function, cl_int error);

// The same around a function that returns its status.
#define KARAT_CL(note, function, ...) karat_opencl_check(note, #function, function(__VA_ARGS__))

#endif  // KARAT_ACCELERATED_OPENCL_STATUS_H_
