#include "conformance/run/waivers.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "conformance/base/text.h"
#include "conformance/diagnosis/known_faults.h"
#include "conformance/suite/conventions.h"

// A fault that a waiver does not name is no longer tried once it has matched none of so many.
#define MOST_MISSES 100

static bool allows(const char *condition, const char *value) {
  return !condition || g_strcmp0(condition, value) == 0;
}

GPtrArray *karat_waivers_for(GArray *waivers, const karat_adapter *adapter, const char *port) {
  GPtrArray *own = g_ptr_array_new();
  for (guint i = 0; i < waivers->len; i++) {
    karat_waiver *waiver = &g_array_index(waivers, karat_waiver, i);
    if ((!waiver->adapter || waiver->adapter == adapter) && allows(waiver->port, port))
      g_ptr_array_add(own, waiver);
  }
  return own;
}

char **karat_thorough_patterns(const GArray *waivers) {
  g_autoptr(GStrvBuilder) patterns = g_strv_builder_new();
  for (guint i = 0; i < waivers->len; i++) {
    const karat_waiver *waiver = &g_array_index(waivers, karat_waiver, i);
    const bool limited = waiver->rule || waiver->status || waiver->change;
    if (limited && !waiver->conventions && !waiver->expired)
      g_strv_builder_add(patterns, waiver->cases);
  }
  return g_strv_builder_end(patterns);
}

void karat_known_faults_clear(karat_known_faults *faults) {
  for (int id = 0; id < KARAT_CHANGE_COUNT; id++)
    g_clear_pointer(&faults->sessions[id], karat_session_close);
}

void karat_cover_clear(karat_cover *cover) {
  g_clear_pointer(&cover->met, g_ptr_array_unref);
  g_clear_pointer(&cover->used, g_ptr_array_unref);
  g_clear_pointer(&cover->candidates, g_ptr_array_unref);
}

static void use(GPtrArray *used, karat_waiver *waiver) {
  if (!g_ptr_array_find(used, waiver, NULL)) g_ptr_array_add(used, waiver);
}

static karat_convention_set conventions_in(const karat_waiver *waiver,
                                           const karat_verdict *verdict) {
  if (!waiver->matches) return waiver->rule ? karat_conventions_of_rule(waiver->rule) : 0;
  return allows(waiver->rule, verdict->rule)
             ? waiver->conventions
             : waiver->conventions & karat_conventions_of_rule(waiver->rule);
}

static bool cover_by_conventions(const GPtrArray *waivers, const karat_verdict *verdict,
                                 GPtrArray *used) {
  karat_convention_set named = 0;
  for (guint i = 0; i < waivers->len && !karat_conventions_explain(named, &verdict->excuses); i++)
    named |= verdict->excuses.count ? conventions_in(waivers->pdata[i], verdict) : 0;
  karat_convention_set needed = karat_conventions_needed(named, &verdict->excuses);
  if (!needed) return false;
  for (guint i = 0; needed; i++) {
    const karat_convention_set own = conventions_in(waivers->pdata[i], verdict);
    if (needed & own) use(used, waivers->pdata[i]);
    needed &= ~own;
  }
  return true;
}

static bool cover_rule(const GPtrArray *waivers, const char *rule, GPtrArray *used) {
  for (guint i = 0; i < waivers->len; i++) {
    karat_waiver *waiver = waivers->pdata[i];
    if (waiver->matches || !allows(waiver->rule, rule)) continue;
    use(used, waiver);
    return true;
  }
  return false;
}

// Returns the place of the first of a verdict's rules that no waiver names, or NULL.
static const char **cover_by_rules(const GPtrArray *waivers, karat_verdict *verdict,
                                   GPtrArray *used) {
  const char **left = cover_rule(waivers, verdict->rule, used) ? NULL : &verdict->rule;
  for (const char **rule = verdict->more_rules; *rule; rule++) {
    if (!cover_rule(waivers, *rule, used) && !left) left = rule;
  }
  return left;
}

static bool fails_as(karat_change_id id, const karat_judged_case *failure,
                     karat_known_faults *faults) {
  if (!karat_change_touches(&karat_changes[id], failure->call->op)) return false;
  if (!faults->sessions[id]) faults->sessions[id] = karat_open_known_fault(&karat_changes[id]);
  const bool alike = karat_fails_alike(failure, faults->sessions[id]);
  if (faults->misses[id] >= 0) faults->misses[id] = alike ? -1 : faults->misses[id] + 1;
  return alike;
}

static bool names_its_fault(const karat_waiver *waiver, const karat_judged_case *failure,
                            karat_known_faults *faults) {
  if (waiver->change)
    return (allows(waiver->rule, karat_changes[waiver->change].rule) ||
            allows(waiver->rule, failure->outcome.verdict.rule)) &&
           fails_as(waiver->change, failure, faults);
  // One that has matched before is the likeliest.
  for (int matched = 1; matched >= 0 && waiver->rule && !waiver->matches; matched--) {
    for (karat_change_id id = KARAT_UNCHANGED + 1; id < KARAT_CHANGE_COUNT; id++) {
      if ((faults->misses[id] < 0) == matched && faults->misses[id] < MOST_MISSES &&
          karat_changes[id].kind != KARAT_HUGE_FAULT &&
          g_strcmp0(karat_changes[id].rule, waiver->rule) == 0 && fails_as(id, failure, faults))
        return true;
    }
  }
  return false;
}

