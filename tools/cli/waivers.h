// Known failures, which do not fail a run (docs/waivers.md).
#ifndef KARAT_TOOLS_CLI_WAIVERS_H_
#define KARAT_TOOLS_CLI_WAIVERS_H_

#include <jansson.h>

#include "conformance/driver/adapters.h"
#include "conformance/judge/judge.h"

typedef struct karat_waiver {
  const karat_adapter *adapter;  // The library that it comes with, or NULL for the user's own.
  const char *file;              // For messages.
  int line;
  char *cases, *reason;
  char *port, *rule, *status, *matches, *expires;  // NULL where the line has none.
  bool expired;
  int64_t met, waived;  // Cases that ran and that its pattern and port match; and those it waived.
} karat_waiver;

// An array of karat_waiver, which is empty if there is no path. NULL on error.
GArray *karat_waivers_read(const char *path, GError **error);

// Adds those that come with a library. They cover no other port, whatever its name.
bool karat_waivers_add_adapter(GArray *waivers, const karat_adapter *adapter, GError **error);

// If the verdict falls short and a waiver covers it, changes its grade and returns that waiver.
// `adapter` is NULL for any port but a library that was run by name.
const karat_waiver *karat_waivers_apply(GArray *waivers, const karat_adapter *adapter,
                                        const char *port, const char *id, karat_verdict *verdict,
                                        karat_level level);

// Prints those that have expired or that no case needed, and returns all of them for the report.
json_t *karat_waivers_conclude(const GArray *waivers);

#endif  // KARAT_TOOLS_CLI_WAIVERS_H_
