#include "conformance/generator/call_text.h"

#include <string.h>

#include "conformance/generator/schema.h"

#define MOST_GIBIBYTES 1     // Of a call's tensors.
#define MOST_STEPS 0x1p36    // Of the reference: a few minutes.
#define MOST_CHARACTERS 300  // Of a call's text, which leaves an id room for its data.
#define LONGEST_LINE 4096

#define REFUSE(...) g_strdup_printf(__VA_ARGS__)

static int64_t index_in(const char *const *choices, const char *word) {
  for (int64_t i = 0; choices[i]; i++) {
    if (g_ascii_strcasecmp(word, choices[i]) == 0) return i;
  }
  return -1;
}

static char *refuse_choice(const char *word, const char *what, const char *const *choices) {
  g_autofree char *listed = g_strjoinv(", ", (char **)choices);
  return REFUSE("'%s' is no %s; write one of %s", word, what, listed);
}

// Numbers with x or commas between them, perhaps in brackets.
static bool read_numbers(const char *text, karat_list *list) {
  g_autofree char *bare = g_strdelimit(g_ascii_strdown(text, -1), "()[]", ' ');
  g_auto(GStrv) words = g_regex_split_simple("(?<!ma)x|[,*]", g_strstrip(bare), G_REGEX_RAW, 0);
  *list = (karat_list){0};
  if (!bare[0] || strcmp(bare, "none") == 0) return text[0] != '\0';
  for (char **word = words; *word; word++) {
    if (!word[1] && !**word && list->length > 0 && strchr("([", text[0])) break;  // As in (3,).
    if (list->length == KARAT_MAX_RANK) return false;
    int64_t *number = &list->at[list->length++];
    *number = strcmp(*word, "min") == 0 ? INT64_MIN : INT64_MAX;
    if (strcmp(*word, "min") != 0 && strcmp(*word, "max") != 0 &&
        !g_ascii_string_to_signed(*word, 10, INT64_MIN, INT64_MAX, number, NULL))
      return false;
  }
  return true;
}

char *karat_parse_param(const karat_param_info *info, const char *word, const char *text,
                        karat_call *call) {
  static const char *const truths[] = {"false", "true", "0", "1", NULL};
  karat_list value = {0};
  if (info->kind == KARAT_PARAM_CHOICE) {
    value = KARAT_LIST(index_in(info->choices, text));
    if (value.at[0] < 0) return refuse_choice(word, info->name, info->choices);
  } else if (info->kind == KARAT_PARAM_BOOL) {
    value = KARAT_LIST(index_in(truths, text) % 2);
    if (value.at[0] < 0) return REFUSE("'%s' needs true or false", word);
  } else if (info->kind == KARAT_PARAM_REAL) {
    double real;
    if (!karat_parse_real(text, &real)) return REFUSE("'%s' needs a number, such as 1e-5", word);
    value = KARAT_LIST(karat_bits_of_real(real));
  } else if (!read_numbers(text, &value)) {
    return REFUSE("'%s' needs whole numbers with commas between them", word);
  }
  // One number stands for every axis, and a height and a width for both sides.
  const int length = karat_param_length(info);
  if (length > 0 && (value.length == 0 || length % value.length != 0))
    return REFUSE("'%s' needs %d number%s", word, length, length == 1 ? "" : "s");
  for (int64_t i = value.length; i < length; i++) value.at[i] = value.at[i % value.length];
  value.length = MAX(value.length, length);
  karat_param_set(&call->params, info, &value);
  return NULL;
}

static char *refuse_name(const char *word, karat_op op) {
  const karat_op_info *info = &karat_ops[op];
  g_autoptr(GString) names = g_string_new(NULL);
  for (int i = 0; i < info->input_count; i++)
    g_string_append_printf(names, ", %s", info->inputs[i]);
  for (int i = karat_type_param_of(op) != NULL; i < info->param_count; i++)
    g_string_append_printf(names, ", %s", info->params[i].name);
  return REFUSE("'%s' is not NAME=VALUE with a name that %s has: %s", word, info->name,
                names->str + 2);
}