static GPtrArray *in_force(const GPtrArray *waivers, const karat_verdict *verdict) {
  GPtrArray *chosen = g_ptr_array_new();
  for (guint i = 0; i < waivers->len; i++) {
    karat_waiver *waiver = waivers->pdata[i];
    if (!waiver->expired && allows(waiver->status, karat_grade_names[verdict->grade]))
      g_ptr_array_add(chosen, waiver);
  }
  return chosen;
}

// For the observation that the outcome has in focus.
static bool cover_one(karat_cover *cover, karat_judged_case *failure, karat_known_faults *faults) {
  karat_verdict *verdict = &failure->outcome.verdict;
  g_autoptr(GPtrArray) waivers = in_force(cover->met, verdict);
  if (cover_by_conventions(waivers, verdict, cover->used)) return true;
  const char **left = cover_by_rules(waivers, verdict, cover->used);
  if (!left) return true;
  for (guint i = 0; i < waivers->len; i++) {
    if (!names_its_fault(waivers->pdata[i], failure, faults)) continue;
    use(cover->used, waivers->pdata[i]);
    return true;
  }
  // The verdict cites the rule that is left.
  const char *cited = verdict->rule, *uncovered = *left;
  *left = cited;
  verdict->rule = uncovered;
  return false;
}

// A waiver that allows a wrong value allows an inexact one too.
static bool has_worse_form(karat_outcome *outcome, const karat_verdict *verdict) {
  for (guint i = 0; verdict->grade == KARAT_GRADE_BOUNDED && i < karat_outcome_count(outcome);
       i++) {
    const karat_verdict *other = karat_outcome_verdict(outcome, i);
    if (other->grade == KARAT_GRADE_FAIL && g_strcmp0(other->rule, verdict->rule) == 0) return true;
  }
  return false;
}

karat_cover karat_cover_of(const GPtrArray *waivers, karat_judged_case *judged, karat_level level,
                           karat_known_faults *faults) {
  karat_outcome *outcome = &judged->outcome;
  karat_cover cover = {g_ptr_array_new(), g_ptr_array_new(), .candidates = g_ptr_array_new()};
  for (guint i = 0; outcome->verdict.grade != KARAT_GRADE_UNSUPPORTED && i < waivers->len; i++) {
    karat_waiver *waiver = waivers->pdata[i];
    if (fnmatch(waiver->cases, judged->id, 0) == 0) g_ptr_array_add(cover.met, waiver);
  }
  if (cover.met->len == 0 || !karat_falls_short(outcome->verdict.grade, level)) return cover;

  const guint count = karat_outcome_count(outcome);
  guint first_left = count;
  bool one_kind = true;
  for (guint i = 0; i < count; i++) {
    const karat_verdict *verdict = karat_outcome_verdict(outcome, i);
    if (!karat_falls_short(verdict->grade, level) || has_worse_form(outcome, verdict)) continue;
    karat_outcome_focus(outcome, i);
    const bool covered = cover_one(&cover, judged, faults);
    karat_outcome_focus(outcome, i);
    if (covered) continue;
    first_left = MIN(first_left, i);
    one_kind &= karat_same_kind(verdict, karat_outcome_verdict(outcome, first_left));
  }
  cover.whole = first_left == count;
  if (cover.whole) return cover;

  karat_outcome_focus(outcome, first_left);
  g_autoptr(GPtrArray) left = in_force(cover.met, &outcome->verdict);
  for (guint i = 0; one_kind && i < left->len; i++) {
    karat_waiver *waiver = left->pdata[i];
    if (waiver->rule && !waiver->matches) g_ptr_array_add(cover.candidates, waiver);
  }
  return cover;
}

static const char *state_of(const karat_waiver *waiver) {
  if (waiver->expired) return "expired";
  if (waiver->needed) return "used";
  return waiver->met > 0 ? "unneeded" : "unmet";
}

json_t *karat_waivers_json(const GArray *waivers) {
  json_t *entries = json_array();
  for (guint i = 0; i < waivers->len; i++) {
    const karat_waiver *waiver = &g_array_index(waivers, karat_waiver, i);
    json_array_append_new(
        entries, json_pack("{ss* si ss ss ss* ss* ss* ss* ss* ss sI}", "library",
                           waiver->adapter ? waiver->adapter->name : NULL, "line", waiver->line,
                           "cases", waiver->cases, "reason", waiver->reason, "port", waiver->port,
                           "rule", waiver->rule, "status", waiver->status, "matches",
                           waiver->matches, "expires", waiver->expires, "state", state_of(waiver),
                           "waived", (json_int_t)waiver->waived));
  }
  return entries;
}
