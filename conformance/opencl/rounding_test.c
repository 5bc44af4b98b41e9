// kernels/rounding.cl against the host, from first guesses that are wrong by a chosen number of
// ULP. A device's own are often right, and would test nothing.
#include <glib.h>
#include <math.h>

#include "accelerated/opencl/opencl.h"

// The second dimension of a launch picks the error. OpenCL allows up to 3.
#define ERROR_COUNT 9
static const char before[] =
    "#pragma OPENCL FP_CONTRACT OFF\n"
    "__constant int errors[] = {-64, -3, -2, -1, 0, 1, 2, 3, 64};\n"
    "#define SPOILED(x) as_float(as_int(x) + errors[get_global_id(1)])\n"
    "#define ROUGH_DIVIDE(a, b) SPOILED((a) / (b))\n"
    "#define ROUGH_SQRT(x) SPOILED(sqrt(x))\n";
static const char after[] =
    "typedef struct { float a, b, expected; } sample;\n"
    "#define TRY(name, result) __kernel void name(__global sample *all, __global int *wrong) { "
    "  const sample s = all[get_global_id(0)];"
    "  const float got = result;"
    "  if (as_int(got) != as_int(s.expected) && !(isnan(got) && isnan(s.expected)))"
    "    atomic_inc(wrong); }\n"
    "TRY(roots, exact_sqrt(s.a))\n"
    "TRY(quotients, exact_divide(s.a, s.b))\n"
    "TRY(any_roots, any_exact_sqrt(s.a))\n"
    "TRY(lane_quotients, exact_quotients((float8)(s.a), (float8)(s.b)).s5)\n"
    "TRY(rough_roots, ROUGH_SQRT(s.a))\n"
    "TRY(rough_quotients, ROUGH_DIVIDE(s.a, s.b))\n";

typedef struct sample {
  float a, b, expected;
} sample;

#define BATCH (1 << 20)
#define FEW 1024
static sample samples[BATCH];
static cl_program program;

#define CL(call) g_assert_cmpint(call, ==, CL_SUCCESS)

