#include "conformance/cases/family.h"

#include <string.h>

#include "reference/pool/window.h"

static const karat_suite random_suite = {
    .lists = {karat_list_block_cases, karat_list_fill_cases, karat_list_random_sizes},
    .list_large = karat_list_large_random,
    .enumerate = karat_enumerate_random,
    .list_huge = karat_list_huge_random,
    .draw = karat_draw_random,
    .draw_large = karat_draw_large_random,
    .vary = karat_vary_random,
    .complete = karat_complete_random,
    .bound = karat_bound_random,
    .op_rules =
        {
            [KARAT_PHILOX_BLOCK] = {"RAND-1", {"RAND-1"}, NULL},
            [KARAT_RANDOM_BITS] = {"RAND-3", {"RAND-4", "RAND-11"}, NULL},
            [KARAT_RANDOM_INT] = {"RAND-3", {"RAND-5", "RAND-11"}, NULL},
            [KARAT_RANDOM_UNIFORM] = {"RAND-3", {"RAND-6", "RAND-11"}, NULL},
            [KARAT_RANDOM_NORMAL] = {"RAND-3", {"RAND-7", "RAND-11"}, NULL},
            [KARAT_RANDOM_TRUNCATED_NORMAL] = {"RAND-3", {"RAND-10", "RAND-11"}, NULL},
        },
    .error_rules = {[KARAT_BAD_ARGUMENT] = "RAND-12", [KARAT_EMPTY_RANGE] = "RAND-13"},
};

static const karat_suite slice_suite = {
    .lists = {karat_list_slice_cases, karat_list_strided_slice_cases, karat_list_slice_sizes,
              karat_list_slice_pairs},
    .list_large = karat_list_large_slice,
    .enumerate = karat_enumerate_slice,
    .list_huge = karat_list_huge_slice,
    .draw = karat_draw_slice,
    .draw_large = karat_draw_large_slice,
    .vary = karat_vary_slice,
    .op_rules =
        {
            [KARAT_SLICE] = {"SLICE-3", {"SLICE-1"}, "SLICE-9"},
            [KARAT_STRIDED_SLICE] = {"SLICE-6", {"SLICE-1"}, "SLICE-9"},
        },
    .error_rules =
        {
            [KARAT_BAD_ARGUMENT] = "SLICE-2",
            [KARAT_BAD_LENGTHS] = "SLICE-4",
            [KARAT_NONZERO_ON_EMPTY_DIM] = "SLICE-4",
            [KARAT_BEGIN_OUT_OF_RANGE] = "SLICE-4",
            [KARAT_SIZE_OUT_OF_RANGE] = "SLICE-4",
            [KARAT_MULTIPLE_ELLIPSES] = "SLICE-8",
            [KARAT_TOO_MANY_INDICES] = "SLICE-8",
            [KARAT_ZERO_STRIDE] = "SLICE-8",
            [KARAT_SHRINK_NEGATIVE_STRIDE] = "SLICE-8",
            [KARAT_SHRINK_OUT_OF_RANGE] = "SLICE-8",
        },
};

static const karat_suite sparse_suite = {
    .lists = {karat_list_sparse_cases, karat_list_sparse_sizes, karat_list_sparse_pairs},
    .list_large = karat_list_large_sparse,
    .enumerate = karat_enumerate_sparse,
    .list_huge = karat_list_huge_sparse,
    .draw = karat_draw_sparse,
    .draw_large = karat_draw_large_sparse,
    .vary = karat_vary_sparse,
    .complete = karat_complete_sparse,
    .op_rules =
        {
            [KARAT_SPARSE_VALIDATE] = {"SPARSE-3", {NULL}, NULL},
            [KARAT_SPARSE_TO_DENSE] = {"SPARSE-7", {"SPARSE-7"}, NULL},
            [KARAT_SPARSE_REORDER] = {"SPARSE-9", {"SPARSE-9", "SPARSE-9"}, NULL},
        },
    .error_rules =
        {
            [KARAT_BAD_ORDER] = "SPARSE-1",
            [KARAT_BAD_ARGUMENT] = "SPARSE-2",
            [KARAT_OUT_OF_BOUNDS] = "SPARSE-4",
            [KARAT_OUT_OF_ORDER] = "SPARSE-5",
            [KARAT_REPEATED] = "SPARSE-6",
            [KARAT_SCATTER_OUT_OF_BOUNDS] = "SPARSE-8",
        },
};

