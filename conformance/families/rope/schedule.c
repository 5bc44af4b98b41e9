// Which calls of rope are cases. In each, one size is chosen and everything else is drawn.
#include "conformance/cases/draw.h"
#include "conformance/cases/huge.h"
#include "conformance/families/rope/rope.h"
#include "conformance/generator/layers.h"

#define LONGEST_TAIL 130
#define DRAWN_CASES 400
#define DRAWN_LARGE_CASES 260
#define MOST_SMALL_ELEMENTS (1 << 13)

typedef struct sizes {
  int64_t batch, heads, tokens, head_size, pairs, rows;
} sizes;

static const karat_schema *schema_of(const karat_sink *sink) {
  return karat_schema_of(sink->family->ops);
}

static karat_call call_of(karat_dtype type, sizes of, bool interleaved) {
  karat_call call;
  karat_call_init(&call, KARAT_ROPE);
  call.params.rope.interleaved = interleaved;
  call.inputs[0] =
      (karat_tensor){type, .shape = KARAT_LIST(of.batch, of.heads, of.tokens, of.head_size)};
  call.inputs[KARAT_COS] = (karat_tensor){KARAT_F32, .shape = KARAT_LIST(of.rows, of.pairs)};
  call.inputs[KARAT_SIN] = call.inputs[KARAT_COS];
  call.inputs[KARAT_POSITIONS] =
      (karat_tensor){KARAT_I32, .shape = KARAT_LIST(of.batch, of.tokens)};
  return call;
}

static void emit_call(karat_sink *sink, karat_case made, const char *const *data) {
  if (2 * made.call.inputs[KARAT_COS].shape.at[1] < made.call.inputs[0].shape.at[3])
    karat_case_tests(&made, "ROPE-4");
  karat_emit_case(sink, made, data);
}

static void emit(karat_sink *sink, karat_dtype type, sizes of, bool interleaved, karat_rng *rng) {
  const karat_schema *schema = schema_of(sink);
  const char *data[KARAT_MAX_INPUTS];
  for (int i = 0; i < schema->info->input_count; i++) {
    const int64_t any = karat_rng_below(rng, g_strv_length(schema->data[i]));
    data[i] = schema->data[i][karat_one_in(rng, i == KARAT_POSITIONS ? 6 : 2) ? 0 : any];
  }
  emit_call(sink, (karat_case){.call = call_of(type, of, interleaved)}, data);
}

// Those of real models, which turn all of a head or a half or a quarter of it.
static void draw_head(sizes *of, karat_rng *rng) {
  of->head_size =
      KARAT_DRAW(rng, 32, 64, 64, 64, 80, 96, 112, 128, 128, 128, 128, 192, 256, 256, 512, 576);
  const int64_t whole = of->head_size / 2, any = karat_draw_between(rng, 1, whole);
  of->pairs = KARAT_DRAW(rng, whole, whole, whole, whole, whole, whole / 2, whole / 2, whole / 4,
                         whole * 3 / 4, MIN(32, whole), 16, any);
}

static int64_t elements_of(sizes of) { return of.batch * of.heads * of.tokens * of.head_size; }

static sizes draw_few(karat_rng *rng) {
  sizes of = {KARAT_DRAW(rng, 1, 2, 2, 3), .heads = 0};
  of.heads = karat_draw_between(rng, 1, 4);
  of.tokens = karat_draw_between(rng, 1, 5);
  of.rows = of.tokens + karat_draw_between(rng, 0, 30);
  draw_head(&of, rng);
  return of;
}

static sizes draw_small(karat_rng *rng) {
  sizes of = draw_few(rng);
  if (karat_one_in(rng, 4)) {
    of.head_size = karat_draw_size(rng, 300);
    of.pairs =
        karat_one_in(rng, 2) ? of.head_size / 2 : karat_draw_between(rng, 0, of.head_size / 2);
  }
  const karat_list shape = karat_draw_shape(rng, 3, MOST_SMALL_ELEMENTS / of.head_size);
  of.batch = shape.at[0], of.heads = shape.at[1], of.tokens = shape.at[2];
  of.rows += of.tokens;
  return of;
}

