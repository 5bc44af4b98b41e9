// The parts of the reference that no case can reach through a port: the helpers that build a call,
// what GEN-7 says is not a call at all, and running out of memory.
#include <glib.h>

#include "karat/reference.h"
#include "reference/element.h"
#include "reference/plan.h"

static void assert_list(karat_list got, karat_list wanted) {
  g_assert_cmpmem(got.at, got.length * 8, wanted.at, wanted.length * 8);
}

static void a_new_call_has_the_defaults_of_the_spec(void) {
  karat_call call;
  memset(&call, 0xff, sizeof call);
  karat_call_init(&call, KARAT_AVG_POOL2D);
  const karat_pool_params *pool = &call.params.pool;
  assert_list(KARAT_LIST(pool->kernel[0], pool->dilation[0], pool->dilation[1], pool->padding[3]),
              KARAT_LIST(0, 1, 1, 0));
  g_assert_true(pool->layout == KARAT_NCHW && !pool->ceil_mode && !pool->count_include_pad);

  karat_call_init(&call, KARAT_SLICE);
  g_assert_cmpint(call.params.slice.alignment, ==, 64);
  g_assert_cmpint(call.view, ==, KARAT_COPY);
  karat_call_init(&call, KARAT_SPARSE_TO_DENSE);
  g_assert_true(call.params.sparse.validate_indices);

  karat_call_init(&call, KARAT_SPARSE_REORDER);
  call.params.sparse.shape = KARAT_LIST(7, 8, 9);
  karat_param_reset(&call, &karat_ops[call.op].params[1]);
  assert_list(call.params.sparse.order, KARAT_LIST(0, 1, 2));

  karat_call_init(&call, KARAT_RMS_NORM);
  karat_param_info real = karat_ops[call.op].params[0];
  real.fallback = 3;
  karat_param_reset(&call, &real);
  g_assert_cmpfloat(call.params.norm.epsilon, ==, 3);
}

static void the_default_output_type_follows_the_input(void) {
  static const karat_dtype rows[][2] = {
      {KARAT_BF16, KARAT_BF16}, {KARAT_F8_E4M3, KARAT_F32}, {KARAT_U8, KARAT_I32}};
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
    karat_call call;
    karat_call_init(&call, KARAT_MATMUL);
    call.inputs[0].dtype = rows[i][0];
    karat_param_reset(&call, &karat_ops[call.op].params[2]);
    g_assert_cmpint(call.params.matmul.dtype, ==, rows[i][1]);
  }
}

static void rounding_to_fp8_has_ties_to_even(void) {
  g_assert_cmpfloat(karat_round(KARAT_F8_E4M3, 17), ==, 16);
  g_assert_cmpfloat(karat_round(KARAT_F8_E4M3, -19), ==, -20);
}

// All are set before any is read, so one that spills into its neighbour shows.
static void parameters_come_back_as_they_were_set(void) {
  for (const karat_op_info *op = karat_ops; op < karat_ops + KARAT_OP_COUNT; op++) {
    karat_params params = {0};
    karat_list values[16];
    for (int i = op->param_count - 1; i >= 0; i--) {
      const int length = karat_param_length(&op->params[i]);
      values[i].length = length < 0 ? KARAT_MAX_RANK : length;
      for (int64_t j = 0; j < values[i].length; j++)
        values[i].at[j] = op->params[i].kind == KARAT_PARAM_BOOL ? 1 : -1000 * (j + 1) - i;
      karat_param_set(&params, &op->params[i], &values[i]);
    }
    for (int i = 0; i < op->param_count; i++)
      assert_list(karat_param_get(&params, &op->params[i]), values[i]);
  }
}

static void helpers_describe_calls_and_tensors(void) {
  karat_call call;
  karat_call_init(&call, KARAT_RANDOM_BITS);
  call.params.random.dtype = KARAT_I64;
  g_assert_cmpint(karat_call_type(&call), ==, KARAT_I64);
  karat_call_init(&call, KARAT_SPARSE_REORDER);
  karat_describe(&call.inputs[1], KARAT_BF16, KARAT_LIST(3, 5));
  g_assert_cmpint(karat_call_type(&call), ==, KARAT_BF16);
  g_assert_cmpuint(karat_byte_count(&call.inputs[1]), ==, 30);

  g_assert_true(karat_lists_equal(&KARAT_LIST(3, 5), &(karat_list){2, {3, 5, 7}}));
  g_assert_false(karat_lists_equal(&KARAT_LIST(3, 5), &KARAT_LIST(3, 5, 0)));
  g_assert_false(karat_lists_equal(&KARAT_LIST(3, 5), &KARAT_LIST(3, 6)));
  // Only the bounds round to bf16 without storing.
  g_assert_cmpfloat(karat_round(KARAT_BF16, 0x1.03p0f), ==, 0x1.04p0f);
}

