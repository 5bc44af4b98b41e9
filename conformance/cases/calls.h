// What the table of operations says of a call.
#ifndef KARAT_CONFORMANCE_CASES_CALLS_H_
#define KARAT_CONFORMANCE_CASES_CALLS_H_

#include "conformance/wire/user_ops.h"
#include "karat/ops.h"

// -1 if there is none of that name.
karat_op karat_op_named(const char *name);
karat_dtype karat_dtype_named(const char *name);
int karat_input_named(karat_op op, const char *name);

// The second part of an id: the precision where the operation has one, and otherwise the type.
const char *karat_type_name_of(const karat_call *call);

// The parameter that holds it, or NULL if it is the type of an input.
const karat_param_info *karat_type_param_of(karat_op op);

// What reports call the call's type: "dtype", unless that is the name of its output's.
const char *karat_type_label(karat_op op);

// A real parameter from the one entry of karat_param_get(), and back.
double karat_real_of(int64_t bits);
int64_t karat_bits_of_real(double value);

// The shortest text that gives the number again, and its reading. That is false for any other text.
char *karat_real_text(double value);
bool karat_parse_real(const char *text, double *value);

// Whether a parameter has a default, and another value than that.
bool karat_param_is_unusual(const karat_call *call, const karat_param_info *info);

// For two calls of one operation.
bool karat_same_params(const karat_call *a, const karat_call *b);

// Whether there is anything to compute.
bool karat_has_elements(const karat_call *planned);

// The steps of a loop over all of a tensor's extents, which even an empty one has.
double karat_size_without_zeros(const karat_tensor *tensor);

#endif  // KARAT_CONFORMANCE_CASES_CALLS_H_
