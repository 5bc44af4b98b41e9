// How much of each operation a port really computed, and what was left untested.
//
// This is a port's `operations` (docs/reports.md). It holds nothing but counts, so that those of
// shards add up.
#ifndef KARAT_TOOLS_REPORT_COVERAGE_H_
#define KARAT_TOOLS_REPORT_COVERAGE_H_

#include "conformance/cases/case.h"
#include "conformance/driver/outcome.h"
#include "tools/report/tally.h"

// `status` is the spec's for the case.
void karat_coverage_add(json_t *operations, const karat_case *tested, const karat_outcome *outcome,
                        karat_status status);

// Adds each count of `more`, at any depth.
void karat_add_counts(json_t *sums, json_t *more);

// Those that no case of any operation tested.
json_t *karat_untested_rules(json_t *operations);

// Whether a port has shown nothing, since it ran no case, or only those with nothing to compute.
// `operations` may be NULL.
bool karat_computed_nothing(json_t *operations, const karat_tally *total);

// Lines on what an entry of `ports` declined and left untested. They may quote the port.
char *karat_coverage_text(const json_t *port);
void karat_print_coverage(const json_t *port);

#endif  // KARAT_TOOLS_REPORT_COVERAGE_H_
