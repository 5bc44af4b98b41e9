// cl_khr_fp16 does not promise subnormals, and a device that keeps them need not say so: Intel's
// CPU driver does not. So the flag is not asked, and the arithmetic is tried.
#include "accelerated/opencl/probe.h"

#include <string.h>

#include "accelerated/opencl/status.h"

// The lanes of 0.5 * b + c have a subnormal product, subnormal operands whose result would differ
// if it were fused, a subnormal difference, and a tie.
enum { OPERANDS = 3 };
static const cl_half operands[OPERANDS][4] = {{0x3800, 0x3800, 0x3800, 0x3800},
                                              {0x0400, 0x0003, 0x0801, 0x4000},
                                              {0x0000, 0x0001, 0x8400, 0x1000}};
static const cl_half expected[4] = {0x0200, 0x0003, 0x0001, 0x3c00};

bool karat_opencl_probe_half(const karat_built_kernel *probe, bool *sound, char *note) {
  cl_half packs[OPERANDS + KARAT_GROUP_SIZE][4] = {{0}};
  memcpy(packs, operands, sizeof operands);
  cl_int error = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(karat_opencl_context(), CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                 sizeof packs, packs, &error);
  if (!karat_opencl_check(note, "clCreateBuffer", error)) return false;

  // A whole work group, which a CPU runs with the same vector instructions as the real kernels.
  cl_command_queue queue = karat_opencl_queue();
  const bool ran = KARAT_CL(note, clSetKernelArg, probe->kernel, 0, sizeof(cl_mem), &buffer) &&
                   KARAT_CL(note, clEnqueueNDRangeKernel, queue, probe->kernel, 1, NULL,
                            &probe->group_size, &probe->group_size, 0, NULL, NULL) &&
                   KARAT_CL(note, clEnqueueReadBuffer, queue, buffer, CL_TRUE, 0, sizeof packs,
                            packs, 0, NULL, NULL);
  *sound = ran;
  for (size_t i = 0; i < probe->group_size; i++)
    *sound &= memcmp(packs[OPERANDS + i], expected, sizeof expected) == 0;
  return KARAT_CL(ran ? note : NULL, clReleaseMemObject, buffer) && ran;
}
