#include "karat/ops.h"

#include "reference/plan.h"

const char *const karat_family_names[KARAT_FAMILY_USER + 1] = {
    "random",  "slice",   "sparse",     "pool", "winograd",  "norm", "quant",
    "product", "softmax", "activation", "rope", "attention", "user"};

const char *const karat_dtype_names[KARAT_DTYPE_COUNT + 1] = {
    "f32",     "f16",     "bf16",    "f64",         "i32",         "u32",  "i64",
    "u64",     "i8",      "u8",      "i16",         "u16",         "bool", "c64",
    "f8_e4m3", "f8_e5m2", "f8_e8m0", "f8_e4m3fnuz", "f8_e5m2fnuz", NULL};

const karat_status_info karat_statuses[KARAT_STATUS_COUNT] = {
    [KARAT_OK] = {"ok", NULL},
    [KARAT_UNSUPPORTED] = {"unsupported", NULL},
    [KARAT_FAILED] = {"failed", NULL},
    [KARAT_BAD_ARGUMENT] = {"bad_argument", NULL},
    [KARAT_EMPTY_RANGE] = {"empty_range", NULL},
    [KARAT_BAD_LENGTHS] = {"bad_lengths", NULL},
    [KARAT_NONZERO_ON_EMPTY_DIM] = {"nonzero_on_empty_dim", "dim"},
    [KARAT_BEGIN_OUT_OF_RANGE] = {"begin_out_of_range", "dim"},
    [KARAT_SIZE_OUT_OF_RANGE] = {"size_out_of_range", "dim"},
    [KARAT_MULTIPLE_ELLIPSES] = {"multiple_ellipses", NULL},
    [KARAT_TOO_MANY_INDICES] = {"too_many_indices", NULL},
    [KARAT_ZERO_STRIDE] = {"zero_stride", "dim"},
    [KARAT_SHRINK_NEGATIVE_STRIDE] = {"shrink_negative_stride", NULL},
    [KARAT_SHRINK_OUT_OF_RANGE] = {"shrink_out_of_range", "dim"},
    [KARAT_BAD_ORDER] = {"bad_order", NULL},
    [KARAT_OUT_OF_BOUNDS] = {"out_of_bounds", "row"},
    [KARAT_OUT_OF_ORDER] = {"out_of_order", "row"},
    [KARAT_REPEATED] = {"repeated", "row"},
    [KARAT_SCATTER_OUT_OF_BOUNDS] = {"scatter_out_of_bounds", NULL},
    [KARAT_PADDING_TOO_LARGE] = {"padding_too_large", NULL},
    [KARAT_OUTPUT_TOO_SMALL] = {"output_too_small", NULL},
};

static const char *const layouts[] = {"NCHW", "NHWC", NULL};
static const char *const precisions[] = {"f32", "f32_f16", "f16", NULL};
static const char *const block_formats[] = {"mxfp8", "mxfp4", "nvfp4", "q8_0", "q4_0", NULL};
static const char *const scale_rules[] = {"floor", "ceil", "even", "rceil", NULL};
static const char *const roundings[] = {"float", "single", "double", NULL};
static const char *const functions[] = {"gelu", "gelu_tanh", "silu", NULL};
static const char *const alignments[] = {"none", "top_left", "bottom_right", NULL};

// NOLINTBEGIN(bugprone-macro-parentheses): offsetof takes no parentheses.
#define PARAM(group, member, how) \
  .name = #member, .offset = offsetof(karat_params, group.member), .kind = KARAT_PARAM_##how
// NOLINTEND(bugprone-macro-parentheses)
#define DEFAULT(value) .optional = true, .fallback = (value)
#define OUTPUT_TYPE(function) .choices = karat_dtype_names, .optional = true, .implied = (function)

// Related operations share a list, of which each takes the first `param_count`.

static const karat_param_info random_params[] = {
    {PARAM(random, dtype, CHOICE), .choices = karat_dtype_names, .names_type = true},
    {PARAM(random, shape, LIST)},
    {PARAM(random, minval, INT)},
    {PARAM(random, maxval, INT)},
};

static const karat_param_info slice_params[] = {
    {PARAM(slice, begin, LIST)},
    {PARAM(slice, size, LIST)},
    {PARAM(slice, alignment, INT), DEFAULT(64)},
};

