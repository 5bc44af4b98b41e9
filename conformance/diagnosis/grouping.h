// Which of a port's failures seem to have one cause.
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_GROUPING_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_GROUPING_H_

#include "conformance/diagnosis/port_results.h"

// Leaves the results a cluster for each cause that can be told without running anything.
void karat_group_failures(karat_port_results *results);

// Whether the first output is wrong, and no convention says why. A wrong part may be the cause.
bool karat_has_wrong_values(const karat_cluster *cluster);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_GROUPING_H_
