#include "conformance/wire/user_ops.h"

#include <string.h>

#define REFUSED (-1)  // As the rank of the first output.

typedef struct row_storage {
  char name[KARAT_TEXT_SIZE], tensors[KARAT_MAX_INPUTS + KARAT_MAX_TENSORS][KARAT_TEXT_SIZE];
  karat_param_info params[KARAT_MAX_PARAMS];
} row_storage;

static karat_op op_count = KARAT_OP_COUNT;

karat_op karat_op_count(void) { return op_count; }

karat_op karat_add_user_op(karat_op_info row) {
  if (op_count == KARAT_MAX_OPS) return -1;
  row.family = KARAT_FAMILY_USER;
  row.required_outputs = row.output_count;
  karat_ops[op_count] = row;
  return op_count++;
}

karat_op karat_user_op_named(const char *name) {
  for (karat_op op = KARAT_OP_COUNT; op < op_count; op++) {
    const char *own = karat_ops[op].name;
    if (strcmp(name, own) == 0 || strcmp(name, own + strlen(KARAT_USER_PREFIX)) == 0) return op;
  }
  return -1;
}

void karat_put_user_ops(karat_bytes *bytes) {
  karat_put_int(bytes, op_count - KARAT_OP_COUNT);
  for (const karat_op_info *op = karat_ops + KARAT_OP_COUNT; op < karat_ops + op_count; op++) {
    karat_put_text(bytes, op->name);
    karat_put_int(bytes, op->type_input);
    karat_put_int(bytes, op->in_place);
    karat_put_int(bytes, op->input_count);
    for (int i = 0; i < op->input_count; i++) karat_put_text(bytes, op->inputs[i]);
    karat_put_int(bytes, op->output_count);
    for (int i = 0; i < op->output_count; i++) karat_put_text(bytes, op->outputs[i]);
    karat_put_int(bytes, op->param_count);
    for (int i = 0; i < op->param_count; i++)
      karat_put_int(bytes, karat_param_length(&op->params[i]));
  }
}

static karat_status plan_as_sent(karat_call *call) {
  return call->outputs[0].shape.length == REFUSED ? KARAT_BAD_ARGUMENT : KARAT_OK;
}

static int get_names(karat_bytes *bytes, int most, char (*texts)[KARAT_TEXT_SIZE],
                     const char **names) {
  const int count = (int)karat_get_between(bytes, 1, most);
  for (int i = 0; i < count; i++) {
    karat_get_text(bytes, texts[i]);
    names[i] = texts[i];
  }
  return count;
}

// Every parameter is 64-bit numbers here, which is how a kernel finds it on any machine.
static karat_op_info get_row(karat_bytes *bytes, row_storage *kept) {
  karat_op_info row = {kept->name, .params = kept->params, .plan = plan_as_sent};
  karat_get_text(bytes, kept->name);
  row.type_input = (int)karat_get_between(bytes, 0, KARAT_MAX_INPUTS - 1);
  row.in_place = karat_get_bool(bytes);
  row.input_count = get_names(bytes, KARAT_MAX_INPUTS, kept->tensors, row.inputs);
  row.output_count =
      get_names(bytes, KARAT_MAX_TENSORS, kept->tensors + KARAT_MAX_INPUTS, row.outputs);
  row.param_count = (int)karat_get_between(bytes, 0, KARAT_MAX_PARAMS);
  size_t offset = 0;
  for (int i = 0; i < row.param_count; i++) {
    const int length = (int)karat_get_between(bytes, 1, 8);
    kept->params[i] = (karat_param_info){"", offset, KARAT_PARAM_ARRAY, .length = length};
    offset += (size_t)length * sizeof(int64_t);
  }
  return row;
}

bool karat_get_user_ops(karat_bytes *bytes) {
  static row_storage storage[KARAT_MAX_USER_OPS];
  const int64_t count = karat_get_between(bytes, 0, KARAT_MAX_USER_OPS);
  for (int64_t i = 0; i < count; i++) (void)karat_add_user_op(get_row(bytes, &storage[i]));
  return !bytes->broken;
}

void karat_put_user_plan(karat_bytes *bytes, const karat_call *call) {
  // Another thread may be writing the call's outputs.
  karat_call planned = {.op = call->op, .params = call->params};
  for (int i = 0; i < KARAT_MAX_INPUTS; i++) *karat_input(&planned, i) = *karat_input(call, i);
  const bool sound = karat_plan(&planned) == KARAT_OK;
  karat_put_int(bytes, sound);
  for (int i = 0; sound && i < karat_ops[call->op].output_count; i++)
    karat_put_tensor(bytes, &planned.outputs[i]);
}

void karat_get_user_plan(karat_bytes *bytes, karat_call *call) {
  const bool sound = karat_get_bool(bytes);
  call->outputs[0].shape.length = REFUSED;
  for (int i = 0; sound && i < karat_ops[call->op].output_count; i++)
    karat_get_tensor(bytes, &call->outputs[i]);
}
