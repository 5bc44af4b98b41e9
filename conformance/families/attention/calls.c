// From sizes and a recipe to a case, and the drawing of what a list leaves open.
#include <math.h>

#include "conformance/families/attention/recipe.h"
#include "conformance/generator/call_text.h"
#include "reference/plan.h"

static void set_input(karat_call *call, int input, bool given, karat_dtype type, karat_list shape) {
  *karat_input(call, input) = (karat_tensor){type, .shape = shape};
  if (!given) karat_omit_input(call, input);
}

static void describe_dense(const karat_attention_sizes *of, karat_call *call) {
  const int64_t keys = of->keys + (of->lengths ? of->padding : 0),
                whole[] = {of->sequences, of->key_heads * of->group, of->queries, keys};
  karat_list mask = {.length = MAX(of->mask_rank, 0)};
  for (int64_t i = 0; i < mask.length; i++)
    mask.at[mask.length - 1 - i] = of->mask_dims >> i & 1 ? whole[3 - i] : 1;
  set_input(call, 0, true, of->type, KARAT_LIST(whole[0], whole[1], whole[2], of->depth));
  set_input(call, 1, true, of->type, KARAT_LIST(whole[0], of->key_heads, keys, of->depth));
  set_input(call, 2, true, of->type, KARAT_LIST(whole[0], of->key_heads, keys, of->value_depth));
  set_input(call, 3, of->mask_rank >= 0, of->type, mask);
  set_input(call, 4, of->lengths, KARAT_I32, KARAT_LIST(whole[0]));
  set_input(call, 5, of->sinks, KARAT_F32, KARAT_LIST(whole[1]));
}

static void describe_paged(const karat_attention_sizes *of, karat_call *call) {
  const int64_t heads = of->key_heads * of->group, pages = karat_divide_up(of->keys, of->page_size);
  const karat_list pool =
      KARAT_LIST(of->sequences * pages + of->spare_pages, of->page_size, of->key_heads, of->depth);
  set_input(call, 0, true, of->type, KARAT_LIST(of->sequences * of->queries, heads, of->depth));
  set_input(call, 1, true, of->fp8 ? KARAT_F8_E4M3 : of->type, pool);
  set_input(call, 2, true, call->inputs[1].dtype, pool);
  set_input(call, 3, true, KARAT_I32, KARAT_LIST(of->sequences, pages + of->spare_entries));
  set_input(call, 4, true, KARAT_I32, KARAT_LIST(of->sequences + 1));
  set_input(call, 5, true, KARAT_I32, KARAT_LIST(of->sequences));
  set_input(call, 6, of->sinks, KARAT_F32, KARAT_LIST(heads));
}

karat_call karat_attention_call(const karat_attention_sizes *sizes) {
  karat_call call;
  karat_call_init(&call, sizes->op);
  call.params.attention = sizes->params;
  (sizes->op == KARAT_ATTENTION ? describe_dense : describe_paged)(sizes, &call);
  return call;
}

karat_attention_sizes karat_plain_sizes(karat_op op, karat_dtype type, int64_t sequences,
                                        int64_t queries, int64_t keys) {
  const bool paged = op == KARAT_PAGED_ATTENTION;
  return (karat_attention_sizes){
      op,
      type,
      sequences,
      1,
      2,
      queries,
      keys,
      64,
      64,
      {0.125, .k_scale = paged, .v_scale = paged, .causal = KARAT_CAUSAL_BOTTOM_RIGHT},
      .mask_rank = -1,
      .page_size = 16};
}

static double draw_real(karat_rng *rng, int64_t count, const double *choices) {
  return choices[karat_rng_below(rng, count)];
}

static void draw_dense_options(karat_attention_sizes *of, karat_rng *rng) {
  if (karat_one_in(rng, 10))
    of->value_depth = of->depth == 192 ? 128 : KARAT_DRAW(rng, 16, 32, 48, 64, 128, 256);
  of->lengths = karat_one_in(rng, 3);
  of->padding = KARAT_DRAW(rng, 0, 1, 7, 40);
  if (!karat_one_in(rng, 4)) return;
  // A row of keys for each sequence, a matrix for each sequence or head, and then any.
  const int64_t any = karat_rng_below(rng, 16);
  of->mask_dims = (int)KARAT_DRAW(rng, 011, 011, 013, 013, 003, 007, 017, 017, 005, any);
  const int least = of->mask_dims ? (int)g_bit_storage((gulong)of->mask_dims) : 0;
  of->mask_rank = karat_one_in(rng, 3) ? least : 4;
  if (karat_one_in(rng, 2)) of->params.causal = KARAT_CAUSAL_NONE;
}

