// --call and --calls (docs/calls.md).
#ifndef KARAT_TOOLS_CLI_CALLS_H_
#define KARAT_TOOLS_CLI_CALLS_H_

#include "conformance/driver/error.h"

// An array of karat_call, each once, in the order given. Either list may be NULL. NULL on error.
GArray *karat_read_calls(char **texts, char **paths, GError **error);

// The shortest text of each. The array may be NULL.
char **karat_texts_of_calls(const GArray *calls);

#endif  // KARAT_TOOLS_CLI_CALLS_H_
