#include "accelerated/opencl/status.h"

#include <stdio.h>

// Those that a correct program can meet.
static const char *meaning_of(cl_int error) {
  switch (error) {
    case CL_OUT_OF_HOST_MEMORY:
      return "the host is out of memory";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
      return "the device is out of memory";
    case CL_OUT_OF_RESOURCES:
      return "the device is out of memory or other resources";
    case CL_INVALID_BUFFER_SIZE:
      return "the device has no memory for a buffer of this size";
    case CL_DEVICE_NOT_AVAILABLE:
      return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE:
      return "the driver has no compiler";
    case CL_BUILD_PROGRAM_FAILURE:
      return "the kernels do not build";
    default:
      return "the call failed";
  }
}

bool karat_opencl_check(char *note, const char *function, cl_int error) {
  if (error == CL_SUCCESS) return true;
  char line[KARAT_TEXT_SIZE];
  (void)snprintf(note ? note : line, KARAT_TEXT_SIZE, "%s: %s (OpenCL error %d)", function,
                 meaning_of(error), error);
  if (!note) (void)fprintf(stderr, "%s\n", line);
  return false;
}
