#include "conformance/suite/registry.h"

#define FAMILY(name) extern const karat_family_def karat_##name##_family;
#include "conformance/families/all.inc"
#undef FAMILY

static const karat_family_def *registered[KARAT_FAMILY_USER + 2] = {
#define FAMILY(name) &karat_##name##_family,
#include "conformance/families/all.inc"
#undef FAMILY
    NULL};

static const char *lacking_in_family(const karat_family_def *family) {
  if (!family->ops) return "operations";
  if (!family->lists[0]) return "list of cases";
  if (!family->draw || !family->draw_large) return "way to draw fresh cases";
  if (!family->vary) return "way to vary a user's call";
  if (!family->layers) return "layers";
  return family->axes ? NULL : "names for its axes";
}

static const char *lacking_in_op(const karat_op_info *info, const karat_op_def *def) {
  if (!def) return "definition in its family";
  if (info->param_count > 0 && !def->params) return "name for its parameters";
  for (int i = 0; i < info->output_count; i++) {
    if (!def->rules.outputs[i]) return "rule for an output";
  }
  return def->rules.errors ? NULL : "rules for its errors";
}

char *karat_find_omission(const karat_family_def *const *families) {
  for (karat_family id = 0; id < KARAT_FAMILY_COUNT; id++) {
    const char *lacking = !families[id] || families[id]->id != id ? "place in the registry"
                                                                  : lacking_in_family(families[id]);
    if (lacking) return g_strdup_printf("the family %s has no %s", karat_family_names[id], lacking);
  }
  for (karat_op op = 0; op < KARAT_OP_COUNT; op++) {
    const karat_op_info *info = &karat_ops[op];
    const char *lacking = lacking_in_op(info, karat_def_in(families[info->family], op));
    if (lacking) return g_strdup_printf("%s has no %s", info->name, lacking);
  }
  return NULL;
}

static void *check_registry(void *unused) {
  const char *omission = karat_find_omission(registered);
  if (omission) g_error("%s", omission);
  return unused;
}

const karat_family_def *const *karat_families(void) {
  static GOnce once = G_ONCE_INIT;
  (void)g_once(&once, check_registry, NULL);
  return registered;
}

void karat_register_user_family(const karat_family_def *family) {
  registered[KARAT_FAMILY_USER] = family;
}

const karat_op *karat_parts_of(karat_op op) {
  static const karat_op none[] = {-1};
  return karat_def_of(op)->parts ? karat_def_of(op)->parts : none;
}

karat_axes karat_input_axes(const karat_call *call) {
  return karat_fit_axes(karat_family_of(call->op)->axes(call, false), call->inputs);
}

karat_axes karat_output_axes(const karat_call *call, int output) {
  return karat_fit_axes(karat_family_of(call->op)->axes(call, true), &call->outputs[output]);
}

bool karat_needs_64_bits(const karat_call *call) {
  const karat_op_info *op = &karat_ops[call->op];
  for (int i = 0; i < op->param_count; i++) {
    const karat_list value = karat_param_get(&call->params, &op->params[i]);
    for (int64_t j = 0; op->params[i].kind != KARAT_PARAM_REAL && j < value.length; j++) {
      if (value.at[j] != (int32_t)value.at[j]) return true;
    }
  }
  karat_call planned = *call;
  const bool sound = karat_plan(&planned) == KARAT_OK;
  const karat_family_def *family = karat_family_of(call->op);
  double largest = sound && family->reach ? family->reach(&planned) : 0;
  for (int i = 0; i < op->input_count; i++)
    largest = MAX(largest, karat_size_without_zeros(karat_input(call, i)));
  for (int i = 0; sound && i < op->output_count; i++)
    largest = MAX(largest, karat_size_without_zeros(&planned.outputs[i]));
  return largest > INT32_MAX;
}
