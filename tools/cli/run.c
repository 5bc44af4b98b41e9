// karat run.
#include "conformance/run/run.h"

#include <errno.h>
#include <stdio.h>

#include "conformance/base/interrupt.h"
#include "conformance/base/text.h"
#include "conformance/formulas/formulas.h"
#include "conformance/run/coverage.h"
#include "conformance/run/fresh.h"
#include "conformance/run/waivers.h"
#include "tools/cli/options.h"
#include "tools/cli/progress.h"
#include "tools/cli/run_text.h"
#include "tools/report/formats.h"
#include "tools/report/summary.h"

typedef struct runner {
  const karat_run_config *config;
  karat_run_record record;
  int64_t case_count;
  karat_progress *progress;
  GError **error;
} runner;

// Rounded down, so that only all of them are 100%.
static double percentage(int64_t part, int64_t whole) {
  const int64_t thousandths = 1000 * part / whole;
  return (double)thousandths / 10;
}

static void start_port(void *context, const karat_port_totals *totals,
                       const karat_port_info *port) {
  runner *work = context;
  karat_print_port(totals, port);
  work->progress = karat_progress_start(totals->name, work->case_count, work->config->fresh);
}

static void end_case(void *context, bool fell_short) {
  karat_progress_step(((runner *)context)->progress, fell_short);
}

static void end_cases(void *context) { karat_progress_end(((runner *)context)->progress); }

static void print_findings(void *context, const json_t *findings) {
  (void)context;
  karat_print_findings(findings);
}

static void end_port(void *context, const karat_port_totals *totals) {
  const runner *work = context;
  if (karat_tally_ran(&totals->total) > 0 || !*work->error) karat_print_totals(totals);
  if (totals->ranked > 0)
    printf("  within %g s it reached %u of the %u cases that it has a kernel for (%.1f%%)\n",
           work->config->within, totals->reached, totals->ranked,
           percentage(totals->reached, totals->ranked));
}

static int conclude(const runner *work) {
  int64_t ran = 0, short_of_level = 0, waived = 0, not_run = 0, ranked = 0, reached = 0;
  const karat_port_totals *idle = NULL;
  const char *unjudged = NULL;
  for (guint i = 0; i < work->record.totals->len; i++) {
    const karat_port_totals *totals = work->record.totals->pdata[i];
    ran += karat_tally_ran(&totals->total);
    short_of_level += totals->total.short_of_level;
    ranked += totals->ranked;
    reached += totals->reached;
    waived += totals->total.grades[KARAT_GRADE_WAIVED];
    not_run += totals->total.unsupported[KARAT_WHY_NOT_RUN];
    if (totals->named && karat_computed_nothing(totals->operations, &totals->total)) idle = totals;
    if (!unjudged) unjudged = karat_mostly_unjudged(totals->operations);
  }
  if (!karat_formulas_have_answered(work->error)) return KARAT_EXIT_TROUBLE;
  if (unjudged && short_of_level == 0) {
    (void)KARAT_FAIL(work->error, KARAT_TOO_WIDE, unjudged);
    return KARAT_EXIT_TROUBLE;
  }
  if (ran == 0) {
    (void)KARAT_FAIL(work->error, KARAT_NO_CASE_RAN ": no port supports any of the chosen cases");
    return KARAT_EXIT_TROUBLE;
  }
  karat_print_table(work->record.totals);
  karat_print_idle_waivers(work->record.waivers);
  if (idle && short_of_level == 0) {
    (void)KARAT_FAIL(work->error, KARAT_NO_CASE_RAN " in which %s computed an element", idle->name);
    return KARAT_EXIT_TROUBLE;
  }
  if (short_of_level + not_run == 0) {
    printf("PASSED: all %" PRId64 " cases that ran", ran);
    if (waived) printf(", but for %" PRId64 " waived", waived);
    if (reached < ranked)
      printf("; --within reached %.1f%% of the cases", percentage(reached, ranked));
    printf("\n");
    return KARAT_EXIT_PASSED;
  }
  printf("FAILED: %" PRId64 " of the %" PRId64 " cases that ran", short_of_level, ran);
  if (not_run) printf("; %" PRId64 " more were not run, after timeouts (see --timeout)", not_run);
  printf("\n");
  return KARAT_EXIT_FELL_SHORT;
}

