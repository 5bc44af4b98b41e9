// A formula as the reference of its operation, and as its bound.
#ifndef KARAT_CONFORMANCE_FORMULAS_JUDGING_H_
#define KARAT_CONFORMANCE_FORMULAS_JUDGING_H_

#include "conformance/generator/family.h"

// In seconds, for a small call.
void karat_set_formula_timeout(double seconds);

// For karat_use_formulas(), and as `bound` of karat_op_rules and `measure` of karat_family_def.
karat_status karat_compute_by_formula(karat_call *planned);
bool karat_bound_by_formula(karat_comparison *comparison);
char *karat_advise_by_formula(const karat_call *failed, const karat_tried_port *port);

#endif  // KARAT_CONFORMANCE_FORMULAS_JUDGING_H_
