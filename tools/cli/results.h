// Where the outcomes of one port's cases go: to its counts, its findings and the report.
#ifndef KARAT_TOOLS_CLI_RESULTS_H_
#define KARAT_TOOLS_CLI_RESULTS_H_

#include "tools/cli/standing.h"
#include "tools/cli/waivers.h"
#include "tools/report/report.h"

typedef struct karat_results {
  karat_standing *standing;
  karat_report *report;
  karat_ledger *ledger;
  GArray *open;             // The failures that a waiver may yet cover, by their tickets.
  GHashTable *wrong_parts;  // For each waiver that has been used: a bit for each such operation.
} karat_results;

karat_results karat_results_new(karat_standing *standing, karat_report *report);
void karat_results_clear(karat_results *results);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(karat_results, karat_results_clear)

// `place` is the case's in the report. Returns whether it falls short, whatever its cause may be.
bool karat_results_add(karat_results *results, karat_specimen *judged, const karat_cover *cover,
                       karat_level level, int64_t place);

// For karat_inquiry: waives a suspect's failures, if a waiver that is open to them names its rule.
bool karat_results_waive(const karat_suspect *suspect, void *results);

#endif  // KARAT_TOOLS_CLI_RESULTS_H_
