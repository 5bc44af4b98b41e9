// A port of every operation, shaped like an optimised one: it has vectors, tails, fast paths and
// threads, all simulated. By itself it is exact. Each IS(name) in it is a change of a line or two,
// which the variable KARAT_PLANTED switches on: a fault, or a legitimate variant
// (docs/evidence.md).
#ifndef KARAT_CONFORMANCE_PLANTED_PLANTED_H_
#define KARAT_CONFORMANCE_PLANTED_PLANTED_H_

#include "conformance/planted/catalogue.h"
#include "karat/reference.h"

extern karat_change_id karat_planted;

#define IS(name) (karat_planted == KARAT_CHANGE_##name)

// What each family's planted/ folder has.
typedef struct karat_planted_family {
  karat_status (*plan)(karat_call *call);
  karat_status (*run)(karat_call *call);
  void (*declare)(karat_kernel *kernel);  // Whatever else its kernel says of itself. May be NULL.
} karat_planted_family;

#define FAMILY(name) extern const karat_planted_family karat_planted_##name;
#include "conformance/families/all.inc"
#undef FAMILY

// Runs a family's kernel, or the path that an optimised one takes only for large tensors.
karat_status karat_planted_large(karat_status (*run)(karat_call *call), karat_call *call);

// Runs a family's kernel inside the faults that any kernel can have.
karat_status karat_planted_around(karat_status (*run)(karat_call *call), karat_call *call);

#endif  // KARAT_CONFORMANCE_PLANTED_PLANTED_H_
