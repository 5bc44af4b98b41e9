// How often the first finding on a planted fault names the rule that it breaks, with a small case
// (docs/failures.md). The fault itself is left out of those that a finding can match.
//
#include <stdio.h>
#include <string.h>

#include "conformance/cases/crop.h"
#include "conformance/diagnosis/findings.h"
#include "conformance/diagnosis/known_faults.h"
#include "tools/report/formats.h"

#define MOST_ELEMENTS 256
#define LEAST_PERCENT 90
#define MANY_LOST 100
#define SMALL_ELEMENTS 1024

// Faults that no call of that size can show.
static const karat_change_id need_more[] = {
#define NEEDS_MORE(name, reason) KARAT_CHANGE_##name,
#include "conformance/diagnosis/proof/need_more.inc"
};

static GMutex lock;
static struct { int faults, good, named, named_first, allow_small, small, single; } totals;
static gboolean verbose, sparing, without_huge;

static bool allows_small(const karat_change *fault) {
  bool allows = fault->kind != KARAT_HUGE_FAULT;
  for (size_t i = 0; i < G_N_ELEMENTS(need_more); i++)
    allows &= fault != &karat_changes[need_more[i]];
  return allows;
}

typedef struct run {
  karat_session *session;
  karat_port_results *results;
  karat_level level;
  bool large;                // Which of the cases to run, if `sparing`.
  int lost[KARAT_OP_COUNT];  // Workers.
} run;

static bool receive(karat_trial *trial, karat_outcome outcome, void *context) {
  run *work = context;
  g_autoptr(karat_judged_case) judged = karat_judged_case_of_trial(trial, outcome);
  karat_port_results_add(work->results, judged, work->level);
  work->lost[judged->call->op] += outcome.verdict.grade >= KARAT_GRADE_FAIL && !outcome.result;
  return true;
}

static bool feed(const karat_case *tested, void *context) {
  const run *work = context;
  g_autoptr(GError) error = NULL;
  if (sparing && work->large != (karat_elements_of(&tested->call) > SMALL_ELEMENTS)) return true;
  if (sparing && work->lost[tested->call.op] > MANY_LOST && karat_shard_of(tested->id, 16) != 0)
    return true;
  karat_session_feed(work->session, tested, receive, context, &error);
  g_assert_no_error(error);
  return !sparing || !tested->huge_layout || work->results->clusters->len == 0;
}

// The quick suite of each family that has the fault; or the huge cases that it needs.
static char **filters_for(const karat_change *fault) {
  if (fault->kind == KARAT_HUGE_FAULT) return karat_globs_of(fault);
  bool touched[KARAT_FAMILY_COUNT] = {false};
  for (karat_op op = 0; op < KARAT_OP_COUNT; op++)
    touched[karat_ops[op].family] |= karat_change_touches(fault, op);
  g_autoptr(GStrvBuilder) filters = g_strv_builder_new();
  for (karat_op op = 0; op < KARAT_OP_COUNT; op++) {
    g_autofree char *filter = g_strconcat(karat_ops[op].name, "/*", NULL);
    if (touched[karat_ops[op].family]) g_strv_builder_add(filters, filter);
  }
  return g_strv_builder_end(filters);
}

static void score(const karat_change *fault, const GArray *findings) {
  const json_t *first = findings->len ? g_array_index(findings, karat_finding, 0).json : NULL;
  const char *rule = karat_text_at(first, "rule"), *also = karat_text_at(first, "also");
  const bool named_first = strcmp(rule, fault->rule) == 0,
             named = named_first || strcmp(also, fault->rule) == 0;
  const json_int_t elements = karat_number_at(json_object_get(first, "case"), "elements");
  const bool small = first && elements <= MOST_ELEMENTS, allows = allows_small(fault);
  const bool good = named && (small || !allows);
  totals.faults++;
  totals.good += good;
  totals.named += named;
  totals.named_first += named_first;
  totals.allow_small += allows;
  totals.small += allows && small;
  totals.single += findings->len == 1;
  printf("%-5s %-42s breaks %-9s named %-9s %-9s %10.0f elements, %u finding%s%s\n",
         good ? "ok" : "MISS", fault->name, fault->rule, rule, also, (double)elements,
         findings->len, findings->len == 1 ? "" : "s",
         small && !allows ? "; need_more.inc is wrong about it" : "");
  g_autoptr(json_t) all = json_array();
  for (guint i = 0; verbose && i < findings->len; i++)
    json_array_append(all, g_array_index(findings, karat_finding, i).json);
  karat_print_findings(all);
  (void)fflush(stdout);
}

