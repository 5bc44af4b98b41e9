// The large cases of attention: real layers, and the regimes for which libraries have separate
// kernels. Each has as few heads as its regime allows, since the other sizes are what matters.
#include "conformance/families/attention/recipe.h"
#include "conformance/generator/layers.h"

#define USUAL_WORK 0x1p25
#define MOST_WORK 0x1.4p27
#define LARGER_ONE_IN 11
#define DRAWN_CASES 360
#define COSTLY_ONE_IN 3  // Of the turns of the last two regimes, those that are taken.

const karat_layer_text karat_attention_layers[] = {
    {"gpt2_prefill", "attention f32 q=1x12x128x64 k=1x12x128x64 scale=0.125 causal=top_left"},
    {"bert_base", "attention f16 q=2x12x77x64 k=2x12x77x64 mask=2x1x1x77 scale=0.125"},
    {"vit_tiny", "attention bf16 q=1x3x197x64 k=1x3x197x64 scale=0.125"},
    {"t5_small", "attention f32 q=1x8x100x64 k=1x8x100x64 mask=1x8x100x100 scale=1"},
    {"stable_diffusion_cross", "attention f16 q=1x2x1024x40 k=1x2x77x40 scale=0.15811388300841897"},
    {"whisper_decoder_cross", "attention f16 q=1x6x4x64 k=1x6x1500x64 scale=0.125"},
    {"llama_3_8b_decode",
     "attention bf16 q=1x32x1x128 k=1x8x1024x128 key_lengths=1 scale=0.08838834764831845 "
     "causal=bottom_right"},
    {"gemma_2_chunk",
     "attention bf16 q=1x4x32x256 k=1x2x600x256 scale=0.0625 causal=bottom_right window=512 "
     "softcap=50"},
    {"deepseek_v3_prefill",
     "attention bf16 q=1x2x256x192 k=1x2x256x192 v=1x2x256x128 scale=0.1352337788608801 "
     "causal=top_left"},
    {"deepseek_v3_decode",
     "attention bf16 q=1x16x1x576 k=1x1x1100x576 v=1x1x1100x512 scale=0.1352337788608801"},
    {"llama_3_8b_paged_decode",
     "paged_attention bf16 q=4x32x128 k=140x16x8x128 page_table=4x34 scale=0.08838834764831845 "
     "causal=bottom_right"},
    {"qwen_7b_paged_chunks",
     "paged_attention f16 q=96x7x128 k=70x16x1x128 page_table=3x23 scale=0.08838834764831845 "
     "causal=bottom_right"},
    {"gpt_oss_paged",
     "paged_attention bf16 q=12x16x64 k=100x16x2x64 page_table=4x24 sinks=16 scale=0.125 "
     "causal=bottom_right window=128"},
    {"llama_70b_fp8_cache",
     "paged_attention bf16 q=8x8x128 k=260x32x1x128_f8_e4m3 page_table=8x32 "
     "scale=0.08838834764831845 causal=bottom_right k_scale=0.0234375 v_scale=0.7"},
    {"phi_3_paged_decode",
     "paged_attention f16 q=2x32x96 k=4x256x32x96 page_table=2x2 scale=0.10206207261596575 "
     "causal=bottom_right"},
    {0},
};

// Whole tiles, or a few elements either side of them, or any part more.
static int64_t draw_length(karat_rng *rng, int64_t least, int64_t most) {
  int64_t base = least;
  while (2 * base <= most && karat_one_in(rng, 2)) base *= 2;
  const int64_t tiles = base / 4 * karat_draw_between(rng, 4, 7),
                few = karat_draw_between(rng, 2, 15), any = karat_rng_below(rng, base),
                length = KARAT_DRAW(rng, base, base, tiles, tiles + 1, tiles - 1, tiles + few,
                                    base + any, base + any);
  return MIN(length, most + 1);
}

typedef enum regime {
  DECODE,
  LONG_DECODE,
  BATCH,
  DRAFTS,
  CHUNK,
  PREFILL,
  CROSS,
  SHORT_PROMPTS,  // Or the windows of an image.
  MANY_HEADS,
  LONG_PREFILL,
  REGIME_COUNT
} regime;

static void draw_heads(karat_attention_sizes *of, regime kind, karat_rng *rng) {
  of->sequences = KARAT_DRAW(rng, 1, 1, 2, 2, 3, 5);
  if (kind <= DRAFTS && karat_one_in(rng, 5)) of->key_heads = KARAT_DRAW(rng, 4, 8, 8, 12, 32);
  if (kind <= DRAFTS && karat_one_in(rng, 8)) of->group = KARAT_DRAW(rng, 12, 16, 16, 32, 64);
  if (kind == BATCH || kind == SHORT_PROMPTS) of->sequences = draw_length(rng, 8, 512);
  if (kind == MANY_HEADS) of->key_heads = karat_draw_between(rng, 3, 40 / of->group);
  if (kind == LONG_PREFILL) of->sequences = of->key_heads = 1;
}

