// karat run.
#include <stdio.h>
#include <string.h>

#include "conformance/driver/explain.h"
#include "conformance/driver/text.h"
#include "tools/cli/options.h"
#include "tools/cli/progress.h"
#include "tools/cli/report.h"
#include "tools/cli/standing.h"

typedef struct runner {
  const karat_options *options;
  karat_report *report;
  GPtrArray *standings;
  int64_t case_count;
  GError **error;

  // For the port at hand.
  karat_session *session;
  karat_standing *standing;
  const char *command;
  GHashTable *findings;
  karat_progress progress;
} runner;

static void report_case(const runner *work, const karat_case *tested, const karat_outcome *outcome,
                        karat_level level) {
  json_t *entry =
      karat_report_entry(tested->id, karat_ops[tested->call.op].name, &outcome->verdict, level);
  json_object_set_new(entry, "port", karat_json_text(work->standing->name));
  if (outcome->kernel) json_object_set_new(entry, "rules", json_string(tested->rules));
  if (outcome->placement) json_object_set_new(entry, "memory", json_string(outcome->placement));
  if (outcome->printed) json_object_set_new(entry, "printed", karat_json_text(outcome->printed));
  if (outcome->paths->len > 0) json_object_set_new(entry, "paths", json_array());
  for (guint i = 0; i < outcome->paths->len; i++)
    json_array_append_new(json_object_get(entry, "paths"),
                          karat_json_text(outcome->paths->pdata[i]));
  karat_report_add(work->report, entry);
}

static bool run_case(const karat_case *tested, void *context) {
  runner *work = context;
  g_auto(karat_outcome) outcome = {0};
  if (!karat_session_try(work->session, tested, &outcome, work->error)) return false;
  const karat_level level =
      work->options->has_level || !outcome.kernel ? work->options->level : outcome.kernel->level;
  karat_standing_add(work->standing, tested, &outcome, level);
  if (work->report->path) report_case(work, tested, &outcome, level);

  if (karat_falls_short(outcome.verdict.grade, level) &&
      karat_findings_admit(work->findings, tested->call.op, &outcome.verdict)) {
    g_autoptr(GString) text = g_string_new(NULL);
    karat_explain_outcome(text, tested, work->standing->name, &outcome, work->command);
    karat_progress_hide(&work->progress);
    printf("\n%s", text->str);
    (void)fflush(stdout);
  }
  karat_progress_step(&work->progress);
  return true;
}

// The command line that runs this port as it is run now, but for the choice of cases.
static char *command_for(const karat_options *options, const char *port) {
  GString *command = g_string_new("karat run");
  g_autofree char *path = port && port[0] == '-' ? g_strconcat("./", port, NULL) : NULL;
  if (port) karat_append_word(command, path ? path : port);
  const char *const settings[][2] = {{"--worker", options->worker},
                                     {"--launcher", options->launcher}};
  for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
    if (!settings[i][1]) continue;
    karat_append_word(command, settings[i][0]);
    karat_append_word(command, settings[i][1]);
  }
  if (options->has_level)
    g_string_append_printf(command, " --level %s", karat_level_name(options->level));
  return g_string_free(command, false);
}

static gboolean has_name(const void *standing, const void *name) {
  return strcmp(((const karat_standing *)standing)->name, name) == 0;
}

// Two builds of one port may be compared in a run, and must be told apart.
static karat_standing *add_standing(runner *work, const char *name) {
  g_autofree char *unique = g_strdup(name);
  for (int number = 2; g_ptr_array_find_with_equal_func(work->standings, unique, has_name, NULL);
       number++) {
    g_free(unique);
    unique = g_strdup_printf("%s#%d", name, number);
  }
  karat_standing *standing = karat_standing_new(unique);
  g_ptr_array_add(work->standings, standing);
  return standing;
}

static bool is_among(char **names, const char *name) {
  return names && name && g_strv_contains((const char *const *)names, name);
}

