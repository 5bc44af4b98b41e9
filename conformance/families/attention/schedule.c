// The small cases of attention. In each, one size is chosen and the rest is drawn, so that every
// size meets many options without there being a case for each pair.
#include "conformance/families/attention/recipe.h"

#define LONGEST_TAIL 130
#define MOST_WORK 0x1p20
#define DRAWN_CASES 250

typedef struct lister {
  karat_sink *sink;
  karat_op op;
  karat_dtype type;
  karat_rng *rng;
} lister;

static karat_attention_sizes draw_few(const lister *work) {
  karat_attention_sizes of = karat_draw_options(work->op, work->type, work->rng);
  of.sequences = KARAT_DRAW(work->rng, 1, 2, 2, 3);
  of.queries = KARAT_DRAW(work->rng, 1, 1, 2, 3, 5, 9);
  of.keys = of.queries + karat_rng_below(work->rng, 30);
  return of;
}

// Gives up heads and sequences until the case is small. `kept` is the size that it is about.
static void emit_small(const lister *work, karat_attention_sizes *of, const int64_t *kept) {
  int64_t *const spare[] = {&of->key_heads, &of->sequences, &of->group};
  for (size_t i = 0; i < 3 * G_N_ELEMENTS(spare) && karat_attention_work(of) > MOST_WORK; i++) {
    int64_t *size = spare[i % G_N_ELEMENTS(spare)];
    if (size != kept) *size = (*size + 1) / 2;
  }
  karat_emit_drawn_attention(work->sink, *of, work->rng);
}

static void list_lengths(const lister *work, int64_t size) {
  karat_attention_sizes of = draw_few(work);
  of.keys = size;
  if (of.params.causal == KARAT_CAUSAL_TOP_LEFT) of.params.causal = KARAT_CAUSAL_BOTTOM_RIGHT;
  emit_small(work, &of, NULL);

  // A prefill, one with a context, and more queries than keys.
  of = draw_few(work);
  of.queries = size;
  const int64_t context = karat_draw_size(work->rng, 70),
                fewer = karat_draw_size(work->rng, MAX(size, 1));
  of.keys = KARAT_DRAW(work->rng, size, size, size + context, fewer);
  if (size > 64 && of.depth > 128) of.depth = of.value_depth = 32;
  emit_small(work, &of, NULL);
}

static void list_heads(const lister *work, int64_t size) {
  karat_attention_sizes of = draw_few(work);
  of.depth = size;
  of.value_depth = work->op == KARAT_ATTENTION && size % 3 == 1 ? LONGEST_TAIL - size : size;
  emit_small(work, &of, NULL);
}

static void list_window(const lister *work, int64_t size) {
  karat_attention_sizes of = draw_few(work);
  of.params.causal = KARAT_CAUSAL_BOTTOM_RIGHT;
  of.params.window = size;
  of.keys += size;
  karat_attention_sizes fitted = of;
  karat_fit_options(&fitted, work->rng);
  of.params.scale = fitted.params.scale;
  of.key_heads = 1, of.group = MIN(of.group, 2);
  karat_emit_attention(work->sink, (karat_case){.call = karat_attention_call(&of)},
                       karat_draw_recipe(&of, work->rng));
}

static void list_counts(const lister *work, int64_t size) {
  karat_attention_sizes of = draw_few(work);
  of.group = size;
  emit_small(work, &of, &of.group);
  of = draw_few(work);
  of.sequences = size;
  emit_small(work, &of, &of.sequences);
  of = draw_few(work);
  of.key_heads = MAX(size, 1);
  emit_small(work, &of, &of.key_heads);
}

static void list_page_size(const lister *work, int64_t size) {
  karat_attention_sizes of = draw_few(work);
  of.page_size = size;
  of.keys = size * karat_draw_between(work->rng, 1, size > 64 ? 2 : 4);
  of.keys += KARAT_DRAW(work->rng, -1, 0, 1, size / 2);
  of.params.causal = KARAT_CAUSAL_BOTTOM_RIGHT;
  emit_small(work, &of, NULL);
}

// Each way to broadcast a mask, at each rank that it can have.
static void list_masks(const lister *work) {
  for (int dims = 0; dims < 16; dims++) {
    for (int rank = dims ? (int)g_bit_storage((gulong)dims) : 0; rank <= 4; rank++) {
      karat_attention_sizes of = draw_few(work);
      of.sequences = 2, of.key_heads = 2, of.group = 2, of.queries = 3 + dims % 2, of.keys += 4;
      of.mask_dims = dims, of.mask_rank = rank;
      karat_emit_drawn_attention(work->sink, of, work->rng);
    }
  }
}

