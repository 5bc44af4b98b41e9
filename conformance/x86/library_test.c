// What an application gets from the x86 library, beyond what the suite asks of its port.
#include <glib.h>
#include <string.h>

#include "accelerated/x86/x86.h"
#include "conformance/families/slice/family.h"
#include "conformance/families/winograd/family.h"
#include "conformance/generator/workloads.h"
#include "conformance/suite/registry.h"
#include "karat/reference.h"

static karat_call staged(karat_call call) {
  const karat_case workload = karat_workload_of(karat_family_of(call.op), call);
  karat_case_build(&workload, &call);
  g_assert_cmpint(karat_plan(&call), ==, KARAT_OK);
  for (int i = 0; i < karat_ops[call.op].input_count; i++) g_test_queue_free(call.inputs[i].data);
  call.outputs[0].data = g_malloc0(karat_byte_count(&call.outputs[0]));
  g_test_queue_free(call.outputs[0].data);
  return call;
}

static void give_scratch(karat_x86_isa isa, karat_call *call) {
  call->scratch.data = g_aligned_alloc(1, karat_x86_scratch_bytes(isa, call), 64);
  g_test_queue_destroy(g_aligned_free, call->scratch.data);
}

static void expect_the_references_bits(const karat_call *ran) {
  karat_call call = *ran;
  const int bytes = (int)karat_byte_count(&call.outputs[0]);
  call.outputs[0].data = g_malloc((size_t)bytes);
  g_test_queue_free(call.outputs[0].data);
  g_assert_cmpint(karat_reference_run(&call), ==, KARAT_OK);
  g_assert_true(memcmp(ran->outputs[0].data, call.outputs[0].data, (size_t)bytes) == 0);
}

static void prepared_weights_serve_other_images(void) {
  for (karat_x86_isa isa = KARAT_X86_AVX2; isa <= karat_x86_best_isa(); isa++) {
    karat_call call = staged(karat_winograd_call(KARAT_WINOGRAD_CONV2D, KARAT_F32, 2, 14, 40));
    give_scratch(isa, &call);
    g_assert_cmpint(karat_x86_prepare(isa, &call), ==, KARAT_OK);
    for (int image = 0; image < 2; image++) {
      karat_call without_weights = call;
      without_weights.inputs[1].data = NULL;
      ((float *)call.inputs[0].data)[image] += 1;
      g_assert_cmpint(karat_x86_run_prepared(isa, &without_weights), ==, KARAT_OK);
      expect_the_references_bits(&call);
    }
  }
}

static void what_is_missing_is_named(void) {
  karat_call call = staged(karat_winograd_call(KARAT_WINOGRAD_CONV2D, KARAT_F32, 1, 4, 1));
  g_assert_cmpint(karat_x86_run(karat_x86_best_isa(), &call), ==, KARAT_FAILED);
  g_assert_nonnull(strstr(call.note, "bytes of scratch"));
  g_assert_cmpint(karat_x86_run(KARAT_X86_NONE, &call), ==, KARAT_UNSUPPORTED);
  g_assert_nonnull(strstr(call.note, "AVX2"));
}

static void a_view_is_copied_if_it_has_an_output(void) {
  karat_call call = staged(karat_rows_call(3, 100, 0, 100));
  g_assert_cmpint(call.view, ==, 0);
  g_assert_cmpint(karat_x86_run(karat_x86_best_isa(), &call), ==, KARAT_OK);
  g_assert_true(memcmp(call.outputs[0].data, call.inputs[0].data, 1200) == 0);
  call.outputs[0].data = NULL;
  g_assert_cmpint(karat_x86_run(karat_x86_best_isa(), &call), ==, KARAT_OK);
  g_assert_cmpstr(call.path, ==, "view");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/x86/prepared", prepared_weights_serve_other_images);
  g_test_add_func("/x86/missing", what_is_missing_is_named);
  g_test_add_func("/x86/view", a_view_is_copied_if_it_has_an_output);
  return g_test_run();
}
