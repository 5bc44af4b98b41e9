#include "reference/plan.h"

// SPARSE-1.
static karat_status check_order(karat_call *call) {
  const karat_list *order = &call->params.sparse.order;
  const int64_t rank = call->params.sparse.shape.length;
  bool seen[KARAT_MAX_RANK] = {false};
  bool permutes = order->length == rank;
  for (int64_t i = 0; permutes && i < rank; i++) {
    const int64_t dim = order->at[i];
    permutes = dim >= 0 && dim < rank && !seen[dim];
    if (permutes) seen[dim] = true;
  }
  if (permutes) return KARAT_OK;
  return karat_refuse(call, KARAT_BAD_ORDER, "order must permute %" PRId64 " dimensions", rank);
}

// SPARSE-2, for `shape`, `indices`, and `values` where there are any.
static karat_status check_entries(karat_call *call) {
  const karat_list *shape = &call->params.sparse.shape;
  const karat_tensor *indices = &call->inputs[0], *values = &call->inputs[1];
  for (int64_t dim = 0; dim < shape->length; dim++) {
    if (shape->at[dim] < 0) {
      return karat_refuse(call, KARAT_BAD_ARGUMENT, "shape has the extent %" PRId64,
                          shape->at[dim]);
    }
  }
  if (!karat_tensor_is(indices, KARAT_I64, KARAT_LIST(KARAT_ANY, shape->length))) {
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "indices must be i64[entries, %" PRId64 "]",
                        shape->length);
  }
  if (call->op != KARAT_SPARSE_VALIDATE &&
      !karat_tensor_is(values, values->dtype, KARAT_LIST(indices->shape.at[0]))) {
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "values must have the shape [%" PRId64 "]",
                        indices->shape.at[0]);
  }
  return KARAT_OK;
}

karat_status karat_plan_sparse_validate(karat_call *call) {
  const karat_status status = check_order(call);
  return status == KARAT_OK ? check_entries(call) : status;
}

karat_status karat_plan_sparse_to_dense(karat_call *call) {
  const karat_dtype dtype = call->inputs[1].dtype;
  if (!karat_tensor_is(&call->inputs[2], dtype, (karat_list){0})) {
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "default_value must be a scalar of %s",
                        karat_dtype_names[dtype]);
  }
  karat_describe(&call->outputs[0], dtype, call->params.sparse.shape);
  return check_entries(call);
}

karat_status karat_plan_sparse_reorder(karat_call *call) {
  karat_describe(&call->outputs[0], KARAT_I64, call->inputs[0].shape);
  karat_describe(&call->outputs[1], call->inputs[1].dtype, call->inputs[1].shape);
  return karat_plan_sparse_validate(call);
}
