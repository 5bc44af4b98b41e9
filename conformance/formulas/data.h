// The data of a user's operation, beside the kinds that every declared one has.
#ifndef KARAT_CONFORMANCE_FORMULAS_DATA_H_
#define KARAT_CONFORMANCE_FORMULAS_DATA_H_

#include "conformance/cases/values.h"

// These are `fill` and `mend` of karat_declaration.
bool karat_fill_user_input(karat_call *call, int input, const char *kind, karat_rng *rng);
void karat_keep_in_domains(karat_call *call);

#endif  // KARAT_CONFORMANCE_FORMULAS_DATA_H_
