#include "conformance/generator/data.h"

#include <math.h>
#include <string.h>

#include "conformance/cases/draw.h"
#include "conformance/cases/formats.h"
#include "conformance/cases/huge.h"
#include "conformance/generator/call_text.h"
#include "reference/element.h"

#define INTEGERS KARAT_PATTERN_COUNT
#define SCALE "_times2p"
#define BY_ROW "_by_row"

static const char *const places[KARAT_OUTLIER_COUNT] = {"last", "middle", "tail", "first"};

typedef struct recipe {
  const karat_declaration *declared;
  const char *const *data;
} recipe;

static karat_pattern pattern_named(const char *text, size_t length) {
  for (karat_pattern pattern = 0; pattern <= INTEGERS; pattern++) {
    const char *name = pattern == INTEGERS ? "integers" : karat_pattern_names[pattern];
    if (strlen(name) == length && strncmp(text, name, length) == 0) return pattern;
  }
  g_error("there is no such data as %s", text);
}

static int64_t row_length(const karat_tensor *tensor) {
  return tensor->shape.length ? tensor->shape.at[tensor->shape.length - 1] : 1;
}

void karat_write_data(karat_tensor *tensor, const char *kind, karat_rng *rng) {
  if (!karat_is_real(tensor->dtype)) {
    karat_fill_bits(tensor, rng);
    return;
  }
  const char *scale = strstr(kind, SCALE), *by_row = strstr(kind, BY_ROW);
  const karat_pattern pattern = pattern_named(
      kind, scale || by_row ? (size_t)((scale ? scale : by_row) - kind) : strlen(kind));
  const int64_t count = karat_element_count(tensor), length = row_length(tensor);
  if (pattern == INTEGERS) {
    for (int64_t i = 0; i < count; i++)
      karat_store(tensor, i, (float)(karat_rng_below(rng, 7) - 3));
  } else {
    karat_repeat_pattern(tensor, pattern, rng);
  }
  const int power = scale ? (int)g_ascii_strtoll(scale + strlen(SCALE), NULL, 10) : 0;
  for (int64_t start = 0; (scale || by_row) && start < count; start += length) {
    const float factor = ldexpf(1, power + (by_row ? (int)karat_rng_below(rng, 13) - 6 : 0));
    for (int64_t i = start; i < start + length; i++)
      karat_store(tensor, i, karat_load(tensor, i) * factor);
  }
}

bool karat_write_rows(karat_tensor *tensor, const char *kind, const karat_row_kind *kinds,
                      karat_rng *rng) {
  const karat_row_kind *named = NULL;
  int64_t count = 0;
  for (; kinds[count].name; count++) {
    if (kinds[count].write && g_str_equal(kinds[count].name, kind)) named = &kinds[count];
  }
  if (count == 0 || (!named && !g_str_equal(kind, KARAT_PATCHWORK))) return false;
  const int64_t length = row_length(tensor), end = karat_element_count(tensor);
  karat_tensor row = {tensor->dtype, .shape = KARAT_LIST(length)};
  for (int64_t start = 0; start < end; start += length) {
    row.data = (char *)tensor->data + (size_t)start * karat_dtype_size(row.dtype);
    const karat_row_kind *each = named ? named : &kinds[karat_rng_below(rng, count)];
    if (each->write) {
      each->write(&row, rng);
    } else {
      karat_write_data(&row, each->name, rng);
    }
  }
  return true;
}

void karat_write_row_with_special(karat_tensor *row, karat_rng *rng) {
  karat_repeat_pattern(row, KARAT_BELL, rng);
  const int64_t column = karat_draw_column(row->shape.at[0], rng),
                special = KARAT_DRAW(rng, KARAT_NAN, KARAT_PLUS_INFINITY, KARAT_MINUS_INFINITY);
  karat_set_pattern(row, column, (karat_pattern)special, rng);
}

static void write_special(karat_tensor *tensor, const char *special, karat_rng *rng) {
  const char *place = strchr(special, '@') + 1;
  const int64_t length = row_length(tensor),
                row = karat_rng_below(rng, karat_element_count(tensor) / length);
  const int64_t columns[KARAT_OUTLIER_COUNT] = {length - 1, length / 2, (length - 1) / 32 * 32, 0};
  int which = 0;
  while (strcmp(place, places[which]) != 0) which++;
  const int64_t column = columns[which];
  karat_set_pattern(tensor, row * length + column, pattern_named(special, strcspn(special, "@")),
                    rng);
}

