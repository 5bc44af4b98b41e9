// The macros that go in front of a program: its type, and the spec's constants.
#ifndef KARAT_ACCELERATED_OPENCL_PREAMBLE_H_
#define KARAT_ACCELERATED_OPENCL_PREAMBLE_H_

#include "karat/ops.h"

// For the caller to free(). NULL if there is no memory.
char *karat_opencl_preamble(karat_family family, karat_dtype dtype, bool native_half);

#endif  // KARAT_ACCELERATED_OPENCL_PREAMBLE_H_
