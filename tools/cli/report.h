// The JSON report (docs/reports.md).
#ifndef KARAT_TOOLS_CLI_REPORT_H_
#define KARAT_TOOLS_CLI_REPORT_H_

#include "conformance/driver/safetensors.h"
#include "conformance/judge/judge.h"

typedef struct karat_report {
  const char *path;  // NULL if none is wanted.
  json_t *head;      // All but the cases.
  GString *cases;    // As text, which takes a tenth of the memory.
} karat_report;

// Fails now if the file could not be written later. Clear the report afterwards in either case.
bool karat_report_begin(karat_report *report, const char *path, const char *command,
                        GError **error);
void karat_report_clear(karat_report *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(karat_report, karat_report_clear)

// A JSON string from any bytes.
json_t *karat_json_text(const char *text);

// An entry of `cases`, to which the caller may add. `op` is NULL if it is unknown.
json_t *karat_report_entry(const char *id, const char *op, const karat_verdict *verdict,
                           karat_level level);

// Takes the entry over.
void karat_report_add(karat_report *report, json_t *entry);

// Writes the file, and returns the exit status: the one given, unless that fails. An error that is
// already set goes into the report, and stays.
int karat_report_finish(karat_report *report, int status, GError **error);

#endif  // KARAT_TOOLS_CLI_REPORT_H_
