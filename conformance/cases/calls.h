// What the table of operations says of a call.
#ifndef KARAT_CONFORMANCE_CASES_CALLS_H_
#define KARAT_CONFORMANCE_CASES_CALLS_H_

#include "karat/ops.h"

// -1 if there is none of that name.
karat_op karat_op_named(const char *name);
int karat_input_named(karat_op op, const char *name);

// The second part of an id: the precision where the operation has one, and otherwise the type.
const char *karat_type_name_of(const karat_call *call);

// The parameter that holds it, or NULL if it is the type of an input.
const karat_param_info *karat_type_param_of(karat_op op);

// Whether there is anything to compute.
bool karat_has_elements(const karat_call *planned);

// The steps of a loop over all of a tensor's extents, which even an empty one has.
double karat_size_without_zeros(const karat_tensor *tensor);

#endif  // KARAT_CONFORMANCE_CASES_CALLS_H_
