// Where the outcomes of one port's cases go: to its counts, its findings and the report.
#ifndef KARAT_CONFORMANCE_RUN_RECORDER_H_
#define KARAT_CONFORMANCE_RUN_RECORDER_H_

#include "conformance/run/entries.h"
#include "conformance/run/port_totals.h"
#include "conformance/run/waivers.h"

typedef struct karat_recorder {
  karat_port_totals *totals;
  GArray *entries;  // Of karat_entry, or NULL if no report is wanted.
  karat_port_results *results;
  GArray *open;             // The failures that a waiver may yet cover, by their tickets.
  GHashTable *wrong_parts;  // For each waiver that has been used: a bit for each such operation.
} karat_recorder;

karat_recorder karat_recorder_new(karat_port_totals *totals, GArray *entries);
void karat_recorder_clear(karat_recorder *recorder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(karat_recorder, karat_recorder_clear)

// `place` is the case's in the report. Returns whether it falls short, whatever its cause may be.
bool karat_recorder_add(karat_recorder *recorder, karat_judged_case *judged,
                        const karat_cover *cover, karat_level level, int64_t place);

// For karat_inquiry: waives a suspect's failures, if a waiver that is open to them names its rule.
bool karat_recorder_waive(const karat_suspect *suspect, void *recorder);

#endif  // KARAT_CONFORMANCE_RUN_RECORDER_H_
