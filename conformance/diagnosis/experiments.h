// Failures run again with one circumstance changed, to see what else they depend on.
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_EXPERIMENTS_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_EXPERIMENTS_H_

#include "conformance/diagnosis/cluster.h"
#include "conformance/driver/session.h"

typedef struct karat_dependence {
  const char *text;  // "only when the output is misaligned"
  const char *rule;  // That which this breaks, or NULL.
  bool needs_other_cases, needs_earlier_call;
} karat_dependence;

// The first that holds of the example and of all the other failures that were tried, or NULL.
const karat_dependence *karat_find_dependence(const karat_cluster *cluster,
                                              const karat_judged_case *example,
                                              karat_session *session);

// Whether it holds of this failure too.
bool karat_depends_on(const karat_judged_case *failure, const karat_dependence *dependence,
                      karat_session *session);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_EXPERIMENTS_H_