// What every kernel takes: no option but the head size, and in a paged call the usual causality.
static karat_attention_sizes plain_sizes(karat_op op, karat_dtype type, int64_t depth) {
  const bool paged = op == KARAT_PAGED_ATTENTION;
  return (karat_attention_sizes){op,
                                 type,
                                 2,
                                 2,
                                 1,
                                 5,
                                 37,
                                 depth,
                                 depth,
                                 {0.125, .k_scale = paged, .v_scale = paged,
                                  .causal = paged ? KARAT_CAUSAL_BOTTOM_RIGHT : KARAT_CAUSAL_NONE},
                                 .mask_rank = -1,
                                 .padding = 6,
                                 .page_size = 16,
                                 .spare_pages = 1};
}

static karat_recipe plain_recipe(int64_t longest) {
  return (karat_recipe){KARAT_SCORES_BELL, KARAT_VALUES_BELL, .lengths = KARAT_RAGGED,
                        .longest = longest};
}

// One choice of the recipe changes at a time.
static void list_recipes(karat_sink *sink, const karat_call *call, int64_t longest) {
  const karat_attention all = karat_attention_of(call);
  const karat_case made = {.call = *call};
  karat_recipe recipe = plain_recipe(longest);
  for (; recipe.scores < KARAT_SCORES_COUNT; recipe.scores++) {
    // Weights that are all too small show where the values have a mean.
    recipe.values = recipe.scores == KARAT_SCORES_FIRST ? KARAT_VALUES_OFFSET : KARAT_VALUES_BELL;
    recipe.lengths = recipe.scores == KARAT_SCORES_BELL ? KARAT_FULL_LENGTHS : KARAT_RAGGED;
    karat_emit_attention(sink, made, recipe);
  }
  recipe.scores = KARAT_SCORES_PATCHWORK;
  for (recipe.values = KARAT_VALUES_SPARSE; recipe.values < KARAT_VALUES_COUNT; recipe.values++)
    karat_emit_attention(sink, made, recipe);
  recipe.values = KARAT_VALUES_PATCHWORK;
  const karat_recipe usual = recipe;
  for (; all.mask && recipe.mask < KARAT_MASK_COUNT; recipe.mask++)
    karat_emit_attention(sink, made, recipe);
  recipe = usual, recipe.odd_sinks = true;
  if (all.sinks) karat_emit_attention(sink, made, recipe);
  recipe = usual, recipe.poison = KARAT_NAN_PAST_LENGTH, recipe.longest -= longest > 1;
  if (all.key_lengths) karat_emit_attention(sink, made, recipe);
  for (int i = 0; all.page_table && i < 3; i++) {
    recipe = usual, recipe.pages = (karat_pages)i, recipe.shares = i > 0 ? KARAT_MIXED : KARAT_EVEN;
    recipe.poison = (const karat_poison[]){KARAT_NAN_IN_UNUSED_PAGES, KARAT_NO_POISON,
                                           KARAT_NO_PAGE_IN_TABLE}[i];
    karat_emit_attention(sink, made, recipe);
  }
  for (int i = 0; all.page_table && i < KARAT_PAGES_COUNT - KARAT_REVERSED; i++) {
    recipe = usual, recipe.pages = (karat_pages)(KARAT_REVERSED + i);
    recipe.lengths = (karat_lengths)(KARAT_SORTED + i % (KARAT_LENGTHS_COUNT - KARAT_SORTED));
    recipe.shares = (karat_shares)(i % KARAT_SHARES_COUNT);
    recipe.poison = i % 2 ? KARAT_NULL_PAGE : KARAT_STALE_TABLE;
    karat_emit_attention(sink, made, recipe);
  }
}

static void list_data(const lister *work) {
  for (int form = 0; form < 3; form++) {
    karat_attention_sizes of = plain_sizes(work->op, work->type, form == 1 ? 128 : 64);
    if (form == 1) of.keys = of.queries = 21, of.params.causal = KARAT_CAUSAL_BOTTOM_RIGHT;
    if (form == 2) {
      of.keys = 150, of.queries = 2, of.key_heads = 1, of.group = 2;
      of.sinks = of.lengths = of.fp8 = true, of.mask_dims = 013, of.mask_rank = 4;
    }
    const karat_call call = karat_attention_call(&of);
    list_recipes(work->sink, &call, of.keys);
  }
}

// Scales of 0 and below, a window that 32 bits do not hold, and tensors that are empty in one way.
static void list_oddities(const lister *work) {
  for (int i = 0; i < 9; i++) {
    karat_attention_sizes of = plain_sizes(work->op, work->type, 64);
    if (i < 2) of.params.scale = i ? -0.125 : 0;
    if (i == 2 || i == 3) {
      of.params.causal = KARAT_CAUSAL_BOTTOM_RIGHT;
      of.params.window = i == 2 ? INT64_MAX : (INT64_C(1) << 32) + 3;
    }
    if (i >= 4) of.queries = 70, of.sinks = i == 5;
    if (i == 4 || i == 5) of.keys = of.spare_pages = 0;
    if (i == 6) of.value_depth = 0, of.depth = work->op == KARAT_ATTENTION ? 64 : 0;
    if (i == 7) of.queries = 0, of.keys = 300;
    if (i == 8) of.params.softcap = 0x1p-126;
    karat_emit_attention(work->sink, (karat_case){.call = karat_attention_call(&of)},
                         plain_recipe(of.keys));
  }
}