static karat_status plan_fill(karat_op op, karat_dtype dtype, int64_t rank, karat_dtype key_dtype,
                              int64_t key_rank) {
  karat_call call = {.op = op, .params.random = {.dtype = dtype, .shape = {.length = rank}}};
  karat_describe(&call.inputs[0], key_dtype, (karat_list){key_rank, {1}});
  karat_describe(&call.inputs[1], KARAT_U64, KARAT_LIST(2));
  return karat_plan(&call);
}

static void what_is_not_a_call_is_refused(void) {
  const karat_op op = KARAT_RANDOM_BITS;
  g_assert_cmpint(plan_fill(op, KARAT_U32, KARAT_MAX_RANK, KARAT_U64, 1), ==, KARAT_OK);
  for (int above = 0; above < 2; above++) {
    const karat_dtype dtype = above ? KARAT_DTYPE_COUNT : -1;
    const int64_t rank = above ? KARAT_MAX_RANK + 1 : -1;
    const karat_status statuses[] = {
        plan_fill(above ? KARAT_OP_COUNT : -1, KARAT_U32, 0, KARAT_U64, 1),
        plan_fill(op, dtype, 0, KARAT_U64, 1),
        plan_fill(op, KARAT_U32, rank, KARAT_U64, 1),
        plan_fill(op, KARAT_U32, 0, dtype, 1),
        plan_fill(op, KARAT_U32, 0, KARAT_U64, rank),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++)
      g_assert_cmpint(statuses[i], ==, KARAT_BAD_ARGUMENT);
    g_assert_false(karat_tensor_fits(&(karat_tensor){.dtype = dtype}));
    g_assert_false(karat_tensor_fits(&(karat_tensor){.shape = {.length = rank}}));
  }
}

static void only_an_optional_input_may_be_left_out(void) {
  for (int omitted = 0; omitted < 2; omitted++) {
    karat_call call;
    karat_call_init(&call, KARAT_RMS_NORM);
    karat_describe(&call.inputs[0], KARAT_F16, KARAT_LIST(2, 3));
    karat_describe(&call.inputs[1], KARAT_F16, KARAT_LIST(3));
    karat_omit_input(&call, omitted);
    g_assert_false(karat_has_input(&call, omitted));
    g_assert_true(karat_has_input(&call, 1 - omitted));
    g_assert_cmpint(karat_element_count(karat_input(&call, omitted)), ==, 0);
    g_assert_cmpint(karat_plan(&call), ==, omitted ? KARAT_OK : KARAT_BAD_ARGUMENT);
    g_assert_cmpstr(call.note, ==, omitted ? "" : "input cannot be left out");
  }
}

static void later_inputs_have_places_of_their_own(void) {
  karat_call call = {0};
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) {
    g_assert_true(karat_input(&call, i) == &call.inputs[i]);
    g_assert_true(karat_input(&call, KARAT_MAX_TENSORS + i) == &call.more_inputs[i]);
  }
}

// The kernels allocate before they touch a tensor, so these tensors need not exist.
static void expect_out_of_memory(karat_call *call) {
  static float nothing;
  g_assert_cmpint(karat_plan(call), ==, KARAT_OK);
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) call->outputs[i].data = &nothing;
  g_assert_cmpint(karat_reference_run(call), ==, KARAT_FAILED);
  g_assert_cmpstr(call->note, ==, "out of memory");
}

static void running_out_of_memory_is_a_status(void) {
  const int64_t vast = INT64_C(1) << 55;
  karat_call call;
  karat_call_init(&call, KARAT_SPARSE_REORDER);
  karat_describe(&call.inputs[0], KARAT_I64, KARAT_LIST(vast, 0));
  karat_describe(&call.inputs[1], KARAT_U8, KARAT_LIST(vast));
  expect_out_of_memory(&call);

  karat_call_init(&call, KARAT_WINOGRAD_CONV2D);
  karat_describe(&call.inputs[0], KARAT_F32, KARAT_LIST(1, 3, 3, vast));
  karat_describe(&call.inputs[1], KARAT_F32, KARAT_LIST(1, 3, 3, vast));
  karat_describe(&call.inputs[2], KARAT_F32, KARAT_LIST(1));
  expect_out_of_memory(&call);

  karat_call_init(&call, KARAT_MATMUL);
  karat_describe(&call.inputs[0], KARAT_F32, KARAT_LIST(1, vast));
  karat_describe(&call.inputs[1], KARAT_F32, KARAT_LIST(vast, 1));
  for (int i = 2; i < karat_ops[call.op].input_count; i++) karat_omit_input(&call, i);
  expect_out_of_memory(&call);
}

