#include "conformance/formulas/definition.h"

#include <math.h>
#include <string.h>

#include "conformance/formulas/data.h"
#include "conformance/formulas/shapes.h"
#include "conformance/generator/generated.h"

#define LEADING "leading_axes"  // What the generator calls the dimension "...".
// The most elements of a tensor, as powers of two, in a small case and in a large one.
#define SMALL_BITS 14
#define LARGE_BITS 19

static karat_definition definitions[KARAT_MAX_USER_OPS];

const karat_definition *karat_definition_of(karat_op op) {
  const karat_definition *found = karat_is_user_op(op) ? &definitions[op - KARAT_OP_COUNT] : NULL;
  return found && found->described ? found : NULL;
}

static void read_params(karat_definition *self, karat_op_info *row) {
  static const char *const kinds[] = {
      [KARAT_PARAM_INT] = "int",   [KARAT_PARAM_ARRAY] = "tuple", [KARAT_PARAM_LIST] = "",
      [KARAT_PARAM_BOOL] = "bool", [KARAT_PARAM_CHOICE] = "str",  [KARAT_PARAM_REAL] = "float"};
  const json_t *params = json_object_get(self->described, "params");
  size_t offset = 0;
  for (; row->param_count < (int)json_array_size(params); row->param_count++) {
    const json_t *param = json_array_get(params, (size_t)row->param_count);
    const char *values = karat_text_at(param, "values");
    karat_param_info *info = &self->params[row->param_count];
    *info = (karat_param_info){karat_text_at(param, "name"), offset,
                               .length = (int)karat_number_at(param, "slots")};
    while (strcmp(kinds[info->kind], karat_text_at(param, "kind")) != 0) info->kind++;
    if (info->kind == KARAT_PARAM_CHOICE)
      info->choices = (const char *const *)g_strsplit(values, " ", -1);
    offset += (size_t)info->length * sizeof(int64_t);
    self->declaration.domains[row->input_count + row->param_count] =
        (karat_domain){info->name, .values = values};
  }
}

static void read_dims(karat_definition *self) {
  for (size_t i = 0; i < json_array_size(self->dims); i++) {
    const json_t *dim = json_array_get(self->dims, i), *listed = json_object_get(dim, "values");
    int64_t *values = json_array_size(listed) ? g_new0(int64_t, json_array_size(listed) + 1) : NULL;
    for (size_t j = 0; values && j < json_array_size(listed); j++)
      values[j] = json_integer_value(json_array_get(listed, j));
    self->declaration.dims[i] =
        (karat_dim){json_object_get(dim, "program") ? karat_text_at(dim, "name") : LEADING,
                    (karat_size_class)karat_number_at(dim, "class"), karat_number_at(dim, "least"),
                    karat_number_at(dim, "most"), karat_number_at(dim, "multiple")};
    self->declaration.only_sizes[i] = values;
  }
}

static const char *name_of_dim(const karat_definition *self, const json_t *axis) {
  const bool is_dim = g_strcmp0(json_string_value(json_array_get(axis, 0)), "dim") == 0;
  return is_dim ? self->declaration.dims[json_integer_value(json_array_get(axis, 1))].name : NULL;
}

static void append_term(GString *text, const karat_definition *self, const json_t *term) {
  if (json_is_integer(term)) {
    g_string_append_printf(text, "%" JSON_INTEGER_FORMAT, json_integer_value(term));
  } else {
    g_string_append(text, name_of_dim(self, term));
  }
}

// As karat_declaration has it.
static char *signature_of(const karat_definition *self) {
  GString *text = g_string_new(NULL);
  for (size_t i = 0; i < json_array_size(self->inputs); i++) {
    const json_t *input = json_array_get(self->inputs, i), *axes = json_object_get(input, "axes");
    const char *type = karat_text_at(input, "type");
    const bool leading = json_is_true(json_object_get(input, "leading"));
    g_string_append_printf(text, "%s%s:%s[%s", i ? " " : "", karat_text_at(input, "name"),
                           type[0] ? type : "T", leading ? LEADING "..." : "");
    for (size_t j = 0; j < json_array_size(axes); j++) {
      const json_t *axis = json_array_get(axes, j);
      const bool joined = json_array_size(axis) == 3;
      g_string_append(text, j || leading ? "," : "");
      append_term(text, self, joined ? json_array_get(axis, 1) : axis);
      if (!joined) continue;
      g_string_append(text, json_string_value(json_array_get(axis, 0)));
      append_term(text, self, json_array_get(axis, 2));
    }
    g_string_append_c(text, ']');
  }
  return g_string_free(text, false);
}

