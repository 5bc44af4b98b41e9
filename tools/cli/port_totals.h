// How one port did in a run, and the ways to show that.
#ifndef KARAT_TOOLS_CLI_PORT_TOTALS_H_
#define KARAT_TOOLS_CLI_PORT_TOTALS_H_

#include "conformance/diagnosis/judged_case.h"
#include "conformance/driver/session.h"
#include "tools/report/tally.h"

typedef struct karat_port_totals {
  char *name;     // Unique in the run.
  char *skipped;  // Why the port could not run, or NULL.
  char *digest;   // Of its file, or NULL.
  bool named;     // By the user, and not run only for being built in.
  int drops;      // See karat_session_drops().
  karat_tally total, by_family[KARAT_FAMILY_COUNT];
  json_t *operations;  // See tools/report/coverage.h.
} karat_port_totals;

karat_port_totals *karat_port_totals_new(const char *name);
void karat_port_totals_free(void *totals);

void karat_port_totals_add(karat_port_totals *totals, const karat_judged_case *judged,
                           karat_level level);

// Counts as waived a case that has been added with this grade.
void karat_port_totals_waive(karat_port_totals *totals, karat_op op, karat_grade grade);

// The port's device and declarations, before it runs; and its counts and what was not tested,
// after.
void karat_print_port(const karat_port_totals *totals, const karat_port_info *port);
void karat_print_totals(const karat_port_totals *totals);

// `port` is NULL if it was skipped.
json_t *karat_port_totals_json(const karat_port_totals *totals, const karat_port_info *port);

// Ports by family.
void karat_print_table(const GPtrArray *all_totals);

#endif  // KARAT_TOOLS_CLI_PORT_TOTALS_H_