static const karat_param_info strided_params[] = {
    {PARAM(strided_slice, begin, LIST)},
    {PARAM(strided_slice, end, LIST)},
    {PARAM(strided_slice, strides, LIST)},
    {PARAM(strided_slice, begin_mask, INT), DEFAULT(0)},
    {PARAM(strided_slice, end_mask, INT), DEFAULT(0)},
    {PARAM(strided_slice, ellipsis_mask, INT), DEFAULT(0)},
    {PARAM(strided_slice, new_axis_mask, INT), DEFAULT(0)},
    {PARAM(strided_slice, shrink_axis_mask, INT), DEFAULT(0)},
    {PARAM(strided_slice, alignment, INT), DEFAULT(64)},
};

static const karat_param_info ordered_params[] = {
    {PARAM(sparse, shape, LIST)},
    {PARAM(sparse, order, LIST), .optional = true},
};

static const karat_param_info to_dense_params[] = {
    {PARAM(sparse, shape, LIST)},
    {PARAM(sparse, validate_indices, BOOL), DEFAULT(true)},
};

static const karat_param_info pool_params[] = {
    {PARAM(pool, kernel, ARRAY), .length = 2},
    {PARAM(pool, stride, ARRAY), .length = 2},
    {PARAM(pool, dilation, ARRAY), .length = 2, DEFAULT(1)},
    {PARAM(pool, padding, ARRAY), .length = 4, DEFAULT(0)},
    {PARAM(pool, ceil_mode, BOOL), DEFAULT(false)},
    {PARAM(pool, layout, CHOICE), .choices = layouts, DEFAULT(KARAT_NCHW)},
    {PARAM(pool, count_include_pad, BOOL), DEFAULT(false)},
};

static const karat_param_info padded_params[] = {
    {PARAM(winograd, precision, CHOICE), .choices = precisions, .names_type = true},
    {PARAM(winograd, padding, ARRAY), .length = 4, DEFAULT(0)},
};

static const karat_param_info sized_params[] = {
    {PARAM(winograd, precision, CHOICE), .choices = precisions, .names_type = true},
    {PARAM(winograd, size, ARRAY), .length = 2},
};

static const karat_param_info norm_params[] = {{PARAM(norm, epsilon, REAL)}};

static const karat_param_info cast_params[] = {
    {PARAM(quant, dtype, CHOICE), OUTPUT_TYPE(karat_default_cast_type)},
    {PARAM(quant, saturate, BOOL), DEFAULT(false)},
};

static const karat_param_info quantize_params[] = {
    {PARAM(quant, format, CHOICE), .choices = block_formats},
    {PARAM(quant, scale_rule, CHOICE), .choices = scale_rules, DEFAULT(KARAT_SCALE_FLOOR)},
};

static const karat_param_info dequantize_params[] = {
    {PARAM(quant, format, CHOICE), .choices = block_formats},
    {PARAM(quant, dtype, CHOICE), OUTPUT_TYPE(karat_default_cast_type)},
};

static const karat_param_info matmul_params[] = {
    {PARAM(matmul, transpose_a, BOOL), DEFAULT(false)},
    {PARAM(matmul, transpose_b, BOOL), DEFAULT(false)},
    {PARAM(matmul, dtype, CHOICE), OUTPUT_TYPE(karat_default_matmul_type)},
};

static const karat_param_info quantized_matmul_params[] = {
    {PARAM(matmul, format, CHOICE), .choices = block_formats},
    {PARAM(matmul, dtype, CHOICE), OUTPUT_TYPE(karat_default_cast_type)},
};

static const karat_param_info conv_params[] = {
    {PARAM(conv, stride, ARRAY), .length = 2, DEFAULT(1)},
    {PARAM(conv, dilation, ARRAY), .length = 2, DEFAULT(1)},
    {PARAM(conv, padding, ARRAY), .length = 4, DEFAULT(0)},
    {PARAM(conv, layout, CHOICE), .choices = layouts, DEFAULT(KARAT_NCHW)},
    {PARAM(conv, groups, INT), DEFAULT(1)},
    {PARAM(conv, input_zero_point, INT), DEFAULT(0)},
    {PARAM(conv, output_zero_point, INT), DEFAULT(0)},
    {PARAM(conv, rounding, CHOICE), .choices = roundings},
};

static const karat_param_info softmax_params[] = {
    {PARAM(softmax, scale, REAL), DEFAULT(1)},
    {PARAM(softmax, log, BOOL), DEFAULT(false)},
};

static const karat_param_info activation_params[] = {
    {PARAM(activation, function, CHOICE), .choices = functions}};

static const karat_param_info rope_params[] = {{PARAM(rope, interleaved, BOOL), DEFAULT(false)}};

