// How one port did in a run.
#ifndef KARAT_CONFORMANCE_RUN_PORT_TOTALS_H_
#define KARAT_CONFORMANCE_RUN_PORT_TOTALS_H_

#include "conformance/diagnosis/judged_case.h"
#include "conformance/driver/session.h"
#include "conformance/run/tally.h"

typedef struct karat_port_totals {
  char *name;     // Unique in the run.
  char *skipped;  // Why the port could not run, or NULL.
  char *digest;   // Of its file, or NULL.
  bool named;     // By the user, and not run only for being built in.
  int drops;      // See karat_session_drops().
  // With a limit on time: the cases that it has a kernel for, and those of them that were run.
  guint ranked, reached;
  karat_tally total, by_family[KARAT_FAMILY_USER + 1];
  json_t *operations;  // See conformance/run/coverage.h.
} karat_port_totals;

karat_port_totals *karat_port_totals_new(const char *name);
void karat_port_totals_free(void *totals);

void karat_port_totals_add(karat_port_totals *totals, const karat_judged_case *judged,
                           karat_level level);

// Counts as waived a case that has been added with this grade.
void karat_port_totals_waive(karat_port_totals *totals, karat_op op, karat_grade grade);

// `port` is NULL if it was skipped.
json_t *karat_port_totals_json(const karat_port_totals *totals, const karat_port_info *port);

#endif  // KARAT_CONFORMANCE_RUN_PORT_TOTALS_H_
