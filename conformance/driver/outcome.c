#include "conformance/driver/outcome.h"

static void clear_observation(karat_observation *seen) {
  karat_verdict_clear(&seen->verdict);
  g_clear_pointer(&seen->result, karat_result_free);
  g_clear_pointer(&seen->placement, g_free);
  g_clear_pointer(&seen->threads, g_free);
}

static karat_observation *other_at(const karat_outcome *outcome, guint index) {
  return &g_array_index(outcome->others, karat_observation, index);
}

static void exchange(karat_outcome *outcome, karat_observation *seen) {
  const karat_observation own = {outcome->verdict, outcome->where, outcome->result,
                                 outcome->placement, outcome->threads};
  outcome->verdict = seen->verdict;
  outcome->where = seen->where;
  outcome->result = seen->result;
  outcome->placement = seen->placement;
  outcome->threads = seen->threads;
  *seen = own;
}

void karat_outcome_clear(karat_outcome *outcome) {
  karat_observation own = {0};
  exchange(outcome, &own);
  clear_observation(&own);
  for (guint i = 1; i < karat_outcome_count(outcome); i++)
    clear_observation(other_at(outcome, i - 1));
  g_clear_pointer(&outcome->others, g_array_unref);
  g_clear_pointer(&outcome->paths, g_ptr_array_unref);
  g_clear_pointer(&outcome->printed, g_free);
  g_clear_pointer(&outcome->declined_for, g_free);
}

guint karat_outcome_count(const karat_outcome *outcome) {
  return outcome->others ? 1 + outcome->others->len : 1;
}

karat_verdict *karat_outcome_verdict(karat_outcome *outcome, guint number) {
  return number ? &other_at(outcome, number - 1)->verdict : &outcome->verdict;
}

bool karat_outcome_is_new_kind(karat_outcome *outcome, guint number) {
  for (guint i = 0; i < number; i++) {
    if (karat_same_kind(karat_outcome_verdict(outcome, i), karat_outcome_verdict(outcome, number)))
      return false;
  }
  return true;
}

void karat_outcome_focus(karat_outcome *outcome, guint number) {
  if (number) exchange(outcome, other_at(outcome, number - 1));
}

// Within a grade, a breach may be the cause of the rest, and a known convention matters least.
static int severity_of(const karat_verdict *verdict) {
  return 4 * (int)verdict->grade + 2 * verdict->witnessed +
         (verdict->excuses.count == 0 && !verdict->nothing_judged);
}

static int worst_first(const void *a, const void *b) {
  return severity_of(&((const karat_observation *)b)->verdict) -
         severity_of(&((const karat_observation *)a)->verdict);
}

void karat_outcome_observe(karat_outcome *outcome, karat_verdict verdict,
                           const karat_placement *where, const karat_result *result) {
  karat_observation seen = {verdict, *where, .result = NULL};
  outcome->passed |= verdict.grade == KARAT_GRADE_EXACT || verdict.grade == KARAT_GRADE_BOUNDED;
  if (result && verdict.grade > KARAT_GRADE_EXACT) seen.result = karat_result_copy(result);
  if (!outcome->verdict.detail || MIN(outcome->verdict.grade, verdict.grade) <= KARAT_GRADE_EXACT) {
    if (!outcome->verdict.detail || verdict.grade > outcome->verdict.grade)
      exchange(outcome, &seen);
    clear_observation(&seen);
    return;
  }
  if (!outcome->others) outcome->others = g_array_new(false, false, sizeof seen);
  karat_observation own = {0};
  exchange(outcome, &own);
  g_array_prepend_val(outcome->others, own);
  g_array_append_val(outcome->others, seen);
  g_array_sort(outcome->others, worst_first);  // It is stable.
  exchange(outcome, other_at(outcome, 0));
  g_array_remove_index(outcome->others, 0);
}
