// Calls that fail.
#include "conformance/opencl/mock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int calls_left = -1;
static const char *failed;

void karat_mock_fail_after(int calls) {
  calls_left = calls;
  failed = NULL;
}

const char *karat_mock_failed(void) { return failed; }

cl_int karat_mock_error(const char *function) {
  if (calls_left >= 0 && calls_left-- == 0) {
    failed = function;
    return CL_OUT_OF_RESOURCES;
  }
  const char *failing = getenv("MOCK_FAIL"), *error = getenv("MOCK_ERROR");
  return failing && error && strcmp(failing, function) == 0 ? (cl_int)strtol(error, NULL, 10)
                                                            : CL_SUCCESS;
}

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and lists.
#define RETURNS_STATUS(name, parameters, arguments) \
  KARAT_WRAP(name);                                 \
  cl_int wrap_##name parameters {                   \
    const cl_int error = karat_mock_error(#name);   \
    return error ? error : real_##name arguments;   \
  }
#define RETURNS_OBJECT(type, name, parameters, arguments) \
  KARAT_WRAP(name);                                       \
  type wrap_##name parameters {                           \
    const cl_int failure = karat_mock_error(#name);       \
    if (failure) *error = failure;                        \
    return failure ? NULL : real_##name arguments;        \
  }
#define TAKES_OBJECT(name, type) RETURNS_STATUS(name, (type object), (object))
#define QUERIES(name, type)                                                                   \
  RETURNS_STATUS(name, (type object, cl_uint what, size_t size, void *value, size_t *needed), \
                 (object, what, size, value, needed))
#define QUERIES_ON_DEVICE(name, type)                                                         \
  RETURNS_STATUS(                                                                             \
      name,                                                                                   \
      (type object, cl_device_id id, cl_uint what, size_t size, void *value, size_t *needed), \
      (object, id, what, size, value, needed))
#define TRANSFERS(name, pointer)                                                            \
  RETURNS_STATUS(                                                                           \
      name,                                                                                 \
      (cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size, \
       pointer host, cl_uint count, const cl_event *after, cl_event *done),                 \
      (queue, buffer, blocking, offset, size, host, count, after, done))
// NOLINTEND(bugprone-macro-parentheses)

typedef void(CL_CALLBACK *context_callback)(const char *, const void *, size_t, void *);
typedef void(CL_CALLBACK *build_callback)(cl_program, void *);

// clang-format off
TAKES_OBJECT(clFinish, cl_command_queue)
TAKES_OBJECT(clReleaseCommandQueue, cl_command_queue)
TAKES_OBJECT(clReleaseContext, cl_context)
TAKES_OBJECT(clReleaseKernel, cl_kernel)
TAKES_OBJECT(clReleaseMemObject, cl_mem)
TAKES_OBJECT(clReleaseProgram, cl_program)
TAKES_OBJECT(clRetainCommandQueue, cl_command_queue)
TAKES_OBJECT(clRetainContext, cl_context)
QUERIES(clGetCommandQueueInfo, cl_command_queue)
QUERIES(clGetKernelInfo, cl_kernel)
QUERIES(clGetMemObjectInfo, cl_mem)
QUERIES(clGetPlatformInfo, cl_platform_id)
QUERIES_ON_DEVICE(clGetProgramBuildInfo, cl_program)
TRANSFERS(clEnqueueReadBuffer, void *)
TRANSFERS(clEnqueueWriteBuffer, const void *)
RETURNS_STATUS(clEnqueueMigrateMemObjects,
               (cl_command_queue queue, cl_uint buffer_count, const cl_mem *buffers,
                cl_mem_migration_flags flags, cl_uint count, const cl_event *after, cl_event *done),
               (queue, buffer_count, buffers, flags, count, after, done))
RETURNS_STATUS(clGetPlatformIDs, (cl_uint most, cl_platform_id *ids, cl_uint *count),
               (most, ids, count))
RETURNS_STATUS(clGetDeviceIDs,
               (cl_platform_id platform, cl_device_type type, cl_uint most, cl_device_id *ids,
                cl_uint *count),
               (platform, type, most, ids, count))
RETURNS_STATUS(clBuildProgram,
               (cl_program program, cl_uint count, const cl_device_id *ids, const char *options,
                build_callback notify, void *data),
               (program, count, ids, karat_mock_build_options(options), notify, data))
RETURNS_STATUS(clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value),
               (kernel, index, size, value))
RETURNS_OBJECT(cl_context, clCreateContext,
               (const cl_context_properties *properties, cl_uint count, const cl_device_id *ids,
                context_callback notify, void *data, cl_int *error),
               (properties, count, ids, notify, data, error))
RETURNS_OBJECT(cl_command_queue, clCreateCommandQueue,
               (cl_context context, cl_device_id id, cl_command_queue_properties properties,
                cl_int *error),
               (context, id, properties, error))
RETURNS_OBJECT(cl_mem, clCreateBuffer,
               (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *error),
               (context, flags, size, host, error))
RETURNS_OBJECT(cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *error),
               (program, name, error))
KARAT_WRAP(clEnqueueNDRangeKernel);
// clang-format on

static void note_launch(cl_kernel kernel) {
  const char *path = getenv("MOCK_LAUNCHES");
  if (!path) return;
  char name[KARAT_TEXT_SIZE];
  FILE *file = fopen(path, "a");
  if (!file || real_clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL) ||
      fprintf(file, "%s\n", name) < 0 || fclose(file) != 0) {
    abort();
  }
}

cl_int wrap_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                   const size_t *offset, const size_t *total, const size_t *group,
                                   cl_uint count, const cl_event *after, cl_event *done) {
  const cl_int error = karat_mock_error("clEnqueueNDRangeKernel");
  if (error) return error;
  note_launch(kernel);
  return real_clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, total, group, count, after,
                                     done);
}
