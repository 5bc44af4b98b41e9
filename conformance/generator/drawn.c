// The large and the fresh cases of a declared operation.
#include "conformance/cases/draw.h"
#include "conformance/cases/formats.h"
#include "conformance/generator/generated.h"
#include "conformance/generator/layers.h"

#define DRAWN_LARGE_CASES 96

static int64_t in_units(const karat_schema *schema, int64_t work) {
  return work / MAX(schema->declared->unit, 1);
}

static void draw_special(karat_setting *setting, karat_rng *rng) {
  const karat_call call = karat_call_of(setting);
  const int number = (int)karat_rng_below(rng, KARAT_SPECIAL_COUNT);
  if (karat_one_in(rng, 4) && karat_is_real(call.inputs[0].dtype))
    setting->data[0] = karat_with_special(setting->schema->data[0][0], number);
}

void karat_draw_declared(karat_sink *sink, karat_op op, karat_rng *rng) {
  const karat_schema *schema = karat_schema_of(karat_def_in(sink->family, op));
  karat_setting setting = karat_draw_setting(schema, rng);
  const karat_list sizes = karat_draw_shape(
      rng, schema->dim_count, in_units(schema, (int64_t)karat_most_small_work(schema)));
  for (int dim = 0; dim < schema->dim_count; dim++) karat_set_size(&setting, dim, sizes.at[dim]);
  draw_special(&setting, rng);
  if (karat_one_in(rng, 12)) {
    karat_draw_malformed(sink, setting, rng);
  } else {
    karat_emit_setting(sink, &setting);
  }
}

karat_setting karat_draw_large_setting(const karat_schema *schema, karat_rng *rng) {
  karat_setting setting = karat_draw_setting(schema, rng);
  karat_list least = {.length = schema->dim_count};
  for (int dim = 0; dim < schema->dim_count; dim++)
    least.at[dim] = schema->declared->dims[dim].size_class == KARAT_VECTOR ||
                            schema->declared->dims[dim].size_class == KARAT_REDUCED
                        ? 16
                        : 1;
  const int most = (int)g_bit_storage((gulong)in_units(schema, schema->declared->most_work)) - 1;
  const int64_t work = karat_draw_elements(rng, most - 5, most);
  // The axes that a spread dimension gains multiply the work by up to 6.
  const karat_list sizes =
      karat_draw_large_shape(rng, least, work / (setting.axes > 2 ? 6 : MAX(setting.axes, 1)));
  for (int dim = 0; dim < schema->dim_count; dim++) karat_set_size(&setting, dim, sizes.at[dim]);
  setting.axes = MAX(setting.axes, 1);
  return setting;
}

void karat_draw_declared_large(karat_sink *sink, karat_op op, karat_rng *rng) {
  karat_setting setting =
      karat_draw_large_setting(karat_schema_of(karat_def_in(sink->family, op)), rng);
  draw_special(&setting, rng);
  karat_emit_setting(sink, &setting);
}

// The same call with each dimension one step longer, so that a round size has a tail.
static karat_call ragged(const karat_schema *schema, const karat_call *call) {
  karat_call near = *call;
  for (int i = 0; i < schema->info->input_count; i++) {
    karat_list *shape = &karat_input(&near, i)->shape;
    for (int64_t axis = 0, step; axis < shape->length; axis++) {
      if (karat_key_of_axis(schema, call, i, axis, &step) >= 0 && shape->at[axis] > 1)
        shape->at[axis] += step;
    }
  }
  return near;
}

// In its own types and in the others that suit its shapes, with the usual data and with one other
// kind, which take turns. A layer's ragged neighbour has its own types.
static void list_layers(karat_sink *sink, const karat_schema *schema) {
  size_t count;
  const karat_layer *layers = karat_layers_of(sink->family, &count);
  const guint others = MAX(g_strv_length(schema->data[0]) - 1, 1);
  guint turn = 0;
  for (const karat_layer *layer = layers; layer < layers + count; layer++) {
    if (layer->call.op != schema->op) continue;
    karat_sink_names_layer(sink, layer->name);
    for (int type = 0; schema->types[type]; type++) {
      karat_call call = layer->call;
      karat_set_type_params(schema, type, &call);
      karat_set_types(schema, type, &call);
      const bool own = karat_call_type(&call) == karat_call_type(&layer->call) &&
                       karat_same_params(&call, &layer->call);
      karat_call planned = call;
      if (karat_plan(&planned) != KARAT_OK ||
          !(own || karat_takes_turn(schema, type, (uint64_t)(layer - layers))))
        continue;
      karat_setting setting = karat_usual_setting(schema);
      karat_emit_call(sink, &call, setting.data, NULL);
      setting.data[0] = schema->data[0][1 + turn++ % others];
      if (setting.data[0]) karat_emit_call(sink, &call, setting.data, NULL);
    }
    const karat_call near = ragged(schema, &layer->call);
    const karat_setting usual = karat_usual_setting(schema);
    g_autofree char *name = g_strconcat("near_", layer->name, NULL);
    karat_sink_names_layer(sink, name);
    karat_emit_call(sink, &near, usual.data, NULL);
    karat_sink_names_layer(sink, NULL);
  }
}

static void list_large(karat_sink *sink, const karat_schema *schema) {
  karat_list_thresholds(sink, schema, true);
  list_layers(sink, schema);
  // Each type meets each of the first input's kinds of data, and then the special values.
  const guint types = g_strv_length(schema->types), kinds = g_strv_length(schema->data[0]);
  for (guint number = 0; number < MAX(DRAWN_LARGE_CASES, types * kinds); number++) {
    if (!karat_takes_turn(schema, (int)(number % types), number / types)) continue;
    karat_rng rng = karat_rng_for(schema->op, 1, number);
    karat_setting setting = karat_draw_large_setting(schema, &rng);
    setting.type = (int)(number % types);
    const karat_call call = karat_call_of(&setting);
    if (number / types < kinds) {
      setting.data[0] = schema->data[0][number / types];
    } else if (karat_is_real(call.inputs[0].dtype)) {
      setting.data[0] = karat_with_special(schema->data[0][0],
                                           (int)((number / types - kinds) % KARAT_SPECIAL_COUNT));
    }
    karat_emit_setting(sink, &setting);
  }
}

void karat_list_declared_large(karat_sink *sink) { karat_for_each_schema(sink, list_large); }
