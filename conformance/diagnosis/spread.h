// Where in the output the wrong elements of many failures lie: "only the last row", or "only where
// a NaN is expected".
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_SPREAD_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_SPREAD_H_

#include "conformance/cases/axes.h"
#include "conformance/diagnosis/judged_case.h"

#define KARAT_PLACE_COUNT 11

typedef struct karat_reach {
  const char *index;                   // The axis's name for one.
  unsigned places;                     // A bit for each that holds all of the wrong indices so far.
  double surprise[KARAT_PLACE_COUNT];  // In bits, had each failure been at an index by chance.
  int64_t least;
} karat_reach;

// All zeros stands for no failure yet.
typedef struct karat_spread {
  int64_t failures;
  int count;
  karat_reach along[KARAT_MAX_AXES + 2];  // And then the last dimension, and all elements.
  karat_reach
      expected;  // Its places are kinds of value, such as NaN, that the wrong elements should have.
} karat_spread;

karat_spread karat_spread_of(const karat_judged_case *failure);
void karat_spread_add(karat_spread *spread, const karat_spread *more);

// Adds a line for each axis on which there is something to say.
void karat_spread_describe(const karat_spread *spread, GPtrArray *lines);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_SPREAD_H_