static bool run_session(runner *work, karat_session *session, const char *port) {
  const karat_port_info *info = karat_session_port(session);
  g_autofree char *command = command_for(work->options, port);
  g_autoptr(GHashTable) findings = karat_findings_new();
  work->session = session;
  work->standing = add_standing(work, info->name);
  work->command = command;
  work->findings = findings;
  g_autofree char *label = karat_printable(work->standing->name);
  work->progress = (karat_progress){.label = label, .total = work->case_count};

  karat_print_port(work->standing, info);
  const bool whole = karat_walk_cases(&work->options->choice, run_case, work);
  karat_progress_hide(&work->progress);
  json_array_append_new(json_object_get(work->report->head, "ports"),
                        karat_standing_json(work->standing, info));
  if (!whole) return false;
  if (g_hash_table_size(findings) > 0) printf("\n");
  karat_findings_print_rest(findings);
  karat_print_standing(work->standing);
  return karat_tally_ran(&work->standing->total) > 0 || !is_among(work->options->required, port) ||
         KARAT_FAIL(work->error, "it is required, and supports none of the chosen cases");
}

// A port that the user named must run. Any other is skipped if this machine lacks what it needs.
static bool run_port(runner *work, const char *port, bool named) {
  const karat_target target = {port, work->options->worker, work->options->launcher};
  g_autoptr(karat_session) session =
      karat_session_open(&target, work->options->timeout, work->error);
  if (session && run_session(work, session, port)) return true;
  if (session || named || !g_error_matches(*work->error, KARAT_ERROR, KARAT_ERROR_UNAVAILABLE)) {
    g_prefix_error(work->error, "%s: ", port ? port : work->options->worker);
    return false;
  }
  karat_standing *standing = add_standing(work, port);
  standing->skipped = g_strdup((*work->error)->message);
  g_clear_error(work->error);
  karat_print_standing(standing);
  json_array_append_new(json_object_get(work->report->head, "ports"),
                        karat_standing_json(standing, NULL));
  return true;
}

static bool run_ports(runner *work) {
  const karat_options *options = work->options;
  const bool none_named = !options->arguments[0];
  if (none_named && options->worker && !options->required) return run_port(work, NULL, true);
  g_auto(GStrv) ports = none_named && !options->worker ? karat_builtin_ports(work->error)
                                                       : g_strdupv(options->arguments);
  if (!ports) return false;
  for (char **port = options->required; port && *port; port++) {
    if (!is_among(ports, *port) && !run_port(work, *port, true)) return false;
  }
  for (char **port = ports; *port; port++) {
    if (!run_port(work, *port, !none_named || is_among(options->required, *port))) return false;
  }
  return true;
}

static int conclude(const runner *work) {
  int64_t ran = 0, short_of_level = 0;
  for (guint i = 0; i < work->standings->len; i++) {
    const karat_standing *standing = work->standings->pdata[i];
    ran += karat_tally_ran(&standing->total);
    short_of_level += standing->total.short_of_level;
  }
  if (ran == 0) {
    (void)KARAT_FAIL(work->error, "no case ran: no port supports any of the chosen cases");
    return KARAT_EXIT_TROUBLE;
  }
  karat_print_table(work->standings);
  if (short_of_level == 0) {
    printf("PASSED: all %" PRId64 " cases that ran\n", ran);
    return KARAT_EXIT_PASSED;
  }
  printf("FAILED: %" PRId64 " of the %" PRId64 " cases that ran\n", short_of_level, ran);
  return KARAT_EXIT_FELL_SHORT;
}

int karat_run(const karat_options *options, GError **error) {
  g_auto(karat_report) report = {0};
  g_autoptr(GPtrArray) standings = g_ptr_array_new_with_free_func(karat_standing_free);
  if (!karat_report_begin(&report, options->json, "run", error)) return KARAT_EXIT_TROUBLE;
  json_object_set_new(report.head, "depth",
                      json_string(options->choice.depth == KARAT_FULL ? "full" : "quick"));
  json_t *filters = json_array();
  for (char **filter = options->choice.filters; filter && *filter; filter++)
    json_array_append_new(filters, karat_json_text(*filter));
  json_object_set_new(report.head, "filters", filters);
  json_object_set_new(report.head, "ports", json_array());

  runner work = {.options = options,
                 .report = &report,
                 .standings = standings,
                 .case_count = karat_count_cases(&options->choice, error),
                 .error = error};
  return karat_report_finish(
      &report, work.case_count > 0 && run_ports(&work) ? conclude(&work) : KARAT_EXIT_TROUBLE,
      error);
}
