#include "conformance/conventions/conventions.h"

#include <string.h>

static const struct {
  karat_family family;
  const karat_convention *conventions;
} lists[] = {{KARAT_FAMILY_RANDOM, karat_random_conventions},
             {KARAT_FAMILY_SLICE, karat_slice_conventions},
             {KARAT_FAMILY_SPARSE, karat_sparse_conventions},
             {KARAT_FAMILY_POOL, karat_pool_value_conventions},
             {KARAT_FAMILY_POOL, karat_pool_refusal_conventions},
             {KARAT_FAMILY_WINOGRAD, karat_winograd_conventions}};

// The convention that has this bit of a set, and its family; or NULL after the last.
static const karat_convention *numbered(int number, karat_family *family) {
  g_assert_cmpint(number, <, 64);
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
    *family = lists[i].family;
    for (const karat_convention *each = lists[i].conventions; each->name; each++) {
      if (number-- == 0) return each;
    }
  }
  return NULL;
}

static const karat_convention *convention_at(int number) {
  return numbered(number, &(karat_family){0});
}

static karat_convention_set bit(int number) { return UINT64_C(1) << number; }

// Without room, one convention has to account for two kinds, which only asks more of it.
static bool add_excuse(karat_excuses *excuses, karat_convention_set set) {
  for (int i = 0; i < excuses->count; i++) {
    if (excuses->of[i] == set) return true;
  }
  if (excuses->count == G_N_ELEMENTS(excuses->of)) set &= excuses->of[--excuses->count];
  excuses->of[excuses->count++] = set;
  if (!set) excuses->count = 0;
  return set != 0;
}

karat_excuses karat_excuse_result(const karat_call *call, karat_status status,
                                  const karat_result *result, karat_allowances allowances) {
  karat_evidence evidence = {
      call, status, result, allowances,
      status == KARAT_OK && result->status == KARAT_OK && karat_shapes_agree(call, result)};
  evidence.allowances.undiagnosed = true;
  for (int i = 0; evidence.comparable && i < result->output_count; i++)
    evidence.comparable = result->outputs[i].data != NULL;
  karat_convention_set alone = 0, together = 0;
  karat_family family;
  const karat_convention *each;
  for (int i = 0; (each = numbered(i, &family)); i++) {
    if (family == karat_ops[call->op].family && each->explains && each->explains(&evidence))
      *(strchr(each->name, '+') ? &together : &alone) |= karat_conventions_named(each->name);
  }
  karat_excuses excuses = {0};
  add_excuse(&excuses, alone);
  for (; !alone && together; together &= together - 1) add_excuse(&excuses, together & -together);
  return excuses;
}

static karat_convention_set excusing(const karat_evidence *evidence, int64_t element) {
  karat_convention_set set = 0;
  karat_family family;
  const karat_convention *each;
  for (int i = 0; (each = numbered(i, &family)); i++) {
    if (family == karat_ops[evidence->call->op].family && each->excuses &&
        each->excuses(evidence, element))
      set |= bit(i);
  }
  return set;
}

karat_excuses karat_excuse_elements(const karat_comparison *comparison, const karat_result *result,
                                    karat_allowances allowances) {
  const karat_evidence evidence = {comparison->call, KARAT_OK, result, allowances, true};
  const int64_t count = karat_element_count(comparison->got);
  karat_excuses excuses = {0};
  for (int output = 0; output < comparison->output_count && !comparison->too_noisy; output++) {
    const bool *rejected = comparison->rejected[output];
    if (rejected && karat_element_count(&comparison->got[output]) != count)
      return (karat_excuses){0};
    for (int64_t i = 0; rejected && i < count; i++) {
      if (rejected[i] && !add_excuse(&excuses, excusing(&evidence, i))) return excuses;
    }
  }
  return excuses;
}

void karat_excuses_join(karat_excuses *excuses, const karat_excuses *more) {
  if (more->count == 0) excuses->count = 0;
  for (int i = 0; excuses->count > 0 && i < more->count; i++) add_excuse(excuses, more->of[i]);
}

bool karat_conventions_explain(karat_convention_set set, const karat_excuses *excuses) {
  for (int i = 0; i < excuses->count; i++) {
    if (!(set & excuses->of[i])) return false;
  }
  return excuses->count > 0;
}

karat_convention_set karat_conventions_needed(karat_convention_set among,
                                              const karat_excuses *excuses) {
  if (!karat_conventions_explain(among, excuses)) return 0;
  for (int i = 63; i >= 0; i--) {
    if (karat_conventions_explain(among & bit(i), excuses)) return bit(i);
  }
  for (int i = 0; i < 64; i++) {
    if (karat_conventions_explain(among & ~bit(i), excuses)) among &= ~bit(i);
  }
  return among;
}

karat_convention_set karat_conventions_named(const char *names) {
  g_auto(GStrv) parts = g_strsplit(names, "+", -1);
  karat_convention_set set = 0;
  for (char **part = parts; *part; part++) {
    int i = 0;
    while (convention_at(i) && strcmp(convention_at(i)->name, *part) != 0) i++;
    if (!convention_at(i)) return 0;
    set |= bit(i);
  }
  return set;
}

karat_convention_set karat_conventions_of_rule(const char *rule) {
  karat_convention_set set = 0;
  for (int i = 0; convention_at(i); i++) {
    if (g_strcmp0(convention_at(i)->rule, rule) == 0) set |= bit(i);
  }
  return set;
}

static char *join(karat_convention_set set, bool texts) {
  GString *text = g_string_new(NULL);
  for (; set; set &= set - 1) {
    const karat_convention *each = convention_at(__builtin_ctzll(set));
    if (text->len) g_string_append(text, texts ? "; and " : "+");
    g_string_append(text, texts ? each->text : each->name);
  }
  return g_string_free(text, text->len == 0);
}

char *karat_conventions_name(karat_convention_set set) { return join(set, false); }

char *karat_conventions_text(karat_convention_set set) { return join(set, true); }

const char *karat_conventions_rule(karat_convention_set set) {
  const char *rule = set ? convention_at(__builtin_ctzll(set))->rule : NULL;
  return rule && !(set & ~karat_conventions_of_rule(rule)) ? rule : NULL;
}

bool karat_answers_as(const karat_evidence *evidence, karat_call lenient) {
  if (evidence->status != KARAT_BAD_ARGUMENT) return false;
  const karat_status status = karat_expect(&lenient, false);
  return status == evidence->result->status &&
         (!karat_statuses[status].index_name ||
          lenient.error_index == evidence->result->error_index);
}