static void measure(void *change, void *unused) {
  (void)unused;
  const karat_change *fault = change;
  g_autoptr(karat_session) session = karat_open_planted(fault);
  g_autoptr(karat_port_results) results = karat_port_results_new();
  g_auto(GStrv) filters = filters_for(fault);
  run work = {session, results, fault->kind == KARAT_INEXACT_FAULT ? KARAT_EXACT : KARAT_BOUNDED,
              .large = false};
  const karat_choice choice = {.depth = fault->kind == KARAT_HUGE_FAULT ? KARAT_FULL : KARAT_QUICK,
                               .filters = filters,
                               .excluded = (char *[]){KARAT_LARGE_CASES, NULL}};
  for (int walks = sparing ? 2 : 1; walks > 0 && results->clusters->len == 0;
       walks--, work.large = true) {
    karat_walk_cases(&choice, feed, &work);
    g_assert_true(karat_session_drain(session, receive, &work, NULL));
  }
  g_autoptr(GArray) findings =
      karat_findings_of(results, &(karat_inquiry){fault->name, session, "karat run PORT",
                                                  "karat run PORT", .left_out = fault});
  g_mutex_lock(&lock);
  score(fault, findings);
  g_mutex_unlock(&lock);
}

static bool is_chosen(const karat_change *change, char **globs) {
  return (!globs[0] || karat_matches_any(globs, change->name)) && change->kind != KARAT_VARIANT &&
         !karat_needs_large_cases(change);
}

int main(int argc, char **argv) {
  const GOptionEntry entries[] = {
      {"verbose", 'v', 0, G_OPTION_ARG_NONE, &verbose, "Print the findings", NULL},
      {"sparing", 0, 0, G_OPTION_ARG_NONE, &sparing,
       "Leave out many of the slow cases (docs/failures.md)", NULL},
      {"without-huge", 0, 0, G_OPTION_ARG_NONE, &without_huge,
       "Leave out the faults that need a huge tensor", NULL},
      {0}};
  g_autoptr(GOptionContext) context = g_option_context_new("[GLOB...]");
  g_autoptr(GError) error = NULL;
  g_option_context_add_main_entries(context, entries, NULL);
  if (!g_option_context_parse(context, &argc, &argv, &error)) {
    (void)fprintf(stderr, "measure: %s\n", error->message);
    return 2;
  }
  for (int huge = 0; huge <= !without_huge; huge++) {
    GThreadPool *pool =
        g_thread_pool_new(measure, NULL, huge ? 1 : (gint)g_get_num_processors(), true, NULL);
    for (const karat_change *change = karat_changes; change < karat_changes + KARAT_CHANGE_COUNT;
         change++) {
      if (is_chosen(change, argv + 1) && huge == (change->kind == KARAT_HUGE_FAULT))
        g_thread_pool_push(pool, (void *)change, NULL);
    }
    g_thread_pool_free(pool, false, true);
  }
  printf(
      "\n%d of %d faults have their rule named, with a small case where they allow one\n"
      "%d have it named, %d of them before any other\n%d of the %d that allow a small case get "
      "one\n%d are a single finding\n",
      totals.good, totals.faults, totals.named, totals.named_first, totals.small,
      totals.allow_small, totals.single);
  return totals.faults == 0 || 100 * totals.good < LEAST_PERCENT * totals.faults;
}
