// What an application gets from the x86 library, beyond what the suite asks of its port.
#include <glib.h>
#include <math.h>
#include <string.h>

#include "accelerated/x86/x86.h"
#include "conformance/families/slice/family.h"
#include "conformance/families/winograd/family.h"
#include "conformance/generator/call_text.h"
#include "conformance/generator/workloads.h"
#include "conformance/suite/registry.h"
#include "karat/reference.h"
#include "reference/element.h"

static karat_call staged(karat_call call) {
  const karat_case workload = karat_workload_of(karat_family_of(call.op), call);
  karat_case_build(&workload, &call);
  g_assert_cmpint(karat_plan(&call), ==, KARAT_OK);
  for (int i = 0; i < karat_ops[call.op].input_count; i++)
    g_test_queue_free(karat_input(&call, i)->data);
  call.outputs[0].data = g_malloc0(karat_byte_count(&call.outputs[0]));
  g_test_queue_free(call.outputs[0].data);
  return call;
}

static karat_call parsed(const char *text) {
  karat_call call;
  const char *problem = karat_parse_call(karat_families(), text, &call);
  g_assert_cmpstr(problem, ==, NULL);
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

static void prepared_weights_serve_other_images(const void *text) {
  for (karat_x86_isa isa = KARAT_X86_AVX2; isa <= karat_x86_best_isa(); isa++) {
    karat_call call = staged(parsed(text));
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

// Every product underflows to -0, and the bias is -0. So one more term of +0 would show.
static karat_call run_on_tiny_numbers(const char *text) {
  karat_call call = staged(parsed(text));
  const float values[] = {-1e-30f, 1e-30f, -0.0f};
  for (int i = 0; i < 3; i++) {
    for (int64_t at = 0; at < karat_element_count(&call.inputs[i]); at++)
      karat_store(&call.inputs[i], at, values[i]);
  }
  give_scratch(karat_x86_best_isa(), &call);
  g_assert_cmpint(karat_x86_run(karat_x86_best_isa(), &call), ==, KARAT_OK);
  g_assert_true(signbit(karat_load(call.outputs, 0)));
  expect_the_references_bits(&call);
  return call;
}

// A padded tap is such a term, and comes last in the bottom rows.
static void padding_decides_the_sign_of_a_zero(void) {
  const karat_call call = run_on_tiny_numbers(
      "conv2d f32 input=1x3x12x32 weights=8x3x3x32 bias=8 padding=1 layout=NHWC");
  g_assert_false(signbit(karat_load(call.outputs, karat_element_count(call.outputs) - 1)));
}

static void the_rest_of_a_word_is_no_term(void) {
  run_on_tiny_numbers("matmul bf16 a=1x3 b=2x3 bias=2 transpose_b=true");
}

static void scratch_is_no_larger_than_the_tensors(void) {
  static const char *const calls[] = {
      "attention bf16 q=1x1x16384x64 k=1x1x16384x64 scale=1",
      "paged_attention f16 q=1024x8x128 k=1024x16x1x128 page_table=2x512 scale=1",
      "matmul f16 a=4096x2048 b=2048x4096",
      "matmul f32 a=1x65536 b=64x65536 transpose_b=true",
      "quantized_matmul i8 a=512x4096 b=4096x2048 format=q4_0",
      "conv2d f32 input=1x64x256x256 weights=64x64x7x7 padding=3",
      "quantized_conv2d i8 input=64x64x56x56 weights=64x64x3x3 padding=1 rounding=float"};
  for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
    karat_call call = parsed(calls[i]);
    g_assert_cmpint(karat_plan(&call), ==, KARAT_OK);
    call.threads = 2;
    const size_t tensors = karat_byte_count(&call.inputs[0]) + karat_byte_count(&call.inputs[1]) +
                           karat_byte_count(call.outputs);
    for (karat_x86_isa isa = KARAT_X86_AVX2; isa <= karat_x86_best_isa(); isa++)
      g_assert_cmpuint(karat_x86_scratch_bytes(isa, &call), <, tensors);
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
  g_test_add_data_func("/x86/prepared/winograd",
                       "winograd_conv2d f32 input=2x14x14x40 weights=40x3x3x40 padding=1",
                       prepared_weights_serve_other_images);
  g_test_add_data_func("/x86/prepared/conv2d",
                       "conv2d f32 input=2x40x14x14 weights=24x40x3x3 bias=24 padding=1",
                       prepared_weights_serve_other_images);
  g_test_add_func("/x86/padding", padding_decides_the_sign_of_a_zero);
  g_test_add_func("/x86/word", the_rest_of_a_word_is_no_term);
  g_test_add_func("/x86/scratch", scratch_is_no_larger_than_the_tensors);
  g_test_add_func("/x86/missing", what_is_missing_is_named);
  g_test_add_func("/x86/view", a_view_is_copied_if_it_has_an_output);
  return g_test_run();
}
