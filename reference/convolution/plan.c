// PROD-6, PROD-10 and PROD-11, for the convolutions.
#include "reference/plan.h"

#include "reference/convolution/geometry.h"

#define REFUSE(...) karat_refuse(call, KARAT_BAD_ARGUMENT, __VA_ARGS__)

// Returns what is wrong, or NULL.
static const char *check_axis(const karat_conv_params *params, int axis, int64_t extent,
                              int64_t kernel) {
  const int64_t before = params->padding[axis], after = params->padding[axis + 2];
  if (kernel < 1) return "kernel is empty";
  if (params->stride[axis] < 1) return "stride is below 1";
  if (params->dilation[axis] < 1) return "dilation is below 1";
  if (before < 0 || after < 0) return "padding is negative";
  if (kernel - 1 > (INT64_MAX - 1) / params->dilation[axis]) return "span overflows";
  return karat_sum_fits(extent, before, after) ? NULL : "padded extent overflows";
}

static karat_status plan_geometry(karat_call *call) {
  const karat_conv_params *params = &call->params.conv;
  const karat_images input = karat_images_of(params->layout, &call->inputs[0]),
                     filters = karat_images_of(params->layout, &call->inputs[1]);
  if (params->groups < 1 || input.channels % params->groups != 0 ||
      filters.count % params->groups != 0)
    return REFUSE("groups must divide the channels and the filters");
  if (filters.channels != input.channels / params->groups)
    return REFUSE("each filter must have %" PRId64 " channels", input.channels / params->groups);
  for (int axis = 0; axis < 2; axis++) {
    const char *fault = check_axis(params, axis, input.size[axis], filters.size[axis]);
    if (fault) return REFUSE("the %s on axis %d", fault, axis);
  }
  karat_images output = {.count = input.count, .channels = filters.count};
  for (int axis = 0; axis < 2; axis++) {
    const int64_t room = input.size[axis] + params->padding[axis] + params->padding[axis + 2] -
                         ((filters.size[axis] - 1) * params->dilation[axis] + 1);
    if (room < 0)
      return karat_refuse(call, KARAT_OUTPUT_TOO_SMALL, "no window fits on axis %d", axis);
    output.size[axis] = room / params->stride[axis] + 1;
  }
  karat_describe(&call->outputs[0], call->inputs[0].dtype,
                 karat_shape_of_images(params->layout, output));
  return KARAT_OK;
}

static bool has_images_of(const karat_call *call, karat_dtype dtype) {
  const karat_list any = KARAT_LIST(KARAT_ANY, KARAT_ANY, KARAT_ANY, KARAT_ANY);
  return karat_tensor_is(&call->inputs[0], dtype, any) &&
         karat_tensor_is(&call->inputs[1], dtype, any);
}

karat_status karat_plan_conv2d(karat_call *call) {
  const karat_dtype dtype = call->inputs[0].dtype;
  if (!karat_is_float(dtype) || !has_images_of(call, dtype))
    return REFUSE("input and weights must have rank 4, both in f32, f16 or bf16");
  if (!karat_is_optional(call, 2, dtype, KARAT_LIST(call->inputs[1].shape.at[0])))
    return REFUSE("bias must have input's type, and one element for each filter");
  return plan_geometry(call);
}

static bool is_i8(int64_t value) { return value >= INT8_MIN && value <= INT8_MAX; }

karat_status karat_plan_quantized_conv2d(karat_call *call) {
  const karat_list filters = KARAT_LIST(call->inputs[1].shape.at[0]);
  if (!has_images_of(call, KARAT_I8)) return REFUSE("input and weights must have rank 4, in i8");
  if (!karat_tensor_is(&call->inputs[2], KARAT_F32, filters) ||
      !karat_is_optional(call, 3, KARAT_I32, filters))
    return REFUSE("multiplier must be f32 and bias i32, each with one element for each filter");
  if (!is_i8(call->params.conv.input_zero_point) || !is_i8(call->params.conv.output_zero_point))
    return REFUSE("a zero point must be from -128 to 127");
  return plan_geometry(call);
}
