#include "reference/plan.h"

// RAND-12.
karat_status karat_plan_philox_block(karat_call *call) {
  const karat_tensor *keys = &call->inputs[0];
  if (!karat_tensor_is(keys, KARAT_U32, KARAT_LIST(KARAT_ANY, 2)) ||
      !karat_tensor_is(&call->inputs[1], KARAT_U32, KARAT_LIST(keys->shape.at[0], 4))) {
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "keys must be u32[n, 2] and counters u32[n, 4]");
  }
  karat_describe(&call->outputs[0], KARAT_U32, call->inputs[1].shape);
  return KARAT_OK;
}

static uint64_t types_of(karat_op op) {
  const uint64_t signed_types = KARAT_TYPE(KARAT_I32) | KARAT_TYPE(KARAT_I64);
  if (op == KARAT_RANDOM_INT) return signed_types;
  if (op == KARAT_RANDOM_BITS) return signed_types | KARAT_TYPE(KARAT_U32) | KARAT_TYPE(KARAT_U64);
  return KARAT_TYPE(KARAT_F16) | KARAT_TYPE(KARAT_BF16) | KARAT_TYPE(KARAT_F32) |
         KARAT_TYPE(KARAT_F64);
}

static bool is_i32(int64_t value) { return value >= INT32_MIN && value <= INT32_MAX; }

static karat_status check_range(karat_call *call) {
  const karat_random_params *params = &call->params.random;
  karat_status status = KARAT_OK;
  if (params->dtype == KARAT_I32 && !(is_i32(params->minval) && is_i32(params->maxval))) {
    status = KARAT_BAD_ARGUMENT;  // RAND-12.
  } else if (params->minval >= params->maxval && karat_element_count(&call->outputs[0]) > 0) {
    status = KARAT_EMPTY_RANGE;  // RAND-13.
  }
  if (status == KARAT_OK) return status;
  return karat_refuse(call, status, "[%" PRId64 ", %" PRId64 ") is no range of %s", params->minval,
                      params->maxval, karat_dtype_names[params->dtype]);
}

// RAND-12.
karat_status karat_plan_fill(karat_call *call) {
  const karat_random_params *params = &call->params.random;
  if (!karat_tensor_is(&call->inputs[0], KARAT_U64, KARAT_LIST(1)) ||
      !karat_tensor_is(&call->inputs[1], KARAT_U64, KARAT_LIST(2))) {
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "key must be u64[1] and counter u64[2]");
  }
  if (!(types_of(call->op) & KARAT_TYPE(params->dtype))) {
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "%s has no %s", karat_ops[call->op].name,
                        karat_dtype_names[params->dtype]);
  }
  karat_describe(&call->outputs[0], params->dtype, params->shape);
  karat_describe(&call->outputs[1], KARAT_U64, KARAT_LIST(2));
  if (!karat_tensor_fits(&call->outputs[0])) {
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "shape has a negative extent or is too large");
  }
  return call->op == KARAT_RANDOM_INT ? check_range(call) : KARAT_OK;
}
