// The planted faults and variants (docs/faults.md) that behave as a failing port does.
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_LIKENESS_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_LIKENESS_H_

#include "conformance/diagnosis/cluster.h"
#include "conformance/planted/catalogue.h"

typedef struct karat_likeness {
  const karat_change *change;  // NULL if there is none.
  bool same_values;            // Or else only the same elements are wrong.
  int compared;                // Cases, failing and passing.
} karat_likeness;

// The first that agrees with the port on the cluster's samples and on these passes. The fault that
// is `left_out`, if any, is not tried.
karat_likeness karat_find_likeness(const karat_cluster *cluster, const GPtrArray *passed,
                                   const karat_change *left_out);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_LIKENESS_H_
