// A finding's case as files: one for any framework, and a C program for a debugger.
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_REPRODUCER_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_REPRODUCER_H_

#include "conformance/diagnosis/findings.h"

// Writes STEM.safetensors and, if wanted, STEM.c; and lists them in the finding. A huge case has
// neither.
bool karat_write_reproducers(const karat_finding *finding, const char *stem, bool in_c,
                             GError **error);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_REPRODUCER_H_