static karat_axes axes_of(const karat_definition *self, const json_t *tensor) {
  const json_t *all = json_object_get(tensor, "axes");
  const int rank = (int)json_array_size(all);
  const bool leading = json_is_true(json_object_get(tensor, "leading"));
  karat_axes axes = {0};
  for (int dim = MAX(rank - (leading ? 2 : KARAT_MAX_AXES), 0); dim < rank; dim++) {
    const char *name = name_of_dim(self, json_array_get(all, (size_t)dim));
    char *extent = name ? g_strdup(name) : g_strdup_printf("axis %d", dim - leading * rank);
    const int from_end = dim == rank - 1 ? KARAT_LAST_DIM : KARAT_BEFORE_LAST_DIM;
    axes.at[axes.count++] =
        (karat_axis){extent, g_strconcat("index along ", extent, NULL), leading ? from_end : dim};
  }
  return axes;
}

static karat_axes axes_of_outputs(const karat_definition *self) {
  const json_t *first = json_array_get(self->outputs, 0);
  for (size_t i = 1; i < json_array_size(self->outputs); i++) {
    if (!json_equal(json_object_get(first, "axes"),
                    json_object_get(json_array_get(self->outputs, i), "axes")))
      return karat_any_axes;
  }
  return axes_of(self, first);
}

// The generator limits the product of all dimensions. A tensor may have only some of them, as in a
// matrix product, and that product may then be larger.
static void set_limits(karat_definition *self) {
  karat_declaration *declared = &self->declaration;
  const double dims = (double)MAX(json_array_size(self->dims), 1);
  const double share = (double)karat_number_at(self->described, "most_dims") / dims;
  double least = 1;
  for (size_t i = 0; i < json_array_size(self->dims); i++) least *= (double)declared->dims[i].least;
  declared->most_small_work =
      (int64_t)fmin(fmax(exp2(fmin(SMALL_BITS / share, 20)), 8 * least), 0x1p40);
  declared->most_work =
      (int64_t)fmin(fmax(exp2(fmin(LARGE_BITS / share, 26)), 256 * least), 0x1p48);
  // With many dimensions, each size meets one of three types.
  declared->turns = dims > 3 && __builtin_popcountll(self->types) == 3 ? 3 : 1;
}

karat_op karat_define(json_t *described) {
  if (karat_op_count() == KARAT_MAX_OPS) return -1;
  karat_definition *self = &definitions[karat_op_count() - KARAT_OP_COUNT];
  *self = (karat_definition){described, json_object_get(described, "inputs"),
                             json_object_get(described, "outputs"),
                             .dims = json_object_get(described, "dims")};
  karat_declaration *declared = &self->declaration;
  *declared = (karat_declaration){.types = karat_text_at(described, "types"),
                                  .rules = "USER-3",
                                  .fill = karat_fill_user_input,
                                  .has_short_ids = true,
                                  .mend = karat_keep_in_domains};
  karat_op_info info = {karat_text_at(described, "name"),
                        .input_count = (int)json_array_size(self->inputs),
                        .output_count = (int)json_array_size(self->outputs),
                        .type_input = (int)karat_number_at(described, "type_input"),
                        .in_place = json_is_true(json_object_get(described, "in_place")),
                        .params = self->params,
                        .plan = karat_plan_by_signature};
  read_params(self, &info);
  for (int i = 0; i < info.input_count; i++) {
    const json_t *input = json_array_get(self->inputs, (size_t)i);
    info.inputs[i] = karat_text_at(input, "name");
    declared->domains[i] = (karat_domain){info.inputs[i], .values = karat_text_at(input, "data")};
  }
  for (int i = 0; i < info.output_count; i++)
    info.outputs[i] = karat_text_at(json_array_get(self->outputs, (size_t)i), "name");
  g_auto(GStrv) types = g_strsplit(declared->types, " ", -1);
  for (char **type = types; *type; type++) self->types |= KARAT_TYPE(karat_dtype_named(*type));
  read_dims(self);
  set_limits(self);
  declared->signature = signature_of(self);
  self->axes[0] = axes_of(self, json_array_get(self->inputs, 0));
  self->axes[1] = axes_of_outputs(self);
  return karat_add_user_op(info);
}
