// Calls on the open device, for the tests of the library.
#ifndef KARAT_CONFORMANCE_OPENCL_CALLS_H_
#define KARAT_CONFORMANCE_OPENCL_CALLS_H_

#include "accelerated/opencl/opencl.h"

// A small planned call, with buffers for its inputs, its required outputs and its scratch. The
// inputs' `data` holds their copy on the host. calls.c has one for some operations.
karat_call karat_sample_call(karat_op op);
// With this many times the entries, images, filters or sequences.
karat_call karat_scaled_call(karat_op op, int64_t scale);
void karat_sample_free(karat_call *call);

// Poisons the outputs, runs the call, and asserts that they then are the reference's.
void karat_assert_exact(karat_call *call, karat_status (*run)(karat_call *));

#endif  // KARAT_CONFORMANCE_OPENCL_CALLS_H_