static void draw_lengths(karat_attention_sizes *of, regime kind, karat_rng *rng) {
  // The fewest queries and keys of each. Without any keys, it has as many as it has queries.
  static const int64_t least[REGIME_COUNT][2] = {{1, 256}, {1, 2048}, {1, 32}, {2, 256}, {16, 256},
                                                 {128, 0}, {256, 32}, {16, 0}, {128, 0}, {512, 0}};
  of->queries = least[kind][0] > 2 ? draw_length(rng, least[kind][0], 4096) : 1;
  if (kind == DRAFTS) of->queries = karat_draw_between(rng, 2, 16);
  of->keys = least[kind][1] ? draw_length(rng, least[kind][1], 32768) : of->queries;
  if (kind == CHUNK && karat_one_in(rng, 2)) of->keys += of->queries;
  if (!least[kind][1] && kind != SHORT_PROMPTS && karat_one_in(rng, 4))
    of->keys += karat_draw_size(rng, 300);
  // Top-left, a few queries would see only a few keys.
  if (kind <= CHUNK && of->params.causal == KARAT_CAUSAL_TOP_LEFT && !karat_one_in(rng, 4))
    of->params.causal = KARAT_CAUSAL_BOTTOM_RIGHT;
}

// Heads and sequences go first where it is too large, though not all of them.
static void emit_regime(karat_sink *sink, karat_op op, karat_dtype type, regime kind, bool larger,
                        karat_rng *rng) {
  const double most = larger || kind >= MANY_HEADS ? MOST_WORK : USUAL_WORK;
  const karat_attention_sizes options = karat_draw_options(op, type, rng);
  for (int tries = 0;; tries++) {
    karat_attention_sizes of = options;
    if (tries > 16) of.group = karat_draw_between(rng, 1, MIN(of.group, 3));
    if (tries > 40) of.depth = of.value_depth = 64;
    if (kind >= CHUNK || tries > 2) of.key_heads = karat_draw_between(rng, 1, MIN(of.key_heads, 2));
    draw_heads(&of, kind, rng);
    draw_lengths(&of, kind, rng);
    karat_fit_options(&of, rng);
    const double work = karat_attention_work(&of);
    if (work > most || (larger && work < USUAL_WORK && tries < 16)) continue;
    karat_emit_attention(sink, (karat_case){.call = karat_attention_call(&of)},
                         karat_draw_recipe(&of, rng));
    return;
  }
}

// Keys on both sides of each split, with and without a window that ends there too.
static void list_thresholds(karat_sink *sink, karat_op op, karat_dtype type, karat_rng *rng) {
  for (int64_t power = 256; power <= 32768; power *= 2) {
    KARAT_EACH(side, -1, 0, 1) {
      karat_attention_sizes of = karat_draw_options(op, type, rng);
      const bool windowed = power <= 4096 && (side + type) % 2 == 0;
      of.key_heads = 1, of.group = MIN(of.group, 4), of.queries = KARAT_DRAW(rng, 1, 1, 3);
      of.depth = of.value_depth = power > 8192 ? KARAT_DRAW(rng, 32, 64) : KARAT_DRAW(rng, 64, 128);
      of.params.causal = KARAT_CAUSAL_BOTTOM_RIGHT;
      of.params.window = windowed ? power + side : 0;
      of.keys = power + (windowed ? karat_draw_between(rng, 2, power / 2) : side);
      // A quick division by the page size fails only far into a sequence.
      if (op == KARAT_PAGED_ATTENTION && side > 0)
        of.page_size = KARAT_DRAW(rng, 24, 48, 80, 112, 208);
      karat_emit_drawn_attention(sink, of, rng);
    }
  }
}

// Encoders and diffusion models: long or many square sequences, with a bias for each or with none.
static void list_encoders(karat_sink *sink, karat_dtype type) {
  static const int64_t shapes[][4] = {{1, 1, 576, 0}, {1, 2, 520, 007}, {18, 3, 49, 013}};
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
    const int64_t *at = shapes[i], depth = i == 2 ? 32 : 64;
    karat_attention_sizes of = karat_plain_sizes(KARAT_ATTENTION, type, at[0], at[2], at[2]);
    of.key_heads = at[1], of.group = 1, of.depth = of.value_depth = depth;
    of.params.causal = KARAT_CAUSAL_NONE, of.mask_dims = (int)at[3], of.mask_rank = at[3] ? 4 : -1;
    karat_emit_attention(sink, (karat_case){.call = karat_attention_call(&of)},
                         (karat_recipe){KARAT_SCORES_PATCHWORK, KARAT_VALUES_PATCHWORK,
                                        .mask = KARAT_MASK_PATCHWORK});
  }
}