// A shape such as 4x16_f8_e4m3 ends in its input's type. Returns the text without that.
static char *read_own_type(const char *text, karat_tensor *input) {
  const char *mark = strchr(text, '_');
  const int64_t type = mark ? index_in(karat_dtype_names, mark + 1) : -1;
  if (type >= 0) input->dtype = (karat_dtype)type;
  return g_strndup(text, type >= 0 ? (gsize)(mark - text) : strlen(text));
}

// `given` has a bit for each parameter.
static char *read_word(const karat_op_def *def, const char *word, karat_call *call,
                       unsigned *given) {
  const karat_op_info *op = &karat_ops[call->op];
  const char *value = strchr(word, '=');
  if (!value) return refuse_name(word, call->op);
  g_autofree char *typed = g_strndup(word, (gsize)(value++ - word));
  // A user's operation may have both A and a.
  g_autofree char *name = karat_is_user_op(call->op) ? g_strdup(typed) : g_ascii_strdown(typed, -1);
  const int input = karat_input_named(call->op, name);
  if (input >= 0) {
    karat_list *shape = &karat_input(call, input)->shape;
    if (shape->length != KARAT_NO_RANK) return REFUSE("'%s' gives %s a second time", word, name);
    g_autofree char *extents = input > 0 && input == def->typed_input
                                   ? read_own_type(value, karat_input(call, input))
                                   : g_strdup(value);
    bool sound = read_numbers(extents, shape);
    for (int64_t dim = 0; sound && dim < shape->length; dim++) sound = shape->at[dim] >= 0;
    return sound ? NULL : REFUSE("'%s' needs a shape, such as 1x56x56x64", word);
  }
  for (int i = karat_type_param_of(call->op) != NULL; i < op->param_count; i++) {
    if (strcmp(name, op->params[i].name) != 0) continue;
    if (*given >> i & 1) return REFUSE("'%s' gives %s a second time", word, name);
    *given |= 1u << i;
    return karat_parse_param(&op->params[i], word, value, call);
  }
  return refuse_name(word, call->op);
}

static char *read_type(const char *word, karat_call *call) {
  const karat_param_info *info = karat_type_param_of(call->op);
  const char *const *choices = info ? info->choices : karat_dtype_names;
  const int64_t type = word ? index_in(choices, word) : -1;
  if (!word) return REFUSE("'%s' needs a type after it", karat_ops[call->op].name);
  if (type < 0) return refuse_choice(word, info ? info->name : "type", choices);
  if (info) karat_param_set(&call->params, info, &KARAT_LIST(type));
  for (int i = 0; i < karat_ops[call->op].input_count; i++)
    *karat_input(call, i) = (karat_tensor){(karat_dtype)type, .shape.length = KARAT_NO_RANK};
  return NULL;
}

static void complete_inputs(const karat_family_def *family, karat_call *call) {
  if (family->complete) family->complete(call);
  const karat_op_def *def = karat_def_in(family, call->op);
  if (def->typed_input) return;  // The family has given the other inputs their types.
  // The first combination of types that has the call's own, and if possible its parameters too.
  const karat_schema *schema = karat_schema_of(def);
  int chosen = -1;
  for (int type = 0; schema && schema->types[type]; type++) {
    karat_call typed = *call;
    karat_set_type_params(schema, type, &typed);
    karat_set_types(schema, type, &typed);
    if (karat_call_type(&typed) != karat_call_type(call)) continue;
    const bool same = karat_same_params(&typed, call);
    if (chosen < 0 || same) chosen = type;
    if (same) break;
  }
  if (chosen < 0) return;
  karat_tensor *typed = karat_input(call, MAX(karat_ops[call->op].type_input, 0));
  const karat_dtype asked = typed->dtype;
  karat_set_types(schema, chosen, call);
  typed->dtype = asked;
}