static double area_of_kernel(const karat_call *planned) {
  return (double)planned->params.pool.kernel[0] * (double)planned->params.pool.kernel[1];
}

// Ceil mode adds a stride to the padded extent, which no window's span can then exceed.
static double reach_of_windows(const karat_call *planned) {
  const karat_pool_params *params = &planned->params.pool;
  double reach = area_of_kernel(planned);
  for (int axis = 0; axis < 2; axis++) {
    const double padded = (double)planned->inputs[0].shape.at[karat_pool_dim(params, axis)] +
                          (double)params->padding[axis] + (double)params->padding[axis + 2];
    reach = MAX(reach, padded + (double)MAX(params->stride[axis], params->dilation[axis]));
  }
  return reach;
}

static const karat_suite pool_suite = {
    .lists = {karat_list_pool_cases, karat_list_pool_sizes, karat_list_pool_pairs},
    .list_large = karat_list_large_pool,
    .enumerate = karat_enumerate_pool,
    .list_huge = karat_list_huge_pool,
    .draw = karat_draw_pool,
    .draw_large = karat_draw_large_pool,
    .vary = karat_vary_pool,
    .taps = area_of_kernel,
    .reach = reach_of_windows,
    .bound = karat_bound_pool,
    .op_rules =
        {
            [KARAT_MAX_POOL2D] = {"POOL-2", {"POOL-4", "POOL-5"}, "POOL-2"},
            [KARAT_AVG_POOL2D] = {"POOL-2", {"POOL-6"}, "POOL-2"},
        },
    .error_rules =
        {
            [KARAT_BAD_ARGUMENT] = "POOL-9",
            [KARAT_PADDING_TOO_LARGE] = "POOL-10",
            [KARAT_OUTPUT_TOO_SMALL] = "POOL-11",
        },
};

static const karat_suite winograd_suite = {
    .lists = {karat_list_winograd_cases, karat_list_winograd_sizes, karat_list_winograd_pairs},
    .list_large = karat_list_large_winograd,
    .enumerate = karat_enumerate_winograd,
    .list_huge = karat_list_huge_winograd,
    .draw = karat_draw_winograd,
    .draw_large = karat_draw_large_winograd,
    .vary = karat_vary_winograd,
    .complete = karat_complete_winograd,
    .bound = karat_bound_winograd,
    .op_rules =
        {
            [KARAT_WINOGRAD_INPUT] = {"WINO-3", {"WINO-4"}, NULL},
            [KARAT_WINOGRAD_FILTER] = {"WINO-5", {"WINO-5"}, NULL},
            [KARAT_WINOGRAD_OUTPUT] = {"WINO-3", {"WINO-6"}, NULL},
            [KARAT_WINOGRAD_CONV2D] = {"WINO-3", {"WINO-7"}, NULL},
        },
    .error_rules = {[KARAT_BAD_ARGUMENT] = "WINO-8", [KARAT_OUTPUT_TOO_SMALL] = "WINO-9"},
};

const karat_suite *const karat_suites[KARAT_FAMILY_COUNT] = {
    &random_suite, &slice_suite, &sparse_suite, &pool_suite, &winograd_suite};

const char *karat_error_rule(karat_op op, karat_status error) {
  // The one error that two rules of a family share.
  if (op == KARAT_STRIDED_SLICE && error == KARAT_BAD_LENGTHS) return "SLICE-8";
  const char *rule = karat_suite_of(op)->error_rules[error];
  return rule ? rule : "GEN-7";
}

karat_op karat_op_named(const char *name) {
  karat_op op = KARAT_OP_COUNT - 1;
  while (op >= 0 && strcmp(name, karat_ops[op].name) != 0) op--;
  return op;
}

int karat_input_named(karat_op op, const char *name) {
  int input = karat_ops[op].input_count - 1;
  while (input >= 0 && strcmp(name, karat_ops[op].inputs[input]) != 0) input--;
  return input;
}

const char *karat_type_name_of(const karat_call *call) {
  const karat_param_info *info = karat_type_param_of(call->op);
  return info ? info->choices[karat_param_get(&call->params, info).at[0]]
              : karat_dtype_names[karat_call_type(call)];
}

const karat_param_info *karat_type_param_of(karat_op op) {
  const karat_op_info *info = &karat_ops[op];
  return info->param_count > 0 && info->params->kind == KARAT_PARAM_CHOICE ? info->params : NULL;
}
