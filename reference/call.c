// Reads and writes a call through the table of operations.
#include <string.h>

#include "karat/ops.h"

int karat_param_length(const karat_param_info *info) {
  if (info->kind == KARAT_PARAM_LIST) return -1;
  return info->kind == KARAT_PARAM_ARRAY ? info->length : 1;
}

karat_list karat_param_get(const karat_params *params, const karat_param_info *info) {
  const void *member = (const char *)params + info->offset;
  karat_list value = {.length = karat_param_length(info)};
  switch (info->kind) {
    case KARAT_PARAM_LIST:
      return *(const karat_list *)member;
    case KARAT_PARAM_BOOL:
      return KARAT_LIST(*(const bool *)member);
    case KARAT_PARAM_CHOICE:
      return KARAT_LIST(*(const int32_t *)member);
    default:
      memcpy(value.at, member, (size_t)value.length * sizeof(int64_t));
      return value;
  }
}

void karat_param_set(karat_params *params, const karat_param_info *info, const karat_list *value) {
  void *member = (char *)params + info->offset;
  switch (info->kind) {
    case KARAT_PARAM_LIST:
      *(karat_list *)member = *value;
      break;
    case KARAT_PARAM_BOOL:
      *(bool *)member = value->at[0] != 0;
      break;
    case KARAT_PARAM_CHOICE:
      *(int32_t *)member = (int32_t)value->at[0];
      break;
    default:
      memcpy(member, value->at, (size_t)value->length * sizeof(int64_t));
  }
}

void karat_param_reset(karat_call *call, const karat_param_info *info) {
  const bool counts = info->kind == KARAT_PARAM_LIST;
  karat_list value = {.length = karat_param_length(info)};
  if (counts) value.length = karat_param_get(&call->params, karat_ops[call->op].params).length;
  for (int64_t i = 0; i < value.length; i++) value.at[i] = counts ? i : info->fallback;
  if (info->kind == KARAT_PARAM_REAL)
    memcpy(value.at, &(double){(double)info->fallback}, sizeof(double));
  if (info->implied) value.at[0] = info->implied(call);
  karat_param_set(&call->params, info, &value);
}

void karat_omit_input(karat_call *call, int index) {
  *karat_input(call, index) = (karat_tensor){.shape = KARAT_LIST(0)};
  call->absent_inputs |= UINT64_C(1) << index;
}

void karat_call_init(karat_call *call, karat_op op) {
  memset(call, 0, sizeof *call);
  call->size = sizeof *call;
  call->op = op;
  call->view = KARAT_COPY;
  for (int i = 0; i < karat_ops[op].param_count; i++) {
    if (karat_ops[op].params[i].optional) karat_param_reset(call, &karat_ops[op].params[i]);
  }
}

karat_dtype karat_call_type(const karat_call *call) {
  const karat_op_info *op = &karat_ops[call->op];
  if (op->type_input >= 0) return karat_input(call, op->type_input)->dtype;
  return *(const karat_dtype *)((const char *)&call->params + op->params[0].offset);
}

bool karat_lists_equal(const karat_list *a, const karat_list *b) {
  return a->length == b->length && memcmp(a->at, b->at, (size_t)a->length * sizeof(int64_t)) == 0;
}
