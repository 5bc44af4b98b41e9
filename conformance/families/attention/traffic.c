// Large cases in the forms that models and schedulers give their masks, batches and page tables.
// Kernels look for such forms, and have a path for each that no random batch takes.
//
// Every form meets every scene. The rest of a case is drawn, with more options than elsewhere.
#include "conformance/families/attention/recipe.h"

#define MOST_WORK 0x1.2p25
#define FIRST_DRAW 1000  // For karat_rng_for(), past the numbers of the other large cases.
#define MASK_FORMS (KARAT_MASK_COUNT - KARAT_MASK_CAUSAL_BIAS)
#define ROUNDS 18

typedef struct range {
  int64_t least, most;
} range;

typedef struct scene {
  range sequences, queries, context;
} scene;

static const scene scenes[] = {
    {{2, 9}, {1, 1}, {600, 9000}},    // Decoding with split keys.
    {{8, 150}, {1, 1}, {100, 1200}},  // A batch that decodes.
    {{2, 20}, {2, 40}, {130, 2300}},  // Drafts.
    {{2, 8}, {33, 200}, {60, 900}},   // Chunks of prompts.
    {{1, 4}, {128, 520}, {0, 0}},     // Whole prompts.
    {{8, 70}, {16, 100}, {0, 0}},     // Many short ones.
    {{24, 600}, {2, 31}, {0, 0}},     // The frames of a video, or a crowd of requests.
};

#define SCENE_COUNT ((int64_t)G_N_ELEMENTS(scenes))

// With every order of magnitude as likely, and often in whole tiles.
static int64_t draw_in(range bounds, karat_rng *rng) {
  int64_t base = bounds.most;
  while (base / 2 > bounds.least && karat_one_in(rng, 2)) base /= 2;
  const int64_t size = karat_draw_between(rng, MAX(base / 2, bounds.least), base),
                unit = KARAT_DRAW(rng, 1, 1, 1, 8, 64);
  return MAX(size / unit * unit, bounds.least);
}

static void draw_rare_options(karat_attention_sizes *of, karat_rng *rng) {
  if (karat_one_in(rng, 6))
    of->depth = of->value_depth = KARAT_DRAW(rng, 16, 24, 48, 88, 104, 120, 144, 224, 320, 512);
  if (karat_one_in(rng, 8)) of->group = KARAT_DRAW(rng, 9, 10, 14, 16, 24, 48, 71, 128);
  if (karat_one_in(rng, 5)) of->key_heads = KARAT_DRAW(rng, 4, 5, 8, 10, 16);
  if (karat_one_in(rng, 8)) of->params.softcap = (double)KARAT_DRAW(rng, 1, 20, 50, 1000);
  if (karat_one_in(rng, 24)) of->params.scale = -0.125;
  of->sinks |= karat_one_in(rng, 6);
  if (of->op == KARAT_PAGED_ATTENTION) {
    if (karat_one_in(rng, 10)) of->page_size = KARAT_DRAW(rng, 2, 400, 512, 528, 1024);
    // A server's table has room for the longest sequence that the model takes.
    if (karat_one_in(rng, 5)) of->spare_entries = KARAT_DRAW(rng, 64, 257, 1000);
    return;
  }
  if (karat_one_in(rng, 8)) of->value_depth = KARAT_DRAW(rng, of->depth / 2, 2 * of->depth, 8);
  // And so has a static cache.
  if (karat_one_in(rng, 4)) of->padding = KARAT_DRAW(rng, 128, 300, 1024);
}

// The quickest kernels take only calls with no options.
static void strip_options(karat_attention_sizes *of, karat_rng *rng) {
  of->params.softcap = 0, of->params.window = 0, of->params.scale = 0;
  of->sinks = of->lengths = false, of->mask_rank = -1;
  of->depth = of->value_depth = KARAT_DRAW(rng, 64, 128);
  if (karat_one_in(rng, 2)) of->group = 1;
}

static void draw_rare_data(karat_recipe *recipe, karat_rng *rng) {
  if (karat_one_in(rng, 3))
    recipe->scores =
        (karat_scores)karat_draw_between(rng, KARAT_SCORES_OUTLIERS, KARAT_SCORES_COUNT - 1);
  if (karat_one_in(rng, 3))
    recipe->values =
        (karat_values)karat_draw_between(rng, KARAT_VALUES_SUBNORMAL, KARAT_VALUES_COUNT - 1);
  if (!karat_one_in(rng, 4))
    recipe->lengths = (karat_lengths)karat_rng_below(rng, KARAT_LENGTHS_COUNT);
}

static bool is_too_large(const karat_attention_sizes *of) {
  const double padding = (double)(of->sequences * of->key_heads * of->lengths * of->padding) * 10 *
                         (double)(of->depth + of->value_depth + of->group * of->queries);
  return karat_attention_work(of) + padding > MOST_WORK;
}

static void cut(int64_t *size, int64_t least) { *size = MIN(*size, MAX(*size / 2, least)); }

