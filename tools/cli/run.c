// karat run.
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "conformance/diagnosis/reproducer.h"
#include "conformance/driver/interrupt.h"
#include "conformance/driver/kept_results.h"
#include "conformance/driver/text.h"
#include "tools/cli/calls.h"
#include "tools/cli/fresh.h"
#include "tools/cli/port_run.h"
#include "tools/cli/repeat.h"
#include "tools/cli/waivers.h"
#include "tools/report/coverage.h"
#include "tools/report/formats.h"
#include "tools/report/summary.h"

typedef struct runner {
  const karat_options *options;
  karat_report *report;
  GPtrArray *all_totals;
  GArray *waivers;
  int64_t case_count;
  int64_t ranked, reached;  // Of all the ports, with --within.
  GError **error;
} runner;

static gboolean has_name(const void *totals, const void *name) {
  return strcmp(((const karat_port_totals *)totals)->name, name) == 0;
}

// Two builds of one port may be compared in a run, and must be told apart.
static karat_port_totals *add_totals(runner *work, const char *name) {
  g_autofree char *unique = g_strdup(name);
  for (int number = 2; g_ptr_array_find_with_equal_func(work->all_totals, unique, has_name, NULL);
       number++) {
    g_free(unique);
    unique = g_strdup_printf("%s#%d", name, number);
  }
  karat_port_totals *totals = karat_port_totals_new(unique);
  g_ptr_array_add(work->all_totals, totals);
  return totals;
}

static bool is_among(char **names, const char *name) {
  return names && name && g_strv_contains((const char *const *)names, name);
}

static void write_reproducers(const runner *work, const karat_finding *finding,
                              const karat_target *target) {
  const size_t number = json_array_size(json_object_get(work->report->head, "findings"));
  const char *rule = karat_text_at(finding->json, "rule");
  g_autofree char *name =
      g_strdup_printf("%zu-%s", number,
                      rule[0] ? rule : karat_grade_names[finding->example->outcome.verdict.grade]);
  g_autofree char *stem = g_build_filename(work->options->reproducers, name, NULL);
  if (!*work->error)
    (void)karat_write_reproducers(finding, stem, !karat_target_is_python(target), work->error);
}

// After an error the port is left alone, and the findings rest on the cases that finished.
static void diagnose(const runner *work, const karat_port_run *run) {
  g_autofree char *command = karat_port_command(work->options, run->target.port);
  g_autofree char *whole_command = karat_whole_command(work->options, command);
  const karat_inquiry inquiry = {
      .port = run->recorder->totals->name,
      .session = *work->error || work->options->no_diagnosis ? NULL : run->sessions->pdata[0],
      .command = command,
      .whole_command = whole_command,
      .unmatched = work->options->no_diagnosis,
      .waive = karat_recorder_waive,
      .context = run->recorder};
  g_autoptr(GArray) findings = karat_findings_of(run->recorder->results, &inquiry);
  g_autoptr(json_t) own = json_array();
  for (guint i = 0; i < findings->len; i++) {
    const karat_finding *finding = &g_array_index(findings, karat_finding, i);
    json_array_append(own, finding->json);
    json_array_append(json_object_get(work->report->head, "findings"), finding->json);
    if (work->options->reproducers) write_reproducers(work, finding, &run->target);
  }
  karat_print_findings(own);
}

static void close_session(void *session) { karat_session_close(session); }

// A worker that is started again loads the file again.
static void check_digest(const runner *work, karat_port_totals *totals, karat_session *session) {
  g_autofree char *digest = totals->digest && !*work->error ? karat_session_digest(session) : NULL;
  if (!digest || strcmp(digest, totals->digest) == 0) return;
  g_clear_pointer(&totals->digest, g_free);
  (void)KARAT_FAIL(work->error, "its file changed while it was being tested");
}

// Rounded down, so that only all of them are 100%.
static double percentage(int64_t part, int64_t whole) {
  const int64_t thousandths = 1000 * part / whole;
  return (double)thousandths / 10;
}