static void fill(const karat_case *self, karat_call *call, karat_rng *rng) {
  const recipe *how = self->recipe;
  for (int i = 0; i < karat_ops[call->op].input_count; i++) {
    karat_tensor *input = karat_input(call, i);
    const char *kind = how->data[i];
    if (karat_element_count(input) == 0) continue;
    g_autofree char *plain = g_strndup(kind, strcspn(kind, "+"));
    if (!how->declared->fill || !how->declared->fill(call, i, plain, rng))
      karat_write_data(input, plain, rng);
    if (strchr(kind, '+')) write_special(input, strchr(kind, '+') + 1, rng);
  }
}

const char *karat_with_special(const char *kind, int number) {
  static const char *const values[] = {"thousands", "nan", "inf", "minus_inf"};
  g_autofree char *text = g_strconcat(kind, "+", values[number / KARAT_OUTLIER_COUNT], "@",
                                      places[number % KARAT_OUTLIER_COUNT], NULL);
  return g_intern_string(text);
}

// A call's text has the type of its first input. That of another is spelt where it differs.
static char *data_text(const karat_call *call, const char *const *data, bool is_short) {
  GString *text = g_string_new(NULL);
  int end = karat_ops[call->op].input_count;
  while (!karat_has_input(call, end - 1) || g_str_equal(data[end - 1], KARAT_SAME)) end--;
  // In a sound call their types follow from the rest.
  karat_call planned = *call;
  if (karat_plan(&planned) != KARAT_OK) end = karat_ops[call->op].input_count, is_short = false;
  for (int i = 0; i < end; i++) {
    if (!karat_has_input(call, i) || (is_short && g_str_equal(data[i], KARAT_SAME))) continue;
    const karat_dtype dtype = karat_input(call, i)->dtype;
    g_string_append_printf(text, "%s%s", text->len ? "," : "", data[i]);
    if (dtype != karat_call_type(call) && !is_short)
      g_string_append_printf(text, "_in_%s", karat_dtype_names[dtype]);
  }
  return g_string_free(text, false);
}

void karat_emit_case(karat_sink *sink, karat_case made, const char *const *data) {
  const karat_declaration *declared = karat_def_in(sink->family, made.call.op)->declaration;
  made.fill = fill;
  made.recipe = &(recipe){declared, data};
  made.quick_fill = true;
  made.mend = declared->mend;
  if (declared->rules) karat_case_tests(&made, declared->rules);
  g_autofree char *words = karat_call_text(sink->family, &made.call, "/"),
                  *kinds = data_text(&made.call, data, declared->has_short_ids);
  karat_emit(sink, &made, "%s/%s%s%s", strchr(words, '/') + 1, kinds,
             made.batched_inputs ? "_in_batches" : "", made.earlier ? "/after_usual_params" : "");
}

void karat_emit_case_after(karat_sink *sink, const karat_call *call, const karat_call *earlier,
                           const char *const *data) {
  const karat_declaration *declared = karat_def_in(sink->family, call->op)->declaration;
  const karat_case before = {.call = *earlier,
                             .fill = fill,
                             .recipe = &(recipe){declared, data},
                             .mend = declared->mend,
                             .quick_fill = true};
  karat_emit_case(sink, (karat_case){.call = *call, .earlier = &before}, data);
}

void karat_emit_call(karat_sink *sink, const karat_call *call, const char *const *data,
                     const karat_huge_layout *huge) {
  karat_case made = {.call = *call};
  if (!huge || karat_case_make_huge(&made, huge)) karat_emit_case(sink, made, data);
}

void karat_emit_setting(karat_sink *sink, const karat_setting *setting) {
  const karat_call call = karat_call_of(setting);
  karat_emit_call(sink, &call, setting->data, NULL);
}

// Only a floating-point input has special values.
static bool can_hold(const karat_call *call, const char *const *data) {
  for (int i = 0; i < karat_ops[call->op].input_count; i++) {
    if (data[i] && strchr(data[i], '+') && !karat_is_real(karat_input(call, i)->dtype))
      return false;
  }
  return true;
}

void karat_emit_in_each_type(karat_sink *sink, karat_setting setting) {
  const karat_schema *schema = setting.schema;
  uint64_t turn = 0;
  for (int dim = 0; dim < schema->dim_count; dim++) turn += (uint64_t)setting.sizes[dim];
  for (int i = 0; i < schema->info->input_count; i++)
    turn += setting.data[i] ? karat_rng_from(setting.data[i]).state >> 32 : 0;
  for (setting.type = 0; schema->types[setting.type]; setting.type++) {
    if (!karat_takes_turn(schema, setting.type, turn)) continue;
    const karat_call call = karat_call_of(&setting);
    if (can_hold(&call, setting.data)) karat_emit_call(sink, &call, setting.data, NULL);
  }
}
