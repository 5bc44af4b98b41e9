#include "reference/plan.h"

#include <float.h>
#include <math.h>

// SOFT-1 and SOFT-5.
karat_status karat_plan_softmax(karat_call *call) {
  const karat_tensor *input = &call->inputs[0];
  if (!karat_is_float(input->dtype) || input->shape.length == 0)
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "input must be f32, f16 or bf16, and no scalar");
  if (!(fabs(call->params.softmax.scale) <= FLT_MAX))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "scale must be a finite f32");
  karat_describe(&call->outputs[0], input->dtype, input->shape);
  return KARAT_OK;
}
