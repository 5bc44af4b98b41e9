// karat report.
#include <stdio.h>

#include "conformance/base/text.h"
#include "conformance/run/coverage.h"
#include "tools/cli/options.h"
#include "tools/report/formats.h"
#include "tools/report/stored.h"
#include "tools/report/summary.h"

static void clear_report(void *report) { karat_report_clear(report); }

// An array of karat_report. NULL on error.
static GArray *read_reports(const karat_options *options, guint least, guint most,
                            const char *usage, GError **error) {
  const guint count = g_strv_length(options->arguments);
  g_autoptr(GArray) reports = g_array_new(false, true, sizeof(karat_report));
  g_array_set_clear_func(reports, clear_report);
  g_array_set_size(reports, count);
  bool read = (count >= least && count <= most) || KARAT_FAIL(error, "%s", usage);
  for (guint i = 0; read && i < count; i++)
    read =
        karat_report_read(&g_array_index(reports, karat_report, i), options->arguments[i], error);
  return read ? g_steal_pointer(&reports) : NULL;
}

static void print_report(const karat_report *report) {
  const json_t *ports = json_object_get(report->head, "ports");
  karat_print_findings(json_object_get(report->head, "findings"));
  for (size_t i = 0; i < (ports ? json_array_size(ports) : 1); i++) {
    const json_t *port = json_array_get(ports, i);
    g_auto(karat_summary) summary = karat_summarise(report, karat_text_at(port, "name"));
    g_autofree char *counts = karat_tally_text(&summary.total);
    karat_print_line("%s: %s", port ? karat_text_at(port, "name") : "files",
                     json_object_get(port, "skipped") ? "skipped" : counts);
    karat_print_coverage(port);
  }
  printf("%s\n", !karat_report_is_complete(report)                       ? "INCOMPLETE"
                 : json_is_true(json_object_get(report->head, "passed")) ? "PASSED"
                                                                         : "FAILED");
}

static bool are_intact(const GArray *reports, char **paths, GError **error) {
  for (guint i = 0; i < reports->len; i++) {
    if (!karat_report_is_intact(&g_array_index(reports, karat_report, i)))
      return KARAT_FAIL(error, "%s has been changed since it was written", paths[i]);
  }
  return true;
}

int karat_show_report(const karat_options *options, GError **error) {
  g_autoptr(GArray) reports =
      read_reports(options, 1, 1, "report show takes one JSON report", error);
  if (!reports || !are_intact(reports, options->arguments, error) ||
      !karat_can_write_report(options->files, error))
    return KARAT_EXIT_TROUBLE;
  karat_report *report = (karat_report *)reports->data;
  report->files = options->files;
  print_report(report);
  return karat_report_write(report, error) ? KARAT_EXIT_PASSED : KARAT_EXIT_TROUBLE;
}

int karat_merge_reports(const karat_options *options, GError **error) {
  g_auto(karat_report) merged = {0};
  if (!karat_report_begin(&merged, options->files, "run", error)) return KARAT_EXIT_TROUBLE;
  g_autoptr(GArray) parts =
      read_reports(options, karat_report_is_wanted(&merged) ? 1 : G_MAXUINT, G_MAXUINT,
                   "report merge takes JSON reports, and --json, --junit or --html", error);
  const int status =
      parts ? karat_report_merge(&merged, (karat_report *)parts->data, options->arguments, error)
            : KARAT_EXIT_TROUBLE;
  if (!*error) print_report(&merged);
  return status;
}

int karat_compare_reports(const karat_options *options, GError **error) {
  g_autoptr(GArray) reports =
      read_reports(options, 2, 2, "report compare takes two JSON reports, the older first", error);
  if (!reports || !are_intact(reports, options->arguments, error)) return KARAT_EXIT_TROUBLE;
  const karat_report *both = (karat_report *)reports->data;
  return karat_report_compare(&both[0], &both[1], error);
}

int karat_verify_report(const karat_options *options, GError **error) {
  g_autoptr(GArray) reports =
      read_reports(options, 1, 1, "report verify takes one JSON report", error);
  if (!reports || karat_count_cases(&options->config.choice, NULL, error) == 0)
    return KARAT_EXIT_TROUBLE;
  return karat_report_verify((karat_report *)reports->data, &options->config.choice,
                             options->libraries, error);
}
