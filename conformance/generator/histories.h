// K10: a typical call of each operation and type, and next to it each call that differs in one
// parameter or extent. What a port prepared for the one, at the same addresses, is stale for the
// other.
#ifndef KARAT_CONFORMANCE_GENERATOR_HISTORIES_H_
#define KARAT_CONFORMANCE_GENERATOR_HISTORIES_H_

#include "conformance/generator/family.h"

// Each is a list, made from the family's typical calls.
void karat_list_histories(karat_sink *sink);
void karat_list_large_histories(karat_sink *sink);

#endif  // KARAT_CONFORMANCE_GENERATOR_HISTORIES_H_
