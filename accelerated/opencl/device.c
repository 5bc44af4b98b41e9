#include "accelerated/opencl/device.h"

#include <stdio.h>
#include <stdlib.h>

#include "accelerated/opencl/opencl.h"
#include "reference/plan.h"

#define MAX_PLATFORMS 16
// One size for every launch, since some drivers compile a kernel again for each.
#define GROUP_SIZE 64

static struct {
  cl_device_id id;
  cl_device_fp_config f32_features;
  cl_context context;
  cl_command_queue queue;
  cl_program programs[KARAT_PROGRAM_COUNT];
} opened;

static cl_int find_device(cl_platform_id *platform) {
  const cl_device_type kinds[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;
  const cl_int error = clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
  if (error != CL_SUCCESS) return error;
  for (size_t kind = 0; kind < 2; kind++) {
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
      *platform = platforms[i];
      if (clGetDeviceIDs(*platform, kinds[kind], 1, &opened.id, NULL) == CL_SUCCESS)
        return CL_SUCCESS;
    }
  }
  return CL_DEVICE_NOT_FOUND;
}

karat_status karat_opencl_open(karat_device *device) {
  cl_platform_id platform = NULL;
  cl_int error = find_device(&platform);
  if (error != CL_SUCCESS) {
    (void)snprintf(device->note, sizeof device->note,
                   "no OpenCL device (error %d); install a driver, such as pocl-opencl-icd", error);
    return KARAT_UNSUPPORTED;
  }
  char name[1024] = "", driver[1024] = "";
  error = clGetDeviceInfo(opened.id, CL_DEVICE_NAME, sizeof name, name, NULL);
  if (!error) error = clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof driver, driver, NULL);
  if (!error)
    error = clGetDeviceInfo(opened.id, CL_DEVICE_SINGLE_FP_CONFIG, sizeof opened.f32_features,
                            &opened.f32_features, NULL);
  if (!error) opened.context = clCreateContext(NULL, 1, &opened.id, NULL, NULL, &error);
  if (!error) opened.queue = clCreateCommandQueue(opened.context, opened.id, 0, &error);
  (void)snprintf(device->name, sizeof device->name, "%.150s, through %.80s", name, driver);
  if (!error) return KARAT_OK;
  (void)snprintf(device->note, sizeof device->note, "cannot open %.150s (OpenCL error %d)", name,
                 error);
  karat_opencl_close();
  return KARAT_FAILED;
}

// For calls whose failure has no other way out.
static bool succeeded(cl_int error, const char *what) {
  if (error != CL_SUCCESS) (void)fprintf(stderr, "%s: OpenCL error %d\n", what, error);
  return error == CL_SUCCESS;
}

void karat_opencl_close(void) {
  for (int i = 0; i < KARAT_PROGRAM_COUNT; i++) {
    if (opened.programs[i]) succeeded(clReleaseProgram(opened.programs[i]), "clReleaseProgram");
    opened.programs[i] = NULL;
  }
  if (opened.queue) succeeded(clReleaseCommandQueue(opened.queue), "clReleaseCommandQueue");
  if (opened.context) succeeded(clReleaseContext(opened.context), "clReleaseContext");
  opened.queue = NULL;
  opened.context = NULL;
}

static void *allocate(size_t bytes) {
  cl_int error = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(opened.context, CL_MEM_READ_WRITE, bytes, NULL, &error);
  return succeeded(error, "clCreateBuffer") ? buffer : NULL;
}

static void release(void *buffer) { succeeded(clReleaseMemObject(buffer), "clReleaseMemObject"); }

static bool upload(void *buffer, const void *host, size_t bytes) {
  return succeeded(
      clEnqueueWriteBuffer(opened.queue, buffer, CL_TRUE, 0, bytes, host, 0, NULL, NULL),
      "clEnqueueWriteBuffer");
}

static bool download(void *host, void *buffer, size_t bytes) {
  return succeeded(
      clEnqueueReadBuffer(opened.queue, buffer, CL_TRUE, 0, bytes, host, 0, NULL, NULL),
      "clEnqueueReadBuffer");
}

const karat_memory karat_opencl_memory = {allocate, release, upload, download};

bool karat_opencl_keeps_subnormals(void) { return opened.f32_features & CL_FP_DENORM; }

bool karat_opencl_has_program(karat_program program) { return opened.programs[program] != NULL; }

static void print_log(cl_program program) {
  size_t size = 0;
  if (clGetProgramBuildInfo(program, opened.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) != CL_SUCCESS)
    return;
  char *log = calloc(size + 1, 1);
  if (log && clGetProgramBuildInfo(program, opened.id, CL_PROGRAM_BUILD_LOG, size, log, NULL) ==
                 CL_SUCCESS)
    (void)fputs(log, stderr);
  free(log);
}

karat_status karat_opencl_build(karat_call *call, karat_program program, const char *preamble,
                                const char *source) {
  cl_int error = CL_SUCCESS;
  cl_program built = clCreateProgramWithSource(opened.context, 2,
                                               (const char *[]){preamble, source}, NULL, &error);
  if (!error) error = clBuildProgram(built, 1, &opened.id, "-cl-std=CL1.2", NULL, NULL);
  if (!error) {
    opened.programs[program] = built;
    return KARAT_OK;
  }
  if (built) {
    print_log(built);
    succeeded(clReleaseProgram(built), "clReleaseProgram");
  }
  return karat_refuse(call, KARAT_FAILED, "the kernels do not build (OpenCL error %d)", error);
}

karat_status karat_opencl_launch(karat_call *call, karat_program program, const char *name,
                                 const karat_argument *arguments, cl_uint argument_count,
                                 size_t items) {
  cl_int error = CL_SUCCESS;
  size_t group = 0;
  cl_kernel kernel = clCreateKernel(opened.programs[program], name, &error);
  for (cl_uint i = 0; !error && i < argument_count; i++)
    error = clSetKernelArg(kernel, i, arguments[i].size, arguments[i].value);
  if (!error)
    error = clGetKernelWorkGroupInfo(kernel, opened.id, CL_KERNEL_WORK_GROUP_SIZE, sizeof group,
                                     &group, NULL);
  if (!error) {
    if (group > GROUP_SIZE) group = GROUP_SIZE;
    const size_t total = (items + group - 1) / group * group;
    error = clEnqueueNDRangeKernel(opened.queue, kernel, 1, NULL, &total, &group, 0, NULL, NULL);
  }
  if (!error) error = clFinish(opened.queue);
  if (kernel) succeeded(clReleaseKernel(kernel), "clReleaseKernel");
  return error ? karat_refuse(call, KARAT_FAILED, "%s: OpenCL error %d", name, error) : KARAT_OK;
}
