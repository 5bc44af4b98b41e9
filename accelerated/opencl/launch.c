#include "accelerated/opencl/launch.h"

#include "accelerated/opencl/device.h"
#include "accelerated/opencl/program.h"
#include "accelerated/opencl/status.h"
#include "reference/plan.h"

enum { ITEMS, ARGUMENTS, FIRST_TENSOR };

static bool set_arguments(const karat_built_kernel *built, const karat_launch *launch, char *note) {
  if (!KARAT_CL(note, clSetKernelArg, built->kernel, ARGUMENTS, launch->arguments_size,
                launch->arguments)) {
    return false;
  }
  const karat_address *tensor = launch->tensors;
  for (cl_uint i = FIRST_TENSOR; i < built->argument_count; i += 2, tensor++) {
    if (!KARAT_CL(note, clSetKernelArg, built->kernel, i, sizeof(cl_mem), &tensor->buffer) ||
        !KARAT_CL(note, clSetKernelArg, built->kernel, i + 1, sizeof(cl_ulong), &tensor->offset)) {
      return false;
    }
  }
  return true;
}

bool karat_opencl_enqueue(karat_call *call, karat_launch launch) {
  if (launch.items.first == launch.items.end) return true;
  const karat_built_kernel *built = karat_opencl_kernel(call, launch.kernel);
  if (!built || !set_arguments(built, &launch, call->note)) return false;
  if (launch.whole_groups && built->group_size < KARAT_GROUP_SIZE) {
    karat_refuse(call, KARAT_FAILED,
                 "%s needs work groups of %d items, and the device allows fewer", launch.kernel,
                 KARAT_GROUP_SIZE);
    return false;
  }

  // Drivers may count a launch's items, and its global offset, in 32 bits.
  const int64_t most = karat_opencl_items_per_launch();
  for (karat_items part = launch.items; part.first < launch.items.end; part.first = part.end) {
    part.end = launch.items.end - part.first > most ? part.first + most : launch.items.end;
    const size_t group = built->group_size;
    const size_t total = ((size_t)(part.end - part.first) + group - 1) / group * group;
    if (!KARAT_CL(call->note, clSetKernelArg, built->kernel, ITEMS, sizeof part, &part) ||
        !KARAT_CL(call->note, clEnqueueNDRangeKernel, karat_opencl_queue(), built->kernel, 1, NULL,
                  &total, &group, 0, NULL, NULL)) {
      return false;
    }
  }
  return true;
}

karat_status karat_opencl_enqueue_only(karat_call *call, const char *path, karat_launch launch) {
  call->path = path;
  return karat_opencl_enqueue(call, launch) ? KARAT_OK : KARAT_FAILED;
}