static void draw_paged_options(karat_attention_sizes *of, karat_rng *rng) {
  static const double scales[] = {1, 0.25, 0.0234375, 0.7, 3};
  const int64_t any = karat_draw_between(rng, 2, 256);
  of->page_size =
      KARAT_DRAW(rng, 1, 1, 4, 8, 16, 16, 16, 16, 16, 32, 32, 64, 128, 256, 256, 48, any);
  of->spare_pages = karat_draw_between(rng, 0, 3);
  of->spare_entries = KARAT_DRAW(rng, 0, 0, 1, 3);
  of->fp8 = karat_one_in(rng, 4);
  const bool scaled = of->fp8 || karat_one_in(rng, 12);
  of->params.k_scale = scaled ? draw_real(rng, G_N_ELEMENTS(scales), scales) : 1;
  of->params.v_scale = scaled ? draw_real(rng, G_N_ELEMENTS(scales), scales) : 1;
}

karat_attention_sizes karat_draw_options(karat_op op, karat_dtype type, karat_rng *rng) {
  static const double caps[] = {50, 30, 5};
  karat_attention_sizes of = {op, type, 1, .queries = 1, .keys = 1, .mask_rank = -1};
  of.key_heads = KARAT_DRAW(rng, 1, 1, 2, 2, 2, 3);
  of.group = KARAT_DRAW(rng, 1, 1, 1, 1, 1, 2, 2, 3, 4, 4, 4, 5, 6, 7, 8, 8);
  of.depth = KARAT_DRAW(rng, 64, 64, 64, 64, 64, 64, 128, 128, 128, 128, 128, 128, 32, 32, 40, 72,
                        80, 96, 112, 160, 192, 256, 256);
  of.value_depth = of.depth;
  const int64_t lot = karat_rng_below(rng, 8), usual = op == KARAT_ATTENTION ? 3 : 6;
  of.params.causal =
      lot < usual ? KARAT_CAUSAL_BOTTOM_RIGHT
                  : (lot < usual + (8 - usual) / 2 ? KARAT_CAUSAL_TOP_LEFT : KARAT_CAUSAL_NONE);
  of.params.window = karat_one_in(rng, 3);
  if (karat_one_in(rng, 6)) of.params.softcap = draw_real(rng, G_N_ELEMENTS(caps), caps);
  of.sinks = karat_one_in(rng, 6);
  (op == KARAT_ATTENTION ? draw_dense_options : draw_paged_options)(&of, rng);
  return of;
}

void karat_fit_options(karat_attention_sizes *sizes, karat_rng *rng) {
  static const double others[] = {1, 0.0625, 0.1352337788608801, 0.3};
  karat_attention_params *params = &sizes->params;
  // Top-left, the queries see only as many keys as there are queries.
  const int64_t reach =
                    MAX(params->causal == KARAT_CAUSAL_TOP_LEFT ? MIN(sizes->queries, sizes->keys)
                                                                : sizes->keys,
                        1),
                any = karat_draw_size(rng, reach),
                most = karat_draw_between(rng, reach / 4 + 1, reach),
                power = INT64_C(1) << (g_bit_storage((gulong)most) - 1);
  if (params->window == 1)
    params->window = KARAT_DRAW(rng, any, any, most, most, power, power, power + 1,
                                MAX(reach - 1, 1), reach + 5);
  if (params->causal == KARAT_CAUSAL_NONE) params->window = 0;
  if (params->scale != 0) return;
  params->scale = karat_one_in(rng, 5) ? draw_real(rng, G_N_ELEMENTS(others), others)
                                       : 1 / sqrt((double)MAX(sizes->depth, 1));
}

