// One port's way through the chosen cases, on one worker or on several.
#ifndef KARAT_TOOLS_CLI_PORT_RUN_H_
#define KARAT_TOOLS_CLI_PORT_RUN_H_

#include "tools/cli/options.h"
#include "tools/cli/progress.h"
#include "tools/cli/recorder.h"

typedef struct karat_port_run {
  const karat_options *options;
  karat_target target;
  karat_settings settings;
  GPtrArray *sessions;  // The caller opens the first. The rest are added, and left without workers.

  const GPtrArray *waivers;  // Those for this port.
  karat_recorder *recorder;
  karat_progress progress;
  bool stopped;                                // By --fail-fast, or by an error.
  int timeouts[KARAT_OP_COUNT], all_timeouts;  // That no waiver covers.
  bool given_up[KARAT_OP_COUNT];

  // For --within: the rank of each case that the port has a kernel for, and how many of them there
  // are and have been run.
  GArray *ranks;
  guint ranked, reached;
  gint64 deadline;
} karat_port_run;

// What has finished is kept even after an error.
bool karat_run_port(karat_port_run *run, GError **error);

#endif  // KARAT_TOOLS_CLI_PORT_RUN_H_
