#include "conformance/suite/conventions.h"

#include <string.h>

// The convention that has this bit of a set, and its family; or NULL after the last.
static const karat_convention *numbered(int number, karat_family *family) {
  g_assert_cmpint(number, <, KARAT_MOST_CONVENTIONS);
  for (const karat_family_def *const *def = karat_families(); *def; def++) {
    *family = (*def)->id;
    for (const karat_convention *each = (*def)->conventions; each && each->name; each++) {
      if (number-- == 0) return each;
    }
  }
  return NULL;
}

static const karat_convention *convention_at(int number) {
  return numbered(number, &(karat_family){0});
}

static karat_convention_set bit(int number) { return (karat_convention_set)1 << number; }

static const karat_convention *first_of(karat_convention_set set) {
  int number = 0;
  while (!(set & bit(number))) number++;
  return convention_at(number);
}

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

static karat_excuses excuse_result(const karat_failure *failure) {
  karat_convention_set alone = 0, together = 0;
  karat_family family;
  const karat_convention *each;
  for (int i = 0; (each = numbered(i, &family)); i++) {
    if (family == karat_ops[failure->call->op].family && each->explains && each->explains(failure))
      *(strchr(each->name, '+') ? &together : &alone) |= karat_conventions_named(each->name);
  }
  const karat_family_def *def = karat_family_of(failure->call->op);
  g_autofree char *names = !alone && def->combine ? def->combine(failure) : NULL;
  if (names) together = karat_conventions_named(names);
  karat_excuses excuses = {0};
  add_excuse(&excuses, alone);
  for (; !alone && together; together &= together - 1) add_excuse(&excuses, together & -together);
  return excuses;
}

static karat_convention_set excusing(const karat_failure *failure, int64_t element) {
  karat_convention_set set = 0;
  karat_family family;
  const karat_convention *each;
  for (int i = 0; (each = numbered(i, &family)); i++) {
    if (family == karat_ops[failure->call->op].family && each->excuses &&
        each->excuses(failure, element))
      set |= bit(i);
  }
  return set;
}

static karat_excuses excuse_elements(const karat_failure *failure) {
  const bool *wrong = failure->verdict->excusable;
  const int64_t count = wrong ? karat_element_count(failure->result->outputs) : 0;
  karat_excuses excuses = {0};
  for (int64_t i = 0; i < count; i++) {
    if (wrong[i] && !add_excuse(&excuses, excusing(failure, i))) break;
  }
  return excuses;
}

karat_verdict karat_judge(const karat_call *call, karat_status status, const karat_result *result,
                          karat_allowances allowances) {
  const karat_op_rules *rules = karat_rules_of(call->op);
  karat_verdict verdict = karat_judge_by(rules, call, status, result, allowances);
  if (verdict.grade != KARAT_GRADE_FAIL || result->status == KARAT_FAILED || allowances.undiagnosed)
    return verdict;
  const karat_failure failure = {rules, call, status, result, &verdict, allowances};
  verdict.excuses = excuse_elements(&failure);
  if (verdict.excuses.count == 0) verdict.excuses = excuse_result(&failure);
  g_clear_pointer(&verdict.excusable, g_free);
  return verdict;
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
  for (int i = KARAT_MOST_CONVENTIONS - 1; i >= 0; i--) {
    if (karat_conventions_explain(among & bit(i), excuses)) return bit(i);
  }
  for (int i = 0; i < KARAT_MOST_CONVENTIONS; i++) {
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
    const karat_convention *each = first_of(set);
    if (text->len) g_string_append(text, texts ? "; and " : "+");
    g_string_append(text, texts ? each->text : each->name);
  }
  return g_string_free(text, text->len == 0);
}

char *karat_conventions_name(karat_convention_set set) { return join(set, false); }

char *karat_conventions_text(karat_convention_set set) { return join(set, true); }

const char *karat_conventions_rule(karat_convention_set set) {
  const char *rule = set ? first_of(set)->rule : NULL;
  return rule && !(set & ~karat_conventions_of_rule(rule)) ? rule : NULL;
}