// Kernels pack a group's heads into their tiles of queries. Where the group does not divide a tile,
// one query lies in two, and ragged contexts put that query at many places in a tile of keys.
static void list_packed_groups(karat_sink *sink, karat_op op, karat_dtype type, karat_rng *rng) {
  static const int64_t groups[] = {3, 7, 5, 6, 12, 7};
  for (int i = 0; i < 2; i++) {
    const int64_t group = groups[2 * type + i];
    karat_attention_sizes of = karat_plain_sizes(op, type, 32, 270 / group, 270 / group + 70);
    of.group = group, of.depth = of.value_depth = 32, of.lengths = true;
    of.params.scale = 0;  // It is fitted.
    karat_fit_options(&of, rng);
    karat_emit_attention(sink, (karat_case){.call = karat_attention_call(&of)},
                         (karat_recipe){.lengths = KARAT_STAGGERED, .longest = of.keys});
  }
}

// Counts that pass 16 bits or a grid's limit, and long prompts, in heads that are small for that.
static void list_extremes(karat_sink *sink, karat_op op, karat_dtype type, karat_rng *rng) {
  static const int64_t extremes[][7] = {
      // Sequences, key heads, group, queries, keys, head size and window.
      {66000, 1, 1, 1, 2, 8, 0},     {1100, 8, 8, 1, 3, 8, 0},     {1, 1, 1, 66000, 3, 8, 0},
      {1, 1, 2, 1, 70000, 16, 0},    {1, 1, 1, 1030, 1030, 32, 0}, {1, 1, 1, 2100, 2100, 64, 200},
      {1, 1, 1, 4200, 4200, 32, 33}, {1, 1, 1, 130, 4300, 64, 0}};
  for (size_t i = 0; i < G_N_ELEMENTS(extremes); i++) {
    const int64_t *at = extremes[i];
    karat_attention_sizes of = karat_draw_options(op, type, rng);
    of.sequences = at[0], of.key_heads = at[1], of.group = at[2], of.queries = at[3],
    of.keys = at[4];
    of.depth = of.value_depth = at[5];
    of.params.causal = at[3] > at[4] ? KARAT_CAUSAL_NONE : KARAT_CAUSAL_BOTTOM_RIGHT;
    of.params.window = at[6], of.mask_rank = -1, of.padding = 1;
    if (op == KARAT_PAGED_ATTENTION) of.page_size = at[4] < 16 || at[4] > 65536 ? 1 : 16;
    karat_emit_drawn_attention(sink, of, rng);
  }
}

// Many outputs of ordinary scores, which show a bias; and one key that outweighs thousands, after
// which a narrow sum stands still.
static void list_precision(karat_sink *sink, karat_op op, karat_dtype type) {
  for (int i = 0; i < 6; i++) {
    const bool first = i >= 4;
    const int64_t depth = i % 2 ? 128 : 64;
    karat_attention_sizes of =
        karat_plain_sizes(op, type, 1, i < 2 ? 128 : 1, first ? 16385 : (i < 2 ? 300 : 3000));
    of.group = i / 2 == 1 ? 8 : 2, of.depth = of.value_depth = depth;
    if (op == KARAT_ATTENTION) of.params.causal = KARAT_CAUSAL_NONE;
    karat_emit_attention(
        sink, (karat_case){.call = karat_attention_call(&of)},
        (karat_recipe){first ? KARAT_SCORES_FIRST : KARAT_SCORES_MILD,
                       first || i % 3 == 0 ? KARAT_VALUES_OFFSET : KARAT_VALUES_BELL,
                       .longest = of.keys});
  }
}

