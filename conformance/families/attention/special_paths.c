// Calls that servers and libraries treat apart, and which no draw of sizes would give.
#include "conformance/families/attention/recipe.h"

static void emit(karat_sink *sink, karat_attention_sizes of, karat_recipe recipe) {
  recipe.longest = of.keys;
  karat_emit_attention(sink, (karat_case){.call = karat_attention_call(&of)}, recipe);
}

// A kernel that chooses its path from the inputs' addresses may forget one of them.
static void list_lone_offsets(karat_sink *sink, karat_op op, karat_dtype type) {
  KARAT_EACH(queries, 1, 64) {
    karat_attention_sizes of = karat_plain_sizes(op, type, 2, queries, 128);
    of.mask_dims = 013, of.mask_rank = 4, of.lengths = of.sinks = true;
    for (int input = 0; input < karat_ops[op].input_count; input++) {
      karat_case made = {.call = karat_attention_call(&of), .offset_inputs = (uint8_t)(1 << input)};
      karat_case_offsets(&made, 4, 0);
      karat_emit_attention(sink, made, (karat_recipe){.longest = of.keys});
    }
  }
}

// Whole tiles of queries, whose windows are several tiles wide and begin inside one.
static void list_wide_windows(karat_sink *sink, karat_op op, karat_dtype type) {
  KARAT_EACH(window, 256, 1000) {
    karat_attention_sizes of = karat_plain_sizes(op, type, 1, 260, window + 300);
    of.group = 1, of.params.window = window;
    emit(sink, of, (karat_recipe){KARAT_SCORES_PATCHWORK, .values = KARAT_VALUES_PATCHWORK});
  }
}

// Heads that are too wide for one group of warps, in a prefill.
static void list_wide_heads(karat_sink *sink, karat_op op, karat_dtype type) {
  KARAT_EACH(depth, 320, 576) {
    karat_attention_sizes of = karat_plain_sizes(op, type, 1, 66, 290);
    of.group = 1, of.depth = depth,
    of.value_depth = op == KARAT_ATTENTION ? MIN(depth, 512) : depth;
    emit(sink, of, (karat_recipe){KARAT_SCORES_PATCHWORK, .values = KARAT_VALUES_PATCHWORK});
  }
}

// A batch with one prompt takes a pass over that, and another over the rest. Each option must reach
// both passes, or only one.
static void list_cascades(karat_sink *sink, karat_dtype type) {
  for (int i = 0; i < 8; i++) {
    karat_attention_sizes of =
        karat_plain_sizes(KARAT_PAGED_ATTENTION, type, 9, i < 4 ? 1 : 5, 470);
    of.params.window = i % 4 == 0 ? 250 : 0, of.params.softcap = i % 4 == 1 ? 5 : 0;
    of.sinks = i % 4 == 2, of.fp8 = i % 4 == 3;
    if (of.fp8) of.params.k_scale = 0.25, of.params.v_scale = 0.7;
    emit(sink, of,
         (karat_recipe){KARAT_SCORES_PATCHWORK, KARAT_VALUES_PATCHWORK, .lengths = KARAT_STAGGERED,
                        .pages = KARAT_ONE_PROMPT});
  }
  // The shortest has nothing but the prompt.
  emit(sink, karat_plain_sizes(KARAT_PAGED_ATTENTION, type, 4, 1, 1280),
       (karat_recipe){.lengths = KARAT_SORTED, .pages = KARAT_ONE_PROMPT});
}

// Contexts of several splits, beside others that end with a split or are empty.
static void list_neighbours(karat_sink *sink, karat_op op, karat_dtype type) {
  for (int i = 0; i < 3; i++) {
    karat_attention_sizes of =
        karat_plain_sizes(op, type, i == 0 ? 24 : 4, i < 2 ? 1 : 36, i < 2 ? 2100 : 1200);
    of.depth = of.value_depth = i == 0 ? 32 : 64, of.lengths = true;
    emit(sink, of,
         (karat_recipe){KARAT_SCORES_MILD, .lengths = i == 0 ? KARAT_ROUND : KARAT_ONE_LONG});
  }
}

// The layers of one step share a plan, which must not keep the options of the first.
static void list_next_layers(karat_sink *sink, karat_op op, karat_dtype type) {
  for (int i = 0; i < 4; i++) {
    karat_attention_sizes of = karat_plain_sizes(op, type, 2, i < 2 ? 1 : 70, i < 2 ? 2300 : 400);
    of.params.window = i % 2 ? of.keys / 3 : 0, of.lengths = true, of.fp8 = i % 2;
    emit(sink, of,
         (karat_recipe){KARAT_SCORES_MILD, .lengths = KARAT_STAGGERED, .step = KARAT_NEXT_LAYER});
  }
}

// Square calls that are padded to their longest text, and thousands of heads of a few tokens each.
static void list_plain_batches(karat_sink *sink, karat_dtype type) {
  static const int64_t shapes[][4] = {// Sequences, heads, tokens, and whether there are lengths.
                                      {4, 1, 260, 1},
                                      {12, 2, 77, 1},
                                      {70, 4, 7, 0},
                                      {33, 8, 16, 0},
                                      {130, 2, 25, 0}};
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
    const int64_t *at = shapes[i];
    karat_attention_sizes of = karat_plain_sizes(KARAT_ATTENTION, type, at[0], at[2], at[2]);
    of.key_heads = at[1], of.group = 1, of.lengths = at[3], of.params.causal = KARAT_CAUSAL_NONE;
    of.depth = of.value_depth = i == 4 ? 32 : 64;
    emit(sink, of, (karat_recipe){.lengths = KARAT_SORTED});
  }
}

