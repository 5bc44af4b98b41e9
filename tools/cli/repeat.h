// Command lines that repeat a run.
#ifndef KARAT_TOOLS_CLI_REPEAT_H_
#define KARAT_TOOLS_CLI_REPEAT_H_

#include "tools/cli/options.h"

// Runs this port as it is run now, but for the choice of cases.
char *karat_port_command(const karat_options *options, const char *port);

// That command with the choice of cases.
char *karat_whole_command(const karat_options *options, const char *port_command);

#endif  // KARAT_TOOLS_CLI_REPEAT_H_
