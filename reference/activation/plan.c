#include "reference/plan.h"

// ACT-1 and ACT-5.
karat_status karat_plan_activation(karat_call *call) {
  const karat_tensor *input = &call->inputs[0];
  if (!karat_is_float(input->dtype))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "input must be f32, f16 or bf16");
  if (!karat_is_optional(call, 1, input->dtype, input->shape))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "up must have input's type and shape");
  karat_describe(&call->outputs[0], input->dtype, input->shape);
  return KARAT_OK;
}
