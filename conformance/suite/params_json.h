// A call's parameters as a JSON object, by the table of operations.
#ifndef KARAT_CONFORMANCE_SUITE_PARAMS_JSON_H_
#define KARAT_CONFORMANCE_SUITE_PARAMS_JSON_H_

#include "conformance/suite/safetensors.h"

json_t *karat_params_to_json(const karat_call *call);

// Sets every parameter of an initialised call, to its default where the object has none.
bool karat_params_from_json(json_t *object, karat_call *call, GError **error);

#endif  // KARAT_CONFORMANCE_SUITE_PARAMS_JSON_H_
