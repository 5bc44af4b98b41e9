// All that one port's cases have shown, from which its findings are made.
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_PORT_RESULTS_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_PORT_RESULTS_H_

#include "conformance/diagnosis/cluster.h"

typedef struct karat_port_results {
  GPtrArray *clusters;
  int64_t ran[KARAT_MAX_OPS];
  karat_traits columns[KARAT_MAX_OPS];
  GArray *passes;                    // Of karat_row.
  GPtrArray *passed[KARAT_MAX_OPS];  // A sample of judged cases.
} karat_port_results;

karat_port_results *karat_port_results_new(void);
void karat_port_results_free(karat_port_results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(karat_port_results, karat_port_results_free)

// A case that was unsupported or waived is neither a failure nor a pass.
void karat_port_results_add(karat_port_results *results, karat_judged_case *judged,
                            karat_level level);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_PORT_RESULTS_H_
