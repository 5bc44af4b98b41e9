#include "accelerated/opencl/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "accelerated/opencl/program.h"
#include "accelerated/opencl/status.h"
#include "accelerated/opencl/survey.h"

static struct {
  karat_opencl_device device;
  cl_uint compute_units;
  cl_context context;
  cl_command_queue queue;
} opened;

const karat_opencl_device *karat_opencl_opened(void) { return &opened.device; }
cl_context karat_opencl_context(void) { return opened.context; }
cl_command_queue karat_opencl_queue(void) { return opened.queue; }

// Enough to keep each compute unit busy for a while, and too few to wake a GPU's watchdog. A CPU's
// unit is one core, and its share is small enough for tests to reach a second launch.
int64_t karat_opencl_items_per_launch(void) {
  const int64_t units = opened.compute_units < 1024 ? opened.compute_units : 1024;
  return (units > 0 ? units : 1) << (opened.device.gpu ? 20 : 14);
}

void karat_opencl_close(void) {
  karat_opencl_release_programs();
  if (opened.queue) KARAT_CL(NULL, clReleaseCommandQueue, opened.queue);
  if (opened.context) KARAT_CL(NULL, clReleaseContext, opened.context);
  memset(&opened, 0, sizeof opened);
}

static bool adopt(const karat_opencl_device *chosen, karat_device *device) {
  opened.device = *chosen;
  memcpy(device->name, chosen->name, sizeof device->name);
  if (chosen->unfit) {
    (void)snprintf(device->note, sizeof device->note, "cannot use %.180s: %s", chosen->name,
                   chosen->unfit);
    return false;
  }
  return KARAT_CL(device->note, clGetDeviceInfo, chosen->id, CL_DEVICE_MAX_COMPUTE_UNITS,
                  sizeof opened.compute_units, &opened.compute_units, NULL);
}

static bool create_queue(char *note) {
  cl_int error = CL_SUCCESS;
  opened.context = clCreateContext(NULL, 1, &opened.device.id, NULL, NULL, &error);
  if (!karat_opencl_check(note, "clCreateContext", error)) return false;
  opened.queue = clCreateCommandQueue(opened.context, opened.device.id, 0, &error);
  return karat_opencl_check(note, "clCreateCommandQueue", error);
}

static karat_status conclude(bool ready) {
  if (ready) return KARAT_OK;
  const karat_status status = opened.device.unfit ? KARAT_UNSUPPORTED : KARAT_FAILED;
  karat_opencl_close();
  return status;
}

karat_status karat_opencl_open_choice(const char *choice, karat_device *device) {
  karat_opencl_close();
  karat_opencl_devices devices;
  karat_status status = karat_opencl_list(&devices);
  if (status != KARAT_OK) {
    memcpy(device->note, devices.note, sizeof device->note);
    return status;
  }
  const karat_opencl_device *chosen = karat_opencl_choose(&devices, choice, device->note);
  status =
      chosen ? conclude(adopt(chosen, device) && create_queue(device->note)) : KARAT_BAD_ARGUMENT;
  free(devices.at);
  return status;
}

karat_status karat_opencl_open(karat_device *device) {
  return karat_opencl_open_choice(NULL, device);
}

karat_status karat_opencl_open_queue(cl_command_queue queue, karat_device *device) {
  char *note = device->note;
  // It may be the open one, so it is retained first.
  const bool retained = KARAT_CL(note, clRetainCommandQueue, queue);
  karat_opencl_close();
  if (!retained) return KARAT_FAILED;
  opened.queue = queue;

  cl_context context = NULL;
  cl_device_id id = NULL;
  cl_command_queue_properties properties = 0;
  if (!KARAT_CL(note, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof properties,
                &properties, NULL) ||
      !KARAT_CL(note, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &id,
                NULL) ||
      !KARAT_CL(note, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context,
                NULL) ||
      !KARAT_CL(note, clRetainContext, context)) {
    return conclude(false);
  }
  opened.context = context;
  if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) {
    karat_opencl_close();
    (void)snprintf(note, KARAT_TEXT_SIZE, "the queue must run its commands in order");
    return KARAT_BAD_ARGUMENT;
  }
  karat_opencl_device described;
  return conclude(karat_opencl_describe(id, &described, note) && adopt(&described, device));
}

static void release(void *buffer) { KARAT_CL(NULL, clReleaseMemObject, buffer); }

// OpenCL has no empty buffers or transfers, but tensors may be empty.

static void *allocate(size_t bytes) {
  cl_int error = CL_SUCCESS;
  cl_mem buffer =
      clCreateBuffer(opened.context, CL_MEM_READ_WRITE, bytes ? bytes : 1, NULL, &error);
  if (!karat_opencl_check(NULL, "clCreateBuffer", error)) return NULL;
  // NVIDIA's driver takes the memory at a buffer's first use, and only then finds the device full.
  if (KARAT_CL(NULL, clEnqueueMigrateMemObjects, opened.queue, 1, &buffer,
               CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL))
    return buffer;
  release(buffer);
  return NULL;
}

// A blocking write promises only that `host` may be used again.
static bool upload(void *buffer, const void *host, size_t bytes) {
  return bytes == 0 || (KARAT_CL(NULL, clEnqueueWriteBuffer, opened.queue, buffer, CL_TRUE, 0,
                                 bytes, host, 0, NULL, NULL) &&
                        KARAT_CL(NULL, clFinish, opened.queue));
}

static bool download(void *host, void *buffer, size_t bytes) {
  return bytes == 0 || KARAT_CL(NULL, clEnqueueReadBuffer, opened.queue, buffer, CL_TRUE, 0, bytes,
                                host, 0, NULL, NULL);
}

const karat_memory karat_opencl_memory = {allocate, release, upload, download};
