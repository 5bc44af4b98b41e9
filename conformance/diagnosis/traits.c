#include "conformance/diagnosis/traits.h"

#include <math.h>

#include "conformance/cases/axes.h"
#include "conformance/judge/comparison.h"

#define ELEMENTS_ALWAYS_READ 1024

typedef struct writer {
  karat_row row;
  int count;
  karat_traits *columns;  // NULL once they have their names.
} writer;

static int32_t narrowed(int64_t value) {
  if (value > -KARAT_FAR_TRAIT && value < KARAT_FAR_TRAIT) return (int32_t)value;
  return (int32_t)((value < 0 ? -KARAT_FAR_TRAIT : KARAT_FAR_TRAIT) + value % 1024);
}

// The name is the two parts joined.
static void put(writer *to, const char *first, const char *second, karat_trait trait,
                int32_t value) {
  if (to->count == KARAT_MAX_TRAITS) return;  // A finding then has fewer conditions to choose from.
  to->row.values[to->count++] = value;
  if (!to->columns) return;
  g_autofree char *name = g_strconcat(first, second, NULL);
  trait.name = g_intern_string(name);
  to->columns->at[to->columns->count++] = trait;
}

static void put_extent(writer *to, const char *first, const char *second, bool known,
                       int64_t value) {
  put(to, first, second, (karat_trait){.kind = KARAT_EXTENT},
      known ? narrowed(value) : KARAT_NO_TRAIT);
}

static void put_flag(writer *to, const char *first, const char *second, int32_t value) {
  put(to, first, second, (karat_trait){.kind = KARAT_FLAG}, value);
}

static const char *listed_choice(const karat_trait *trait, int32_t value) {
  return trait->choices[value];
}

static const char *status_choice(const karat_trait *trait, int32_t value) {
  (void)trait;
  return karat_statuses[value].name;
}

static void put_choice(writer *to, const char *name, const char *const *choices, int32_t value) {
  put(to, name, "",
      (karat_trait){.kind = KARAT_CHOICE, .choice = listed_choice, .choices = choices}, value);
}

static void put_axes(writer *to, const char *prefix, karat_axes axes, const karat_tensor *tensor,
                     bool known) {
  for (const karat_axis *axis = axes.at; axis < axes.at + axes.count; axis++)
    put_extent(to, prefix, axis->extent, known && axis->dim >= 0,
               tensor->shape.at[MAX(axis->dim, 0)]);
}

static void put_shapes(writer *to, const karat_judged_case *judged) {
  const karat_call *call = judged->call;
  const karat_tensor *output = &call->outputs[0];
  const bool known = judged->status == KARAT_OK && karat_ops[call->op].output_count > 0;
  const int64_t rank = output->shape.length;
  put_axes(to, "", karat_input_axes(call), &call->inputs[0], true);
  put(to, "rank", "", (karat_trait){.kind = KARAT_NUMBER}, (int32_t)call->inputs[0].shape.length);
  put_axes(to, "output ", karat_output_axes(call, 0), output, known);
  put_extent(to, "the output's last extent", "", known && rank > 0,
             output->shape.at[MAX(rank, 1) - 1]);
  put_extent(to, "output elements", "", known, known ? karat_element_count(output) : 0);
  put(to, "output rank", "", (karat_trait){.kind = KARAT_NUMBER},
      known ? (int32_t)rank : KARAT_NO_TRAIT);
  if (karat_ops[call->op].moves_data) {
    put_extent(to, "bytes of an output row", "", known && rank > 0,
               known && rank > 0
                   ? output->shape.at[rank - 1] * (int64_t)karat_dtype_size(output->dtype)
                   : 0);
  }
}

static void put_list(writer *to, const karat_param_info *info, const karat_list *list) {
  const karat_trait number = {.kind = KARAT_NUMBER, .usual = info->fallback};
  bool unusual = false, unequal = false, negative = false, far = false;
  for (int64_t i = 0; i < list->length; i++) {
    unusual |= list->at[i] != (info->kind == KARAT_PARAM_LIST ? i : info->fallback);
    unequal |= list->at[i] != list->at[0];
    negative |= list->at[i] < 0;
    far |= list->at[i] != (int32_t)list->at[i];
  }
  if (info->optional) put_flag(to, info->name, " is not the default", unusual);
  if (info->kind == KARAT_PARAM_ARRAY) {
    put_flag(to, info->name, " has unequal entries", unequal);
    for (int i = 0; i < info->length; i++) {
      char entry[16] = "";
      if (to->columns) g_snprintf(entry, sizeof entry, "[%d]", i);
      put(to, info->name, entry, number, narrowed(list->at[i]));
    }
  } else {
    put_flag(to, info->name, " has a negative entry", negative);
    put_flag(to, info->name, " has an entry beyond 32 bits", far);
    put(to, info->name, "[last]", number,
        list->length ? narrowed(list->at[list->length - 1]) : KARAT_NO_TRAIT);
  }
}