static char *complete(const karat_family_def *family, karat_call *call, unsigned given) {
  const karat_op_info *op = &karat_ops[call->op];
  for (int i = karat_type_param_of(call->op) != NULL; i < op->param_count; i++) {
    if (given >> i & 1) continue;
    if (karat_is_user_op(call->op)) {
      const char *usual = karat_schema_of(karat_def_in(family, call->op))->values[i][0];
      g_free(karat_parse_param(&op->params[i], usual, usual, call));
      continue;
    }
    if (!op->params[i].optional) return REFUSE("'%s=' is missing", op->params[i].name);
    karat_param_reset(call, &op->params[i]);
  }
  complete_inputs(family, call);
  for (int i = 0; i < op->input_count; i++) {
    if (karat_input(call, i)->shape.length != KARAT_NO_RANK) continue;
    if (!karat_is_optional_input(op, i)) return REFUSE("'%s=' is missing", op->inputs[i]);
    karat_omit_input(call, i);
  }
  return NULL;
}

static char *check(const karat_family_def *family, const karat_call *call) {
  const karat_op_info *op = &karat_ops[call->op];
  karat_call planned = *call;
  const karat_status status = karat_plan(&planned);
  if (status != KARAT_OK)
    return REFUSE("the spec refuses it as %s (%s): %s", karat_statuses[status].name,
                  karat_error_rule(&karat_def_in(family, call->op)->rules, status), planned.note);
  double bytes = 0;
  for (int i = 0; i < op->input_count + op->output_count; i++) {
    const karat_tensor *tensor =
        i < op->input_count ? karat_input(&planned, i) : &planned.outputs[i - op->input_count];
    bytes += karat_size_without_zeros(tensor) * (double)karat_dtype_size(tensor->dtype);
  }
  if (bytes > MOST_GIBIBYTES * 0x1p30)
    return REFUSE("its tensors take %.3g GiB, and the limit is %d; try a smaller batch",
                  bytes / 0x1p30, MOST_GIBIBYTES);
  const int weights = karat_input_named(call->op, "weights");
  double steps =
      karat_size_without_zeros(planned.outputs) * (family->taps ? family->taps(&planned) : 1);
  if (family->terms) {
    steps *= family->terms(&planned);
  } else if (weights > 0) {
    steps *= karat_size_without_zeros(karat_input(call, weights)) /
             (double)MAX(karat_input(call, weights)->shape.at[0], 1);
  }
  if (steps > MOST_STEPS)
    return REFUSE("its outputs have %.3g terms in all, and the limit is 2^36; try a smaller batch",
                  steps);
  g_autofree char *text = karat_call_text(family, call, " ");
  return strlen(text) <= MOST_CHARACTERS
             ? NULL
             : REFUSE("it takes %zu characters to write, and an id has room for %d", strlen(text),
                      MOST_CHARACTERS);
}

// Spaces beside what joins the parts of a word mean nothing, and nor do a comma or a semicolon
// between words. Documents have their own signs for times and minus.
static char **words_of(const char *text) {
  static const char *const edits[][2] = {{"\\x{d7}", "x"},
                                         {"[\\x{2212}\\x{2013}]", "-"},
                                         {"[\\s\\p{Zs}]+", " "},
                                         {"[,;] ?(?=[A-Za-z_]\\w* ?=)|[,;] ?$", " "},
                                         {"(?<=[=,*(\\[]) (?![A-Za-z_]\\w* ?=)| (?=[=,*)\\]])", ""},
                                         {"(?<=\\d) ?[xX] ?(?=\\d)(?!\\w+ ?=)", "x"}};
  g_autofree char *plain = g_utf8_make_valid(text, -1);
  for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
    g_autoptr(GRegex) pattern = g_regex_new(edits[i][0], 0, 0, NULL);
    g_autofree char *before = plain;
    plain = g_regex_replace_literal(pattern, before, -1, 0, edits[i][1], 0, NULL);
  }
  return g_regex_split_simple(" +", g_strstrip(plain), 0, 0);
}