static karat_call paged_call(int64_t depth, const int32_t *table, const int32_t *starts,
                             const int32_t *lengths) {
  karat_call call;
  karat_call_init(&call, KARAT_PAGED_ATTENTION);
  karat_describe(&call.inputs[0], KARAT_F32, KARAT_LIST(2, 1, depth));
  for (int i = 1; i <= 2; i++)
    karat_describe(&call.inputs[i], KARAT_F32, KARAT_LIST(2, 2, 1, depth));
  call.inputs[3] = (karat_tensor){KARAT_I32, KARAT_LIST(2, 1), .data = (void *)table};
  *karat_input(&call, 4) = (karat_tensor){KARAT_I32, KARAT_LIST(3), .data = (void *)starts};
  *karat_input(&call, 5) = (karat_tensor){KARAT_I32, KARAT_LIST(2), .data = (void *)lengths};
  karat_omit_input(&call, 6);
  return call;
}

static karat_status screened(karat_call call) {
  g_assert_cmpint(karat_plan(&call), ==, KARAT_OK);
  return karat_reference_screen(&call);
}

// No port gets these, since kernels do not look for them.
static void indices_out_of_range_are_refused(void) {
  // The table, the starts and the lengths. Only the first is valid.
  static const int32_t pages[][7] = {
      {0, 9, 0, 2, 2, 2, 0}, {0, 2, 0, 1, 2, 2, 1}, {0, -1, 0, 1, 2, 2, 1}, {0, 1, 1, 1, 2, 2, 2},
      {0, 1, 0, 1, 1, 2, 2}, {0, 1, 0, 3, 2, 2, 2}, {0, 1, 0, 1, 2, 2, 3},  {0, 1, 0, 1, 2, -1, 2}};
  for (size_t i = 0; i < G_N_ELEMENTS(pages); i++)
    g_assert_cmpint(screened(paged_call(8, pages[i], pages[i] + 2, pages[i] + 5)), ==,
                    i ? KARAT_BAD_ARGUMENT : KARAT_OK);

  for (int32_t index = -1; index <= 4; index++) {
    karat_call call;
    karat_call_init(&call, KARAT_ATTENTION);
    for (int i = 0; i < 3; i++) karat_describe(&call.inputs[i], KARAT_F32, KARAT_LIST(1, 1, 3, 8));
    karat_omit_input(&call, 3);
    *karat_input(&call, 4) = (karat_tensor){KARAT_I32, KARAT_LIST(1), .data = &index};
    karat_omit_input(&call, 5);
    g_assert_cmpint(screened(call), ==, index < 0 || index > 3 ? KARAT_BAD_ARGUMENT : KARAT_OK);

    karat_call_init(&call, KARAT_ROPE);
    karat_describe(&call.inputs[0], KARAT_F32, KARAT_LIST(1, 1, 1, 8));
    for (int i = 1; i <= 2; i++) karat_describe(&call.inputs[i], KARAT_F32, KARAT_LIST(3, 4));
    call.inputs[3] = (karat_tensor){KARAT_I32, KARAT_LIST(1, 1), .data = &index};
    g_assert_cmpint(screened(call), ==, index < 0 || index > 2 ? KARAT_BAD_ARGUMENT : KARAT_OK);
  }
}

static void attention_can_run_out_of_memory(void) {
  static const int32_t zeros[2], starts[] = {0, 1, 2};
  karat_call call = paged_call(INT64_C(1) << 50, zeros, starts, zeros);
  expect_out_of_memory(&call);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/api/defaults", a_new_call_has_the_defaults_of_the_spec);
  g_test_add_func("/api/output_type", the_default_output_type_follows_the_input);
  g_test_add_func("/api/fp8", rounding_to_fp8_has_ties_to_even);
  g_test_add_func("/api/parameters", parameters_come_back_as_they_were_set);
  g_test_add_func("/api/helpers", helpers_describe_calls_and_tensors);
  g_test_add_func("/api/not_a_call", what_is_not_a_call_is_refused);
  g_test_add_func("/api/optional_input", only_an_optional_input_may_be_left_out);
  g_test_add_func("/api/later_inputs", later_inputs_have_places_of_their_own);
  g_test_add_func("/api/memory", running_out_of_memory_is_a_status);
  g_test_add_func("/api/attention_memory", attention_can_run_out_of_memory);
  g_test_add_func("/api/indices", indices_out_of_range_are_refused);
  return g_test_run();
}
