#include "reference/plan.h"

#include <stdarg.h>
#include <stdio.h>

karat_status karat_refuse(karat_call *call, karat_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(call->note, sizeof call->note, format, arguments);
  va_end(arguments);
  return status;
}

bool karat_tensor_is(const karat_tensor *tensor, karat_dtype dtype, karat_list shape) {
  if (tensor->dtype != dtype || tensor->shape.length != shape.length) return false;
  for (int64_t i = 0; i < shape.length; i++) {
    if (shape.at[i] != KARAT_ANY && shape.at[i] != tensor->shape.at[i]) return false;
  }
  return true;
}

static bool length_fits(int64_t length) { return length >= 0 && length <= KARAT_MAX_RANK; }

// GEN-7. Zeros are passed over so that every partial product fits too.
bool karat_tensor_fits(const karat_tensor *tensor) {
  if (tensor->dtype < 0 || tensor->dtype >= KARAT_DTYPE_COUNT) return false;
  if (!length_fits(tensor->shape.length)) return false;
  int64_t bytes = (int64_t)karat_dtype_size(tensor->dtype);
  for (int64_t i = 0; i < tensor->shape.length; i++) {
    const int64_t extent = tensor->shape.at[i];
    if (extent < 0 || extent > INT64_MAX / bytes) return false;
    if (extent > 0) bytes *= extent;
  }
  return true;
}

static bool param_fits(const karat_params *params, const karat_param_info *info) {
  const karat_list value = karat_param_get(params, info);
  if (info->kind != KARAT_PARAM_CHOICE) return length_fits(value.length);
  for (int64_t i = 0; info->choices[i]; i++) {
    if (i == value.at[0]) return true;
  }
  return false;
}

static karat_status check_tensor(karat_call *call, const karat_tensor *tensor, const char *name) {
  if (karat_tensor_fits(tensor)) return KARAT_OK;
  return karat_refuse(call, KARAT_BAD_ARGUMENT, "%s cannot have that type and shape", name);
}

static karat_status check_input(karat_call *call, const karat_op_info *op, int index) {
  if (karat_has_input(call, index))
    return check_tensor(call, karat_input(call, index), op->inputs[index]);
  if (karat_is_optional_input(op, index)) return KARAT_OK;
  return karat_refuse(call, KARAT_BAD_ARGUMENT, "%s cannot be left out", op->inputs[index]);
}

karat_status karat_plan(karat_call *call) {
  if (call->op < 0 || call->op >= KARAT_MAX_OPS || !karat_ops[call->op].plan) {
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "there is no operation %" PRId32, call->op);
  }
  const karat_op_info *op = &karat_ops[call->op];
  for (int i = 0; i < op->param_count; i++) {
    if (!param_fits(&call->params, &op->params[i])) {
      return karat_refuse(call, KARAT_BAD_ARGUMENT, "%s is out of range", op->params[i].name);
    }
  }
  call->view = KARAT_COPY;
  karat_status status = KARAT_OK;
  for (int i = 0; status == KARAT_OK && i < op->input_count; i++) status = check_input(call, op, i);
  if (status == KARAT_OK) status = op->plan(call);
  for (int i = 0; status == KARAT_OK && i < op->output_count; i++)
    status = check_tensor(call, &call->outputs[i], op->outputs[i]);
  return status;
}
