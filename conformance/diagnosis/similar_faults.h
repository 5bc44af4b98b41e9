// The planted faults and variants (docs/evidence.md) that behave as a failing port does.
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_SIMILAR_FAULTS_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_SIMILAR_FAULTS_H_

#include "conformance/diagnosis/cluster.h"
#include "conformance/planted/catalogue.h"

typedef struct karat_similar_fault {
  const karat_change *change;  // NULL if there is none.
  bool same_values;            // Or else only the same elements are wrong.
  int compared;                // Cases, failing and passing.
} karat_similar_fault;

// The first that agrees with the port on the example, on the cluster's samples and on these passes.
// The fault that is `left_out`, if any, is not tried.
karat_similar_fault karat_find_similar_fault(const karat_cluster *cluster,
                                             const karat_judged_case *example,
                                             const GPtrArray *passed, const karat_change *left_out);

// The port with this change, or NULL if it cannot be started.
karat_session *karat_open_known_fault(const karat_change *change);

// Whether it fails as the port did: in the same elements, and with the same values there.
bool karat_fails_alike(const karat_judged_case *failure, karat_session *planted);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_SIMILAR_FAULTS_H_