static int count_wrong(const char *name, size_t count) {
  cl_int wrong = 0, error = CL_SUCCESS;
  cl_kernel kernel = clCreateKernel(program, name, &error);
  CL(error);
  cl_mem buffers[] = {karat_opencl_memory.allocate(count * sizeof *samples),
                      karat_opencl_memory.allocate(sizeof wrong)};
  g_assert_true(karat_opencl_memory.upload(buffers[0], samples, count * sizeof *samples));
  g_assert_true(karat_opencl_memory.upload(buffers[1], &wrong, sizeof wrong));
  for (cl_uint i = 0; i < 2; i++) CL(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
  const size_t total[] = {count, ERROR_COUNT}, group[] = {64, 1};
  CL(clEnqueueNDRangeKernel(karat_opencl_queue(), kernel, 2, NULL, total, group, 0, NULL, NULL));
  g_assert_true(karat_opencl_memory.download(&wrong, buffers[1], sizeof wrong));
  for (int i = 0; i < 2; i++) karat_opencl_memory.release(buffers[i]);
  CL(clReleaseKernel(kernel));
  return wrong;
}

static float from_bits(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// Every significand, with an even and an odd exponent. The scale goes round those that normals
// have.
static void every_root_is_the_nearest(void) {
  for (uint32_t first = 0; first < 1 << 24; first += BATCH) {
    for (uint32_t i = 0; i < BATCH; i++) {
      const float x = from_bits(((103 + 2 * (i % 15)) << 23) + first + i);
      samples[i] = (sample){.a = x, .expected = sqrtf(x)};
    }
    g_assert_cmpint(count_wrong("roots", BATCH), ==, 0);
  }
  g_assert_cmpint(count_wrong("rough_roots", FEW), >, FEW * ERROR_COUNT / 2);
}

static const float edges[] = {0.0f, 0x1p-149f, 0x1p-126f, 0x1.fffffep127f, INFINITY, NAN};

static float edge(uint32_t bits) { return copysignf(edges[bits % 6], from_bits(bits)); }

static void so_are_the_roots_of_any_size(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (uint32_t i = 0; i < BATCH; i++) {
    const float x = i < G_N_ELEMENTS(edges) ? edges[i] : from_bits(g_rand_int(random) >> 1);
    samples[i] = (sample){.a = x, .expected = sqrtf(x)};
  }
  g_assert_cmpint(count_wrong("any_roots", BATCH), ==, 0);
}

static sample draw_division(GRand *random, uint32_t kind) {
  const uint32_t bits = g_rand_int(random), more = g_rand_int(random);
  const float small = (float)(1 + more % 64);
  const float any = rintf(from_bits((127 << 23) + more % (63 << 23)));  // Up to 2^63.
  switch (kind) {
    case 0:
      return (sample){.a = from_bits(bits), .b = any};
    case 1:
      return (sample){.a = from_bits(bits), .b = small};
    case 2:  // Subnormal quotients, which alone can be ties.
      return (sample){.a = from_bits(bits & 0x81ffffff), .b = small};
    case 3:
      return (sample){.a = from_bits((bits & 0x80000000) | (bits % 200)), .b = small};
    case 4:
      return (sample){.a = edge(bits), .b = more & 64 ? any : small};
    case 8:  // These overflow too.
      return (sample){.a = from_bits(bits), .b = from_bits(more)};
    case 9:
      return (sample){.a = bits & 64 ? edge(bits) : from_bits(bits), .b = edge(more)};
    default: {  // As near as it gets to halfway between two numbers, of any size.
      const double halfway = ldexp((bits & 0xffffff) | 1 << 24 | 1, (int)(bits >> 24) % 190 - 175);
      return (sample){.a = (float)(halfway * any), .b = any};
    }
  }
}

static void quotients_are_the_nearest(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int batch = 0; batch < 5; batch++) {
    for (uint32_t i = 0; i < BATCH; i++) {
      samples[i] = draw_division(random, i % 10);
      samples[i].expected = samples[i].a / samples[i].b;
    }
    g_assert_cmpint(count_wrong("quotients", BATCH), ==, 0);
  }
  g_assert_cmpint(count_wrong("rough_quotients", FEW), >, FEW * ERROR_COUNT / 2);
}

// Every other dividend leaves its quotient as near as it gets to halfway between two numbers.
static void so_are_the_quotients_in_lanes(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (uint32_t i = 0; i < BATCH; i++) {
    const uint32_t bits = g_rand_int(random), more = g_rand_int(random);
    const float ends[] = {1, 0x1.000002p0f, 0x1.fffffep0f, 2, NAN};
    const float b = i % 8 < 2 ? ends[more % 5] : from_bits((127 << 23) + (more >> 9));
    const double halfway = ldexp((bits & 0xffffff) | 1 << 24 | 1, (int)(bits >> 24) % 140 - 95);
    const float a = i % 2 ? (float)(halfway * b) : i % 5 ? from_bits(bits) : edge(bits);
    samples[i] = (sample){a, b, a / b};
  }
  g_assert_cmpint(count_wrong("lane_quotients", BATCH), ==, 0);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  karat_device device;
  if (karat_opencl_open(&device) != KARAT_OK) g_error("%s", device.note);
  g_autofree char *source = NULL;
  g_assert_true(g_file_get_contents("accelerated/opencl/kernels/rounding.cl", &source, NULL, NULL));
  cl_int error = CL_SUCCESS;
  program = clCreateProgramWithSource(karat_opencl_context(), 3,
                                      (const char *[]){before, source, after}, NULL, &error);
  CL(error);
  CL(clBuildProgram(program, 0, NULL, "-cl-std=CL1.2", NULL, NULL));

  g_test_add_func("/every_root_is_the_nearest", every_root_is_the_nearest);
  g_test_add_func("/so_are_the_roots_of_any_size", so_are_the_roots_of_any_size);
  g_test_add_func("/quotients_are_the_nearest", quotients_are_the_nearest);
  g_test_add_func("/so_are_the_quotients_in_lanes", so_are_the_quotients_in_lanes);
  const int status = g_test_run();
  CL(clReleaseProgram(program));
  karat_opencl_close();
  return status;
}
