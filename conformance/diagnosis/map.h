// A picture of where a failure's wrong elements lie (`map` in docs/formats.md).
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_MAP_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_MAP_H_

#include <jansson.h>

#include "conformance/diagnosis/judged_case.h"

// How well a failure would show the pattern: the more the better, and 0 if not at all.
double karat_map_merit(const karat_judged_case *failure);

json_t *karat_map_of(const karat_judged_case *failure);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_MAP_H_
