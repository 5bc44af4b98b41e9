// Karat's OpenCL 1.2 kernels, on one device and from one thread. A tensor is a cl_mem in `buffer`,
// and a byte `offset`.
#ifndef KARAT_ACCELERATED_OPENCL_OPENCL_H_
#define KARAT_ACCELERATED_OPENCL_OPENCL_H_

#include "karat/port.h"

#ifdef __cplusplus
extern "C" {
#endif

// Takes the first GPU, or else the first device of any kind.
karat_status karat_opencl_open(karat_device *device);
void karat_opencl_close(void);
extern const karat_memory karat_opencl_memory;

// winograd_input or winograd_output, after karat_plan(). Both versions give the same bits, and wait
// for the result. A work item takes four channels of a whole tile, or of one row of it: that is
// less work in all, or more of it at once.
karat_status karat_opencl_winograd_by_tile(karat_call *call);
karat_status karat_opencl_winograd_by_row(karat_call *call);

#ifdef __cplusplus
}
#endif

#endif  // KARAT_ACCELERATED_OPENCL_OPENCL_H_
