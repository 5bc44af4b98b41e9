// Lets a family run calls of its own design on a port that has failed, to measure its arithmetic or
// to see which keys it attends to.
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_MEASURING_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_MEASURING_H_

#include <jansson.h>

#include "conformance/diagnosis/suspects.h"

// Lines on what is narrower than the kernel has declared, or NULL. `session` may be NULL.
char *karat_measure_port(const karat_suspect *suspect, karat_session *session);

// `keys` of docs/formats.md, or NULL. `example` is the smallest failure.
json_t *karat_picture_keys(const karat_suspect *suspect, const karat_judged_case *example,
                           karat_session *session);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_MEASURING_H_
