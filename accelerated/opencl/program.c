#include "accelerated/opencl/program.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "accelerated/opencl/device.h"
#include "accelerated/opencl/families.h"
#include "accelerated/opencl/preamble.h"
#include "accelerated/opencl/probe.h"
#include "accelerated/opencl/sources.h"
#include "accelerated/opencl/status.h"

#define MAX_KERNELS 8  // Of a program.

typedef struct built_program {
  cl_program program;
  bool native_half;
  karat_built_kernel kernels[MAX_KERNELS];
} built_program;

// The floating-point types come first among the types.
static built_program programs[KARAT_FAMILY_COUNT][KARAT_F64 + 1];

// Kernels for integers, for moved data and for layers serve all their types, and go with f32.
static karat_dtype program_type(const karat_call *call) {
  const karat_family family = karat_ops[call->op].family;
  const karat_dtype dtype = karat_call_type(call);
  const bool moves = family == KARAT_FAMILY_SLICE || family == KARAT_FAMILY_SPARSE;
  return moves || karat_is_layer(family) || dtype > KARAT_F64 ? KARAT_F32 : dtype;
}

static void print_log(cl_program program) {
  cl_device_id id = karat_opencl_opened()->id;
  size_t size = 0;
  if (!KARAT_CL(NULL, clGetProgramBuildInfo, program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size))
    return;
  char *log = calloc(size + 1, 1);
  if (log &&
      KARAT_CL(NULL, clGetProgramBuildInfo, program, id, CL_PROGRAM_BUILD_LOG, size, log, NULL))
    (void)fprintf(stderr, "OpenCL build log:\n%s\n", log);
  free(log);
}

static cl_program build(karat_family family, karat_dtype dtype, bool native_half, char *note) {
  const karat_opencl_device *device = karat_opencl_opened();
  char *preamble = karat_opencl_preamble(family, dtype, native_half);
  if (!preamble) {
    karat_opencl_check(note, "open_memstream", CL_OUT_OF_HOST_MEMORY);
    return NULL;
  }
  const char *sources[1 + KARAT_MAX_SOURCES] = {preamble};
  const cl_uint count = 1 + karat_opencl_sources(family, sources + 1);
  cl_int error = CL_SUCCESS;
  cl_program program =
      clCreateProgramWithSource(karat_opencl_context(), count, sources, NULL, &error);
  free(preamble);
  if (!karat_opencl_check(note, "clCreateProgramWithSource", error)) return NULL;

  // Compilers hide Khronos's dot product from OpenCL C 1.2.
  const bool needs_3 = family == KARAT_FAMILY_PRODUCT && device->khr_dot_product;
  const char *options = needs_3 ? "-cl-std=CL3.0" : "-cl-std=CL1.2";
  if (KARAT_CL(note, clBuildProgram, program, 1, &device->id, options, NULL, NULL)) return program;
  print_log(program);
  KARAT_CL(NULL, clReleaseProgram, program);
  return NULL;
}

static bool create_kernel(cl_program program, const char *name, karat_built_kernel *built,
                          char *note) {
  cl_int error = CL_SUCCESS;
  karat_built_kernel made = {.name = name, .kernel = clCreateKernel(program, name, &error)};
  if (!karat_opencl_check(note, "clCreateKernel", error)) return false;
  size_t limit = 0;
  if (!KARAT_CL(note, clGetKernelInfo, made.kernel, CL_KERNEL_NUM_ARGS, sizeof made.argument_count,
                &made.argument_count, NULL) ||
      !KARAT_CL(note, clGetKernelWorkGroupInfo, made.kernel, karat_opencl_opened()->id,
                CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, NULL)) {
    KARAT_CL(NULL, clReleaseKernel, made.kernel);
    return false;
  }
  made.group_size = KARAT_GROUP_SIZE;
  while (made.group_size > 1 && made.group_size > limit) made.group_size /= 2;
  *built = made;
  return true;
}

// Native half is tried first. If its results are wrong, the program is built again without it.
static bool prepare(built_program *built, karat_family family, karat_dtype dtype, char *note) {
  if (family == KARAT_FAMILY_WINOGRAD && dtype == KARAT_F16 && karat_opencl_opened()->f16) {
    cl_program native = build(family, dtype, true, note);
    if (!native) return false;
    karat_built_kernel probe = {0};
    bool sound = false;
    const bool probed = create_kernel(native, "probe_half", &probe, note) &&
                        karat_opencl_probe_half(&probe, &sound, note);
    if (probe.kernel) KARAT_CL(NULL, clReleaseKernel, probe.kernel);
    if (probed && sound) {
      *built = (built_program){.program = native, .native_half = true};
      return true;
    }
    KARAT_CL(NULL, clReleaseProgram, native);
    if (!probed) return false;
  }
  built->program = build(family, dtype, false, note);
  return built->program;
}

const karat_built_kernel *karat_opencl_kernel(karat_call *call, const char *name) {
  const karat_family family = karat_ops[call->op].family;
  const karat_dtype dtype = program_type(call);
  built_program *built = &programs[family][dtype];
  if (!built->program && !prepare(built, family, dtype, call->note)) return NULL;

  karat_built_kernel *kernel = built->kernels;
  for (; kernel->name; kernel++) {
    if (strcmp(kernel->name, name) == 0) return kernel;
    assert(kernel + 1 < built->kernels + MAX_KERNELS);
  }
  return create_kernel(built->program, name, kernel, call->note) ? kernel : NULL;
}

bool karat_opencl_used_native_half(const karat_call *call) {
  return programs[karat_ops[call->op].family][program_type(call)].native_half;
}

void karat_opencl_release_programs(void) {
  for (int family = 0; family < KARAT_FAMILY_COUNT; family++) {
    for (int dtype = 0; dtype <= KARAT_F64; dtype++) {
      const built_program *built = &programs[family][dtype];
      for (int i = 0; i < MAX_KERNELS && built->kernels[i].name; i++)
        KARAT_CL(NULL, clReleaseKernel, built->kernels[i].kernel);
      if (built->program) KARAT_CL(NULL, clReleaseProgram, built->program);
    }
  }
  memset(programs, 0, sizeof programs);
}
