#include "conformance/suite/params_json.h"

#include <math.h>
#include <string.h>

#include "conformance/cases/calls.h"

// JSON has no number for these.
static json_t *real_to_json(double value) {
  if (isfinite(value)) return json_real(value);
  return json_string(isnan(value) ? "nan" : (value > 0 ? "inf" : "-inf"));
}

static bool real_from_json(const json_t *json, karat_list *value) {
  double real = json_number_value(json);
  const bool sound =
      json_is_number(json) ||
      (json_is_string(json) && karat_parse_real(json_string_value(json), &real) && !isfinite(real));
  *value = KARAT_LIST(karat_bits_of_real(real));
  return sound;
}

static json_t *value_to_json(const karat_param_info *info, const karat_list *value) {
  switch (info->kind) {
    case KARAT_PARAM_INT:
      return json_integer(value->at[0]);
    case KARAT_PARAM_BOOL:
      return json_boolean(value->at[0]);
    case KARAT_PARAM_CHOICE:
      return json_string(info->choices[value->at[0]]);
    case KARAT_PARAM_REAL:
      return real_to_json(karat_real_of(value->at[0]));
    default:
      return karat_list_to_json(value);
  }
}

json_t *karat_params_to_json(const karat_call *call) {
  json_t *object = json_object();
  for (int i = 0; i < karat_ops[call->op].param_count; i++) {
    const karat_param_info *info = &karat_ops[call->op].params[i];
    const karat_list value = karat_param_get(&call->params, info);
    json_object_set_new(object, info->name, value_to_json(info, &value));
  }
  return object;
}

static bool choice_from_json(const karat_param_info *info, const json_t *json, karat_list *value,
                             GError **error) {
  for (int64_t i = 0; json_is_string(json) && info->choices[i]; i++) {
    *value = KARAT_LIST(i);
    if (g_ascii_strcasecmp(json_string_value(json), info->choices[i]) == 0) return true;
  }
  g_autofree char *choices = g_strjoinv(", ", (char **)info->choices);
  return KARAT_FAIL(error, "parameter `%s` must be one of %s", info->name, choices);
}

static bool value_from_json(const karat_param_info *info, const json_t *json, karat_list *value,
                            GError **error) {
  switch (info->kind) {
    case KARAT_PARAM_INT:
      *value = KARAT_LIST(json_integer_value(json));
      return json_is_integer(json) ||
             KARAT_FAIL(error, "parameter `%s` must be an integer", info->name);
    case KARAT_PARAM_BOOL:
      *value = KARAT_LIST(json_is_true(json));
      return json_is_boolean(json) ||
             KARAT_FAIL(error, "parameter `%s` must be true or false", info->name);
    case KARAT_PARAM_CHOICE:
      return choice_from_json(info, json, value, error);
    case KARAT_PARAM_REAL:
      return real_from_json(json, value) ||
             KARAT_FAIL(error, "parameter `%s` must be a number, or \"inf\"", info->name);
    case KARAT_PARAM_ARRAY:
      return (karat_list_from_json(json, value) && value->length == info->length) ||
             KARAT_FAIL(error, "parameter `%s` must be a list of %d integers", info->name,
                        info->length);
    default:
      return karat_list_from_json(json, value) ||
             KARAT_FAIL(error, "parameter `%s` must be a list of at most %d integers", info->name,
                        KARAT_MAX_RANK);
  }
}

bool karat_params_from_json(json_t *object, karat_call *call, GError **error) {
  const karat_op_info *op = &karat_ops[call->op];
  // A misspelt name would otherwise leave a default in force, and give a false verdict.
  const char *name;
  json_t *json;
  json_object_foreach(object, name, json) {
    int known = 0;
    while (known < op->param_count && strcmp(name, op->params[known].name) != 0) known++;
    if (known == op->param_count)
      return KARAT_FAIL(error, "%s has no parameter `%s`", op->name, name);
  }
  for (int i = 0; i < op->param_count; i++) {
    const karat_param_info *info = &op->params[i];
    karat_list value;
    json = json_object_get(object, info->name);
    if (json && !json_is_null(json)) {
      if (!value_from_json(info, json, &value, error)) return false;
      karat_param_set(&call->params, info, &value);
    } else if (info->optional) {
      karat_param_reset(call, info);
    } else {
      return KARAT_FAIL(error, "%s needs the parameter `%s`", op->name, info->name);
    }
  }
  return true;
}
