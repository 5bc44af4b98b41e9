// What failing calls share, and passing ones mostly lack: "width % 4 = 3".
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_CONDITIONS_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_CONDITIONS_H_

#include "conformance/diagnosis/traits.h"

// The arrays hold karat_row, and `columns` has those of each operation. Returns up to three
// conditions joined by "and", which hold of every failure; or NULL if chance could explain any.
// `passing` gets the number of passing calls that meet them too.
char *karat_shared_conditions(const karat_traits columns[KARAT_MAX_OPS], const GArray *failures,
                              const GArray *passes, int64_t *passing);

// Whether some other calls all meet those conditions too.
bool karat_meet_conditions(const karat_traits columns[KARAT_MAX_OPS], const GArray *failures,
                           const GArray *passes, const GArray *others);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_CONDITIONS_H_
