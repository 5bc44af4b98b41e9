// The CUDA library as an application calls it, on the simulator.
#include <glib.h>
#include <string.h>

#include "accelerated/cuda/cuda.h"
#include "accelerated/cuda/sim/machine.h"
#include "conformance/bench/workloads.h"
#include "conformance/generator/call_text.h"
#include "conformance/judge/comparison.h"
#include "conformance/suite/registry.h"
#include "karat/reference.h"
#include "reference/plan.h"

// A workload in device memory, beside the reference's result for it.
static struct { karat_call host, device; } staged;

static void allocate(karat_tensor *tensor) {
  tensor->data = karat_cuda_memory.allocate(karat_byte_count(tensor));
  g_assert_nonnull(tensor->data);
}

static void stage(const karat_case *workload) {
  karat_call *host = &staged.host, *device = &staged.device;
  karat_case_build(workload, host);
  g_assert_cmpint(karat_plan(host), ==, KARAT_OK);
  *device = *host;
  karat_describe(&device->scratch, KARAT_U8, KARAT_LIST((int64_t)karat_cuda_scratch_bytes(device)));
  allocate(&device->scratch);
  for (int i = 0; i < karat_ops[host->op].input_count; i++) {
    const karat_tensor *input = karat_input(host, i);
    allocate(karat_input(device, i));
    g_assert_true(karat_cuda_memory.upload(karat_input(device, i)->data, input->data,
                                           karat_byte_count(input)));
  }
  for (int i = 0; i < karat_ops[host->op].required_outputs; i++) {
    host->outputs[i].data = g_malloc(karat_byte_count(&host->outputs[i]));
    allocate(&device->outputs[i]);
  }
  g_assert_cmpint(karat_reference_run(host), ==, KARAT_OK);
}

static void unstage(void) {
  for (int i = 0; i < karat_ops[staged.host.op].input_count; i++)
    karat_cuda_memory.release(karat_input(&staged.device, i)->data);
  for (int i = 0; i < karat_ops[staged.host.op].required_outputs; i++) {
    karat_cuda_memory.release(staged.device.outputs[i].data);
    g_clear_pointer(&staged.host.outputs[i].data, g_free);
  }
  karat_cuda_memory.release(staged.device.scratch.data);
  karat_call_release(&staged.host);
}

static void assert_runs_right(void) {
  karat_call *call = &staged.device;
  const int outputs = karat_ops[call->op].required_outputs;
  for (int i = 0; i < outputs; i++) {
    const size_t bytes = karat_byte_count(&call->outputs[i]);
    g_autofree void *poison = memset(g_malloc(bytes), 0xff, bytes);
    g_assert_true(karat_cuda_memory.upload(call->outputs[i].data, poison, bytes));
  }
  g_assert_cmpint(karat_cuda_run(call), ==, KARAT_OK);
  for (int i = 0; i < outputs; i++) {
    const size_t bytes = karat_byte_count(&call->outputs[i]);
    g_autofree void *got = g_malloc(bytes);
    g_assert_true(karat_cuda_memory.download(got, call->outputs[i].data, bytes));
    karat_tensor outputs_got[KARAT_MAX_TENSORS] = {0};
    outputs_got[i] = (karat_tensor){call->outputs[i].dtype, call->outputs[i].shape, .data = got};
    const karat_comparison comparison = {.call = &staged.host, .got = outputs_got};
    for (int64_t at = 0; at < karat_element_count(&call->outputs[i]); at++)
      g_assert_true(karat_is_exact(&comparison, i, at));
  }
}

static void test_each_failure_is_reported(gconstpointer workload) {
  karat_call *call = &staged.device;
  stage(workload);
  assert_runs_right();
  karat_sim.calls = 0;
  g_assert_cmpint(karat_cuda_run(call), ==, KARAT_OK);
  const long calls = karat_sim.calls;
  // Three to size a grid, the launch, and the wait. Attention's tiles ask for shared memory
  // instead.
  g_assert_cmpint(calls, >=, g_strcmp0(call->path, "wide tiles") == 0 ? 3 : 5);

  for (karat_sim.failing_call = calls; karat_sim.failing_call > 0; karat_sim.failing_call--) {
    karat_sim.calls = 0;
    call->note[0] = '\0';
    g_assert_cmpint(karat_cuda_run(call), ==, KARAT_FAILED);
    g_assert_cmpstr(call->note, ==, "CUDA: out of memory");
  }
  assert_runs_right();
  unstage();
}

static void test_scratch_is_checked(gconstpointer workload) {
  karat_call *call = &staged.device;
  stage(workload);
  call->scratch.shape.at[0]--;
  g_assert_cmpint(karat_cuda_run(call), ==, KARAT_FAILED);
  g_assert_nonnull(strstr(call->note, "bytes of scratch"));
  unstage();
}

static void test_only_a_timed_call_gets_seconds(gconstpointer workload) {
  stage(workload);
  for (int timed = 0; timed < 2; timed++) {
    staged.device.timed = timed;
    assert_runs_right();
    g_assert_cmpint(staged.device.seconds > 0, ==, timed);
  }
  unstage();
}

static void test_an_upload_has_ended_on_return(void) {
  void *buffer = karat_cuda_memory.allocate(4);
  g_assert_true(karat_cuda_memory.upload(buffer, "abc", 4));
  g_assert_false(karat_sim.is_uploading);
  karat_cuda_memory.release(buffer);
}

static void add(const char *name, const karat_case *workload, GTestDataFunc test) {
  g_autofree char *path = g_strconcat("/", name, "/", workload->id, NULL);
  g_test_add_data_func(path, workload, test);
}

static GArray *read_workloads(void) {
  g_autofree char *text = NULL;
  g_assert_true(g_file_get_contents("conformance/cuda/rehearsal.calls", &text, NULL, NULL));
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  g_autoptr(GArray) calls = g_array_new(false, false, sizeof(karat_call));
  for (char **line = lines; *line; line++) {
    if (!g_ascii_isalpha(**line)) continue;
    karat_call call;
    g_autofree char *complaint = karat_parse_call(karat_families(), *line, &call);
    g_assert_cmpstr(complaint, ==, NULL);
    g_array_append_val(calls, call);
  }
  return karat_list_benchmarks(calls);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_autoptr(GArray) workloads = read_workloads();
  for (guint i = 0; i < workloads->len; i++) {
    const karat_case *each = &g_array_index(workloads, karat_case, i);
    karat_call planned = each->call;
    g_assert_cmpint(karat_plan(&planned), ==, KARAT_OK);
    add("failures", each, test_each_failure_is_reported);
    if (karat_cuda_scratch_bytes(&planned) > 0) add("scratch", each, test_scratch_is_checked);
  }
  add("timed", &g_array_index(workloads, karat_case, 0), test_only_a_timed_call_gets_seconds);
  g_test_add_func("/upload", test_an_upload_has_ended_on_return);
  return g_test_run();
}