static sizes draw_large(karat_rng *rng) {
  const int64_t most = karat_one_in(rng, 16) ? 1 << 21 : 1 << 18;
  sizes of;
  do {
    const int64_t any = karat_draw_size(rng, 4200), few = karat_draw_between(rng, 2, 8);
    of.tokens = KARAT_DRAW(rng, 1, 1, few, any, any, any, any);
    of.batch = of.tokens > 8 ? KARAT_DRAW(rng, 1, 1, 1, 2, 3, 4) : karat_draw_size(rng, 600);
    of.heads =
        KARAT_DRAW(rng, 1, 2, 3, 4, 5, 6, 7, 8, 8, 12, 14, 16, 20, 28, 32, 32, 40, 64, 71, 128);
    draw_head(&of, rng);
  } while (elements_of(of) > most || elements_of(of) < most / 16);
  const int64_t rows = KARAT_DRAW(rng, 0, 70, 300, 2100, 2100, 4200, 8300);
  of.rows = of.tokens + rows;
  return of;
}

static void list_sizes(karat_sink *sink, karat_dtype type, karat_rng *rng) {
  for (int64_t size = 0; size <= LONGEST_TAIL; size++) {
    for (int interleaved = 0; interleaved < 2; interleaved++) {
      sizes of = draw_few(rng);
      of.pairs = size;
      of.head_size = 2 * size + (karat_one_in(rng, 3) ? karat_draw_between(rng, 1, 70) : 0);
      emit(sink, type, of, interleaved, rng);
    }
    for (int dim = 0; dim < 3; dim++) {
      sizes of = draw_few(rng);
      of.batch = dim == 0 ? size : 1 + size % 2, of.heads = dim == 1 ? size : 1 + size / 2 % 2;
      of.tokens = dim == 2 ? size : 1 + size / 4 % 2;
      of.rows += of.tokens;
      emit(sink, type, of, karat_one_in(rng, 2), rng);
    }
  }
  for (int i = 0; i < DRAWN_CASES; i++) {
    const sizes of = draw_small(rng);
    emit(sink, type, of, i % 2, rng);
  }
}

// Each kind of data and each special value, in a head that turns whole and in one that does not.
static void list_data(karat_sink *sink, karat_dtype type) {
  const karat_schema *schema = schema_of(sink);
  for (int form = 0; form < 4; form++) {
    const karat_case made = {
        .call = call_of(type, (sizes){2, 3, 5, 64, form / 2 ? 12 : 32, 41}, form % 2)};
    for (int input = 0; input < schema->info->input_count; input++) {
      karat_setting setting = karat_usual_setting(schema);
      for (char **kind = schema->data[input]; *kind; kind++) {
        setting.data[input] = *kind;
        emit_call(sink, made, setting.data);
      }
      for (int i = 0; input == 0 && i < KARAT_SPECIAL_COUNT; i++) {
        setting.data[0] = karat_with_special(schema->data[0][0], i);
        emit_call(sink, made, setting.data);
      }
    }
  }
}

void karat_list_ropes(karat_sink *sink) {
  for (karat_dtype type = KARAT_F32; type <= KARAT_BF16; type++) {
    karat_rng rng = karat_rng_for(KARAT_ROPE, type, 0);
    list_sizes(sink, type, &rng);
    list_data(sink, type);
    // Tables with too many columns, and with no row for any position.
    emit(sink, type, (sizes){2, 3, 5, 63, 32, 9}, false, &rng);
    emit(sink, type, (sizes){2, 3, 5, 64, 32, 0}, false, &rng);
    emit(sink, type, (sizes){2, 3, 0, 64, 32, 0}, false, &rng);
  }
  karat_list_malformed(sink, schema_of(sink));
}

