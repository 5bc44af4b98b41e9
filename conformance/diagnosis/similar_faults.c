#include "conformance/diagnosis/similar_faults.h"

#include <string.h>

#include "conformance/base/interrupt.h"
#include "conformance/diagnosis/known_faults.h"
#include "conformance/judge/comparison.h"

#define TIMEOUT_SECONDS 10
#define LEAST_PATTERNS 3  // Failures that are only partly wrong, for those parts to mean anything.

typedef enum agreement { DIFFERS, SAME_ELEMENTS, SAME_VALUES } agreement;

// The elements that are right may differ, as they do with another order of summation.
static bool have_same_wrong_values(const karat_judged_case *failure, const karat_outcome *theirs) {
  const karat_verdict *verdict = &failure->outcome.verdict;
  const int output = verdict->wrong_output;
  karat_call ours = *failure->call;
  ours.outputs[output] = *karat_got_of(failure);
  const karat_comparison comparison = {.call = &ours, .got = theirs->result->outputs};
  const int64_t count = karat_element_count(karat_got_of(failure));
  int64_t i = 0;
  while (i < count && (!verdict->wrong[i] || karat_is_exact(&comparison, output, i))) i++;
  return i == count && !verdict->more_rules[0] && karat_same_kind(verdict, &theirs->verdict);
}

static agreement compare(const karat_judged_case *judged, karat_session *planted, bool failed,
                         karat_grade passing, int *patterns) {
  const karat_outcome *ours = &judged->outcome;
  g_auto(karat_outcome) theirs = {0};
  // A pass is one in every placement.
  if (!(!failed && judged->trial
            ? karat_session_run(planted, judged->trial, &theirs, NULL)
            : karat_judged_case_run(judged, planted, ours->where, true, &theirs)))
    return DIFFERS;
  if (!failed) return theirs.verdict.grade <= passing ? SAME_VALUES : DIFFERS;
  // One placement may show a breach and wrong values both.
  for (guint i = 0; i < karat_outcome_count(&theirs); i++) {
    if (!karat_same_kind(karat_outcome_verdict(&theirs, i), &ours->verdict)) continue;
    karat_outcome_focus(&theirs, i);
    break;
  }
  if (karat_same_results(judged->call, ours, &theirs)) return SAME_VALUES;
  // A stray access is known by its tensor and its byte. One bare crash is like any other.
  if (!ours->result)
    return ours->verdict.rule && g_string_equal(ours->verdict.detail, theirs.verdict.detail)
               ? SAME_VALUES
               : DIFFERS;
  if (!ours->verdict.wrong || !theirs.verdict.wrong ||
      ours->verdict.wrong_output != theirs.verdict.wrong_output)
    return DIFFERS;
  const size_t count = (size_t)karat_element_count(karat_expected_of(judged));
  *patterns += memchr(ours->verdict.wrong, false, count) != NULL;
  if (memcmp(ours->verdict.wrong, theirs.verdict.wrong, count) != 0) return DIFFERS;
  return have_same_wrong_values(judged, &theirs) ? SAME_VALUES : SAME_ELEMENTS;
}

karat_session *karat_open_known_fault(const karat_change *change) {
  return karat_planted_session(change, (karat_settings){.timeout = TIMEOUT_SECONDS}, NULL);
}

bool karat_fails_alike(const karat_judged_case *failure, karat_session *planted) {
  return planted && compare(failure, planted, true, KARAT_GRADE_EXACT, &(int){0}) == SAME_VALUES;
}

static agreement try_change(const karat_change *change, const karat_cluster *cluster,
                            const karat_judged_case *example, const GPtrArray *passed) {
  g_autoptr(karat_session) planted = karat_open_known_fault(change);
  const karat_grade passing =
      cluster->sign.grade == KARAT_GRADE_BOUNDED ? KARAT_GRADE_EXACT : KARAT_GRADE_BOUNDED;
  const guint failures = cluster->samples->len;
  agreement least = planted ? SAME_VALUES : DIFFERS;
  int patterns = 0;
  for (guint i = 0; least != DIFFERS && i < failures + passed->len; i++) {
    const agreement each =
        compare(i < failures ? cluster->samples->pdata[i] : passed->pdata[i - failures], planted,
                i < failures, passing, &patterns);
    least = MIN(least, each);
  }
  if (least != DIFFERS) {
    const agreement shown = compare(example, planted, true, passing, &(int){0});
    least = MIN(least, shown);
  }
  return least == SAME_ELEMENTS && (patterns < LEAST_PATTERNS || passing == KARAT_GRADE_EXACT)
             ? DIFFERS
             : least;
}

karat_similar_fault karat_find_similar_fault(const karat_cluster *cluster,
                                             const karat_judged_case *example,
                                             const GPtrArray *passed,
                                             const karat_change *left_out) {
  karat_similar_fault best = {.compared = (int)(cluster->samples->len + passed->len)};
  for (karat_change_id id = KARAT_UNCHANGED + 1; id < KARAT_CHANGE_COUNT; id++) {
    const karat_change *change = &karat_changes[id];
    if (best.same_values || cluster->samples->len == 0 || karat_is_interrupted()) break;
    const bool legitimate = change->kind == KARAT_VARIANT || change->kind == KARAT_INEXACT_FAULT;
    if (change == left_out || change->kind == KARAT_HUGE_FAULT ||
        change->kind == KARAT_BLIND_FAULT ||
        legitimate != (cluster->sign.grade == KARAT_GRADE_BOUNDED) ||
        !karat_change_touches(change, cluster->sign.op))
      continue;
    const agreement found = try_change(change, cluster, example, passed);
    if (found == SAME_VALUES || (found == SAME_ELEMENTS && !best.change)) {
      best.change = change;
      best.same_values = found == SAME_VALUES;
    }
  }
  return best;
}