karat_recipe karat_draw_recipe(const karat_attention_sizes *sizes, karat_rng *rng) {
  karat_recipe recipe = {.longest = sizes->keys};
  const int64_t scores = karat_rng_below(rng, KARAT_SCORES_OUTLIERS + 1),
                values = karat_rng_below(rng, KARAT_VALUES_PATCHWORK),
                mask = karat_rng_below(rng, KARAT_MASK_ZERO);
  recipe.scores = (karat_scores)KARAT_DRAW(rng, KARAT_SCORES_PATCHWORK, KARAT_SCORES_PATCHWORK,
                                           KARAT_SCORES_PATCHWORK, KARAT_SCORES_MILD, scores);
  recipe.values = (karat_values)(karat_one_in(rng, 4) ? values : KARAT_VALUES_PATCHWORK);
  recipe.mask = (karat_masks)(karat_one_in(rng, 3) ? KARAT_MASK_PATCHWORK : mask);
  const bool paged = sizes->op == KARAT_PAGED_ATTENTION;
  recipe.lengths = karat_one_in(rng, 6) ? KARAT_FULL_LENGTHS : KARAT_RAGGED;
  if (paged && sizes->sequences > 1 && karat_one_in(rng, sizes->queries > 1 ? 2 : 6))
    recipe.shares = KARAT_MIXED;
  if (recipe.shares == KARAT_MIXED && sizes->keys <= 2 * sizes->queries && karat_one_in(rng, 2))
    recipe.lengths = KARAT_NO_CONTEXT;
  recipe.pages = (karat_pages)KARAT_DRAW(rng, KARAT_SHUFFLED, KARAT_SHUFFLED, KARAT_SHARED,
                                         KARAT_ORDERED, KARAT_SHARED);
  recipe.odd_sinks = karat_one_in(rng, 5);
  const int64_t poison = karat_rng_below(rng, 8);
  const int64_t step = karat_rng_below(rng, 6);
  if (step < 2 && (paged || sizes->lengths) && sizes->queries <= 4 &&
      sizes->keys > sizes->queries && sizes->keys < 4096)
    recipe.step = step ? KARAT_NEXT_STEP : KARAT_NEXT_STEP_MOVED;
  if (poison < 2 && (paged || sizes->lengths)) recipe.poison = KARAT_NAN_PAST_LENGTH;
  if (poison >= 6 && paged)
    recipe.poison = poison == 6 ? KARAT_NAN_IN_UNUSED_PAGES : KARAT_NO_PAGE_IN_TABLE;
  return recipe;
}

double karat_attention_work(const karat_attention_sizes *of) {
  const double queries = (double)of->queries, keys = (double)of->keys,
               width = (double)(of->depth + of->value_depth);
  double seen = keys;
  if (of->params.causal != KARAT_CAUSAL_NONE)
    seen = (of->params.causal == KARAT_CAUSAL_TOP_LEFT ? fmin(queries, keys) : keys) -
           fmin(queries, keys) / 2;
  if (of->params.window > 1) seen = fmin(seen, (double)of->params.window);
  return (double)(of->sequences * of->key_heads) *
         ((double)of->group * queries *
              (seen * (width + 100) + 30 * width + (of->mask_rank > 0) * 10 * keys) +
          20 * (keys + (double)of->page_size) * width);
}

static void fill(const karat_case *self, karat_call *call, karat_rng *rng) {
  const karat_attention all = karat_attention_of(call);
  karat_write_sequences(&all, self->recipe, rng);
  if (all.mask) karat_write_mask(&all, self->recipe, rng);
  karat_write_heads(&all, self->recipe, rng);
  if (self->shared_input) memcpy(all.v->data, all.k->data, karat_byte_count(all.k));
}

