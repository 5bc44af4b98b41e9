// What is wrong with a port: a finding for each rule that it breaks (docs/failures.md).
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_FINDINGS_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_FINDINGS_H_

#include <jansson.h>

#include "conformance/diagnosis/suspects.h"

typedef struct karat_finding {
  json_t *json;  // As in a report.
  karat_judged_case *example;
  bool needs_earlier_call;
} karat_finding;

// An array of them, the worst first. It uses the results up.
GArray *karat_findings_of(karat_port_results *results, const karat_inquiry *inquiry);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_FINDINGS_H_
