// Faults whose authors had the spec and the porting guide, but no sight of the cases
// (docs/evidence.md). Each is a whole `run`, which is the reference's but where its mistake shows.
#ifndef KARAT_CONFORMANCE_PLANTED_BLIND_BLIND_H_
#define KARAT_CONFORMANCE_PLANTED_BLIND_BLIND_H_

#include "conformance/planted/catalogue.h"
#include "conformance/planted/machine.h"
#include "karat/reference.h"
#include "reference/element.h"
#include "reference/slice/selection.h"

#define BLIND_RUN(name) karat_status karat_blind_##name(karat_call *call)

#define BLIND(name, ...) BLIND_RUN(name);
#include "conformance/planted/catalogue/blind.inc"
#undef BLIND

// What a planned slice of either kind selects.
static inline karat_selection karat_blind_selection(const karat_call *call) {
  karat_call copy = *call;
  karat_selection selection;
  (void)karat_select(&copy, &selection);
  return selection;
}

typedef karat_status (*karat_run_function)(karat_call *call);

// NULL unless the change is a blind fault in this operation.
karat_run_function karat_blind_run(karat_change_id change, karat_op op);

#endif  // KARAT_CONFORMANCE_PLANTED_BLIND_BLIND_H_
