#include "conformance/cases/crop.h"

#include <string.h>

#define PLAIN G_CSET_a_2_z "_"  // A name with any other character has = after it.

void karat_crop_init(karat_crop *crop, const karat_case *base) {
  *crop = (karat_crop){.base = base, .call = base->call};
  for (int i = 0; i < KARAT_MAX_INPUTS; i++)
    crop->starts[i].length = karat_input(&base->call, i)->shape.length;
}

double karat_elements_of(const karat_call *call) {
  const karat_op_info *op = &karat_ops[call->op];
  karat_call planned = *call;
  const int outputs = karat_plan(&planned) == KARAT_OK ? op->required_outputs : 0;
  double elements = 0;
  for (int i = 0; i < op->input_count; i++)
    elements += (double)karat_element_count(karat_input(call, i));
  for (int i = 0; i < outputs; i++) elements += (double)karat_element_count(&planned.outputs[i]);
  return elements;
}

// As many numbers as the list has already.
static bool parse_list(const char *text, const char *separator, karat_list *list) {
  g_auto(GStrv) words = g_strsplit(text, separator, -1);
  bool sound = g_strv_length(words) == list->length;
  for (int64_t i = 0; sound && i < list->length; i++)
    sound = g_ascii_string_to_signed(words[i], 10, INT64_MIN, INT64_MAX, &list->at[i], NULL);
  return sound;
}

static bool parse_change(karat_crop *crop, const char *change) {
  const karat_op_info *op = &karat_ops[crop->call.op];
  const char *sign = strchr(change, '=');
  g_autofree char *name = g_strndup(change, sign ? (gsize)(sign - change) : strspn(change, PLAIN));
  g_auto(GStrv) lists = g_strsplit(sign ? sign + 1 : change + strlen(name), "@", 2);
  const int input = karat_input_named(crop->call.op, name);
  if (lists[0] && input >= 0)
    return parse_list(lists[0], "x", &karat_input(&crop->call, input)->shape) &&
           (!lists[1] || parse_list(lists[1], ",", &crop->starts[input]));
  for (int param = 0; lists[0] && param < op->param_count; param++) {
    const karat_param_info *info = &op->params[param];
    karat_list value = karat_param_get(&crop->call.params, info);
    if (strcmp(name, info->name) != 0 || info->kind == KARAT_PARAM_CHOICE) continue;
    double real = 0;
    if (info->kind == KARAT_PARAM_REAL ? !sign || !karat_parse_real(lists[0], &real)
                                       : !parse_list(lists[0], ",", &value))
      return false;
    if (info->kind == KARAT_PARAM_REAL) value.at[0] = karat_bits_of_real(real);
    karat_param_set(&crop->call.params, info, &value);
    return true;
  }
  return false;
}

bool karat_crop_parse(karat_crop *crop, const char *changes) {
  g_auto(GStrv) parts = g_strsplit(changes, "+", -1);
  bool sound = true;
  for (char **part = parts; sound && *part; part++) sound = parse_change(crop, *part);
  return sound;
}

static void append_list(GString *id, const char *before, const karat_list *list,
                        const char *separator) {
  for (int64_t i = 0; i < list->length; i++)
    g_string_append_printf(id, "%s%" PRId64, i ? separator : before, list->at[i]);
}

// Each change ends with a plus.
static void append_changes(GString *id, const karat_crop *crop) {
  const karat_call *base = &crop->base->call;
  const karat_op_info *op = &karat_ops[base->op];
  for (int i = 0; i < op->input_count; i++) {
    const karat_list *starts = &crop->starts[i];
    if (karat_lists_equal(&karat_input(&crop->call, i)->shape, &karat_input(base, i)->shape))
      continue;
    g_string_append(id, op->inputs[i]);
    append_list(id, op->inputs[i][strspn(op->inputs[i], PLAIN)] ? "=" : "",
                &karat_input(&crop->call, i)->shape, "x");
    if (!karat_lists_equal(starts, &(karat_list){.length = starts->length}))
      append_list(id, "@", starts, ",");
    g_string_append_c(id, '+');
  }
  for (int i = 0; i < op->param_count; i++) {
    const karat_list value = karat_param_get(&crop->call.params, &op->params[i]),
                     original = karat_param_get(&base->params, &op->params[i]);
    if (karat_lists_equal(&value, &original)) continue;
    if (op->params[i].kind == KARAT_PARAM_REAL) {
      g_autofree char *text = karat_real_text(karat_real_of(value.at[0]));
      g_string_append_printf(id, "%s=%s", op->params[i].name, text);
    } else {
      append_list(id, op->params[i].name, &value, ",");
    }
    g_string_append_c(id, '+');
  }
}

