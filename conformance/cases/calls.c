#include "conformance/cases/calls.h"

#include <glib.h>
#include <string.h>

karat_op karat_op_named(const char *name) {
  karat_op op = karat_op_count() - 1;
  while (op >= 0 && strcmp(name, karat_ops[op].name) != 0) op--;
  return op;
}

karat_dtype karat_dtype_named(const char *name) {
  karat_dtype dtype = KARAT_DTYPE_COUNT - 1;
  while (dtype >= 0 && strcmp(name, karat_dtype_names[dtype]) != 0) dtype--;
  return dtype;
}

int karat_input_named(karat_op op, const char *name) {
  int input = karat_ops[op].input_count - 1;
  while (input >= 0 && strcmp(name, karat_ops[op].inputs[input]) != 0) input--;
  return input;
}

const char *karat_type_name_of(const karat_call *call) {
  const karat_param_info *info = karat_type_param_of(call->op);
  return info ? info->choices[karat_param_get(&call->params, info).at[0]]
              : karat_dtype_names[karat_call_type(call)];
}

const karat_param_info *karat_type_param_of(karat_op op) {
  const karat_op_info *info = &karat_ops[op];
  return info->param_count > 0 && info->params->names_type ? info->params : NULL;
}

const char *karat_type_label(karat_op op) {
  for (int i = 0; i < karat_ops[op].param_count; i++) {
    if (karat_ops[op].params[i].implied) return "type";
  }
  return "dtype";
}

bool karat_has_elements(const karat_call *planned) {
  return karat_element_count(karat_ops[planned->op].output_count ? planned->outputs
                                                                 : planned->inputs) > 0;
}

double karat_size_without_zeros(const karat_tensor *tensor) {
  double size = 1;
  for (int64_t dim = 0; dim < tensor->shape.length; dim++)
    size *= (double)MAX(tensor->shape.at[dim], 1);
  return size;
}

double karat_real_of(int64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

int64_t karat_bits_of_real(double value) {
  int64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

char *karat_real_text(double value) {
  char text[G_ASCII_DTOSTR_BUF_SIZE], format[8];
  for (int digits = 1; digits <= 17; digits++) {
    g_snprintf(format, sizeof format, "%%.%dg", digits);
    if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, format, value), NULL) == value) break;
  }
  // A round number such as 50 would otherwise get an exponent.
  if (strchr(text, '+') && value > -1e6 && value < 1e6)
    g_ascii_formatd(text, sizeof text, "%.0f", value);
  char *plus = strchr(text, '+');  // In an id it would join two parts.
  if (plus) memmove(plus, plus + 1, strlen(plus));
  return g_strdup(text);
}

bool karat_parse_real(const char *text, double *value) {
  char *rest;
  *value = g_ascii_strtod(text, &rest);
  return rest > text && !*rest;
}

bool karat_param_is_unusual(const karat_call *call, const karat_param_info *info) {
  const karat_list value = karat_param_get(&call->params, info);
  if (info->implied) return value.at[0] != info->implied(call);
  const int64_t usual =
      info->kind == KARAT_PARAM_REAL ? karat_bits_of_real((double)info->fallback) : info->fallback;
  bool unusual = false;
  for (int64_t i = 0; info->optional && i < value.length; i++)
    unusual |= value.at[i] != (info->kind == KARAT_PARAM_LIST ? i : usual);
  return unusual;
}

bool karat_same_params(const karat_call *a, const karat_call *b) {
  const karat_op_info *op = &karat_ops[a->op];
  for (const karat_param_info *info = op->params; info < op->params + op->param_count; info++) {
    const karat_list ours = karat_param_get(&a->params, info),
                     theirs = karat_param_get(&b->params, info);
    if (!karat_lists_equal(&ours, &theirs)) return false;
  }
  return true;
}
