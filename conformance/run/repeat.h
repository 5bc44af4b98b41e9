// Command lines that repeat a run.
#ifndef KARAT_CONFORMANCE_RUN_REPEAT_H_
#define KARAT_CONFORMANCE_RUN_REPEAT_H_

#include "conformance/run/config.h"

// Runs this port as it is run now, but for the choice of cases.
char *karat_port_command(const karat_run_config *config, const char *port);

// That command with the choice of cases.
char *karat_whole_command(const karat_run_config *config, const char *port_command);

#endif  // KARAT_CONFORMANCE_RUN_REPEAT_H_
