// Lets a family run calls of its own design on a port that has failed, to measure its arithmetic.
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_MEASURING_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_MEASURING_H_

#include "conformance/diagnosis/suspects.h"

// Lines on what is narrower than the kernel has declared, or NULL. `session` may be NULL.
char *karat_measure_port(const karat_suspect *suspect, karat_session *session);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_MEASURING_H_
