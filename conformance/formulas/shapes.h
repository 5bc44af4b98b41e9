// What the signature of a user's operation says of a call.
#ifndef KARAT_CONFORMANCE_FORMULAS_SHAPES_H_
#define KARAT_CONFORMANCE_FORMULAS_SHAPES_H_

#include "conformance/formulas/definition.h"

// The size of each dimension in a call. That of "..." is the product of its axes.
typedef struct karat_sizes {
  const karat_call *call;
  int64_t of[KARAT_MAX_DIMS];
  karat_list leading;
} karat_sizes;

// For a call whose inputs have the right ranks.
karat_sizes karat_sizes_of(const karat_call *call);

// A number, ["dim", D], ["param", SLOT], ["axis", INPUT, FROM_LAST], or [SIGN, LEFT, RIGHT] with
// Python's meaning. It is -1 where that divides by 0 or overflows.
int64_t karat_value_of(const json_t *expression, const karat_sizes *sizes);

// USER-1. It serves as the operation's `plan`.
karat_status karat_plan_by_signature(karat_call *call);

#endif  // KARAT_CONFORMANCE_FORMULAS_SHAPES_H_