static bool lies_inside(const karat_list *shape, const karat_list *starts,
                        const karat_list *whole) {
  bool inside = shape->length == whole->length && starts->length == whole->length;
  for (int64_t dim = 0; inside && dim < shape->length; dim++) {
    inside = starts->at[dim] >= 0 && shape->at[dim] >= 0 && starts->at[dim] <= whole->at[dim] &&
             shape->at[dim] <= whole->at[dim] - starts->at[dim];
  }
  return inside;
}

static void copy_window(karat_tensor *window, const karat_list *starts, const karat_tensor *whole) {
  const size_t size = karat_dtype_size(whole->dtype);
  const int64_t count = karat_element_count(window);
  for (int64_t i = 0; i < count; i++) {
    int64_t from = 0;
    for (int64_t dim = whole->shape.length - 1, rest = i, pitch = 1; dim >= 0; dim--) {
      from += (starts->at[dim] + rest % window->shape.at[dim]) * pitch;
      rest /= window->shape.at[dim];
      pitch *= whole->shape.at[dim];
    }
    memcpy((char *)window->data + (size_t)i * size, (char *)whole->data + (size_t)from * size,
           size);
  }
}

// An input of the earlier call that has no such window keeps its random bits.
static void fill(const karat_case *self, karat_call *call, karat_rng *rng) {
  (void)rng;
  const karat_crop *crop = self->recipe;
  karat_call whole;
  (self->earlier ? karat_case_build : karat_case_build_earlier)(crop->base, &whole);
  for (int i = 0; i < karat_ops[call->op].input_count; i++) {
    if (whole.op == call->op && karat_input(&whole, i)->dtype == karat_input(call, i)->dtype &&
        lies_inside(&karat_input(call, i)->shape, &crop->starts[i], &karat_input(&whole, i)->shape))
      copy_window(karat_input(call, i), &crop->starts[i], karat_input(&whole, i));
  }
  karat_call_release(&whole);
}

// Where the base's earlier call differs from it, it still does.
static void follow(karat_list *earlier, const karat_list *base, const karat_list *shrunk) {
  for (int64_t i = 0; earlier->length == base->length && i < base->length; i++) {
    if (earlier->at[i] == base->at[i]) earlier->at[i] = shrunk->at[i];
  }
}

static void shrink_earlier(karat_crop *crop) {
  const karat_call *base = &crop->base->call;
  const karat_op_info *op = &karat_ops[base->op];
  crop->earlier = (karat_case){.call = crop->base->earlier ? crop->base->earlier->call : *base,
                               .fill = fill,
                               .recipe = crop,
                               .mend = crop->base->mend};
  karat_call *earlier = &crop->earlier.call;
  const double most = karat_elements_of(earlier);
  for (int i = 0; earlier->op == base->op && i < op->input_count; i++)
    follow(&karat_input(earlier, i)->shape, &karat_input(base, i)->shape,
           &karat_input(&crop->call, i)->shape);
  for (int i = 0; earlier->op == base->op && i < op->param_count; i++) {
    karat_list value = karat_param_get(&earlier->params, &op->params[i]);
    const karat_list original = karat_param_get(&base->params, &op->params[i]),
                     shrunk = karat_param_get(&crop->call.params, &op->params[i]);
    follow(&value, &original, &shrunk);
    karat_param_set(&earlier->params, &op->params[i], &value);
  }
  if (karat_elements_of(earlier) > most) *earlier = crop->call;
}

bool karat_crop_case(karat_crop *crop, karat_case *shrunk) {
  const karat_case *base = crop->base;
  for (int i = 0; i < karat_ops[base->call.op].input_count; i++) {
    if (!lies_inside(&karat_input(&crop->call, i)->shape, &crop->starts[i],
                     &karat_input(&base->call, i)->shape))
      return false;
  }
  g_autoptr(GString) id = g_string_new(base->id);
  g_string_append(id, KARAT_SHRUNK_TAG);
  append_changes(id, crop);
  if (id->str[id->len - 1] != '+' || id->len > sizeof shrunk->id ||
      karat_elements_of(&crop->call) > karat_elements_of(&base->call))
    return false;

  shrink_earlier(crop);
  *shrunk = *base;
  g_strlcpy(shrunk->id, id->str, id->len);
  shrunk->origin = KARAT_SHRUNK;
  shrunk->call = crop->call;
  shrunk->fill = fill;
  shrunk->quick_fill = false;
  shrunk->recipe = crop;
  shrunk->earlier = &crop->earlier;
  shrunk->earlier_recipe = NULL;
  return true;
}
