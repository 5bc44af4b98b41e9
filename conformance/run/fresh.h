// Fresh cases, which are drawn until the time is up.
#ifndef KARAT_CONFORMANCE_RUN_FRESH_H_
#define KARAT_CONFORMANCE_RUN_FRESH_H_

#include "conformance/base/error.h"
#include "conformance/run/config.h"
#include "conformance/wire/messages.h"

// Whether fresh cases pass each filter, as far as a sample shows.
bool karat_fresh_can_match(const karat_run_config *config, GError **error);

// Visits those that the port has a kernel for. One seed gives every port the same sequence.
void karat_walk_fresh(const karat_run_config *config, const karat_port_info *port,
                      karat_visitor visit, void *context, GError **error);

#endif  // KARAT_CONFORMANCE_RUN_FRESH_H_
