// How other projects test a floating-point kernel: their data, and their verdict
// (docs/evidence.md).
#ifndef KARAT_CONFORMANCE_PLANTED_PROOF_RIVAL_RULES_H_
#define KARAT_CONFORMANCE_PLANTED_PROOF_RIVAL_RULES_H_

#include "conformance/cases/values.h"
#include "reference/product/terms.h"

// One element that is to be drawn.
typedef struct karat_draw_site {
  const karat_product *product;  // NULL for any other operation, which has only the trial.
  int trial;
  int input;            // 0 or 1 for a factor, and 2 for the bias.
  int64_t place, term;  // In its tensor, and in its sums.
} karat_draw_site;

// For each output, in float64: its true value, and the sum of its terms' magnitudes as TOSA has it.
typedef struct karat_truths {
  int trial;
  double *values, *magnitudes;
  double eager_error;  // For attention: the largest error of PyTorch in the inputs' own type.
} karat_truths;

typedef struct karat_rival {
  const char *name;
  int trials;
  double (*draw)(const karat_draw_site *site, karat_rng *rng);
  bool (*accepts)(const karat_call *ran, const karat_truths *truths);
} karat_rival;

extern const karat_rival karat_ggml_rule, karat_pytorch_rule, karat_kernelbench_rule,
    karat_tosa_rule, karat_vllm_rule, karat_flash_attention_rule;

// One table. Every rule gets the same calls, and fills them with its own data.
typedef struct karat_contest {
  const char *name;
  const karat_op *ops;       // Up to a -1.
  const char *const *calls;  // These two end with NULL.
  const karat_rival *const *rivals;
  void (*redraw)(const karat_rival *rival, karat_call *planned, int trial, karat_rng *rng);
  karat_truths *(*truths_of)(const karat_call *planned, int trial);
} karat_contest;

extern const karat_contest karat_product_contest, karat_row_contest, karat_attention_contest;

#endif  // KARAT_CONFORMANCE_PLANTED_PROOF_RIVAL_RULES_H_
