// A report in memory, and as JSON (docs/formats.md).
#ifndef KARAT_TOOLS_REPORT_REPORT_H_
#define KARAT_TOOLS_REPORT_REPORT_H_

#include "conformance/base/files.h"
#include "conformance/run/entries.h"
#include "conformance/run/tally.h"

#define KARAT_VERSION "1.0.0"
#define KARAT_REPORT_FORMAT 1

// How the error of a run begins if it had nothing to do. tools/bazel_test.sh knows this too.
#define KARAT_NO_CASE_RAN "no case ran"

enum { KARAT_EXIT_PASSED, KARAT_EXIT_FELL_SHORT, KARAT_EXIT_TROUBLE };

// Each may be NULL.
typedef struct karat_report_files {
  char *json, *junit, *html;
} karat_report_files;

typedef struct karat_report {
  karat_report_files files;
  json_t *head;       // All but the cases.
  GArray *entries;    // Of karat_entry.
  const char *array;  // Their name.
} karat_report;

// Whether each file can be written, and holds nothing but an earlier report of its kind.
bool karat_can_write_report(karat_report_files files, GError **error);

// Asks that first. Clear the report afterwards in either case.
bool karat_report_begin(karat_report *report, karat_report_files files, const char *command,
                        GError **error);
void karat_report_clear(karat_report *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(karat_report, karat_report_clear)

static inline bool karat_report_is_wanted(const karat_report *report) {
  return report->files.json || report->files.junit || report->files.html;
}

void karat_report_add(karat_report *report, json_t *fields);

// Writes the files as the report stands.
bool karat_report_write(const karat_report *report, GError **error);

// Completes it and writes the files. Returns the exit status: the one given, unless that fails. An
// error that is already set goes into the report, and stays. After an error, a report without any
// result replaces no file.
int karat_report_finish(karat_report *report, int status, GError **error);

#endif  // KARAT_TOOLS_REPORT_REPORT_H_
