// What a port that is already built relies on: the layout of karat/port.h on a 64-bit host, and the
// values of its constants. These figures may be added to, and never changed.
#include <glib.h>

#include "karat/ops.h"

#define EXPECT_AT(type, member, offset) g_assert_cmpuint(offsetof(type, member), ==, offset)

static void members_keep_their_places(void) {
  g_assert_cmpuint(sizeof(karat_list), ==, 520);
  g_assert_cmpuint(sizeof(karat_tensor), ==, 552);
  EXPECT_AT(karat_tensor, data, 528);
  EXPECT_AT(karat_random_params, maxval, 536);
  EXPECT_AT(karat_slice_params, alignment, 1040);
  EXPECT_AT(karat_strided_slice_params, alignment, 1600);
  EXPECT_AT(karat_sparse_params, validate_indices, 1040);
  EXPECT_AT(karat_pool_params, count_include_pad, 85);
  EXPECT_AT(karat_winograd_params, size, 40);
  EXPECT_AT(karat_quant_params, saturate, 12);
  EXPECT_AT(karat_matmul_params, transpose_b, 9);
  EXPECT_AT(karat_conv_params, rounding, 92);
  EXPECT_AT(karat_call, params, 16);
  EXPECT_AT(karat_call, inputs, 2064);
  EXPECT_AT(karat_call, outputs, 4272);
  EXPECT_AT(karat_call, note, 7056);
  EXPECT_AT(karat_call, thread_order, 7316);
  EXPECT_AT(karat_call, seconds, 7328);
  EXPECT_AT(karat_call, more_inputs, 7336);
  EXPECT_AT(karat_call, absent_inputs, 9544);
  EXPECT_AT(karat_call, output_strides, 9616);
  EXPECT_AT(karat_kernel, run, 24);
  EXPECT_AT(karat_kernel, optional_outputs, 49);
  EXPECT_AT(karat_kernel, integer_bits, 56);
  EXPECT_AT(karat_kernel, in_place, 65);
  EXPECT_AT(karat_kernel, operand_bits, 72);
  EXPECT_AT(karat_kernel, batch_invariant, 96);
  EXPECT_AT(karat_kernel, op_name, 104);
  EXPECT_AT(karat_memory, download, 24);
  EXPECT_AT(karat_device, emulated, 512);
  EXPECT_AT(karat_port, kernels, 16);
  EXPECT_AT(karat_port, memory, 48);
}

static void constants_keep_their_values(void) {
  g_autoptr(GString) ops = g_string_new(NULL);
  g_autoptr(GString) statuses = g_string_new(NULL);
  for (int i = 0; i < KARAT_OP_COUNT; i++) g_string_append_printf(ops, "%s ", karat_ops[i].name);
  for (int i = 0; i < KARAT_STATUS_COUNT; i++)
    g_string_append_printf(statuses, "%s ", karat_statuses[i].name);
  g_assert_true(g_str_has_prefix(
      ops->str,
      "philox_block random_bits random_int random_uniform random_normal random_truncated_normal "
      "slice strided_slice sparse_validate sparse_to_dense sparse_reorder max_pool2d avg_pool2d "
      "winograd_input winograd_filter winograd_output winograd_conv2d rms_norm cast quantize "
      "dequantize matmul quantized_matmul conv2d quantized_conv2d layer_norm softmax activation "
      "rope attention paged_attention "));
  g_assert_true(g_str_has_prefix(
      statuses->str,
      "ok unsupported failed bad_argument empty_range bad_lengths nonzero_on_empty_dim "
      "begin_out_of_range size_out_of_range multiple_ellipses too_many_indices zero_stride "
      "shrink_negative_stride shrink_out_of_range bad_order out_of_bounds out_of_order repeated "
      "scatter_out_of_bounds padding_too_large output_too_small "));
  const karat_dtype dtypes[] = {KARAT_F32, KARAT_F16, KARAT_BF16, KARAT_F64,
                                KARAT_I32, KARAT_U32, KARAT_I64,  KARAT_U64};
  for (int i = 0; i < 8; i++) g_assert_cmpint(dtypes[i], ==, i);
  g_assert_cmpint(KARAT_F8_E5M2FNUZ, ==, 18);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/interface/layout", members_keep_their_places);
  g_test_add_func("/interface/constants", constants_keep_their_values);
  return g_test_run();
}