// Takes the session over.
static bool run_session(runner *work, karat_session *session, karat_target target,
                        karat_settings settings, bool named) {
  const karat_port_info *info = karat_session_port(session);
  karat_port_totals *totals = add_totals(work, info->name);
  totals->named = named;
  g_autoptr(GPtrArray) sessions = g_ptr_array_new_with_free_func(close_session);
  g_auto(karat_recorder) recorder = karat_recorder_new(totals, work->report);
  g_autoptr(GPtrArray) waivers =
      karat_waivers_for(work->waivers, karat_target_adapter(&target), info->name);
  g_autofree char *label = karat_printable(totals->name);
  g_ptr_array_add(sessions, session);
  karat_port_run run = {work->options,
                        target,
                        settings,
                        sessions,
                        waivers,
                        &recorder,
                        .progress = {.label = label, .total = work->case_count}};

  karat_print_port(totals, info);
  if (karat_report_is_wanted(work->report)) totals->digest = karat_session_digest(session);
  (void)karat_run_port(&run, work->error);
  check_digest(work, totals, session);
  const bool timed = work->options->within > 0;
  work->ranked += run.ranked;
  work->reached += timed ? run.reached : 0;
  if (run.stopped || run.reached < run.ranked || totals->total.unsupported[KARAT_WHY_NOT_RUN] > 0)
    json_object_set_new(work->report->head, "complete", json_false());
  for (guint i = 0; i < sessions->len; i++)
    totals->drops += karat_session_drops(sessions->pdata[i]);
  diagnose(work, &run);
  json_t *port = karat_port_totals_json(totals, info);
  if (timed) json_object_set_new(port, "not_reached", json_integer(run.ranked - run.reached));
  json_array_append_new(json_object_get(work->report->head, "ports"), port);
  if (karat_tally_ran(&totals->total) > 0 || !*work->error) karat_print_totals(totals);
  if (timed && run.ranked > 0)
    printf("  within %g s it reached %u of the %u cases that it has a kernel for (%.1f%%)\n",
           work->options->within, run.reached, run.ranked, percentage(run.reached, run.ranked));
  return !*work->error &&
         (karat_tally_ran(&totals->total) > 0 || !is_among(work->options->required, target.port) ||
          KARAT_FAIL(work->error, "it is required, and supports none of the chosen cases"));
}

// A port that the user named must run. Any other is skipped if this machine lacks what it needs.
static bool run_port(runner *work, const char *port, bool named) {
  const karat_target target = {port, work->options->worker, work->options->launcher};
  const karat_adapter *adapter = karat_target_adapter(&target);
  if (adapter && !karat_waivers_add_adapter(work->waivers, adapter, work->error)) return false;
  g_auto(GStrv) thorough = karat_thorough_patterns(work->waivers);
  const karat_settings settings = {work->options->timeout, work->options->no_guard_pages,
                                   work->options->memory * 1e9, thorough};
  karat_session *session = karat_session_open(&target, settings, work->error);
  if (session && run_session(work, session, target, settings, named)) return true;
  if (session || named || !g_error_matches(*work->error, KARAT_ERROR, KARAT_ERROR_UNAVAILABLE)) {
    g_prefix_error(work->error, "%s: ", port ? port : work->options->worker);
    return false;
  }
  karat_port_totals *totals = add_totals(work, port);
  totals->skipped = g_strdup((*work->error)->message);
  g_clear_error(work->error);
  karat_print_totals(totals);
  json_array_append_new(json_object_get(work->report->head, "ports"),
                        karat_port_totals_json(totals, NULL));
  return true;
}

static bool run_ports(runner *work) {
  const karat_options *options = work->options;
  const bool none_named = !options->arguments[0];
  if (none_named && options->worker && !options->required) return run_port(work, NULL, true);
  g_auto(GStrv) ports = none_named && !options->worker ? karat_builtin_ports(work->error)
                                                       : g_strdupv(options->arguments);
  if (!ports) return false;
  if (g_strv_length(ports) + (options->required ? g_strv_length(options->required) : 0) > 1)
    karat_keep_results();
  for (char **port = options->required; port && *port; port++) {
    if (!is_among(ports, *port) && !run_port(work, *port, true)) return false;
  }
  for (char **port = ports; *port; port++) {
    if (!run_port(work, *port, !none_named || is_among(options->required, *port))) return false;
  }
  return true;
}

