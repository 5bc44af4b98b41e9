// Makes each OpenCL call of the library fail in turn. Every failure must be reported, by the name
// of its function, and the library must work afterwards.
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "conformance/opencl/calls.h"
#include "conformance/opencl/mock.h"

static karat_device device;
static karat_call call;

// Returns the note of a failure, or NULL.
typedef const char *(*action)(void);

// What the action noted and printed with its call number `failing` made to fail, or NULL if it
// makes fewer calls.
static char *attempt(action act, int failing, bool *noted) {
  FILE *printed = tmpfile();
  const int original = dup(STDERR_FILENO);
  g_assert_true(printed && original >= 0 && dup2(fileno(printed), STDERR_FILENO) >= 0);
  karat_mock_fail_after(failing);
  const char *note = act();
  const char *function = karat_mock_failed();
  karat_mock_fail_after(-1);
  g_assert_true(dup2(original, STDERR_FILENO) >= 0 && close(original) == 0);

  char text[4096] = "";
  rewind(printed);
  (void)!fread(text, 1, sizeof text - 1, printed);
  g_assert_cmpint(fclose(printed), ==, 0);
  *noted = note;
  if (!function) return NULL;
  g_autofree char *expected = g_strconcat(function, ": the device is out of memory", NULL);
  if (!strstr(note ? note : text, expected))
    g_error("call %d, of %s, failed; the note is '%s' and it printed '%s'", failing, function, note,
            text);
  return g_strdup(function);
}

// Only an object that cannot be released is no reason to give up.
static void sweep(action act, void (*before)(void), int least_calls) {
  for (int failing = 0;; failing++) {
    if (before) before();
    bool noted;
    g_autofree char *function = attempt(act, failing, &noted);
    if (!function) {
      g_assert_false(noted);
      g_assert_cmpint(failing, >=, least_calls);
      return;
    }
    g_assert_true(noted || g_str_has_prefix(function, "clRelease"));
  }
}

static void open_first(void) {
  g_assert_cmpint(karat_opencl_open_choice("0", &device), ==, KARAT_OK);
}

static const char *open_twice_and_close(void) {
  karat_status status = karat_opencl_open(&device);
  if (status == KARAT_OK) status = karat_opencl_open_queue(karat_opencl_queue(), &device);
  karat_opencl_close();
  return status == KARAT_OK ? NULL : device.note;
}

static void while_opening(void) {
  karat_opencl_devices devices;
  g_assert_cmpint(karat_opencl_list(&devices), ==, KARAT_OK);
  free(devices.at);
  if (devices.count > 1) {
    g_test_skip("a device that fails is passed over if there is another");
    return;
  }
  sweep(open_twice_and_close, NULL, 30);
}

static const char *run(void) { return karat_opencl_run(&call) == KARAT_FAILED ? call.note : NULL; }

static void forget_programs(void) {
  g_assert_cmpint(karat_opencl_open_queue(karat_opencl_queue(), &device), ==, KARAT_OK);
}

static void while_building(void) {
  open_first();
  call = karat_sample_call(KARAT_SLICE);
  sweep(run, forget_programs, 15);
  karat_assert_exact(&call, karat_opencl_run);
  karat_sample_free(&call);
  karat_opencl_close();
}

static void while_running(const void *op) {
  open_first();
  call = karat_sample_call(*(const karat_op *)op);
  karat_assert_exact(&call, karat_opencl_run);
  sweep(run, NULL, 10);
  karat_assert_exact(&call, karat_opencl_run);
  karat_sample_free(&call);
  karat_opencl_close();
}

static const char *close_device(void) {
  karat_opencl_close();
  return NULL;
}

static void open_and_build(void) {
  open_first();
  call = karat_sample_call(KARAT_SLICE);
  karat_assert_exact(&call, karat_opencl_run);
  karat_sample_free(&call);
}

static void while_closing(void) { sweep(close_device, open_and_build, 4); }

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/while_opening", while_opening);
  g_test_add_func("/while_building", while_building);
  const karat_op ops[] = {KARAT_RANDOM_BITS, KARAT_SPARSE_TO_DENSE, KARAT_SPARSE_REORDER,
                          KARAT_MAX_POOL2D,  KARAT_WINOGRAD_CONV2D, KARAT_MATMUL,
                          KARAT_ATTENTION};
  for (size_t i = 0; i < G_N_ELEMENTS(ops); i++) {
    g_autofree char *path = g_strconcat("/while_running/", karat_ops[ops[i]].name, NULL);
    g_test_add_data_func(path, &ops[i], while_running);
  }
  g_test_add_func("/while_closing", while_closing);
  return g_test_run();
}
