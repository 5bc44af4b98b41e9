// What an application can do with the library, and no case can through the port.
#include <glib.h>
#include <stdlib.h>

#include "conformance/opencl/calls.h"

static karat_device device;

static void open_default(void) { g_assert_cmpint(karat_opencl_open(&device), ==, KARAT_OK); }

static void assert_refused(karat_call call, karat_status status, const char *note) {
  g_assert_cmpint(karat_opencl_run(&call), ==, status);
  g_assert_cmpstr(call.note, ==, note);
}

static cl_context own_context(cl_device_id *id) {
  karat_opencl_devices devices;
  g_assert_cmpint(karat_opencl_list(&devices), ==, KARAT_OK);
  *id = devices.at[0].id;
  free(devices.at);
  cl_context context = clCreateContext(NULL, 1, id, NULL, NULL, NULL);
  g_assert_nonnull(context);
  return context;
}

static void it_works_in_the_applications_queue(void) {
  cl_device_id id;
  cl_context context = own_context(&id);
  cl_command_queue queue = clCreateCommandQueue(context, id, 0, NULL);
  g_assert_cmpint(karat_opencl_open_queue(queue, &device), ==, KARAT_OK);
  g_assert_true(karat_opencl_queue() == queue && karat_opencl_context() == context);

  // The library holds references of its own, even when it is given its own queue again.
  g_assert_cmpint(clReleaseCommandQueue(queue), ==, CL_SUCCESS);
  g_assert_cmpint(clReleaseContext(context), ==, CL_SUCCESS);
  g_assert_cmpint(karat_opencl_open_queue(queue, &device), ==, KARAT_OK);
  karat_call call = karat_sample_call(KARAT_SLICE);
  karat_assert_exact(&call, karat_opencl_run);
  karat_sample_free(&call);

  // And it gives back no more than those.
  g_assert_cmpint(clRetainCommandQueue(queue), ==, CL_SUCCESS);
  karat_opencl_close();
  g_assert_true(!karat_opencl_queue() && !karat_opencl_context());
  g_assert_cmpint(clFinish(queue), ==, CL_SUCCESS);
  g_assert_cmpint(clReleaseCommandQueue(queue), ==, CL_SUCCESS);
}

