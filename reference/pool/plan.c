#include "reference/plan.h"

#include "reference/pool/window.h"

static int64_t span_of(const karat_pool_params *params, int axis) {
  return params->dilation[axis] * (params->kernel[axis] - 1) + 1;
}

// POOL-9. Returns what is wrong, or NULL.
static const char *check_axis(const karat_pool_params *params, int axis, int64_t extent) {
  const int64_t before = params->padding[axis], after = params->padding[axis + 2];
  if (params->kernel[axis] < 1) return "kernel is below 1";
  if (params->stride[axis] < 1) return "stride is below 1";
  if (params->dilation[axis] < 1) return "dilation is below 1";
  if (before < 0 || after < 0) return "padding is negative";
  if (params->kernel[axis] - 1 > (INT64_MAX - 1) / params->dilation[axis]) return "span overflows";
  return karat_sum_fits(extent, before, after) ? NULL : "padded extent overflows";
}

// POOL-2. Any extent below 1 comes out as 0.
static int64_t output_extent(const karat_pool_params *params, int axis, int64_t extent) {
  const int64_t stride = params->stride[axis], before = params->padding[axis];
  const int64_t room = extent + before + params->padding[axis + 2] - span_of(params, axis);
  if (!params->ceil_mode) return room < 0 ? 0 : room / stride + 1;

  if (room <= -stride) return 0;
  const int64_t last = room < 0 ? 0 : karat_divide_up(room, stride);
  // last * stride >= extent + before, without the product, which may overflow.
  return last >= karat_divide_up(extent + before, stride) ? last : last + 1;
}

static karat_status check_arguments(karat_call *call) {
  const karat_pool_params *params = &call->params.pool;
  const karat_tensor *input = &call->inputs[0];
  const uint64_t types = KARAT_TYPE(KARAT_F32) | KARAT_TYPE(KARAT_F16) | KARAT_TYPE(KARAT_BF16);
  // POOL-9.
  if (input->shape.length != 4 || !(types & KARAT_TYPE(input->dtype))) {
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "input must have rank 4, in f32, f16 or bf16");
  }
  for (int axis = 0; axis < 2; axis++) {
    const char *fault = check_axis(params, axis, input->shape.at[karat_pool_dim(params, axis)]);
    if (fault) return karat_refuse(call, KARAT_BAD_ARGUMENT, "the %s on axis %d", fault, axis);
  }
  if (params->kernel[0] > INT64_MAX / params->kernel[1]) {
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "the kernel's area overflows");
  }
  // POOL-10.
  for (int side = 0; side < 4; side++) {
    if (params->padding[side] >= span_of(params, side % 2)) {
      return karat_refuse(call, KARAT_PADDING_TOO_LARGE, "the pad %" PRId64 " reaches the span",
                          params->padding[side]);
    }
  }
  return KARAT_OK;
}

karat_status karat_plan_pool(karat_call *call) {
  const karat_status status = check_arguments(call);
  if (status != KARAT_OK) return status;

  karat_list shape = call->inputs[0].shape;
  for (int axis = 0; axis < 2; axis++) {
    int64_t *extent = &shape.at[karat_pool_dim(&call->params.pool, axis)];
    *extent = output_extent(&call->params.pool, axis, *extent);
    if (*extent < 1) {  // POOL-11.
      return karat_refuse(call, KARAT_OUTPUT_TOO_SMALL, "no window fits on axis %d", axis);
    }
  }
  karat_describe(&call->outputs[0], call->inputs[0].dtype, shape);
  if (call->op == KARAT_MAX_POOL2D) karat_describe(&call->outputs[1], KARAT_I64, shape);
  return KARAT_OK;
}
