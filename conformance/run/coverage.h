// How much of each operation a port really computed, and what was left untested.
//
// This is a port's `operations` (docs/formats.md). It holds nothing but counts, so that those of
// shards add up.
#ifndef KARAT_CONFORMANCE_RUN_COVERAGE_H_
#define KARAT_CONFORMANCE_RUN_COVERAGE_H_

#include "conformance/cases/case.h"
#include "conformance/driver/outcome.h"
#include "conformance/run/tally.h"

// `status` is the spec's for the case.
void karat_coverage_add(json_t *operations, const karat_case *tested, const karat_outcome *outcome,
                        karat_status status);

// Adds each count of `more`, at any depth.
void karat_add_counts(json_t *sums, json_t *more);

// Each rule, with the number of cases of any operation that tested it.
json_t *karat_all_rules_of(json_t *operations);

// The rules that have a count of 0, but for those that `except` has so too. That may be NULL.
json_t *karat_untested_of(json_t *rules, const json_t *except);

// The rules that no case of any operation tested.
json_t *karat_untested_rules(json_t *operations);

// Whether a port has shown nothing, since it ran no case, or only those with nothing to compute.
// `operations` may be NULL.
bool karat_computed_nothing(json_t *operations, const karat_tally *total);

// One of the user's operations whose bound meant nothing in most of the cases, or NULL.
const char *karat_mostly_unjudged(json_t *operations);
#define KARAT_TOO_WIDE \
  "the bound of %s is too wide to mean anything in most cases, which is no pass"

#endif  // KARAT_CONFORMANCE_RUN_COVERAGE_H_
