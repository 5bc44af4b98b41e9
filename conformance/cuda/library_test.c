// The CUDA library as an application calls it, on the simulator.
#include <glib.h>
#include <string.h>

#include "accelerated/cuda/cuda.h"
#include "accelerated/cuda/sim/machine.h"
#include "conformance/cuda/staging.h"

static karat_staged staged;

static void test_each_failure_is_reported(gconstpointer workload) {
  karat_call *call = &staged.device;
  g_assert_true(karat_stage(workload, &staged));
  g_assert_cmpint(karat_verify(&staged, karat_cuda_run), ==, KARAT_OK);
  karat_sim.calls = 0;
  g_assert_cmpint(karat_cuda_run(call), ==, KARAT_OK);
  const long calls = karat_sim.calls;
  g_assert_cmpint(calls, >=, 5);  // Three to size a grid, the launch, and the wait.

  for (karat_sim.failing_call = calls; karat_sim.failing_call > 0; karat_sim.failing_call--) {
    karat_sim.calls = 0;
    call->note[0] = '\0';
    g_assert_cmpint(karat_cuda_run(call), ==, KARAT_FAILED);
    g_assert_cmpstr(call->note, ==, "CUDA: out of memory");
  }
  g_assert_cmpint(karat_verify(&staged, karat_cuda_run), ==, KARAT_OK);
  karat_unstage(&staged);
}

static void test_scratch_is_checked(gconstpointer workload) {
  karat_call *call = &staged.device;
  g_assert_true(karat_stage(workload, &staged));
  call->scratch.shape.at[0]--;
  g_assert_cmpint(karat_cuda_run(call), ==, KARAT_FAILED);
  g_assert_nonnull(strstr(call->note, "bytes of scratch"));
  karat_unstage(&staged);
}

static karat_status do_nothing(karat_call *call) { return call ? KARAT_OK : KARAT_FAILED; }

static void test_verifying_can_fail(gconstpointer workload) {
  g_assert_true(karat_stage(workload, &staged));
  g_assert_cmpint(karat_verify(&staged, karat_cuda_run), ==, KARAT_OK);
  g_assert_cmpint(karat_verify(&staged, do_nothing), ==, KARAT_FAILED);
  karat_unstage(&staged);
}

static void test_only_a_timed_call_gets_seconds(gconstpointer workload) {
  g_assert_true(karat_stage(workload, &staged));
  for (int timed = 0; timed < 2; timed++) {
    staged.device.timed = timed;
    g_assert_cmpint(karat_verify(&staged, karat_cuda_run), ==, KARAT_OK);
    g_assert_cmpint(staged.device.seconds > 0, ==, timed);
  }
  karat_unstage(&staged);
}

static void test_an_upload_has_ended_on_return(void) {
  void *buffer = karat_cuda_memory.allocate(4);
  g_assert_true(karat_cuda_memory.upload(buffer, "abc", 4));
  g_assert_false(karat_sim.is_uploading);
  karat_cuda_memory.release(buffer);
}

static void add(const char *name, const karat_workload *workload, GTestDataFunc test) {
  g_autofree char *path = g_strconcat("/", name, "/", workload->name, NULL);
  g_test_add_data_func(path, workload, test);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  const karat_workload *workloads;
  const int count = karat_list_workloads(true, &workloads);
  for (const karat_workload *each = workloads; each < workloads + count; each++) {
    add("failures", each, test_each_failure_is_reported);
    if (karat_cuda_scratch_bytes(&each->call) > 0) add("scratch", each, test_scratch_is_checked);
  }
  add("timed", workloads, test_only_a_timed_call_gets_seconds);
  add("unwritten", workloads, test_verifying_can_fail);
  g_test_add_func("/upload", test_an_upload_has_ended_on_return);
  return g_test_run();
}