static void a_queue_out_of_order_is_refused(void) {
  cl_device_id id;
  cl_context context = own_context(&id);
  cl_command_queue queue =
      clCreateCommandQueue(context, id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  if (queue) {
    g_assert_cmpint(karat_opencl_open_queue(queue, &device), ==, KARAT_BAD_ARGUMENT);
    g_assert_cmpstr(device.note, ==, "the queue must run its commands in order");
    g_assert_null(karat_opencl_queue());
    g_assert_cmpint(clReleaseCommandQueue(queue), ==, CL_SUCCESS);
  } else {
    g_test_skip("the device has no such queue");
  }
  g_assert_cmpint(clReleaseContext(context), ==, CL_SUCCESS);
}

static void calls_that_would_stray_are_refused(void) {
  open_default();
  karat_call call = karat_sample_call(KARAT_SPARSE_REORDER), bad = call;
  bad.inputs[1].buffer = NULL;
  assert_refused(bad, KARAT_BAD_ARGUMENT, "values has no buffer");
  bad = call;
  bad.outputs[1].offset = 4;
  assert_refused(bad, KARAT_BAD_ARGUMENT,
                 "output_values needs 76 bytes from offset 4, and its buffer has 76");
  bad.outputs[1].buffer = call.outputs[0].buffer;
  bad.outputs[1].offset = 2;
  assert_refused(bad, KARAT_BAD_ARGUMENT, "the offset of output_values is no multiple of 4");
  bad = call;
  bad.scratch.shape.at[0]--;
  assert_refused(bad, KARAT_BAD_ARGUMENT, "scratch needs at least 304 bytes");

  static _Alignas(16) float host[20];
  bad = call;
  bad.inputs[1].buffer =
      clCreateBuffer(karat_opencl_context(), CL_MEM_USE_HOST_PTR, 76, host + 1, NULL);
  assert_refused(bad, KARAT_BAD_ARGUMENT, "the host memory of values is not aligned to 16 bytes");
  karat_opencl_memory.release(bad.inputs[1].buffer);

  bad.op = KARAT_OP_COUNT;
  g_assert_cmpint(karat_opencl_run(&bad), ==, KARAT_BAD_ARGUMENT);
  g_assert_cmpint(karat_opencl_winograd_by_tile(&call), ==, KARAT_UNSUPPORTED);
  karat_sample_free(&call);
  karat_opencl_close();
  assert_refused(call, KARAT_FAILED, "no OpenCL device is open");
}

// No quick case fills the scratch that the port asks for.
static void a_convolution_takes_as_many_tiles_as_its_scratch_holds(void) {
  open_default();
  karat_call call = karat_sample_call(KARAT_WINOGRAD_CONV2D);
  const int64_t filter_bytes = INT64_C(4) * 36 * 6 * 5, tile_bytes = INT64_C(4) * 36 * (6 + 5);
  g_assert_cmpint(call.scratch.shape.at[0], ==, filter_bytes + 12 * tile_bytes);
  for (int64_t tiles = 12; tiles >= 1; tiles--) {
    // What the call was not given must stay as it was.
    const size_t given = (size_t)(filter_bytes + tiles * tile_bytes);
    const size_t whole = (size_t)(filter_bytes + 12 * tile_bytes);
    g_autofree char *before = g_strnfill(whole, '?'), *after = g_malloc(whole);
    g_assert_true(karat_opencl_memory.upload(call.scratch.buffer, before, whole));
    call.scratch.shape.at[0] = (int64_t)given;
    karat_assert_exact(&call, karat_opencl_winograd_by_tile);
    karat_assert_exact(&call, karat_opencl_winograd_by_row);
    g_assert_true(karat_opencl_memory.download(after, call.scratch.buffer, whole));
    g_assert_cmpmem(after + given, whole - given, before + given, whole - given);
  }
  call.scratch.shape.at[0]--;
  assert_refused(call, KARAT_BAD_ARGUMENT, "scratch needs at least 5904 bytes");

  // What it asks for does not grow with the images.
  call.inputs[0].shape.at[0] = 1000000;
  g_assert_cmpint(karat_plan(&call), ==, KARAT_OK);
  g_assert_cmpuint(karat_opencl_scratch_bytes(&call), <=, filter_bytes + (64 << 20));
  karat_sample_free(&call);
  karat_opencl_close();
}

static void attention_is_refused_without_its_last_input_or_its_scratch(void) {
  open_default();
  karat_call call = karat_sample_call(KARAT_ATTENTION), bad = call;
  karat_input(&bad, 5)->buffer = NULL;
  assert_refused(bad, KARAT_BAD_ARGUMENT, "sinks has no buffer");
  bad = call;
  bad.scratch.shape.at[0]--;
  assert_refused(bad, KARAT_BAD_ARGUMENT, "scratch needs at least 264 bytes");
  karat_sample_free(&call);
  karat_opencl_close();
}

// For 32 heads of 128 elements, on 8 key heads with pages of 16 keys.
static size_t scratch_for_pages(int64_t tokens, int64_t pages, int64_t most_pages) {
  karat_call call;
  karat_call_init(&call, KARAT_PAGED_ATTENTION);
  call.inputs[0] = (karat_tensor){KARAT_F16, .shape = KARAT_LIST(tokens, 32, 128)};
  call.inputs[1] = call.inputs[2] =
      (karat_tensor){KARAT_F16, .shape = KARAT_LIST(pages, 16, 8, 128)};
  call.inputs[3] = (karat_tensor){KARAT_I32, .shape = KARAT_LIST(1, most_pages)};
  *karat_input(&call, 4) = (karat_tensor){KARAT_I32, .shape = KARAT_LIST(2)};
  *karat_input(&call, 5) = (karat_tensor){KARAT_I32, .shape = KARAT_LIST(1)};
  karat_omit_input(&call, 6);
  g_assert_cmpint(karat_plan(&call), ==, KARAT_OK);
  return karat_opencl_scratch_bytes(&call);
}

static void the_scratch_of_attention_does_not_outgrow_the_cache(void) {
  g_assert_cmpuint(scratch_for_pages(1, 8192, 8192), ==, sizeof(float) * 32 * 1024 * (2 + 128));
  g_assert_cmpuint(scratch_for_pages(131072, 8192, 8192), ==, 0);
  g_assert_cmpuint(scratch_for_pages(1, 8, 8192), ==, 0);
  g_assert_cmpuint(scratch_for_pages(1, 8192, INT64_C(1) << 60), ==, 0);
}

// The quick cases of these kernels have too few work items for a second launch. On one compute unit
// of a CPU a launch has 16,384.
static void work_is_cut_into_launches(void) {
  const struct {
    karat_op op;
    int64_t scale;
  } calls[] = {
      {KARAT_SPARSE_REORDER, 8000}, {KARAT_WINOGRAD_FILTER, 1500}, {KARAT_WINOGRAD_CONV2D, 800}};
  g_setenv("MOCK_DEVICE", "one_core", true);
  open_default();
  g_unsetenv("MOCK_DEVICE");
  for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
    karat_call call = karat_scaled_call(calls[i].op, calls[i].scale);
    karat_assert_exact(&call, karat_opencl_run);
    karat_sample_free(&call);
  }
  karat_opencl_close();
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
#define TEST(name) g_test_add_func("/" #name, name)
  TEST(it_works_in_the_applications_queue);
  TEST(a_queue_out_of_order_is_refused);
  TEST(calls_that_would_stray_are_refused);
  TEST(a_convolution_takes_as_many_tiles_as_its_scratch_holds);
  TEST(attention_is_refused_without_its_last_input_or_its_scratch);
  TEST(the_scratch_of_attention_does_not_outgrow_the_cache);
  TEST(work_is_cut_into_launches);
  return g_test_run();
}
