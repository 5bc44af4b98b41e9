// A port of every operation, shaped like an optimised one: it has vectors, tails, fast paths and
// threads, all simulated. By itself it is exact. Each IS(name) in it is a change of a line or two,
// which the variable KARAT_PLANTED switches on: a fault, or a legitimate variant (docs/faults.md).
#ifndef KARAT_CONFORMANCE_PLANTED_PLANTED_H_
#define KARAT_CONFORMANCE_PLANTED_PLANTED_H_

#include "conformance/planted/catalogue.h"
#include "karat/reference.h"

extern karat_change_id karat_planted;

#define IS(name) (karat_planted == KARAT_CHANGE_##name)

// Each family's `plan` and `run`.
karat_status karat_planted_plan_random(karat_call *call);
karat_status karat_planted_plan_slice(karat_call *call);
karat_status karat_planted_plan_sparse(karat_call *call);
karat_status karat_planted_plan_pool(karat_call *call);
karat_status karat_planted_plan_winograd(karat_call *call);
karat_status karat_planted_random(karat_call *call);
karat_status karat_planted_slice(karat_call *call);
karat_status karat_planted_sparse(karat_call *call);
karat_status karat_planted_pool(karat_call *call);
karat_status karat_planted_winograd(karat_call *call);
size_t karat_planted_winograd_scratch(const karat_call *call);

// Runs a family's kernel, or the path that an optimised one takes only for large tensors.
karat_status karat_planted_large(karat_status (*run)(karat_call *call), karat_call *call);

// Runs a family's kernel inside the faults that any kernel can have.
karat_status karat_planted_around(karat_status (*run)(karat_call *call), karat_call *call);

#endif  // KARAT_CONFORMANCE_PLANTED_PLANTED_H_
