#include "conformance/families/pool/family.h"

#include "reference/pool/window.h"

static const char *const errors[KARAT_STATUS_COUNT] = {
    [KARAT_BAD_ARGUMENT] = "POOL-9",
    [KARAT_PADDING_TOO_LARGE] = "POOL-10",
    [KARAT_OUTPUT_TOO_SMALL] = "POOL-11",
};

#define RULES(...) \
  .rules = {"POOL-2", {__VA_ARGS__}, "POOL-2", "POOL-1", errors, .bound = karat_bound_pool}

static const karat_op_def ops[] = {
    {KARAT_MAX_POOL2D, "pool", RULES("POOL-4", "POOL-5"), .never_rounds = true},
    {KARAT_AVG_POOL2D, "pool", RULES("POOL-6")},
    {0},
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

static const karat_axes *axes(const karat_call *call, bool of_output) {
  (void)of_output;
  return call->params.pool.layout == KARAT_NCHW ? &karat_nchw_axes : &karat_nhwc_axes;
}

const karat_family_def karat_pool_family = {
    .id = KARAT_FAMILY_POOL,
    .ops = ops,
    .lists = {karat_list_pool_cases, karat_list_pool_sizes, karat_list_pool_pairs},
    .list_large = karat_list_large_pool,
    .enumerate = karat_enumerate_pool,
    .list_huge = karat_list_huge_pool,
    .draw = karat_draw_pool,
    .draw_large = karat_draw_large_pool,
    .vary = karat_vary_pool,
    .taps = area_of_kernel,
    .reach = reach_of_windows,
    .list_typical = karat_list_typical_pool,
    .list_typical_large = karat_list_typical_large_pool,
    .shift = karat_shift_pool,
    .layers = karat_pool_layers,
    .axes = axes,
    .clues = karat_pool_clues,
    .conventions = karat_pool_conventions,
    .list_workloads = karat_list_pool_workloads,
};
