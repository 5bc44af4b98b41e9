// The open device, for the kernels' host code.
#ifndef KARAT_ACCELERATED_OPENCL_DEVICE_H_
#define KARAT_ACCELERATED_OPENCL_DEVICE_H_

#include "accelerated/opencl/opencl.h"

const karat_opencl_device *karat_opencl_opened(void);

// The most work items of one launch: a whole number of work groups, and less than 2^31.
int64_t karat_opencl_items_per_launch(void);

#endif  // KARAT_ACCELERATED_OPENCL_DEVICE_H_
