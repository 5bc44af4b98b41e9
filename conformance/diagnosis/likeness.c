#include "conformance/diagnosis/likeness.h"

#include <string.h>

#include "conformance/driver/interrupt.h"
#include "conformance/planted/scope.h"

#define TIMEOUT_SECONDS 10
#define LEAST_PATTERNS 3  // Failures that are only partly wrong, for those parts to mean anything.

typedef enum agreement { DIFFERS, SAME_ELEMENTS, SAME_VALUES } agreement;

static agreement compare(const karat_specimen *specimen, karat_session *planted, bool failed,
                         karat_grade passing, int *patterns) {
  const karat_outcome *ours = &specimen->outcome;
  g_auto(karat_outcome) theirs = {0};
  // A pass is one in every placement.
  if (!(!failed && specimen->trial
            ? karat_session_run(planted, specimen->trial, &theirs, NULL)
            : karat_specimen_run(specimen, planted, ours->where, true, &theirs)))
    return DIFFERS;
  if (!failed) return theirs.verdict.grade <= passing ? SAME_VALUES : DIFFERS;
  if (karat_same_results(specimen->call, ours, &theirs)) return SAME_VALUES;
  // A stray access is known by its tensor and its byte. One bare crash is like any other.
  if (!ours->result)
    return ours->verdict.rule && g_string_equal(ours->verdict.detail, theirs.verdict.detail)
               ? SAME_VALUES
               : DIFFERS;
  if (!ours->verdict.wrong || !theirs.verdict.wrong ||
      ours->verdict.wrong_output != theirs.verdict.wrong_output)
    return DIFFERS;
  const size_t count = (size_t)karat_element_count(karat_expected_of(specimen));
  *patterns += memchr(ours->verdict.wrong, false, count) != NULL;
  return memcmp(ours->verdict.wrong, theirs.verdict.wrong, count) == 0 ? SAME_ELEMENTS : DIFFERS;
}

static agreement try_change(const karat_change *change, const karat_cluster *cluster,
                            const GPtrArray *passed) {
  g_autoptr(karat_session) planted =
      karat_planted_session(change, (karat_settings){.timeout = TIMEOUT_SECONDS}, NULL);
  const karat_grade passing =
      cluster->grade == KARAT_GRADE_BOUNDED ? KARAT_GRADE_EXACT : KARAT_GRADE_BOUNDED;
  const guint failures = cluster->samples->len;
  agreement least = planted ? SAME_VALUES : DIFFERS;
  int patterns = 0;
  for (guint i = 0; least != DIFFERS && i < failures + passed->len; i++) {
    const agreement each =
        compare(i < failures ? cluster->samples->pdata[i] : passed->pdata[i - failures], planted,
                i < failures, passing, &patterns);
    least = MIN(least, each);
  }
  return least == SAME_ELEMENTS && (patterns < LEAST_PATTERNS || passing == KARAT_GRADE_EXACT)
             ? DIFFERS
             : least;
}

karat_likeness karat_find_likeness(const karat_cluster *cluster, const GPtrArray *passed,
                                   const karat_change *left_out) {
  karat_likeness best = {.compared = (int)(cluster->samples->len + passed->len)};
  for (karat_change_id id = KARAT_UNCHANGED + 1; id < KARAT_CHANGE_COUNT; id++) {
    const karat_change *change = &karat_changes[id];
    if (best.same_values || cluster->samples->len == 0 || karat_is_interrupted()) break;
    const bool legitimate = change->kind == KARAT_VARIANT || change->kind == KARAT_INEXACT_FAULT;
    if (change == left_out || change->kind == KARAT_HUGE_FAULT ||
        legitimate != (cluster->grade == KARAT_GRADE_BOUNDED) ||
        !karat_change_touches(change, cluster->op))
      continue;
    const agreement found = try_change(change, cluster, passed);
    if (found == SAME_VALUES || (found == SAME_ELEMENTS && !best.change)) {
      best.change = change;
      best.same_values = found == SAME_VALUES;
    }
  }
  return best;
}
