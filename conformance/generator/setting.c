// From a choice among what a declaration allows to a call, and back.
#include <string.h>

#include "conformance/generator/call_text.h"
#include "conformance/generator/schema.h"

void karat_set_size(karat_setting *setting, int dim, int64_t size) {
  const karat_dim *range = &setting->schema->declared->dims[dim];
  const int64_t multiple = MAX(range->multiple, 1);
  setting->sizes[dim] =
      (CLAMP(size, range->least, range->most) + multiple - 1) / multiple * multiple;
  const int64_t *listed = setting->schema->declared->only_sizes[dim];
  while (listed && *listed < setting->sizes[dim]) listed++;
  if (listed) setting->sizes[dim] = *listed;
}

karat_setting karat_usual_setting(const karat_schema *schema) {
  static const int64_t usual[] = {
      [KARAT_BATCH] = 3, [KARAT_VECTOR] = 19, [KARAT_REDUCED] = 37, [KARAT_WINDOW] = 3};
  karat_setting setting = {schema, .axes = 1};
  int earlier[G_N_ELEMENTS(usual)] = {0};
  for (int dim = 0; dim < schema->dim_count; dim++) {
    const karat_size_class kind = schema->declared->dims[dim].size_class;
    karat_set_size(&setting, dim, usual[kind] + INT64_C(2) * earlier[kind]++);
  }
  for (int i = 0; i < schema->info->input_count; i++) setting.data[i] = schema->data[i][0];
  for (int i = 0; i < schema->info->param_count; i++)
    setting.values[i] = schema->values[i] ? schema->values[i][0] : NULL;
  if (schema->declared->most_small_work)
    karat_limit_work(&setting, karat_most_small_work(schema), 0);
  return setting;
}

karat_setting karat_without_optional(karat_setting setting) {
  const karat_op_info *info = setting.schema->info;
  for (int i = 0; i < info->input_count; i++) {
    if (karat_is_optional_input(info, i)) setting.data[i] = NULL;
  }
  return setting;
}

bool karat_takes_turn(const karat_schema *schema, int type, uint64_t turn) {
  const uint64_t turns = (uint64_t)MAX(schema->declared->turns, 1);
  return (uint64_t)type % turns == turn % turns;
}

double karat_work_of(const karat_setting *setting) {
  double work = (double)MAX(setting->schema->declared->unit, 1);
  for (int dim = 0; dim < setting->schema->dim_count; dim++)
    work *= (double)MAX(setting->sizes[dim], 1);
  return work;
}

double karat_most_small_work(const karat_schema *schema) {
  return schema->declared->most_small_work ? (double)schema->declared->most_small_work : 0x1p14;
}

void karat_limit_work(karat_setting *setting, double most, unsigned kept) {
  while (karat_work_of(setting) > most) {
    int largest = -1;
    for (int dim = 0; dim < setting->schema->dim_count; dim++) {
      if (!(kept >> dim & 1) && (largest < 0 || setting->sizes[dim] > setting->sizes[largest]))
        largest = dim;
    }
    if (largest < 0) return;
    const int64_t before = setting->sizes[largest];
    karat_set_size(setting, largest, (before + 1) / 2);
    kept |= (unsigned)(setting->sizes[largest] == before) << largest;
  }
}

static bool is_letter(const char *word) { return g_ascii_isupper(word[0]) && !word[1]; }

// What a letter stands for in one of the combinations, or else the word itself.
static char *resolve(const karat_schema *schema, int type, const char *word) {
  for (const char *part = schema->types[type]; is_letter(word) && *part; part += *part == ',') {
    const size_t length = strcspn(part, ","), name = part[1] == '=' ? 2 : 0;
    if ((name ? part[0] : 'T') == word[0]) return g_strndup(part + name, length - name);
    part += length;
  }
  return g_strdup(word);
}

static karat_dtype dtype_of(const karat_schema *schema, int type, const karat_form *form) {
  g_autofree char *name = resolve(schema, type, form->type);
  const karat_dtype dtype = karat_dtype_named(name);
  if (dtype >= 0) return dtype;
  g_error("the declaration of %s has the unknown type %s", schema->info->name, name);
}

static bool applies(const karat_schema *schema, const karat_form *form, const karat_call *call,
                    int input) {
  if (form->input != input || form->param < 0) return form->input == input;
  const karat_param_info *info = &schema->info->params[form->param];
  const karat_list value = karat_param_get(&call->params, info);
  g_autofree char *text = karat_param_text(info, &value);
  return strcmp(text, form->value) == 0;
}

static const karat_form *choose_form(const karat_schema *schema, const karat_call *call, int input,
                                     int number) {
  const karat_form *forms[KARAT_MAX_FORMS];
  int count = 0;
  for (const karat_form *form = schema->forms; form < schema->forms + schema->form_count; form++) {
    if (applies(schema, form, call, input)) forms[count++] = form;
  }
  return count ? forms[number % count] : NULL;
}

