// The cases of which a test with little time takes only a sample.
#ifndef KARAT_CONFORMANCE_TESTS_COSTLY_H_
#define KARAT_CONFORMANCE_TESTS_COSTLY_H_

#include "conformance/suite/registry.h"

// 0 for any call but a valid product or attention.
static inline double karat_product_terms(const karat_case *tested) {
  karat_call planned = tested->call;
  const karat_family_def *family = karat_family_of(planned.op);
  if (!family->terms || karat_plan(&planned) != KARAT_OK) return 0;
  return (double)karat_element_count(planned.outputs) * family->terms(&planned);
}

// An emulator or a model of a matrix unit is slow, so a product of middling size counts too.
static inline bool karat_is_costly(const karat_case *tested) {
  return tested->origin == KARAT_LARGE || karat_product_terms(tested) > 0x1p17;
}

#endif  // KARAT_CONFORMANCE_TESTS_COSTLY_H_