char *karat_parse_call(const karat_family_def *const *families, const char *text,
                       karat_call *call) {
  if (strlen(text) > LONGEST_LINE) return REFUSE("it has more than %d bytes", LONGEST_LINE);
  g_auto(GStrv) words = words_of(text);
  if (!words[0] || !words[0][0]) return REFUSE("it is empty; begin with an operation and its type");
  const char *names[KARAT_MAX_OPS + 1] = {NULL};
  for (karat_op op = 0; op < karat_op_count(); op++) names[op] = karat_ops[op].name;
  const karat_op op = (karat_op)index_in(names, words[0]);
  if (op < 0) return refuse_choice(words[0], "operation", names);
  const karat_family_def *family = karat_family_among(families, op);
  if (!family) return REFUSE("'%s' is of another family", words[0]);

  karat_call_init(call, op);
  char *problem = read_type(words[1], call);
  unsigned given = 0;
  for (int i = 2; !problem && words[i]; i++)
    problem = read_word(karat_def_in(family, op), words[i], call, &given);
  if (!problem) problem = complete(family, call, given);
  // A family gives an input the one type that it can have, whatever was asked for.
  if (!problem && g_ascii_strcasecmp(words[1], karat_type_name_of(call)) != 0)
    problem =
        REFUSE("'%s' is no type of %s; write %s", words[1], names[op], karat_type_name_of(call));
  return problem ? problem : check(family, call);
}

bool karat_call_of_id(const karat_family_def *const *families, const char *id, karat_call *call) {
  const char *last_word = strrchr(id, '=');
  if (!last_word) return false;
  g_autofree char *text =
      g_strdelimit(g_strndup(id, (gsize)(last_word - id) + strcspn(last_word, "/")), "/", ' ');
  g_autofree char *problem = karat_parse_call(families, text, call);
  return !problem;
}

static bool is_implied(const karat_family_def *family, const karat_call *call, int input) {
  if (!family->complete) return false;
  karat_call without = *call;
  karat_input(&without, input)->shape.length = KARAT_NO_RANK;
  family->complete(&without);
  return karat_lists_equal(&karat_input(call, input)->shape, &karat_input(&without, input)->shape);
}

char *karat_param_text(const karat_param_info *info, const karat_list *value) {
  if (info->kind == KARAT_PARAM_REAL) return karat_real_text(karat_real_of(value->at[0]));
  if (info->kind == KARAT_PARAM_BOOL) return g_strdup(value->at[0] ? "true" : "false");
  return g_strdup(info->kind == KARAT_PARAM_CHOICE ? info->choices[value->at[0]]
                                                   : KARAT_ITEMS(*value));
}

char *karat_call_text(const karat_family_def *family, const karat_call *call,
                      const char *separator) {
  const karat_op_info *op = &karat_ops[call->op];
  GString *text = g_string_new(op->name);
  g_string_append_printf(text, "%s%s", separator, karat_type_name_of(call));
  for (int i = 0; i < op->input_count; i++) {
    if (!karat_has_input(call, i) || is_implied(family, call, i)) continue;
    const karat_tensor *input = karat_input(call, i);
    g_string_append_printf(text, "%s%s=%s", separator, op->inputs[i], KARAT_DIMS(input->shape));
    if (i > 0 && i == karat_def_in(family, call->op)->typed_input &&
        input->dtype != karat_call_type(call))
      g_string_append_printf(text, "_%s", karat_dtype_names[input->dtype]);
  }
  karat_call usual = *call;
  for (int i = karat_type_param_of(call->op) != NULL; i < op->param_count; i++) {
    const karat_param_info *info = &op->params[i];
    const karat_list value = karat_param_get(&call->params, info);
    if (info->optional && !info->implied) {
      karat_param_reset(&usual, info);
      const karat_list fallback = karat_param_get(&usual.params, info);
      if (karat_lists_equal(&value, &fallback)) continue;
    }
    g_autofree char *written = karat_param_text(info, &value);
    g_string_append_printf(text, "%s%s=%s", separator, info->name, written);
  }
  return g_string_free(text, false);
}