static int conclude(const runner *work) {
  int64_t ran = 0, short_of_level = 0, waived = 0, not_run = 0;
  const karat_port_totals *idle = NULL;
  for (guint i = 0; i < work->all_totals->len; i++) {
    const karat_port_totals *totals = work->all_totals->pdata[i];
    ran += karat_tally_ran(&totals->total);
    short_of_level += totals->total.short_of_level;
    waived += totals->total.grades[KARAT_GRADE_WAIVED];
    not_run += totals->total.unsupported[KARAT_WHY_NOT_RUN];
    if (totals->named && karat_computed_nothing(totals->operations, &totals->total)) idle = totals;
  }
  if (ran == 0) {
    (void)KARAT_FAIL(work->error, KARAT_NO_CASE_RAN ": no port supports any of the chosen cases");
    return KARAT_EXIT_TROUBLE;
  }
  karat_print_table(work->all_totals);
  karat_print_idle_waivers(work->waivers);
  if (idle && short_of_level == 0) {
    (void)KARAT_FAIL(work->error, KARAT_NO_CASE_RAN " in which %s computed an element", idle->name);
    return KARAT_EXIT_TROUBLE;
  }
  if (short_of_level + not_run == 0) {
    printf("PASSED: all %" PRId64 " cases that ran", ran);
    if (waived) printf(", but for %" PRId64 " waived", waived);
    if (work->reached < work->ranked)
      printf("; --within reached %.1f%% of the cases", percentage(work->reached, work->ranked));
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

// That of all the shards.
static json_t *case_list_of(karat_choice choice) {
  choice.shards = 0;
  g_autoptr(GPtrArray) ids = karat_ids_of(&choice);
  return karat_case_list_of(ids);
}

// Says which cases are chosen. False if there are none.
static bool choose_cases(runner *work) {
  const karat_options *options = work->options;
  json_t *head = work->report->head;
  json_object_set_new(head, "depth",
                      json_string(options->choice.depth == KARAT_FULL ? "full" : "quick"));
  json_object_set_new(head, "filters", globs_json(options->choice.filters));
  json_object_set_new(head, "excluded", globs_json(options->choice.excluded));
  json_object_set_new(head, "fail_fast", json_boolean(options->fail_fast));
  json_object_set_new(head, "guard_pages", json_boolean(!options->no_guard_pages));
  if (options->fresh > 0)
    json_object_set_new(
        head, "fresh",
        json_pack("{sf sI}", "seconds", options->fresh, "seed", (json_int_t)options->seed));
  if (options->within > 0) json_object_set_new(head, "within", json_real(options->within));
  g_auto(GStrv) calls = karat_texts_of_calls(options->choice.calls);
  if (calls[0]) json_object_set_new(head, "calls", globs_json(calls));
  if (options->has_level)
    json_object_set_new(head, "level", json_string(karat_level_name(options->level)));
  if (options->choice.shards)
    json_object_set_new(
        head, "shard",
        json_pack("{si si}", "index", options->choice.shard + 1, "count", options->choice.shards));
  if (options->fresh == 0 && karat_report_is_wanted(work->report))
    json_object_set_new(head, "case_list", case_list_of(options->choice));
  json_object_update_new(head, json_pack("{s[] s[]}", "ports", "findings"));
  if (options->fresh == 0) {
    work->case_count = karat_count_cases(&options->choice, work->error);
    return work->case_count > 0;
  }
  if (!karat_fresh_can_match(options, work->error)) return false;
  printf("fresh cases for %g s a port, from --seed %" PRId64 "\n", options->fresh, options->seed);
  return true;
}

int karat_run(const karat_options *options, GError **error) {
  g_auto(karat_report) report = {0};
  g_autoptr(GPtrArray) all_totals = g_ptr_array_new_with_free_func(karat_port_totals_free);
  if (!karat_report_begin(&report, options->files, "run", error)) return KARAT_EXIT_TROUBLE;
  if (options->reproducers && g_mkdir_with_parents(options->reproducers, 0777) != 0) {
    (void)KARAT_FAIL(error, "cannot make %s: %s", options->reproducers, g_strerror(errno));
    return KARAT_EXIT_TROUBLE;
  }
  karat_defer_interrupts();
  g_autoptr(GArray) waivers = karat_waivers_read(options->waivers, error);
  runner work = {.options = options,
                 .report = &report,
                 .all_totals = all_totals,
                 .waivers = waivers,
                 .error = error};
  const int status =
      waivers && choose_cases(&work) && run_ports(&work) ? conclude(&work) : KARAT_EXIT_TROUBLE;
  if (waivers && (options->waivers || waivers->len > 0))
    json_object_set_new(report.head, "waivers", karat_waivers_json(waivers));
  return karat_report_finish(&report, status, error);
}
