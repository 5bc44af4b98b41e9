// One operation, as tools/python/karat/_user/description.py describes it.
#ifndef KARAT_CONFORMANCE_FORMULAS_DEFINITION_H_
#define KARAT_CONFORMANCE_FORMULAS_DEFINITION_H_

#include "conformance/base/json.h"
#include "conformance/generator/family.h"

// It lives until the process ends.
typedef struct karat_definition {
  const json_t *described, *inputs, *outputs, *dims;
  uint64_t types;
  karat_param_info params[KARAT_MAX_PARAMS];
  karat_declaration declaration;
  karat_axes axes[2];  // Of the first input, and of the outputs.
} karat_definition;

// Takes the description over, and adds the operation to the table. -1 if that is full.
karat_op karat_define(json_t *described);

// NULL unless the operation has been defined so.
const karat_definition *karat_definition_of(karat_op op);

#endif  // KARAT_CONFORMANCE_FORMULAS_DEFINITION_H_
