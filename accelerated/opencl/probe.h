// Tries a device's own half arithmetic.
#ifndef KARAT_ACCELERATED_OPENCL_PROBE_H_
#define KARAT_ACCELERATED_OPENCL_PROBE_H_

#include "accelerated/opencl/program.h"

// Runs probe_half of kernels/arithmetic.cl, and sets `sound` to whether it met GEN-1. False leaves
// in `note` why it could not run.
bool karat_opencl_probe_half(const karat_built_kernel *probe, bool *sound, char *note);

#endif  // KARAT_ACCELERATED_OPENCL_PROBE_H_