// GEN-12. Libraries split the keys when there are few queries, and tile by the chunk and the page.
// Another order of summation changes few outputs in 16 bits, so the last batch has many.
static void list_batches(karat_sink *sink, karat_op op, karat_dtype type) {
  static const int64_t shapes[][4] = {
      {34, 1, 600, 0}, {3, 1, 2500, 0}, {2, 70, 330, 0}, {2, 40, 400, 150}, {8, 130, 330, 0}};
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
    const int64_t *at = shapes[i], depth = i == 1 ? 128 : 64;
    karat_attention_sizes of = karat_plain_sizes(op, type, at[0], at[1], at[2]);
    of.depth = of.value_depth = depth, of.params.window = at[3];
    karat_emit_attention(
        sink, (karat_case){.call = karat_attention_call(&of), .batched_inputs = 1},
        (karat_recipe){.lengths = i == 0 ? KARAT_RAGGED : KARAT_FULL_LENGTHS, .longest = of.keys});
  }
}

static void emit_layer(karat_sink *sink, const char *name, karat_call call) {
  const karat_attention all = karat_attention_of(&call);
  const bool mixed = all.page_table && all.q->shape.at[0] > all.sequences;
  karat_sink_names_layer(sink, name);
  karat_emit_attention(
      sink, (karat_case){.call = call},
      (karat_recipe){KARAT_SCORES_PATCHWORK, KARAT_VALUES_PATCHWORK,
                     all.scale == 1 ? KARAT_MASK_BIAS : KARAT_MASK_PADDING, KARAT_RAGGED,
                     all.page_size * (all.page_table ? all.page_table->shape.at[1] : 1) - 3,
                     .shares = mixed ? KARAT_MIXED : KARAT_EVEN});
  karat_sink_names_layer(sink, NULL);
}

// With two more queries, and three fewer keys or one fewer page.
static karat_call ragged(karat_call call) {
  if (call.op == KARAT_PAGED_ATTENTION) {
    call.inputs[0].shape.at[0] += 2, call.inputs[3].shape.at[1]--;
    return call;
  }
  call.inputs[0].shape.at[2] += 2, call.inputs[1].shape.at[2] -= 3, call.inputs[2].shape.at[2] -= 3;
  int64_t *mask = call.inputs[3].shape.at;
  if (karat_has_input(&call, 3)) mask[2] += mask[2] > 1 ? 2 : 0, mask[3] -= 3;
  return call;
}

static void list_layers(karat_sink *sink, karat_op op, karat_dtype type) {
  size_t count;
  const karat_layer *layers = karat_layers_of(sink->family, &count);
  for (const karat_layer *layer = layers; layer < layers + count; layer++) {
    if (layer->call.op != op) continue;
    karat_call call = layer->call;
    for (int i = 0; i < (op == KARAT_ATTENTION ? 4 : 3); i++) {
      if (karat_has_input(&call, i) && call.inputs[i].dtype != KARAT_F8_E4M3)
        call.inputs[i].dtype = type;
    }
    emit_layer(sink, layer->name, call);
    g_autofree char *name = g_strconcat("near_", layer->name, NULL);
    if (type == layer->call.inputs[0].dtype) emit_layer(sink, name, ragged(call));
  }
}

static void list_operation(karat_sink *sink, const karat_schema *schema) {
  for (karat_dtype type = KARAT_F32; type <= KARAT_BF16; type++) {
    karat_rng rng = karat_rng_for(schema->op, type, 1);
    list_layers(sink, schema->op, type);
    list_precision(sink, schema->op, type);
    list_thresholds(sink, schema->op, type, &rng);
    list_extremes(sink, schema->op, type, &rng);
    list_batches(sink, schema->op, type);
    list_packed_groups(sink, schema->op, type, &rng);
    karat_list_special_attentions(sink, schema->op, type);
    karat_list_long_attentions(sink, schema->op, type);
    karat_list_attention_traffic(sink, schema->op, type);
    if (schema->op == KARAT_ATTENTION) list_encoders(sink, type);
    for (int i = 0; i < DRAWN_CASES; i++) {
      if (i % REGIME_COUNT >= MANY_HEADS && i / REGIME_COUNT % COSTLY_ONE_IN) continue;
      rng = karat_rng_for(schema->op, type, 2 + i);
      emit_regime(sink, schema->op, type, (regime)(i % REGIME_COUNT), i % LARGER_ONE_IN == 5, &rng);
    }
  }
}

void karat_list_large_attentions(karat_sink *sink) { karat_for_each_schema(sink, list_operation); }

void karat_draw_large_attention(karat_sink *sink, karat_op op, karat_rng *rng) {
  if (karat_one_in(rng, 2)) {
    karat_draw_attention_traffic(sink, op, rng);
    return;
  }
  const int64_t lot = karat_rng_below(rng, INT64_C(3) * REGIME_COUNT * 4);
  emit_regime(sink, op, (karat_dtype)(lot % 3), (regime)(lot / 3 % REGIME_COUNT),
              lot / 3 / REGIME_COUNT == 0, rng);
}