// A scheduler's batch, whose longest sequence is a new prompt, beside steps of decoding.
static void list_new_prompts(karat_sink *sink, karat_dtype type) {
  KARAT_EACH(shares, KARAT_DECODES_FIRST, KARAT_MIXED) {
    emit(sink, karat_plain_sizes(KARAT_PAGED_ATTENTION, type, 7, 50, 350),
         (karat_recipe){.lengths = KARAT_NEW_PROMPT, .shares = (karat_shares)shares});
  }
}

// The prefills for which kernels are tuned furthest: whole tiles with no options, and operands that
// a narrower type could not hold.
static void list_tuned_prefills(karat_sink *sink, karat_op op, karat_dtype type) {
  karat_attention_sizes of = karat_plain_sizes(op, type, 1, 256, 256);
  of.group = 1;
  emit(sink, of, (karat_recipe){KARAT_SCORES_LARGE_KEYS, .values = KARAT_VALUES_SMALL});
  emit(sink, of, (karat_recipe){KARAT_SCORES_SMALL_KEYS, .values = KARAT_VALUES_LARGE});
  of.queries = 128, of.keys = 1024, of.depth = of.value_depth = 128;
  of.params.causal = KARAT_CAUSAL_NONE;
  emit(sink, of, (karat_recipe){KARAT_SCORES_MILD, .values = KARAT_VALUES_OFFSET});
}

// More sequences that decode than a warp has lanes, or than a tile has rows.
static void list_crowds(karat_sink *sink, karat_op op, karat_dtype type) {
  karat_attention_sizes of = karat_plain_sizes(op, type, 130, 1, 600);
  of.depth = of.value_depth = 16, of.lengths = true;
  emit(sink, of, (karat_recipe){.lengths = KARAT_ONE_LONG});
  if (op != KARAT_PAGED_ATTENTION) return;
  of.sequences = 37, of.group = 8, of.depth = of.value_depth = 32;
  emit(sink, of, (karat_recipe){.lengths = KARAT_STAGGERED, .pages = KARAT_ONE_PROMPT});
  // Some sit the step out.
  of.group = 2, of.keys = 100;
  karat_case idle = {.call = karat_attention_call(&of)};
  idle.call.inputs[0].shape.at[0] -= 5;
  karat_emit_attention(sink, idle, (karat_recipe){.lengths = KARAT_STAGGERED, .longest = of.keys});
}

// A latent cache is given as the keys and as the values, and kernels then load it once.
static void list_latent_caches(karat_sink *sink, karat_op op, karat_dtype type) {
  KARAT_EACH(queries, 1, 33) {
    karat_attention_sizes of = karat_plain_sizes(op, type, 2, queries, queries > 1 ? 150 : 600);
    of.group = queries > 1 ? 4 : 16;
    karat_emit_attention(sink, (karat_case){.call = karat_attention_call(&of), .shared_input = 2},
                         (karat_recipe){.values = KARAT_VALUES_KEYS, .longest = of.keys});
  }
}

static void list_servers(karat_sink *sink, karat_op op, karat_dtype type) {
  emit(sink, karat_plain_sizes(op, type, 40, 1, 100),
       (karat_recipe){.scores = KARAT_SCORES_NAN_REQUEST});
  // The window leaves the first splits empty, and has few enough keys for a sink to matter.
  karat_attention_sizes sunk = karat_plain_sizes(op, type, 2, 1, 1100);
  sunk.group = 8, sunk.params.window = 128, sunk.sinks = true;
  emit(sink, sunk, (karat_recipe){.scores = KARAT_SCORES_MILD});
  // More splits of the keys than a device has processors, and of unequal lengths.
  karat_attention_sizes split = karat_plain_sizes(op, type, 30, 1, 2200);
  split.key_heads = 2, split.depth = split.value_depth = 32, split.lengths = true;
  emit(sink, split, (karat_recipe){KARAT_SCORES_MILD, .lengths = KARAT_STAGGERED});
  if (op != KARAT_PAGED_ATTENTION) return;
  emit(sink, karat_plain_sizes(op, type, 8, 1, 148),
       (karat_recipe){KARAT_SCORES_PATCHWORK, .lengths = KARAT_DRAFTS, .pages = KARAT_FORKED});
  KARAT_EACH(queries, 1, 40) {
    karat_attention_sizes of = karat_plain_sizes(op, type, 4, queries, 200);
    of.depth = of.value_depth = 128, of.fp8 = true, of.params.k_scale = 0.01;
    emit(sink, of, (karat_recipe){.scores = KARAT_SCORES_CALIBRATED});
  }
}

void karat_list_special_attentions(karat_sink *sink, karat_op op, karat_dtype type) {
  list_lone_offsets(sink, op, type);
  list_wide_windows(sink, op, type);
  list_wide_heads(sink, op, type);
  list_neighbours(sink, op, type);
  list_next_layers(sink, op, type);
  list_tuned_prefills(sink, op, type);
  list_crowds(sink, op, type);
  list_latent_caches(sink, op, type);
  list_servers(sink, op, type);
  if (op == KARAT_PAGED_ATTENTION) {
    list_cascades(sink, type);
    list_new_prompts(sink, type);
    return;
  }
  list_plain_batches(sink, type);
  karat_attention_sizes decoder = karat_plain_sizes(op, type, 1, 260, 260);
  decoder.params.causal = KARAT_CAUSAL_NONE, decoder.mask_dims = 007, decoder.mask_rank = 4;
  emit(sink, decoder, (karat_recipe){.mask = KARAT_MASK_CAUSAL_BIAS});
}
