// A case that fell short, as a person reads it.
#ifndef KARAT_CONFORMANCE_DRIVER_EXPLAIN_H_
#define KARAT_CONFORMANCE_DRIVER_EXPLAIN_H_

#include <jansson.h>

#include "conformance/driver/session.h"

// Lines under a label, which may be empty. Each is indented and made printable, so that none can
// pass for a line of Karat's own. NULL is no lines.
void karat_explain_lines(GString *text, const char *label, const char *lines);

// "FAIL  ID  port: NAME". `port` may be NULL.
void karat_explain_heading(GString *text, const char *status, const char *id, const char *port);

// A rule's id, title and page. NULL is no rule.
void karat_explain_rule(GString *text, const char *label, const char *id);

// The heading, the details and the rule.
void karat_explain_verdict(GString *text, const char *id, const char *port,
                           const karat_verdict *verdict);

// What else is wrong with a case: the `status`, `rule` and `detail` of each other kind of failure.
// NULL if there is none.
json_t *karat_besides_json(karat_outcome *outcome);

// The verdict and the rest of an outcome. `command` runs the port, and gets a filter added.
void karat_explain_outcome(GString *text, const karat_case *tested, const char *port,
                           const karat_outcome *outcome, const char *command);

#endif  // KARAT_CONFORMANCE_DRIVER_EXPLAIN_H_
