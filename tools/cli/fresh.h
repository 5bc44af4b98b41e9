// karat run --fresh: cases that are drawn until the time is up.
#ifndef KARAT_TOOLS_CLI_FRESH_H_
#define KARAT_TOOLS_CLI_FRESH_H_

#include "conformance/wire/messages.h"
#include "tools/cli/options.h"
#include "tools/cli/progress.h"

// Whether fresh cases pass each filter, as far as a sample shows.
bool karat_fresh_can_match(const karat_options *options, GError **error);

// Visits those that the port has a kernel for. One seed gives every port the same sequence. The
// progress, if any, counts seconds.
void karat_walk_fresh(const karat_options *options, const karat_port_info *port,
                      karat_progress *progress, karat_visitor visit, void *context, GError **error);

#endif  // KARAT_TOOLS_CLI_FRESH_H_
