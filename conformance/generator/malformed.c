// The calls of a declared operation that have one thing wrong. The spec says which of these it
// refuses, and any other is as good a case.
#include "conformance/generator/generated.h"

static const karat_dtype other_types[] = {KARAT_F32, KARAT_F16, KARAT_F64, KARAT_I32};

// Each extent one too small and one too large, three other ranks, and the other types.
static int64_t change_count(const karat_tensor *tensor) {
  return 2 * tensor->shape.length + 3 + (int64_t)G_N_ELEMENTS(other_types);
}

static void emit_changed(karat_sink *sink, const karat_setting *setting, int input,
                         int64_t change) {
  karat_call call = karat_call_of(setting);
  karat_tensor *tensor = karat_input(&call, input);
  const int64_t rank = tensor->shape.length, later = change - 2 * rank;
  if (later < 0) {
    int64_t *extent = &tensor->shape.at[change / 2];
    *extent += change % 2 || *extent == 0 ? 1 : -1;
  } else if (later < 3) {
    tensor->shape.at[rank] = 1;
    tensor->shape.length = (const int64_t[]){0, MAX(rank - 1, 0), rank + 1}[later];
  } else {
    tensor->dtype = other_types[later - 3];
  }
  karat_emit_call(sink, &call, setting->data, NULL);
}

static void list_changes(karat_sink *sink, const karat_setting *setting, int input) {
  const karat_call sound = karat_call_of(setting);
  if (!karat_has_input(&sound, input)) return;
  for (int64_t change = 0; change < change_count(karat_input(&sound, input)); change++)
    emit_changed(sink, setting, input, change);
}

void karat_list_malformed(karat_sink *sink, const karat_schema *schema) {
  const karat_setting usual = karat_usual_setting(schema), bare = karat_without_optional(usual);
  for (int input = 0; input < schema->info->input_count; input++) {
    list_changes(sink, &usual, input);
    list_changes(sink, &bare, input);
  }
  for (int param = 0; param < schema->info->param_count; param++) {
    karat_setting setting = usual;
    for (char **value = schema->refused[param]; value && *value; value++) {
      setting.values[param] = *value;
      karat_emit_in_each_type(sink, setting);
    }
  }
}

void karat_draw_malformed(karat_sink *sink, karat_setting setting, karat_rng *rng) {
  const karat_op_info *info = setting.schema->info;
  const karat_call sound = karat_call_of(&setting);
  const int choice = (int)karat_rng_below(rng, info->input_count + info->param_count);
  const int param = choice - info->input_count;
  char **refused = param < 0 ? NULL : setting.schema->refused[param];
  if (refused && *refused) {
    setting.values[param] = refused[karat_rng_below(rng, g_strv_length(refused))];
    karat_emit_setting(sink, &setting);
    return;
  }
  const int input = param < 0 && karat_has_input(&sound, choice) ? choice : 0;
  emit_changed(sink, &setting, input,
               (int64_t)karat_rng_below(rng, change_count(karat_input(&sound, input))));
}
