// A report in memory, and as JSON (docs/reports.md).
#ifndef KARAT_TOOLS_REPORT_REPORT_H_
#define KARAT_TOOLS_REPORT_REPORT_H_

#include "tools/report/files.h"
#include "tools/report/tally.h"

#define KARAT_VERSION "1.0.0"
#define KARAT_REPORT_FORMAT 1

// How the error of a run begins if it had nothing to do. tools/bazel_test.sh knows this too.
#define KARAT_NO_CASE_RAN "no case ran"

enum { KARAT_EXIT_PASSED, KARAT_EXIT_FELL_SHORT, KARAT_EXIT_TROUBLE };

// One of `cases`. The constant strings are interned, and empty where it has no such field.
typedef struct karat_entry {
  int64_t order;  // They are written by this.
  char *id;
  const char *port, *op, *rules;
  karat_grade grade;
  karat_why why;  // KARAT_WHY_COUNT if it has none.
  bool fell_short;
  char *text;  // All of it as JSON, which takes a tenth of the memory of a json_t.
} karat_entry;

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

// The fields that a verdict gives, to which the caller may add. `op` is NULL if it is unknown.
json_t *karat_report_entry(const char *id, const char *op, const karat_verdict *verdict,
                           karat_level level);

// Takes the fields over. The grade is KARAT_GRADE_COUNT if there is no such status.
karat_entry karat_entry_of(json_t *fields, int64_t order);
void karat_entry_replace(karat_entry *entry, json_t *fields);
void karat_report_add(karat_report *report, json_t *fields);

// Writes the files as the report stands.
bool karat_report_write(const karat_report *report, GError **error);

// Completes it and writes the files. Returns the exit status: the one given, unless that fails. An
// error that is already set goes into the report, and stays. After an error, a report without any
// result replaces no file.
int karat_report_finish(karat_report *report, int status, GError **error);

// A field that is a string, or else "".
const char *karat_text_at(const json_t *object, const char *key);

// A field that is an integer, or else 0.
json_int_t karat_number_at(const json_t *object, const char *key);

#endif  // KARAT_TOOLS_REPORT_REPORT_H_
