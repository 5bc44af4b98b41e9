// Writes the files that Karat makes from cases, without costing a user what is there.
#ifndef KARAT_CONFORMANCE_BASE_SAVING_H_
#define KARAT_CONFORMANCE_BASE_SAVING_H_

#include "conformance/base/error.h"

// Whether nothing is at the path, or a file with just these bytes.
bool karat_loses_nothing(const char *path, const GString *bytes);

// Replaces any file in one step.
bool karat_save(const char *path, const GString *bytes, GError **error);

#endif  // KARAT_CONFORMANCE_BASE_SAVING_H_
