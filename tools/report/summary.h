// What a report's cases add up to.
#ifndef KARAT_TOOLS_REPORT_SUMMARY_H_
#define KARAT_TOOLS_REPORT_SUMMARY_H_

#include "tools/report/report.h"

// One port's cases. Those of `karat check` have the port "".
typedef struct karat_summary {
  karat_tally total, by_family[KARAT_FAMILY_USER + 1];
  int64_t ran[KARAT_MAX_OPS];
  GHashTable *rules;  // From a rule's id to the number of cases that name it and ran.
  GPtrArray *ids;     // Of all of them, in no order.
} karat_summary;

karat_summary karat_summarise(const karat_report *report, const char *port);
void karat_summary_clear(karat_summary *summary);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(karat_summary, karat_summary_clear)

// `case_list` for these ids, which it sorts.
json_t *karat_case_list_of(GPtrArray *ids);

// The digest that ties each verdict to the spec, the cases and the ports.
char *karat_seal_of(const karat_report *report);

// From `complete`, or from what a report without that field has.
bool karat_report_is_complete(const karat_report *report);
const char *karat_why_incomplete(const karat_report *report);

// Whether it passed, and is incomplete only because --within asked for that.
bool karat_report_ran_out_of_time(const karat_report *report);

#endif  // KARAT_TOOLS_REPORT_SUMMARY_H_
