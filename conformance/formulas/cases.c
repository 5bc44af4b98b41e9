#include "conformance/formulas/cases.h"

#include <math.h>

#include "conformance/cases/calls.h"
#include "conformance/cases/crop.h"
#include "conformance/cases/draw.h"
#include "conformance/formulas/shapes.h"
#include "conformance/generator/call_text.h"
#include "conformance/generator/workloads.h"

// The quick depth has all cases up to these costs, and of dearer ones as many as cost the same.
#define SMALL_COST 0x1p15
#define LARGE_COST 0x1p18
#define MOST_COST 0x1p24
#define DRAWN_CASES 36

static bool takes_reals(const karat_schema *schema, int input) {
  return !g_strv_contains((const char *const *)schema->data[input], "repeated");
}

static karat_setting with_data(karat_setting setting, const char *kind) {
  for (int i = 0; i < setting.schema->info->input_count; i++) {
    if (takes_reals(setting.schema, i)) setting.data[i] = kind;
  }
  return setting;
}

// At the usual sizes, and with each dimension that is summed along a long one.
static void emit_short_and_long(karat_sink *sink, karat_setting setting) {
  const karat_schema *schema = setting.schema;
  karat_emit_in_each_type(sink, setting);
  for (int dim = 0; dim < schema->dim_count; dim++) {
    if (schema->declared->dims[dim].size_class != KARAT_REDUCED) continue;
    karat_setting longer = setting;
    karat_set_size(&longer, dim, 1100);
    karat_limit_work(&longer, karat_most_small_work(schema), 1u << dim);
    karat_emit_in_each_type(sink, longer);
  }
}

// Some faults show only if every input has one kind of data, such as whole numbers.
static void list_alike(karat_sink *sink, const karat_schema *schema) {
  int first = schema->info->type_input;
  while (first + 1 < schema->info->input_count && !takes_reals(schema, first)) first++;
  for (char **kind = schema->data[first]; takes_reals(schema, first) && *kind; kind++)
    emit_short_and_long(sink, with_data(karat_usual_setting(schema), *kind));
}

// These meet no other unusual data. Right kernels differ too much in where two extremes together
// overflow or underflow.
static void list_extremes(karat_sink *sink, const karat_schema *schema) {
  static const char *const kinds[] = {"subnormal",      "tiny",           "bell_times2p-70",
                                      "bell_times2p40", "bell_times2p70", "huge"};
  const karat_setting usual = karat_usual_setting(schema);
  for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
    emit_short_and_long(sink, with_data(usual, kinds[kind]));
    for (int input = 0; input < schema->info->input_count; input++) {
      karat_setting setting = usual;
      setting.data[input] = kinds[kind];
      if (takes_reals(schema, input)) emit_short_and_long(sink, setting);
    }
  }
}

// GEN-8: each other value of a parameter comes just after the usual one.
static void list_stale_params(karat_sink *sink, const karat_schema *schema) {
  const karat_setting usual = karat_usual_setting(schema);
  for (int param = 0; param < schema->info->param_count; param++) {
    for (char **value = schema->values[param] + 1; *value; value++) {
      karat_setting setting = usual;
      setting.values[param] = *value;
      const karat_call call = karat_call_of(&setting), earlier = karat_call_of(&usual);
      karat_emit_case_after(sink, &call, &earlier, usual.data);
    }
  }
}

static void list_small(karat_sink *sink, const karat_schema *schema) {
  list_alike(sink, schema);
  list_extremes(sink, schema);
  list_stale_params(sink, schema);
}

void karat_list_user_cases(karat_sink *sink) { karat_for_each_schema(sink, list_small); }

// One dimension has this size, and the others are as large as the work allows.
static karat_setting around(const karat_schema *schema, int dim, int64_t size, double work) {
  karat_setting setting = karat_usual_setting(schema);
  for (int other = 0; other < schema->dim_count; other++) {
    if (schema->declared->dims[other].size_class != KARAT_WINDOW)
      karat_set_size(&setting, other, other == dim ? size : 300 + 36 * other);
  }
  karat_limit_work(&setting, work, 1u << dim);
  return setting;
}

// The widths and vocabularies of well-known models.
static void list_widths(karat_sink *sink, const karat_schema *schema) {
  static const char *const kinds[] = {"integers", KARAT_PATCHWORK, "large_integers", "offset"};
  const int types = (int)g_strv_length(schema->types);
  int turn = 0;
  for (int dim = 0; dim < schema->dim_count; dim++) {
    if (schema->declared->dims[dim].size_class != KARAT_REDUCED) continue;
    KARAT_EACH(width, 384, 768, 896, 1536, 2560, 3072, 5120, 11008, 14336, 32000, 50257) {
      karat_setting setting = around(schema, dim, width, (double)schema->declared->most_work / 8);
      karat_emit_in_each_type(sink, setting);
      setting.type = turn % types;
      setting = with_data(setting, kinds[turn++ % G_N_ELEMENTS(kinds)]);
      karat_emit_setting(sink, &setting);
    }
  }
}

