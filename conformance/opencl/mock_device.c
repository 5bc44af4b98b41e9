// Devices that this machine does not have, and changes to the kernels' source. The words of
// MOCK_DEVICE:
//
//   no_f64      hides cl_khr_fp64, and a program that uses double no longer builds
//   flushing    hides f32 subnormals, and has the compiler flush them
//   f16         claims cl_khr_fp16
//   khr_dot     claims cl_khr_integer_dot_product
//   arm_dot     claims cl_arm_integer_dot_product_int8
//   embedded    claims the embedded profile
//   old         claims OpenCL 1.1
//   one_core    is a CPU with one compute unit
//   few_items   allows work groups of only 32 items
//   second_gpu  the second device that is asked for its type is a GPU
#include <glib.h>

#include "conformance/opencl/mock.h"

// After the header that chooses the version.
#include <CL/cl_ext.h>

KARAT_WRAP(clGetDeviceInfo);
KARAT_WRAP(clGetKernelWorkGroupInfo);
KARAT_WRAP(clCreateProgramWithSource);

static bool is(const char *word) {
  const char *words = g_getenv("MOCK_DEVICE");
  return words && strstr(words, word);
}

static cl_int answer(const void *reply, size_t reply_size, size_t size, void *value,
                     size_t *needed) {
  if (needed) *needed = reply_size;
  if (value && size < reply_size) return CL_INVALID_VALUE;
  if (value) memcpy(value, reply, reply_size);
  return CL_SUCCESS;
}

static const char *text_for(cl_device_info what) {
  if (what == CL_DEVICE_EXTENSIONS && is("no_f64")) return "";
  if (what == CL_DEVICE_EXTENSIONS && is("f16")) return "cl_khr_fp16 cl_khr_fp64";
  if (what == CL_DEVICE_EXTENSIONS && is("khr_dot")) return "cl_khr_integer_dot_product";
  if (what == CL_DEVICE_EXTENSIONS && is("arm_dot")) return "cl_arm_integer_dot_product_int8";
  if (what == CL_DEVICE_PROFILE && is("embedded")) return "EMBEDDED_PROFILE";
  return what == CL_DEVICE_VERSION && is("old") ? "OpenCL 1.1 mock" : NULL;
}

// Flags, or 0 for the device's own.
static cl_bitfield flags_for(cl_device_info what) {
  static int types_asked;
  if (what == CL_DEVICE_TYPE && is("second_gpu"))
    return ++types_asked == 2 ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
  if (what == CL_DEVICE_TYPE && is("one_core")) return CL_DEVICE_TYPE_CPU;
  const bool least = (what == CL_DEVICE_SINGLE_FP_CONFIG && is("flushing")) ||
                     (what == CL_DEVICE_HALF_FP_CONFIG && is("f16"));
  return least ? CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN : 0;
}

cl_int wrap_clGetDeviceInfo(cl_device_id id, cl_device_info what, size_t size, void *value,
                            size_t *needed) {
  const cl_int error = karat_mock_error("clGetDeviceInfo");
  if (error) return error;
  if (what == CL_DEVICE_MAX_COMPUTE_UNITS && is("one_core"))
    return answer(&(cl_uint){1}, sizeof(cl_uint), size, value, needed);
  const char *text = text_for(what);
  if (text) return answer(text, strlen(text) + 1, size, value, needed);
  const cl_bitfield flags = flags_for(what);
  if (flags) return answer(&flags, sizeof flags, size, value, needed);
  return real_clGetDeviceInfo(id, what, size, value, needed);
}

cl_int wrap_clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id id,
                                     cl_kernel_work_group_info what, size_t size, void *value,
                                     size_t *needed) {
  const cl_int error = karat_mock_error("clGetKernelWorkGroupInfo");
  if (error) return error;
  if (what == CL_KERNEL_WORK_GROUP_SIZE && is("few_items"))
    return answer(&(size_t){32}, sizeof(size_t), size, value, needed);
  return real_clGetKernelWorkGroupInfo(kernel, id, what, size, value, needed);
}

const char *karat_mock_build_options(const char *options) {
  static char changed[KARAT_TEXT_SIZE];
  g_snprintf(changed, sizeof changed, "%s%s", options,
             is("flushing") ? " -cl-denorms-are-zero" : "");
  return changed;
}

cl_program wrap_clCreateProgramWithSource(cl_context context, cl_uint count, const char **sources,
                                          const size_t *lengths, cl_int *error) {
  *error = karat_mock_error("clCreateProgramWithSource");
  if (*error) return NULL;
  g_assert_null(lengths);
  g_autoptr(GString) source = g_string_new(is("no_f64") ? "#define double no_such_type\n" : "");
  for (cl_uint i = 0; i < count; i++) g_string_append(source, sources[i]);
  const char *find = g_getenv("MOCK_FIND");
  // A change that no longer applies would leave a test with nothing to show.
  if (find && g_string_replace(source, find, g_getenv("MOCK_REPLACE"), 0) != 1)
    g_error("MOCK_FIND must occur once in the program");
  return real_clCreateProgramWithSource(context, 1, (const char *[]){source->str}, NULL, error);
}
