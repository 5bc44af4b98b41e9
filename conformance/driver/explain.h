// A case that fell short, as a person reads it.
#ifndef KARAT_CONFORMANCE_DRIVER_EXPLAIN_H_
#define KARAT_CONFORMANCE_DRIVER_EXPLAIN_H_

#include "conformance/driver/session.h"

// The heading, the details and the rule. `port` may be NULL.
void karat_explain_verdict(GString *text, const char *id, const char *port, karat_op op,
                           const karat_verdict *verdict);

// That and the rest of an outcome. `command` runs the port, and gets a filter added.
void karat_explain_outcome(GString *text, const karat_case *tested, const char *port,
                           const karat_outcome *outcome, const char *command);

#endif  // KARAT_CONFORMANCE_DRIVER_EXPLAIN_H_
