// Runs the suite on ports, diagnoses their failures and applies waivers. It prints nothing.
#ifndef KARAT_CONFORMANCE_RUN_RUN_H_
#define KARAT_CONFORMANCE_RUN_RUN_H_

#include "conformance/run/config.h"
#include "conformance/run/port_totals.h"

// What a run leaves, also after an error. The caller makes each part.
typedef struct karat_run_record {
  json_t *head;     // A report's, whose `ports`, `findings` and `complete` are set.
  GArray *entries;  // Gets a karat_entry for each case. If it is NULL, ports get no digest either.
  GPtrArray *totals;  // Gets a karat_port_totals for each port.
  GArray *waivers;    // Of karat_waiver. Each counts its cases, and a library's own are added.
} karat_run_record;

// Is told of each port as the run goes on, by one thread at a time. Any function may be NULL.
typedef struct karat_run_observer {
  void *context;
  void (*port_started)(void *context, const karat_port_totals *totals, const karat_port_info *port);
  void (*case_ended)(void *context, bool fell_short);
  void (*cases_ended)(void *context);
  void (*diagnosed)(void *context, const json_t *findings);
  void (*port_ended)(void *context, const karat_port_totals *totals);  // Also for a skipped one.
} karat_run_observer;

// False if the run could not be finished. Whether the ports passed is in their totals.
bool karat_run_suite(const karat_run_config *config, const karat_run_observer *observer,
                     karat_run_record *record, GError **error);

#endif  // KARAT_CONFORMANCE_RUN_RUN_H_