// GEN-12.
static void list_batches(karat_sink *sink, const karat_schema *schema) {
  const karat_definition *self = karat_definition_of(schema->op);
  const uint8_t batched = (uint8_t)karat_number_at(self->described, "batched_inputs");
  const int batch = (int)karat_number_at(self->described, "batch_dim");
  for (int type = 0; batched && schema->types[type]; type++) {
    KARAT_EACH(rows, 260, 34) {
      karat_setting setting = karat_usual_setting(schema);
      for (int dim = 0; dim < schema->dim_count; dim++) {
        if (schema->declared->dims[dim].size_class == KARAT_REDUCED)
          karat_set_size(&setting, dim, rows > 100 ? 140 : 1100);
      }
      karat_set_size(&setting, batch, rows);
      karat_limit_work(&setting, (double)schema->declared->most_work / 8, 1u << batch);
      setting.type = type;
      karat_emit_case(sink,
                      (karat_case){.call = karat_call_of(&setting), .batched_inputs = batched},
                      setting.data);
    }
  }
}

static void list_large(karat_sink *sink, const karat_schema *schema) {
  list_widths(sink, schema);
  list_batches(sink, schema);
  // Large in several dimensions at once, with data on which every wrong element shows.
  for (int number = 0; number < DRAWN_CASES; number++) {
    karat_rng rng = karat_rng_for(schema->op, 2, number);
    karat_setting setting = karat_draw_large_setting(schema, &rng);
    const karat_setting usual = karat_usual_setting(schema);
    for (int i = 0; i < schema->info->input_count; i++) setting.data[i] = usual.data[i];
    karat_emit_setting(sink, &setting);
  }
}

void karat_list_large_user_cases(karat_sink *sink) {
  karat_list_declared_large(sink);
  karat_for_each_schema(sink, list_large);
}

void karat_list_user_workloads(karat_workloads *all) {
  for (const karat_op_def *def = all->family->ops; def->rules.shape; def++) {
    const karat_schema *schema = karat_schema_of(def);
    int widest = 0;
    for (int dim = 0; dim < schema->dim_count; dim++) {
      if (schema->declared->dims[dim].size_class == KARAT_REDUCED) widest = dim;
    }
    karat_setting setting =
        schema->dim_count ? around(schema, widest, 4096, 4 * (double)schema->declared->most_work)
                          : karat_usual_setting(schema);
    for (setting.type = 0; schema->types[setting.type]; setting.type++) {
      karat_call call = karat_call_of(&setting), planned = call;
      if (karat_plan(&planned) == KARAT_OK) karat_add_own_workload(all, &call);
    }
  }
}

// In elements: those of its largest tensor, or of the formula's largest step.
static double cost_of(const karat_call *planned) {
  const json_t *products = json_object_get(karat_definition_of(planned->op)->described, "costs");
  const karat_sizes sizes = karat_sizes_of(planned);
  double cost = karat_elements_of(planned) / 3;
  for (size_t i = 0; i < json_array_size(products); i++) {
    const json_t *factors = json_array_get(products, i);
    double product = 1;
    for (size_t j = 0; j < json_array_size(factors); j++)
      product *= (double)karat_value_of(json_array_get(factors, j), &sizes);
    cost = fmax(cost, product);
  }
  return cost;
}

static double least_cost_of(const karat_schema *schema) {
  karat_setting setting = karat_usual_setting(schema);
  for (int dim = 0; dim < schema->dim_count; dim++) karat_set_size(&setting, dim, 1);
  const karat_call call = karat_call_of(&setting);
  return cost_of(&call);
}

static bool has_listed_params(const karat_schema *schema, const karat_call *call) {
  for (int param = 0; param < schema->info->param_count; param++) {
    char **value = schema->values[param];
    for (karat_call other = *call; *value; value++) {
      g_free(karat_parse_param(&schema->info->params[param], *value, *value, &other));
      if (karat_same_params(&other, call)) break;
    }
    if (!*value) return false;
  }
  return true;
}

// A formula defines no errors, so only sound calls are made.
bool karat_admit_user_case(const karat_family_def *family, karat_case *made) {
  const karat_schema *schema = karat_schema_of(karat_def_in(family, made->call.op));
  karat_call planned = made->call;
  if (karat_plan(&planned) != KARAT_OK) return false;
  if (made->origin == KARAT_OWN_CALL) return true;
  const bool large = made->origin == KARAT_LARGE || made->origin == KARAT_FRESH_LARGE;
  const double cost = cost_of(&planned), least = least_cost_of(schema),
               allowed = fmax(large ? LARGE_COST : SMALL_COST, least / 16),
               lot = (double)(karat_rng_from(made->id).state >> 11) * 0x1p-53;
  if (lot * cost > allowed && !(made->batched_inputs && cost <= LARGE_COST))
    made->depth = KARAT_FULL;
  return cost <= fmax(MOST_COST, 4 * least) && has_listed_params(schema, &planned);
}
