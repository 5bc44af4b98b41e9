#include "reference/plan.h"

#include <float.h>

// NORM-1 and NORM-4.
karat_status karat_plan_norm(karat_call *call) {
  const karat_tensor *input = &call->inputs[0];
  const int64_t rank = input->shape.length;
  const double epsilon = call->params.norm.epsilon;
  if (!karat_is_float(input->dtype) || rank == 0)
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "input must be f32, f16 or bf16, and no scalar");
  if (!karat_is_optional(call, 1, input->dtype, KARAT_LIST(input->shape.at[rank - 1])))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "weight must be one row of input's type");
  if (call->op == KARAT_LAYER_NORM &&
      !karat_is_optional(call, 2, input->dtype, KARAT_LIST(input->shape.at[rank - 1])))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "bias must be one row of input's type");
  if (!(epsilon >= 0 && epsilon <= FLT_MAX))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "epsilon must be from 0 to the largest f32");
  karat_describe(&call->outputs[0], input->dtype, input->shape);
  return KARAT_OK;
}
