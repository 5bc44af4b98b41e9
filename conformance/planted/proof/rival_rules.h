// How other projects test a floating-point product: their data, and their verdict
// (docs/evidence.md).
#ifndef KARAT_CONFORMANCE_PLANTED_PROOF_RIVAL_RULES_H_
#define KARAT_CONFORMANCE_PLANTED_PROOF_RIVAL_RULES_H_

#include "conformance/cases/values.h"
#include "reference/product/terms.h"

// One element that is to be drawn.
typedef struct karat_draw_site {
  const karat_product *product;
  int trial;
  int input;            // 0 or 1 for a factor, and 2 for the bias.
  int64_t place, term;  // In its tensor, and in its sums.
} karat_draw_site;

// For each output, in float64: its true value, and the sum of its terms' magnitudes as TOSA has it.
typedef struct karat_truths {
  int trial;
  double *values, *magnitudes;
} karat_truths;

typedef struct karat_rival {
  const char *name, *rule;
  int trials;
  double (*draw)(const karat_draw_site *site, karat_rng *rng);
  bool (*accepts)(const karat_call *ran, const karat_truths *truths);
} karat_rival;

extern const karat_rival karat_rivals[];  // Up to one that has no name.

#endif  // KARAT_CONFORMANCE_PLANTED_PROOF_RIVAL_RULES_H_