// What the generator's malformed calls, which change one extent of one input, do not reach.
static void list_misfits(const lister *work) {
  for (int i = 0; i < 5; i++) {
    karat_attention_sizes of = plain_sizes(work->op, work->type, 8);
    if (i == 0) of.params.causal = KARAT_CAUSAL_NONE, of.params.window = 4;
    karat_call call = karat_attention_call(&of);
    const bool paged = work->op == KARAT_PAGED_ATTENTION;
    for (int input = 1; i > 0 && i < 4 && input <= 2; input++)
      call.inputs[input].shape.at[i == 3 ? 1 : 1 + paged] = i == 1 ? 3 : 0;
    if (i == 4 && paged) {
      call.inputs[3].shape.at[0] = karat_input(&call, 5)->shape.at[0] = 0;
      karat_input(&call, 4)->shape.at[0] = 1;
    }
    karat_emit_attention(work->sink, (karat_case){.call = call}, plain_recipe(of.keys));
  }
}

static void draw_small(const lister *work) {
  karat_attention_sizes of = draw_few(work);
  const int64_t keys = karat_draw_size(work->rng, 400);
  of.queries = karat_draw_size(work->rng, 48);
  of.keys = karat_one_in(work->rng, 4) ? of.queries : keys;
  if (karat_one_in(work->rng, 8))
    of.depth = of.value_depth = 8 * karat_draw_between(work->rng, 1, 72);
  emit_small(work, &of, NULL);
}

static void list_small(const lister *work) {
  for (int64_t size = 0; size <= LONGEST_TAIL; size++) {
    list_lengths(work, size);
    if (size % 8 == 0 || size % 3 == work->type || size < 20) list_heads(work, size);
    if (size > 0 && (size < 6 || (size + 1) % 16 < 3)) list_window(work, size);
    if (size <= 17 || size == 24 || size == 32 || size == 33 || size == 71 || size == 128)
      list_counts(work, size);
    if (work->op == KARAT_PAGED_ATTENTION && size > 0 && (size <= 17 || size % 16 == 0))
      list_page_size(work, size), list_page_size(work, 2 * size - (size == 128 ? 0 : size % 2));
  }
  if (work->op == KARAT_ATTENTION) list_masks(work);
  list_data(work);
  list_oddities(work);
  list_misfits(work);
  for (int i = 0; i < DRAWN_CASES; i++) draw_small(work);
}

static void list_operation(karat_sink *sink, const karat_schema *schema) {
  for (karat_dtype type = KARAT_F32; type <= KARAT_BF16; type++) {
    karat_rng rng = karat_rng_for(schema->op, type, 0);
    list_small(&(lister){sink, schema->op, type, &rng});
  }
  karat_list_malformed(sink, schema);
}

void karat_list_attentions(karat_sink *sink) { karat_for_each_schema(sink, list_operation); }

// Extents that need not agree all differ, so that each can change by itself.
static void list_typical(karat_sink *sink, const karat_schema *schema) {
  for (karat_dtype type = KARAT_F32; type <= KARAT_BF16; type++) {
    for (int form = 0; form < 3; form++) {
      karat_attention_sizes of = plain_sizes(schema->op, type, 64);
      of.key_heads = 1, of.group = 4, of.spare_entries = 3;
      if (form == 2) of.queries = 1, of.key_heads = 3, of.spare_entries = 4;
      if (form == 1) of.params.causal = KARAT_CAUSAL_BOTTOM_RIGHT, of.params.window = 9;
      karat_emit_attention(sink, (karat_case){.call = karat_attention_call(&of)},
                           plain_recipe(of.keys));
    }
  }
}

void karat_list_typical_attentions(karat_sink *sink) { karat_for_each_schema(sink, list_typical); }

void karat_draw_attention(karat_sink *sink, karat_op op, karat_rng *rng) {
  const karat_dtype type = (karat_dtype)karat_rng_below(rng, 3);
  if (karat_one_in(rng, 12)) {
    karat_draw_malformed(
        sink, karat_draw_setting(karat_schema_of(karat_def_in(sink->family, op)), rng), rng);
  } else {
    draw_small(&(lister){sink, op, type, rng});
  }
}

void karat_vary_attention(karat_sink *sink, const karat_call *planned) {
  const karat_attention all = karat_attention_of(planned);
  list_recipes(sink, planned, all.page_size * (all.page_table ? all.page_table->shape.at[1] : 1));
}
