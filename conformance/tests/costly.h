// The cases of which a test with little time takes only a sample.
#ifndef KARAT_CONFORMANCE_TESTS_COSTLY_H_
#define KARAT_CONFORMANCE_TESTS_COSTLY_H_

#include "conformance/cases/case.h"
#include "reference/product/terms.h"

// 0 for any call but a valid product.
static inline double karat_product_terms(const karat_case *tested) {
  karat_call planned = tested->call;
  if (karat_ops[planned.op].family != KARAT_FAMILY_PRODUCT || karat_plan(&planned) != KARAT_OK)
    return 0;
  return (double)karat_element_count(planned.outputs) * (double)karat_product_of(&planned).depth;
}

// An emulator or a model of a matrix unit is slow, so a product of middling size counts too.
static inline bool karat_is_costly(const karat_case *tested) {
  return tested->origin == KARAT_LARGE || karat_product_terms(tested) > 0x1p17;
}

#endif  // KARAT_CONFORMANCE_TESTS_COSTLY_H_
