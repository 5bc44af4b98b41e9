#include "reference/plan.h"

// ROPE-1 and ROPE-5.
karat_status karat_plan_rope(karat_call *call) {
  const karat_tensor *input = &call->inputs[0], *cosines = &call->inputs[1];
  const int64_t *extents = input->shape.at;
  if (!karat_is_float(input->dtype) || input->shape.length != 4)
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "input must be [B, H, S, D] of f32, f16 or bf16");
  if (!karat_tensor_is(cosines, KARAT_F32, KARAT_LIST(KARAT_ANY, KARAT_ANY)) ||
      !karat_tensor_is(&call->inputs[2], KARAT_F32, cosines->shape))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "cos and sin must be f32 matrices of one shape");
  if (cosines->shape.at[1] > extents[3] / 2)
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "cos has more columns than a head has pairs");
  if (!karat_tensor_is(&call->inputs[3], KARAT_I32, KARAT_LIST(extents[0], extents[2])))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "positions must be i32[B, S]");
  if (cosines->shape.at[0] == 0 && karat_element_count(&call->inputs[3]) > 0)
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "cos has no row for any position");
  karat_describe(&call->outputs[0], input->dtype, input->shape);
  return KARAT_OK;
}
