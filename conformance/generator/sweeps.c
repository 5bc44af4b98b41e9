// The small cases of a declared operation that change one thing at a time.
#include "conformance/cases/formats.h"
#include "conformance/generator/generated.h"

#define LONGEST_TAIL 130  // Past two of the widest unrolled loops.

void karat_for_each_schema(karat_sink *sink,
                           void (*list)(karat_sink *sink, const karat_schema *schema)) {
  for (const karat_op_def *def = sink->family->ops; def->rules.shape; def++) {
    if (def->declaration && karat_sink_wants_op(sink, def->op)) list(sink, karat_schema_of(def));
  }
}

static bool is_batch(const karat_schema *schema, int dim) {
  return schema->declared->dims[dim].size_class == KARAT_BATCH;
}

// A kernel has a loop for each type, and often another for calls without the optional inputs. How
// it shares a batch out depends on neither, so there the types take turns.
static void emit_size(karat_sink *sink, karat_setting setting, int dim) {
  if (is_batch(setting.schema, dim)) {
    setting.type = (int)(setting.sizes[dim] % g_strv_length(setting.schema->types));
    karat_emit_setting(sink, &setting);
  } else {
    karat_emit_in_each_type(sink, setting);
    karat_emit_in_each_type(sink, karat_without_optional(setting));
  }
}

static void list_tails(karat_sink *sink, const karat_schema *schema) {
  for (int dim = 0; dim < schema->dim_count; dim++) {
    for (int64_t size = 0; size <= LONGEST_TAIL; size++) {
      karat_setting setting = karat_usual_setting(schema);
      karat_set_size(&setting, dim, size);
      karat_limit_work(&setting, karat_most_small_work(schema), 1u << dim);
      if (setting.sizes[dim] == size) emit_size(sink, setting, dim);
    }
  }
}

// One term more or less in a long sum hides among its roundings. It does not if the sum is exact,
// or if that term is an outlier.
static void emit_telling(karat_sink *sink, karat_setting setting, int turn) {
  char **kinds = setting.schema->data[0];
  setting.data[0] = kinds[kinds[1] != NULL];
  karat_emit_setting(sink, &setting);
  setting.data[0] = karat_with_special(kinds[0], turn % KARAT_OUTLIER_COUNT);
  karat_emit_in_each_type(sink, setting);
}

void karat_list_thresholds(karat_sink *sink, const karat_schema *schema, bool large) {
  for (int dim = 0; dim < schema->dim_count; dim++) {
    const karat_dim *range = &schema->declared->dims[dim];
    int turn = 0;
    for (int64_t power = 256; power <= range->most; power *= 2) {
      KARAT_EACH(side, -1, 0, 1) {
        karat_setting setting = karat_usual_setting(schema);
        karat_set_size(&setting, dim, power + side * MAX(range->multiple, 1));
        karat_limit_work(&setting, (double)schema->declared->most_work / 8, 1u << dim);
        if ((karat_work_of(&setting) > karat_most_small_work(schema)) != large) continue;
        emit_size(sink, setting, dim);
        if (range->size_class == KARAT_REDUCED) emit_telling(sink, setting, turn++);
      }
    }
  }
}

// With every dimension but the batch at one of these sizes, as far as the work allows.
static karat_setting sized(const karat_schema *schema, int64_t size) {
  karat_setting setting = karat_usual_setting(schema);
  for (int dim = 0; dim < schema->dim_count; dim++) {
    if (!is_batch(schema, dim)) karat_set_size(&setting, dim, size);
  }
  karat_limit_work(&setting, karat_most_small_work(schema), 0);
  return setting;
}

static void list_data(karat_sink *sink, const karat_schema *schema, int input) {
  KARAT_EACH(size, 37, 64, 1000) {
    karat_setting setting = sized(schema, size);
    for (char **kind = schema->data[input]; *kind; kind++) {
      setting.data[input] = *kind;
      karat_emit_in_each_type(sink, setting);
    }
    for (int i = 0; size != 64 && i < KARAT_SPECIAL_COUNT; i++) {
      setting.data[input] = karat_with_special(schema->data[input][0], i);
      karat_emit_in_each_type(sink, setting);
    }
  }
}

static void list_small(karat_sink *sink, const karat_schema *schema) {
  list_tails(sink, schema);
  karat_list_thresholds(sink, schema, false);
  for (int input = 0; input < schema->info->input_count; input++) list_data(sink, schema, input);
  karat_list_pairs(sink, schema);
  karat_list_malformed(sink, schema);
}

void karat_list_declared(karat_sink *sink) { karat_for_each_schema(sink, list_small); }

static void list_typical(karat_sink *sink, const karat_schema *schema) {
  karat_emit_in_each_type(sink, karat_usual_setting(schema));
  karat_emit_in_each_type(sink, karat_without_optional(karat_usual_setting(schema)));
}

void karat_list_declared_typical(karat_sink *sink) { karat_for_each_schema(sink, list_typical); }

// One input's data changes at a time, and the first input also gets the special values.
void karat_vary_declared(karat_sink *sink, const karat_call *planned) {
  const karat_schema *schema = karat_schema_of(karat_def_in(sink->family, planned->op));
  const karat_setting usual = karat_usual_setting(schema);
  for (int input = 0; input < schema->info->input_count; input++) {
    if (!karat_has_input(planned, input)) continue;
    karat_setting setting = usual;
    for (char **kind = schema->data[input] + (input > 0); *kind; kind++) {
      setting.data[input] = *kind;
      karat_emit_call(sink, planned, setting.data, NULL);
    }
    for (int i = 0;
         input == 0 && karat_is_real(planned->inputs[0].dtype) && i < KARAT_SPECIAL_COUNT; i++) {
      setting.data[0] = karat_with_special(usual.data[0], i);
      karat_emit_call(sink, planned, setting.data, NULL);
    }
  }
}