static int64_t extent_of(const karat_setting *setting, const karat_extent *extent) {
  const karat_term *terms[] = {&extent->first, &extent->second};
  int64_t values[2];
  for (int i = 0; i < 2; i++)
    values[i] = terms[i]->dim < 0 ? terms[i]->number : setting->sizes[terms[i]->dim];
  switch (extent->sign) {
    case '+':
      return values[0] + values[1];
    case '-':
      return values[0] - values[1];
    case '*':
      return values[0] * values[1];
    case '/':
      return values[0] / values[1];
    default:
      return values[0];
  }
}

// A dimension that is spread is the last of its axes, and those before it have 2, 3 and so on.
static karat_list shape_of(const karat_setting *setting, const karat_form *form) {
  karat_list shape = {0};
  for (const karat_extent *extent = form->extents; extent < form->extents + form->rank; extent++) {
    for (int axis = 1; extent->spread && axis < setting->axes; axis++)
      shape.at[shape.length++] = axis + 1;
    if (!extent->spread || setting->axes > 0) shape.at[shape.length++] = extent_of(setting, extent);
  }
  return shape;
}

static void set_param(const karat_schema *schema, int type, int param, const char *word,
                      karat_call *call) {
  g_autofree char *value = resolve(schema, type, word);
  const char *problem = karat_parse_param(&schema->info->params[param], value, value, call);
  if (problem) g_error("the declaration of %s: %s", schema->info->name, problem);
}

karat_call karat_call_of(const karat_setting *setting) {
  const karat_schema *schema = setting->schema;
  karat_call call;
  karat_call_init(&call, schema->op);
  for (int i = 0; i < schema->info->param_count; i++) {
    if (setting->values[i]) set_param(schema, setting->type, i, setting->values[i], &call);
  }
  for (int i = 0; i < schema->info->input_count; i++) {
    const karat_form *form =
        setting->data[i] ? choose_form(schema, &call, i, setting->forms[i]) : NULL;
    if (form) {
      *karat_input(&call, i) =
          (karat_tensor){dtype_of(schema, setting->type, form), .shape = shape_of(setting, form)};
    } else {
      karat_omit_input(&call, i);
    }
  }
  return call;
}

void karat_set_type_params(const karat_schema *schema, int type, karat_call *call) {
  for (int i = 0; i < schema->info->param_count; i++) {
    if (schema->values[i] && is_letter(schema->values[i][0]))
      set_param(schema, type, i, schema->values[i][0], call);
  }
}

void karat_set_types(const karat_schema *schema, int type, karat_call *call) {
  for (int i = 0; i < schema->info->input_count; i++) {
    const karat_form *form = karat_has_input(call, i) ? choose_form(schema, call, i, 0) : NULL;
    if (form) karat_input(call, i)->dtype = dtype_of(schema, type, form);
  }
}

// The extent of a form that an axis stands for, or NULL if the shape cannot have that form.
// `inner` gets how many of that extent's axes come after this one.
static const karat_extent *extent_at(const karat_form *form, const karat_list *shape, int64_t axis,
                                     int64_t *inner) {
  const karat_extent *found = NULL;
  int64_t at = 0;
  for (const karat_extent *extent = form->extents; extent < form->extents + form->rank; extent++) {
    const int64_t axes = extent->spread ? shape->length - form->rank + 1 : 1;
    if (axes < 0 || at + axes > shape->length) return NULL;
    if (extent->first.dim < 0 && !extent->sign && shape->at[at] != extent->first.number)
      return NULL;
    if (axis >= at && axis < at + axes) found = extent, *inner = at + axes - 1 - axis;
    at += axes;
  }
  return at == shape->length ? found : NULL;
}

int karat_key_of_axis(const karat_schema *schema, const karat_call *call, int input, int64_t axis,
                      int64_t *multiple) {
  *multiple = 1;
  for (const karat_form *form = schema->forms; form < schema->forms + schema->form_count; form++) {
    int64_t inner = 0;
    const karat_extent *extent =
        karat_has_input(call, input) && applies(schema, form, call, input)
            ? extent_at(form, &karat_input(call, input)->shape, axis, &inner)
            : NULL;
    if (!extent) continue;
    const bool scaled = extent->sign == '*' && extent->second.dim < 0;
    if ((extent->sign && !scaled) || extent->first.dim < 0) return -1;
    if (inner == 0) *multiple = MAX(schema->declared->dims[extent->first.dim].multiple, 1);
    if (scaled) *multiple *= extent->second.number;
    return extent->first.dim + KARAT_MAX_DIMS * (int)inner;
  }
  return -1;
}
