// Stands between the library and the real OpenCL driver, through the linker's --wrap. It passes
// every call on, unless one of these variables is set:
//
//   MOCK_FAIL=FUNCTION, MOCK_ERROR=NUMBER   every call of the function gives this error
//   MOCK_DEVICE=WORDS                       the device seems to be as mock_device.c describes
//   MOCK_FIND=TEXT, MOCK_REPLACE=TEXT       the kernels' source is changed
//   MOCK_LAUNCHES=FILE                      gets the name of each kernel that is launched
#ifndef KARAT_CONFORMANCE_OPENCL_MOCK_H_
#define KARAT_CONFORMANCE_OPENCL_MOCK_H_

#include "accelerated/opencl/opencl.h"

// Makes one call run out of resources: the one after this many others. None, if that is negative.
void karat_mock_fail_after(int calls);
// The function of that call, or NULL if it has not come yet.
const char *karat_mock_failed(void);

// Between the mock's files.

// The error that this call is to give instead of running, or CL_SUCCESS.
cl_int karat_mock_error(const char *function);

// The build options of the device that MOCK_DEVICE describes, until the next call.
const char *karat_mock_build_options(const char *options);

// Declares real_NAME, and wrap_NAME, which the library gets when it calls NAME.
#define KARAT_WRAP(name)                                 \
  __typeof__(name) real_##name __asm__("__real_" #name); \
  __typeof__(name) wrap_##name __asm__("__wrap_" #name)

#endif  // KARAT_CONFORMANCE_OPENCL_MOCK_H_
