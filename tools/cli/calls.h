// --call and --calls (docs/command.md).
#ifndef KARAT_TOOLS_CLI_CALLS_H_
#define KARAT_TOOLS_CLI_CALLS_H_

#include "conformance/base/error.h"

// An array of karat_call, each once, in the order given. Either list may be NULL. NULL on error.
GArray *karat_read_calls(char **texts, char **paths, GError **error);

#endif  // KARAT_TOOLS_CLI_CALLS_H_
