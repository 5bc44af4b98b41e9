// Cases of a declared operation in which every choice of one factor meets every choice of each
// other one. A fault that needs two conditions at once is sure to meet them.
#include "conformance/cases/draw.h"
#include "conformance/generator/generated.h"

#define MOST_FACTORS (2 + KARAT_MAX_DIMS + 2 * KARAT_MAX_INPUTS + KARAT_MAX_PARAMS)

typedef enum kind { TYPE, AXES, SIZE, DATA, FORM, VALUE } kind;

typedef struct factor {
  kind kind;
  int index, levels;
} factor;

typedef struct factors {
  int count;
  factor at[MOST_FACTORS];
} factors;

static const int64_t long_sizes[] = {1, 2, 7, 16, 31, 32, 33, 64, 100, 129, 257};
static const int64_t short_sizes[] = {1, 2, 3, 5, 8, 17};

static bool is_long(const karat_schema *schema, int dim) {
  const karat_size_class size_class = schema->declared->dims[dim].size_class;
  return size_class == KARAT_VECTOR || size_class == KARAT_REDUCED;
}

static void add(factors *all, kind what, int index, guint levels) {
  if (levels > 1) all->at[all->count++] = (factor){what, index, (int)levels};
}

static factors factors_of(const karat_schema *schema) {
  factors all = {0};
  add(&all, TYPE, 0, g_strv_length(schema->types));
  add(&all, AXES, 0, schema->spreads ? 4 : 1);
  for (int dim = 0; dim < schema->dim_count; dim++)
    add(&all, SIZE, dim,
        is_long(schema, dim) ? G_N_ELEMENTS(long_sizes) : G_N_ELEMENTS(short_sizes));
  for (int input = 0; input < schema->info->input_count; input++) {
    guint forms = 0;
    for (int i = 0; i < schema->form_count; i++) forms += schema->forms[i].input == input;
    add(&all, FORM, input, forms);
    // The NULL at the end of its kinds leaves an input out.
    add(&all, DATA, input,
        g_strv_length(schema->data[input]) + karat_is_optional_input(schema->info, input));
  }
  for (int param = 0; param < schema->info->param_count; param++)
    add(&all, VALUE, param, schema->values[param] ? g_strv_length(schema->values[param]) : 0);
  return all;
}

static void set_level(karat_setting *setting, factor which, int level) {
  const karat_schema *schema = setting->schema;
  if (which.kind == TYPE) setting->type = level;
  if (which.kind == AXES) setting->axes = level;
  if (which.kind == SIZE)
    karat_set_size(setting, which.index,
                   (is_long(schema, which.index) ? long_sizes : short_sizes)[level]);
  if (which.kind == DATA) setting->data[which.index] = schema->data[which.index][level];
  if (which.kind == FORM) setting->forms[which.index] = level;
  if (which.kind == VALUE) setting->values[which.index] = schema->values[which.index][level];
}

karat_setting karat_draw_setting(const karat_schema *schema, karat_rng *rng) {
  const factors all = factors_of(schema);
  karat_setting setting = karat_usual_setting(schema);
  for (const factor *each = all.at; each < all.at + all.count; each++) {
    // Half of the time it is the usual choice, so that the rare ones do not hide each other.
    if (each->kind != SIZE && (each->kind == TYPE || karat_one_in(rng, 2)))
      set_level(&setting, *each, (int)karat_rng_below(rng, each->levels));
  }
  return setting;
}

typedef struct covering {
  karat_sink *sink;
  const karat_schema *schema;
  factors all;
  GHashTable *met;
  karat_rng rng;
} covering;

static void *pair_of(int first, int first_level, int second, int second_level) {
  return GUINT_TO_POINTER((((guint)first << 8 | (guint)first_level) << 8 | (guint)second) << 8 |
                          (guint)second_level);
}

// A case with this pair, in which the other factors are drawn. It may happen to have other new
// pairs.
static void emit_pair(covering *work, int first, int first_level, int second, int second_level) {
  const factor *at = work->all.at;
  karat_setting setting = karat_usual_setting(work->schema);
  int levels[MOST_FACTORS];
  unsigned kept = 0;
  for (int i = 0; i < work->all.count; i++) {
    levels[i] = i == first
                    ? first_level
                    : (i == second ? second_level : (int)karat_rng_below(&work->rng, at[i].levels));
    set_level(&setting, at[i], levels[i]);
    if (at[i].kind == SIZE && (i == first || i == second)) kept |= 1u << at[i].index;
  }
  const karat_setting drawn = setting;
  karat_limit_work(&setting, karat_most_small_work(work->schema), kept);
  for (int i = 0; i < work->all.count; i++) {
    if (at[i].kind == SIZE && setting.sizes[at[i].index] != drawn.sizes[at[i].index])
      levels[i] = -1;
    for (int j = 0; levels[i] >= 0 && j < i; j++) {
      if (levels[j] >= 0) g_hash_table_add(work->met, pair_of(j, levels[j], i, levels[i]));
    }
  }
  karat_emit_setting(work->sink, &setting);
}

void karat_list_pairs(karat_sink *sink, const karat_schema *schema) {
  g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
  covering work = {sink, schema, factors_of(schema), met, karat_rng_for(schema->op, 0, 0)};
  const factor *at = work.all.at;
  for (int second = 1; second < work.all.count; second++) {
    for (int first = 0; first < second; first++) {
      for (int both = 0; both < at[first].levels * at[second].levels; both++) {
        const int a = both / at[second].levels, b = both % at[second].levels;
        if (!g_hash_table_contains(met, pair_of(first, a, second, b)))
          emit_pair(&work, first, a, second, b);
      }
    }
  }
}