static json_t *globs_json(char **globs) {
  json_t *array = json_array();
  for (char **glob = globs; glob && *glob; glob++)
    json_array_append_new(array, karat_json_text(*glob));
  return array;
}

static GPtrArray *ids_of_all_shards(karat_choice choice) {
  choice.shards = 0;
  return karat_ids_of(&choice);
}

// Says which cases are chosen. False if there are none.
static bool choose_cases(runner *work) {
  const karat_run_config *config = work->config;
  json_t *head = work->record.head;
  json_object_set_new(head, "depth",
                      json_string(config->choice.depth == KARAT_FULL ? "full" : "quick"));
  json_object_set_new(head, "filters", globs_json(config->choice.filters));
  json_object_set_new(head, "excluded", globs_json(config->choice.excluded));
  json_object_set_new(head, "fail_fast", json_boolean(config->fail_fast));
  json_object_set_new(head, "guard_pages", json_boolean(!config->no_guard_pages));
  if (config->fresh > 0)
    json_object_set_new(
        head, "fresh",
        json_pack("{sf sI}", "seconds", config->fresh, "seed", (json_int_t)config->seed));
  if (config->within > 0) json_object_set_new(head, "within", json_real(config->within));
  g_auto(GStrv) calls = karat_texts_of_calls(config->choice.calls);
  if (calls[0]) json_object_set_new(head, "calls", globs_json(calls));
  if (config->has_level)
    json_object_set_new(head, "level", json_string(karat_level_name(config->level)));
  if (config->choice.shards)
    json_object_set_new(
        head, "shard",
        json_pack("{si si}", "index", config->choice.shard + 1, "count", config->choice.shards));
  g_autoptr(GPtrArray) ids =
      config->fresh == 0 && work->record.entries ? ids_of_all_shards(config->choice) : NULL;
  if (ids) json_object_set_new(head, "case_list", karat_case_list_of(ids));
  json_object_update_new(head, json_pack("{s[] s[]}", "ports", "findings"));
  if (config->fresh == 0) {
    work->case_count = karat_count_cases(&config->choice, ids, work->error);
    return work->case_count > 0;
  }
  if (!karat_fresh_can_match(config, work->error)) return false;
  printf("fresh cases for %g s a port, from --seed %" PRId64 "\n", config->fresh, config->seed);
  return true;
}

int karat_run(const karat_options *options, GError **error) {
  karat_run_config config = options->config;
  config.ports = options->arguments;
  g_auto(karat_report) report = {0};
  if (!karat_report_begin(&report, options->files, "run", error)) return KARAT_EXIT_TROUBLE;
  if (config.reproducers && g_mkdir_with_parents(config.reproducers, 0777) != 0) {
    (void)KARAT_FAIL(error, "cannot make %s: %s", config.reproducers, g_strerror(errno));
    return KARAT_EXIT_TROUBLE;
  }
  karat_defer_interrupts();
  g_autoptr(GPtrArray) totals = g_ptr_array_new_with_free_func(karat_port_totals_free);
  g_autoptr(GArray) waivers = karat_waivers_read(config.waivers, error);
  runner work = {
      &config,
      {report.head, karat_report_is_wanted(&report) ? report.entries : NULL, totals, waivers},
      .error = error};
  const karat_run_observer observer = {&work,     start_port,     end_case,
                                       end_cases, print_findings, end_port};
  const bool finished =
      waivers && choose_cases(&work) && karat_run_suite(&config, &observer, &work.record, error);
  const int status = finished ? conclude(&work) : KARAT_EXIT_TROUBLE;
  if (waivers && (config.waivers || waivers->len > 0))
    json_object_set_new(report.head, "waivers", karat_waivers_json(waivers));
  return karat_report_finish(&report, status, error);
}