// One size gives way at a time, and the lengths seldom do, so that the others stay large.
static void fit(karat_attention_sizes *of, const scene *shape, karat_rng *rng) {
  of->sequences = draw_in(shape->sequences, rng);
  of->queries = draw_in(shape->queries, rng);
  int64_t context = draw_in(shape->context, rng);
  const bool apart = karat_one_in(rng, 2);
  for (int tries = 0;; tries++) {
    of->keys = apart || context < of->queries ? context + of->queries : context;
    if (!is_too_large(of)) break;
    const int64_t lot = karat_rng_below(rng, 16);
    if (lot < 5) cut(&of->key_heads, 1);
    if (lot >= 5 && lot < 9) cut(&of->group, tries < 12 ? 2 : 1);
    if (lot >= 9 && lot < 12) cut(&of->sequences, shape->sequences.least);
    if (lot == 12 || (lot == 13 && tries > 12))
      of->depth = of->value_depth = MIN(of->depth, of->depth > 64 ? 64 : 32);
    if (lot == 14) cut(&context, shape->context.least), cut(&of->page_size, 64);
    if (lot == 15) cut(&of->queries, shape->queries.least), cut(&of->padding, 64);
  }
  karat_fit_options(of, rng);
}

// `form` chooses the mask or the order of the pages.
static void emit_scene(karat_sink *sink, karat_op op, karat_dtype type, const scene *shape,
                       int64_t form, karat_rng *rng) {
  karat_attention_sizes of = karat_draw_options(op, type, rng);
  draw_rare_options(&of, rng);
  const bool masked = op == KARAT_ATTENTION && form < MASK_FORMS;
  if (masked) {
    of.mask_dims = (int)KARAT_DRAW(rng, 003, 013, 013, 013, 007, 017, 017), of.mask_rank = 4;
    if (KARAT_MASK_CAUSAL_BIAS + form == KARAT_MASK_NEARLY_SHARED) of.mask_dims = 017;
    // Mostly the mask is all that a framework gives.
    if (!karat_one_in(rng, 5)) of.params.causal = KARAT_CAUSAL_NONE, of.lengths = false;
  } else if (op == KARAT_ATTENTION) {
    of.lengths = !karat_one_in(rng, 4);
  }
  if (!masked && karat_one_in(rng, 4)) strip_options(&of, rng);
  // Self-attention is square, padding and all.
  if (!shape->context.most && karat_one_in(rng, 2)) of.padding = 0;
  if (of.params.causal == KARAT_CAUSAL_TOP_LEFT && shape->context.most && !karat_one_in(rng, 4))
    of.params.causal = KARAT_CAUSAL_BOTTOM_RIGHT;
  fit(&of, shape, rng);
  karat_recipe recipe = karat_draw_recipe(&of, rng);
  draw_rare_data(&recipe, rng);
  if (masked) recipe.mask = (karat_masks)(KARAT_MASK_CAUSAL_BIAS + form);
  if (op == KARAT_PAGED_ATTENTION) {
    recipe.pages = (karat_pages)(form % KARAT_PAGES_COUNT);
    recipe.shares = of.queries > 1 || karat_one_in(rng, 5)
                        ? (karat_shares)karat_rng_below(rng, KARAT_SHARES_COUNT)
                        : KARAT_EVEN;
    recipe.poison = (karat_poison)karat_rng_below(rng, KARAT_POISON_COUNT);
    of.spare_pages += recipe.poison == KARAT_NULL_PAGE;
    if (recipe.pages == KARAT_FORKED) recipe.lengths = KARAT_DRAFTS;
  }
  // These would leave nothing of a long context.
  if (shape->context.most > 1000 &&
      (recipe.lengths == KARAT_NEW_PROMPT || recipe.lengths == KARAT_NO_CONTEXT))
    recipe.lengths = KARAT_RAGGED;
  if (!recipe.step && karat_one_in(rng, 8)) recipe.step = KARAT_NEXT_LAYER;
  // The step before a chunk is the chunk before.
  if ((op == KARAT_PAGED_ATTENTION || of.lengths) && of.queries > 4 && of.keys > 2 * of.queries &&
      recipe.shares == KARAT_EVEN && karat_one_in(rng, 3))
    recipe.step = KARAT_NEXT_STEP;
  karat_emit_attention(sink, (karat_case){.call = karat_attention_call(&of)}, recipe);
}

void karat_list_attention_traffic(karat_sink *sink, karat_op op, karat_dtype type) {
  for (int64_t i = 0; i < ROUNDS * SCENE_COUNT; i++) {
    karat_rng rng = karat_rng_for(op, type, FIRST_DRAW + i);
    emit_scene(sink, op, type, &scenes[i % SCENE_COUNT], i / SCENE_COUNT, &rng);
  }
}

void karat_draw_attention_traffic(karat_sink *sink, karat_op op, karat_rng *rng) {
  const int64_t lot = karat_rng_below(rng, 3 * SCENE_COUNT * ROUNDS);
  emit_scene(sink, op, (karat_dtype)(lot % 3), &scenes[lot / 3 % SCENE_COUNT],
             lot / 3 / SCENE_COUNT, rng);
}