static void put_params(writer *to, const karat_op_info *op, const karat_call *call) {
  static const char *const booleans[] = {"false", "true"};
  if (op->type_input >= 0)
    put_choice(to, karat_type_label(call->op), karat_dtype_names, karat_call_type(call));
  for (int param = 0; param < op->param_count; param++) {
    const karat_param_info *info = &op->params[param];
    const karat_list value = karat_param_get(&call->params, info);
    if (info->kind == KARAT_PARAM_CHOICE) {
      put_choice(to, info->name, info->choices, (int32_t)value.at[0]);
    } else if (info->kind == KARAT_PARAM_BOOL) {
      put_choice(to, info->name, booleans, value.at[0] != 0);
    } else if (info->kind == KARAT_PARAM_INT) {
      put(to, info->name, "", (karat_trait){.kind = KARAT_NUMBER, .usual = info->fallback},
          narrowed(value.at[0]));
    } else if (info->kind == KARAT_PARAM_REAL) {
      put_flag(to, info->name, " is not 0", karat_real_of(value.at[0]) != 0);
      if (info->optional)
        put_flag(to, info->name, " is not the default", karat_param_is_unusual(call, info));
    } else {
      put_list(to, info, &value);
    }
  }
  for (int i = op->input_count - op->optional_inputs; i < op->input_count; i++) {
    put_flag(to, op->inputs[i], " is given", karat_has_input(call, i));
    put_flag(to, op->inputs[i], " is left out", !karat_has_input(call, i));
  }
  for (const karat_flag *flag = karat_def_of(call->op)->flags; flag && flag->statement; flag++)
    put_flag(to, flag->statement, "", flag->holds(call));
}

static void put_values(writer *to, const karat_judged_case *judged, bool thorough) {
  enum { NOT_A_NUMBER, INFINITE, SUBNORMAL, MINUS_ZERO, NEGATIVE, KINDS };
  static const char *const names[KINDS] = {"a NaN", "an infinity", "a subnormal", "-0",
                                           "a negative number"};
  const karat_call *call = judged->call;
  const bool read =
      !karat_is_huge(judged) && (thorough || judged->elements <= ELEMENTS_ALWAYS_READ);
  bool found[KINDS] = {false};
  for (int input = 0; read && input < karat_ops[call->op].input_count; input++) {
    const karat_tensor *tensor = karat_input(call, input);
    const int64_t count = karat_is_real(tensor->dtype) ? karat_element_count(tensor) : 0;
    for (int64_t i = 0; i < count; i++) {
      const double value = karat_real_at(tensor, i);
      found[NOT_A_NUMBER] |= isnan(value) != 0;
      found[INFINITE] |= isinf(value) != 0;
      found[SUBNORMAL] |=
          value != 0 && fabs(value) < karat_format_of(tensor->dtype)->smallest_normal;
      found[MINUS_ZERO] |= value == 0 && signbit(value);
      found[NEGATIVE] |= value < 0;
    }
  }
  for (int kind = 0; kind < KINDS; kind++)
    put_flag(to, "an input has ", names[kind], read ? found[kind] : KARAT_UNSEEN_TRAIT);
}

karat_row karat_row_of(const karat_op_info *op, const karat_judged_case *judged, bool thorough,
                       karat_traits *columns) {
  const karat_call *call = judged->call;
  writer to = {.row = {.op = call->op, .refused = judged->status != KARAT_OK},
               .columns = columns->count ? NULL : columns};
  put(&to, "the expected result", "", (karat_trait){.kind = KARAT_CHOICE, .choice = status_choice},
      judged->status);
  put_shapes(&to, judged);
  put_params(&to, op, call);
  put_values(&to, judged, thorough);
  const char *error_index = karat_family_of(call->op)->error_index;
  if (error_index)
    put_extent(&to, error_index, "", karat_statuses[judged->status].index_name, call->error_index);
  return to.row;
}
