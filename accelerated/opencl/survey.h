// Finds the devices, and what each can do.
#ifndef KARAT_ACCELERATED_OPENCL_SURVEY_H_
#define KARAT_ACCELERATED_OPENCL_SURVEY_H_

#include "accelerated/opencl/opencl.h"

// If not, the reason is in `note`.
bool karat_opencl_describe(cl_device_id id, karat_opencl_device *device, char *note);

// From a list that is not empty, as karat_opencl_open_choice() documents. If none matches, `note`
// names those that exist.
const karat_opencl_device *karat_opencl_choose(const karat_opencl_devices *devices,
                                               const char *choice, char *note);

#endif  // KARAT_ACCELERATED_OPENCL_SURVEY_H_