static const karat_param_info attention_params[] = {
    {PARAM(attention, scale, REAL)},
    {PARAM(attention, causal, CHOICE), .choices = alignments, DEFAULT(KARAT_CAUSAL_NONE)},
    {PARAM(attention, window, INT), DEFAULT(0)},
    {PARAM(attention, softcap, REAL), DEFAULT(0)},
    {PARAM(attention, k_scale, REAL), DEFAULT(1)},
    {PARAM(attention, v_scale, REAL), DEFAULT(1)},
};

#define COUNT(...) (sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *))
#define PARAMS(list, count) .params = (list), .param_count = (count)
#define INPUTS(...) .inputs = {__VA_ARGS__}, .input_count = COUNT(__VA_ARGS__)
#define OUTPUTS(required, ...) \
  .outputs = {__VA_ARGS__}, .output_count = COUNT(__VA_ARGS__), .required_outputs = (required)
#define FILL(count)                                                            \
  KARAT_FAMILY_RANDOM, PARAMS(random_params, count), INPUTS("key", "counter"), \
      OUTPUTS(1, "output", "output_counter"), .type_input = -1, .plan = karat_plan_fill

karat_op_info karat_ops[KARAT_MAX_OPS] = {
    [KARAT_PHILOX_BLOCK] = {"philox_block", KARAT_FAMILY_RANDOM, INPUTS("keys", "counters"),
                            OUTPUTS(1, "output"), .plan = karat_plan_philox_block},
    [KARAT_RANDOM_BITS] = {"random_bits", FILL(2)},
    [KARAT_RANDOM_INT] = {"random_int", FILL(4)},
    [KARAT_RANDOM_UNIFORM] = {"random_uniform", FILL(2)},
    [KARAT_RANDOM_NORMAL] = {"random_normal", FILL(2)},
    [KARAT_RANDOM_TRUNCATED_NORMAL] = {"random_truncated_normal", FILL(2)},
    [KARAT_SLICE] = {"slice", KARAT_FAMILY_SLICE, PARAMS(slice_params, 3), INPUTS("input"),
                     OUTPUTS(1, "output"), .may_view = true, .moves_data = true,
                     .plan = karat_plan_slice},
    [KARAT_STRIDED_SLICE] = {"strided_slice", KARAT_FAMILY_SLICE, PARAMS(strided_params, 9),
                             INPUTS("input"), OUTPUTS(1, "output"), .may_view = true,
                             .moves_data = true, .plan = karat_plan_slice},
    [KARAT_SPARSE_VALIDATE] = {"sparse_validate", KARAT_FAMILY_SPARSE, PARAMS(ordered_params, 2),
                               INPUTS("indices"), .plan = karat_plan_sparse_validate},
    [KARAT_SPARSE_TO_DENSE] = {"sparse_to_dense", KARAT_FAMILY_SPARSE, PARAMS(to_dense_params, 2),
                               INPUTS("indices", "values", "default_value"), OUTPUTS(1, "output"),
                               .type_input = 1, .moves_data = true,
                               .plan = karat_plan_sparse_to_dense},
    [KARAT_SPARSE_REORDER] = {"sparse_reorder", KARAT_FAMILY_SPARSE, PARAMS(ordered_params, 2),
                              INPUTS("indices", "values"),
                              OUTPUTS(2, "output_indices", "output_values"), .type_input = 1,
                              .moves_data = true, .plan = karat_plan_sparse_reorder},
    [KARAT_MAX_POOL2D] = {"max_pool2d", KARAT_FAMILY_POOL, PARAMS(pool_params, 6), INPUTS("input"),
                          OUTPUTS(1, "output", "output_indices"), .plan = karat_plan_pool},
    [KARAT_AVG_POOL2D] = {"avg_pool2d", KARAT_FAMILY_POOL, PARAMS(pool_params, 7), INPUTS("input"),
                          OUTPUTS(1, "output"), .plan = karat_plan_pool},
    [KARAT_WINOGRAD_INPUT] = {"winograd_input", KARAT_FAMILY_WINOGRAD, PARAMS(padded_params, 2),
                              INPUTS("input"), OUTPUTS(1, "output"),
                              .plan = karat_plan_winograd_input},
    [KARAT_WINOGRAD_FILTER] = {"winograd_filter", KARAT_FAMILY_WINOGRAD, PARAMS(padded_params, 1),
                               INPUTS("weights"), OUTPUTS(1, "output"),
                               .plan = karat_plan_winograd_filter},
    [KARAT_WINOGRAD_OUTPUT] = {"winograd_output", KARAT_FAMILY_WINOGRAD, PARAMS(sized_params, 2),
                               INPUTS("input", "bias"), OUTPUTS(1, "output"),
                               .plan = karat_plan_winograd_output},
    [KARAT_WINOGRAD_CONV2D] = {"winograd_conv2d", KARAT_FAMILY_WINOGRAD, PARAMS(padded_params, 2),
                               INPUTS("input", "weights", "bias"), OUTPUTS(1, "output"),
                               .plan = karat_plan_winograd_conv2d},
    [KARAT_RMS_NORM] = {"rms_norm", KARAT_FAMILY_NORM, PARAMS(norm_params, 1),
                        INPUTS("input", "weight"), OUTPUTS(1, "output"), .optional_inputs = 1,
                        .in_place = true, .plan = karat_plan_norm},
    [KARAT_CAST] = {"cast", KARAT_FAMILY_QUANT, PARAMS(cast_params, 2), INPUTS("input"),
                    OUTPUTS(1, "output"), .plan = karat_plan_cast},
    [KARAT_QUANTIZE] = {"quantize", KARAT_FAMILY_QUANT, PARAMS(quantize_params, 2),
                        INPUTS("input", "tensor_scale"), OUTPUTS(2, "output", "output_scales"),
                        .optional_inputs = 1, .plan = karat_plan_quantize},
    [KARAT_DEQUANTIZE] = {"dequantize", KARAT_FAMILY_QUANT, PARAMS(dequantize_params, 2),
                          INPUTS("input", "scales", "tensor_scale"), OUTPUTS(1, "output"),
                          .optional_inputs = 1, .plan = karat_plan_dequantize},
    [KARAT_MATMUL] = {"matmul", KARAT_FAMILY_PRODUCT, PARAMS(matmul_params, 3),
                      INPUTS("a", "b", "bias", "a_scale", "b_scale"), OUTPUTS(1, "output"),
                      .optional_inputs = 3, .plan = karat_plan_matmul},
    [KARAT_QUANTIZED_MATMUL] = {"quantized_matmul", KARAT_FAMILY_PRODUCT,
                                PARAMS(quantized_matmul_params, 2),
                                INPUTS("a", "b", "b_scales", "tensor_scale", "a_scales"),
                                OUTPUTS(1, "output"), .optional_inputs = 2,
                                .plan = karat_plan_quantized_matmul},
    [KARAT_CONV2D] = {"conv2d", KARAT_FAMILY_PRODUCT, PARAMS(conv_params, 5),
                      INPUTS("input", "weights", "bias"), OUTPUTS(1, "output"),
                      .optional_inputs = 1, .plan = karat_plan_conv2d},
    [KARAT_QUANTIZED_CONV2D] = {"quantized_conv2d", KARAT_FAMILY_PRODUCT, PARAMS(conv_params, 8),
                                INPUTS("input", "weights", "multiplier", "bias"),
                                OUTPUTS(1, "output"), .optional_inputs = 1,
                                .plan = karat_plan_quantized_conv2d},
    [KARAT_LAYER_NORM] = {"layer_norm", KARAT_FAMILY_NORM, PARAMS(norm_params, 1),
                          INPUTS("input", "weight", "bias"), OUTPUTS(1, "output"),
                          .optional_inputs = 2, .in_place = true, .plan = karat_plan_norm},
    [KARAT_SOFTMAX] = {"softmax", KARAT_FAMILY_SOFTMAX, PARAMS(softmax_params, 2), INPUTS("input"),
                       OUTPUTS(1, "output"), .in_place = true, .plan = karat_plan_softmax},
    [KARAT_ACTIVATION] = {"activation", KARAT_FAMILY_ACTIVATION, PARAMS(activation_params, 1),
                          INPUTS("input", "up"), OUTPUTS(1, "output"), .optional_inputs = 1,
                          .in_place = true, .plan = karat_plan_activation},
    [KARAT_ROPE] = {"rope", KARAT_FAMILY_ROPE, PARAMS(rope_params, 1),
                    INPUTS("input", "cos", "sin", "positions"), OUTPUTS(1, "output"),
                    .in_place = true, .plan = karat_plan_rope},
    [KARAT_ATTENTION] = {"attention", KARAT_FAMILY_ATTENTION, PARAMS(attention_params, 4),
                         INPUTS("q", "k", "v", "mask", "key_lengths", "sinks"),
                         OUTPUTS(1, "output", "output_lse"), .optional_inputs = 3,
                         .plan = karat_plan_attention},
    [KARAT_PAGED_ATTENTION] = {"paged_attention", KARAT_FAMILY_ATTENTION,
                               PARAMS(attention_params, 6),
                               INPUTS("q", "k", "v", "page_table", "query_starts", "key_lengths",
                                      "sinks"),
                               OUTPUTS(1, "output", "output_lse"), .optional_inputs = 1,
                               .plan = karat_plan_paged_attention},
};
