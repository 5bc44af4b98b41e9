// A conventional test, for comparison: normal random inputs, five shapes for each operation, type
// and layout, ordinary memory, and allclose at 1e-3.
#ifndef KARAT_CONFORMANCE_PLANTED_PROOF_CONVENTIONAL_H_
#define KARAT_CONFORMANCE_PLANTED_PROOF_CONVENTIONAL_H_

#include "conformance/planted/catalogue.h"

// Whether the port with this change fails it, in any of the change's operations and types.
bool karat_fails_conventional_test(const karat_change *change);

#endif  // KARAT_CONFORMANCE_PLANTED_PROOF_CONVENTIONAL_H_
