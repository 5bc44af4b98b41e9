// A user's own operations (docs/own-operations.md). Their formulas run in one Python process, and
// this layer makes a family of them, so that the rest of the harness treats them as any other.
#ifndef KARAT_CONFORMANCE_FORMULAS_FORMULAS_H_
#define KARAT_CONFORMANCE_FORMULAS_FORMULAS_H_

#include "conformance/base/error.h"
#include "conformance/wire/user_ops.h"

// Adds the operations that these files define, and those of any of the ports that is in Python.
// Either list may be NULL. Call this once, from the main thread, before anything else uses cases.
// `only_own` says whether there are some, and no port is likely to have a kernel for any other.
bool karat_load_formulas(char **files, char **ports, double timeout, bool *only_own,
                         GError **error);

// The SHA-256 of the file that has an operation's formula, or NULL if none was loaded for it.
const char *karat_formula_digest(karat_op op);

// False if a formula has failed to judge a result that it had given a value for.
bool karat_formulas_have_answered(GError **error);

#endif  // KARAT_CONFORMANCE_FORMULAS_FORMULAS_H_