static void list_layers(karat_sink *sink, karat_dtype type) {
  size_t count;
  const karat_layer *layers = karat_layers_of(sink->family, &count);
  for (const karat_layer *layer = layers; layer < layers + count; layer++) {
    karat_case made = {.call = layer->call};
    made.call.inputs[0].dtype = type;
    karat_setting setting = karat_usual_setting(schema_of(sink));
    if (made.call.inputs[KARAT_COS].shape.at[0] > 1 << 17) setting.data[KARAT_POSITIONS] = "last";
    karat_sink_names_layer(sink, layer->name);
    emit_call(sink, made, setting.data);
    if (type != layer->call.inputs[0].dtype) continue;
    const int64_t *shape = made.call.inputs[0].shape.at,
                  *table = made.call.inputs[KARAT_COS].shape.at;
    const sizes ragged = {shape[0] | 1, shape[1] + 1, shape[2] + 2,
                          shape[3],     table[1],     table[0] + 3};
    g_autofree char *name = g_strconcat("near_", layer->name, NULL);
    karat_sink_names_layer(sink, name);
    emit_call(sink, (karat_case){.call = call_of(type, ragged, made.call.params.rope.interleaved)},
              setting.data);
  }
  karat_sink_names_layer(sink, NULL);
}

// Positions that 16 bits or an f16 do not hold, tables of over 2^24 bytes, and grids past 65,535.
static void list_far(karat_sink *sink, karat_dtype type) {
  static const sizes far[] = {{2, 2, 9, 16, 8, 33000},    {1, 3, 40, 64, 16, 66000},
                              {4, 2, 1, 32, 4, 270000},   {1, 2, 33, 8, 1, 1100000},
                              {3, 4, 1, 128, 64, 33000},  {1, 1, 66000, 8, 4, 66100},
                              {66000, 1, 1, 16, 8, 300},  {33, 32, 64, 8, 4, 300},
                              {1, 2, 8200, 64, 32, 8300}, {1, 8, 4099, 128, 64, 4200}};
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(far); i++) {
    karat_setting setting = karat_usual_setting(schema_of(sink));
    setting.data[KARAT_POSITIONS] = (i / 2 + i + (size_t)type) % 2 ? "scattered" : "last";
    emit_call(sink, (karat_case){.call = call_of(type, far[i / 2], i % 2)}, setting.data);
  }
}

void karat_list_large_ropes(karat_sink *sink) {
  for (karat_dtype type = KARAT_F32; type <= KARAT_BF16; type++) {
    karat_rng rng = karat_rng_for(KARAT_ROPE, type, 1);
    list_layers(sink, type);
    list_far(sink, type);
    for (int i = 0; i < DRAWN_LARGE_CASES; i++) {
      const sizes of = draw_large(&rng);
      emit(sink, type, of, i % 2, &rng);
    }
    const karat_setting usual = karat_usual_setting(schema_of(sink));
    for (int interleaved = 0; interleaved < 2; interleaved++) {
      emit_call(sink,
                (karat_case){.call = call_of(type, (sizes){260, 3, 1, 80, 20, 300}, interleaved),
                             .batched_inputs = 1 | 1 << KARAT_POSITIONS},
                usual.data);
    }
  }
}

void karat_list_huge_ropes(karat_sink *sink) {
  static const karat_huge_layout by_sequences = {
      .inputs = {{.step = 61}, [KARAT_POSITIONS] = {.step = 61}}, .outputs = {{.step = 61}}};
  const karat_setting usual = karat_usual_setting(schema_of(sink));
  for (karat_dtype type = KARAT_F32; type <= KARAT_BF16; type++) {
    karat_size_limit limits[8];
    for (int i = 0; i < karat_size_limits_of(type, limits); i++) {
      const karat_call call =
          call_of(type, (sizes){karat_rows_at(limits[i], 4096), 8, 4, 128, 64, 300}, false);
      if (limits[i].over) karat_emit_call(sink, &call, usual.data, &by_sequences);
    }
  }
}

static void emit_drawn(karat_sink *sink, sizes of, karat_rng *rng) {
  const int64_t form = karat_rng_below(rng, 6);
  emit(sink, (karat_dtype)(form / 2), of, form % 2, rng);
}

void karat_draw_rope(karat_sink *sink, karat_op op, karat_rng *rng) {
  (void)op;
  if (karat_one_in(rng, 12)) {
    karat_draw_malformed(sink, karat_draw_setting(schema_of(sink), rng), rng);
  } else {
    emit_drawn(sink, draw_small(rng), rng);
  }
}

void karat_draw_large_rope(karat_sink *sink, karat_op op, karat_rng *rng) {
  (void)op;
  emit_drawn(sink, draw_large(rng), rng);
}
