#include "conformance/families/random/family.h"

static bool takes_longer_counter(const karat_failure *failure) {
  karat_call lenient = *failure->call;
  karat_list *shape = &lenient.inputs[1].shape;
  if (lenient.op == KARAT_PHILOX_BLOCK || shape->length != 1 || shape->at[0] <= 2) return false;
  shape->at[0] = 2;
  return karat_answers_as(failure, lenient);
}

const karat_convention karat_random_conventions[] = {
    {"longer-counter", "a counter may have more than two words", .explains = takes_longer_counter},
    {0},
};
