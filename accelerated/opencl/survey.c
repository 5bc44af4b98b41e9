#include "accelerated/opencl/survey.h"

#include <CL/cl_ext.h>
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "accelerated/opencl/status.h"

#define MAX_PLATFORMS 64
#define MAX_DEVICES 256  // Of a platform.

#define QUERY(id, what, into) KARAT_CL(note, clGetDeviceInfo, id, what, sizeof(into), &(into), NULL)

// GEN-1, apart from subnormals.
static bool rounds_as_ieee(cl_device_fp_config config) {
  return (config & CL_FP_ROUND_TO_NEAREST) && (config & CL_FP_INF_NAN);
}

static bool find_extensions(cl_device_id id, karat_opencl_device *device, char *note) {
  size_t size = 0;
  if (!KARAT_CL(note, clGetDeviceInfo, id, CL_DEVICE_EXTENSIONS, 0, NULL, &size)) return false;
  char *names = calloc(size + 1, 1);
  if (!names) return karat_opencl_check(note, "calloc", CL_OUT_OF_HOST_MEMORY);
  const bool known = KARAT_CL(note, clGetDeviceInfo, id, CL_DEVICE_EXTENSIONS, size, names, NULL);
  device->f16 = strstr(names, "cl_khr_fp16");
  device->f64 = strstr(names, "cl_khr_fp64");
  device->khr_dot_product = strstr(names, "cl_khr_integer_dot_product");
  device->arm_dot_product = strstr(names, "cl_arm_integer_dot_product_int8");
  free(names);
  return known;
}

bool karat_opencl_describe(cl_device_id id, karat_opencl_device *device, char *note) {
  char name[1024], driver[1024], profile[64], version[1024];
  cl_platform_id platform = NULL;
  cl_device_type type = 0;
  cl_device_fp_config f32 = 0, f16 = 0;
  cl_bool little_endian = CL_FALSE;
  *device = (karat_opencl_device){.id = id};
  if (!QUERY(id, CL_DEVICE_NAME, name) || !QUERY(id, CL_DEVICE_TYPE, type) ||
      !QUERY(id, CL_DEVICE_PROFILE, profile) || !QUERY(id, CL_DEVICE_VERSION, version) ||
      !QUERY(id, CL_DEVICE_ENDIAN_LITTLE, little_endian) ||
      !QUERY(id, CL_DEVICE_SINGLE_FP_CONFIG, f32) || !find_extensions(id, device, note) ||
      (device->f16 && !QUERY(id, CL_DEVICE_HALF_FP_CONFIG, f16)) ||
      !KARAT_CL(note, clGetDeviceInfo, id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform,
                NULL) ||
      !KARAT_CL(note, clGetPlatformInfo, platform, CL_PLATFORM_NAME, sizeof driver, driver, NULL)) {
    return false;
  }
  device->gpu = type & CL_DEVICE_TYPE_GPU;
  device->f32_subnormals = f32 & CL_FP_DENORM;
  device->f16 = rounds_as_ieee(f16);
  device->khr_dot_product &= strcmp(version, "OpenCL 3") > 0;
  (void)snprintf(device->name, sizeof device->name, "%.150s, through %.80s", name, driver);
  // The embedded profile may lack 64-bit integers, and may flush halves as it converts them.
  if (strcmp(profile, "FULL_PROFILE") != 0 || !rounds_as_ieee(f32))
    device->unfit = "it lacks OpenCL's full profile";
  if (strncmp(version, "OpenCL 1.", 9) == 0 && version[9] < '2')
    device->unfit = "it lacks OpenCL 1.2";
  if (!little_endian) device->unfit = "it is big-endian";
  return true;
}

static bool add_platform(cl_platform_id platform, karat_opencl_devices *devices) {
  cl_device_id ids[MAX_DEVICES];
  cl_uint count = 0;
  const cl_int error = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count);
  if (error == CL_DEVICE_NOT_FOUND) return true;
  if (!karat_opencl_check(devices->note, "clGetDeviceIDs", error)) return false;
  for (cl_uint i = 0; i < count && i < MAX_DEVICES; i++) {
    karat_opencl_device *grown = realloc(devices->at, (devices->count + 1) * sizeof *grown);
    if (!grown) return karat_opencl_check(devices->note, "realloc", CL_OUT_OF_HOST_MEMORY);
    devices->at = grown;
    if (!karat_opencl_describe(ids[i], &grown[devices->count], devices->note)) return false;
    devices->count++;
  }
  return true;
}

karat_status karat_opencl_list(karat_opencl_devices *devices) {
  *devices = (karat_opencl_devices){0};
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;
  const cl_int error = clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
  if (error == CL_PLATFORM_NOT_FOUND_KHR || (error == CL_SUCCESS && count == 0)) {
    (void)snprintf(devices->note, sizeof devices->note,
                   "no OpenCL driver; install one, such as pocl-opencl-icd");
    return KARAT_UNSUPPORTED;
  }
  if (!karat_opencl_check(devices->note, "clGetPlatformIDs", error)) return KARAT_FAILED;

  bool broken = false;
  for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
    if (add_platform(platforms[i], devices)) continue;
    broken = true;
    (void)fprintf(stderr, "OpenCL platform %u: %s\n", i, devices->note);
  }
  if (devices->count > 0) return KARAT_OK;
  free(devices->at);
  devices->at = NULL;
  if (broken) return KARAT_FAILED;
  (void)snprintf(devices->note, sizeof devices->note,
                 "no OpenCL device: a driver is installed, but finds none");
  return KARAT_UNSUPPORTED;
}

static bool contains(const char *name, const char *part) {
  for (; *name; name++) {
    if (strncasecmp(name, part, strlen(part)) == 0) return true;
  }
  return false;
}

static int merit_of(const karat_opencl_device *device) {
  return device->unfit ? 0 : 1 + device->gpu;
}

const karat_opencl_device *karat_opencl_choose(const karat_opencl_devices *devices,
                                               const char *choice, char *note) {
  assert(devices->count > 0);
  if (!choice || !choice[0]) {
    const karat_opencl_device *best = &devices->at[0];
    for (size_t i = 1; i < devices->count; i++) {
      if (merit_of(&devices->at[i]) > merit_of(best)) best = &devices->at[i];
    }
    return best;
  }
  // Digits alone are never part of a name, or a wrong number could match a model's.
  const bool numbered = strspn(choice, "0123456789") == strlen(choice);
  for (size_t i = 0; i < devices->count; i++) {
    if (numbered ? strtoull(choice, NULL, 10) == i : contains(devices->at[i].name, choice))
      return &devices->at[i];
  }

  // The names share what room there is.
  int used = snprintf(note, KARAT_TEXT_SIZE, "no OpenCL device matches '%.32s'; there is", choice);
  const int share = (KARAT_TEXT_SIZE - 1 - used) / (int)devices->count - 6;
  for (size_t i = 0; i < devices->count && used < KARAT_TEXT_SIZE; i++) {
    used += snprintf(note + used, (size_t)(KARAT_TEXT_SIZE - used), "%s %zu: %.*s", i ? ";" : "", i,
                     share > 8 ? share : 8, devices->at[i].name);
  }
  return NULL;
}
