// Karat's OpenCL 1.2 kernels, on one device and from one thread. A tensor is a cl_mem in `buffer`,
// and a byte `offset`. docs/ports.md has an example.
#ifndef KARAT_ACCELERATED_OPENCL_OPENCL_H_
#define KARAT_ACCELERATED_OPENCL_OPENCL_H_

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include "karat/ops.h"

#ifdef __cplusplus
extern "C" {
#endif

// Devices.

typedef struct karat_opencl_device {
  cl_device_id id;
  char name[KARAT_TEXT_SIZE];  // With its platform's.
  bool gpu;
  bool f64;             // Without it, fills of f64 are unsupported.
  bool f32_subnormals;  // Without them, so is most floating-point arithmetic.
  bool f16;             // cl_khr_fp16, with rounding to nearest. Without it, half is emulated.
  const char *unfit;    // Why the device cannot be opened, or NULL.
  // cl_khr_integer_dot_product in OpenCL 3, and cl_arm_integer_dot_product_int8, for sums of i8.
  bool khr_dot_product, arm_dot_product;
} karat_opencl_device;

typedef struct karat_opencl_devices {
  size_t count;
  karat_opencl_device *at;     // For the caller to free().
  char note[KARAT_TEXT_SIZE];  // Why there are none.
} karat_opencl_devices;

// The devices of every platform, in the loader's order. A driver that fails is passed over, with a
// line on standard error. If no device is left, the status is not KARAT_OK.
karat_status karat_opencl_list(karat_opencl_devices *devices);

// Each of these three closes the device that was open, and on failure says why in `device->note`.

// Takes the first GPU, or else the first device of any kind.
karat_status karat_opencl_open(karat_device *device);
// Takes the device with this number in the list, or the first with this text in its name, in either
// case. NULL and "" are no choice.
karat_status karat_opencl_open_choice(const char *choice, karat_device *device);
// Works in the application's own queue, which must be in order, and so in its context.
karat_status karat_opencl_open_queue(cl_command_queue queue, karat_device *device);

void karat_opencl_close(void);

// Those of the open device, or NULL. They are not retained for the caller.
cl_context karat_opencl_context(void);
cl_command_queue karat_opencl_queue(void);

// Buffers of the open device. A failure prints its reason on standard error.
extern const karat_memory karat_opencl_memory;

// Calls, after karat_plan().

// How many bytes `call->scratch` should have: a tensor of KARAT_U8, at a multiple of 64 bytes.
// winograd_conv2d also runs with less, down to the transformed filters and one tile. Attention asks
// for at most 1 MiB, or as much as its keys and values take.
size_t karat_opencl_scratch_bytes(const karat_call *call);

// Runs any operation, and waits for the result. An optional output is written if it has a buffer,
// and a slice is copied even where it could be a view. Any status but KARAT_OK comes with a `note`.
//
// The output of a norm, a softmax, an activation or a rope may be the very memory of its input. The
// elements of `positions`, `key_lengths`, `query_starts` and `page_table` are not checked.
//
// The first call of a family and type builds its kernels. A failed build prints its log on standard
// error.
karat_status karat_opencl_run(karat_call *call);

// The same for the Winograd operations, in either version of the input and output transforms. Both
// give the same bits. A work item takes four channels of a whole tile, as in karat_opencl_run(), or
// of one row of it: that is less work in all, or more of it at once.
karat_status karat_opencl_winograd_by_tile(karat_call *call);
karat_status karat_opencl_winograd_by_row(karat_call *call);

#ifdef __cplusplus
}
#endif

#endif  // KARAT_ACCELERATED_OPENCL_OPENCL_H_