static char *recipe_text(const karat_attention *call, const karat_recipe *recipe) {
  static const char *const scores[KARAT_SCORES_COUNT] = {
      "bell",     "mild",        "sharp",      "flat",        "needle",
      "half",     "pair",        "hidden",     "first",       "few",
      "rising",   "falling",     "far_below",  "far_above",   "patchwork",
      "outliers", "nan_queries", "nan_key",    "nan_request", "calibrated",
      "ties",     "large_keys",  "small_keys", "uneven_keys", "nan_early"};
  static const char *const values[KARAT_VALUES_COUNT] = {
      "bell",     "sparse", "offset", "thousands", "ones", "patchwork",    "subnormal",
      "specials", "large",  "small",  "uneven",    "keys", "early_special"};
  static const char *const masks[KARAT_MASK_COUNT] = {
      "bias",   "alibi",         "padding",       "causal",       "blocks",  "random",
      "zero",   "empty",         "patchwork",     "causal_bias",  "tree",    "documents",
      "band",   "prefix",        "padded_causal", "relative",     "shifted", "chosen",
      "raised", "nearly_causal", "nearly_zero",   "nearly_shared"};
  static const char *const lengths[KARAT_LENGTHS_COUNT] = {
      "full",     "ragged",    "no_context", "staggered",  "drafts",    "sorted",
      "one_long", "one_short", "round",      "empty_tail", "new_prompt"};
  static const char *const shares[KARAT_SHARES_COUNT] = {
      "", ",mixed", ",decodes_first", ",prompts_first", ",nearly_even", ",idle_tail"};
  static const char *const pages[KARAT_PAGES_COUNT] = {
      "shuffled",    "ordered",    "shared",    "forked", "reversed", "runs",
      "interleaved", "one_prompt", "branching", "beams",  "rejoined", "looping"};
  static const char *const poisons[KARAT_POISON_COUNT] = {
      "",           ",nan_past_length", ",nan_in_unused_pages", ",no_page_in_table",
      ",null_page", ",stale_table"};
  static const char *const steps[] = {"", ",next_step", ",next_step_moved", ",next_layer"};
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%s,%s", scores[recipe->scores], values[recipe->values]);
  if (call->mask) g_string_append_printf(text, ",%s_mask", masks[recipe->mask]);
  if (call->key_lengths)
    g_string_append_printf(text, ",%s%" PRId64, lengths[recipe->lengths], recipe->longest);
  if (call->page_table)
    g_string_append_printf(text, "%s,%s", shares[recipe->shares], pages[recipe->pages]);
  if (call->sinks && recipe->odd_sinks) g_string_append(text, ",odd_sinks");
  g_string_append(text, steps[recipe->step]);
  g_string_append(text, poisons[recipe->poison]);
  return g_string_free(text, false);
}

// Models alternate local and global layers, and each layer has scales of its own.
static karat_case layer_before(karat_case layer, int64_t keys) {
  karat_attention_params *params = &layer.call.params.attention;
  if (params->causal != KARAT_CAUSAL_NONE) params->window = params->window ? 0 : keys / 8 + 1;
  params->softcap = params->softcap != 0 ? 0 : 5;
  params->scale /= 2;
  params->k_scale *= 3, params->v_scale *= 3;
  return layer;
}

void karat_emit_attention(karat_sink *sink, karat_case made, karat_recipe recipe) {
  const karat_attention all = karat_attention_of(&made.call);
  made.fill = fill;
  made.recipe = &recipe;
  karat_recipe before = recipe;
  before.is_step_before = true;
  made.quick_fill = true;
  made.mend = karat_mend_attention;
  const karat_case other_layer = layer_before(made, recipe.longest);
  if (recipe.step == KARAT_NEXT_LAYER) {
    made.earlier = &other_layer;
  } else if (recipe.step) {
    made.earlier_recipe = &before, made.changed_inputs = KARAT_ALL_INPUTS;
  }
  karat_case_tests(&made, "ATT-1 ATT-4 ATT-5");
  if (all.causal != KARAT_CAUSAL_NONE) karat_case_tests(&made, "ATT-3");
  if (all.sinks) karat_case_tests(&made, "ATT-7");
  if (all.key_lengths) karat_case_tests(&made, "ATT-8");
  if (all.page_table) karat_case_tests(&made, "ATT-9");
  if (all.mask || all.key_lengths || all.causal != KARAT_CAUSAL_NONE || all.page_size == 0)
    karat_case_tests(&made, "ATT-10");
  g_autofree char *words = karat_call_text(sink->family, &made.call, "/"),
                  *data = recipe_text(&all, &recipe);
  karat_emit(sink, &made, "%s/%s%s%s", strchr(words, '/') + 1, data,
             made.shared_input ? ",v_on_k" : "", made.batched_inputs ? "_in_batches" : "");
}

void karat_emit_drawn_attention(karat_sink *sink, karat_attention_sizes sizes, karat_rng *rng) {
  karat_fit_options(&sizes, rng);
  karat_emit_attention(sink, (karat_case){.call = karat_attention_call(&sizes)},
                       karat_draw_recipe(&sizes, rng));
}
