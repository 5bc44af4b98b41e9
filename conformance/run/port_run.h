// One port's way through the chosen cases, on one worker or on several.
#ifndef KARAT_CONFORMANCE_RUN_PORT_RUN_H_
#define KARAT_CONFORMANCE_RUN_PORT_RUN_H_

#include "conformance/run/recorder.h"
#include "conformance/run/run.h"

typedef struct karat_port_run {
  const karat_run_config *config;
  const karat_run_observer *observer;
  karat_target target;
  karat_settings settings;
  GPtrArray *sessions;  // The caller opens the first. The rest are added, and left without workers.

  const GPtrArray *waivers;  // Those for this port.
  karat_recorder *recorder;
  bool stopped;                               // By --fail-fast, or by an error.
  int timeouts[KARAT_MAX_OPS], all_timeouts;  // That no waiver covers.
  bool given_up[KARAT_MAX_OPS];

  GArray *ranks;  // For --within: see ranking.h.
  gint64 deadline;
} karat_port_run;

// What has finished is kept even after an error.
bool karat_run_port(karat_port_run *run, GError **error);

#endif  // KARAT_CONFORMANCE_RUN_PORT_RUN_H_
