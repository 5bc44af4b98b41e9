// Outputs of the right shapes against the reference's, and the tools that a family's bound uses.
#ifndef KARAT_CONFORMANCE_JUDGE_COMPARISON_H_
#define KARAT_CONFORMANCE_JUDGE_COMPARISON_H_

#include <glib.h>

#include "conformance/cases/case.h"
#include "conformance/cases/formats.h"
#include "conformance/judge/op_rules.h"

struct karat_comparison {
  const karat_call *call;  // With the reference's outputs.
  const karat_tensor *got;
  int output_count;
  int output;  // The one that karat_is_near() is about.
  bool flushes;
  karat_narrowing narrowing;
  int poison;             // The byte that the outputs held beforehand, or -1.
  int axis;               // As in karat_allowances,
  int64_t start;          // for the positions that are printed.
  const int64_t *origin;  // For a patch of a larger output: where it starts in each dimension.
  bool even_data;         // As in karat_case.
  bool judge_all;         // Even elements with the reference's bits, to test the bounds themselves.
  bool hasty;             // A bound may stop once it has found one wrong element.

  int64_t wrong[KARAT_MAX_TENSORS], unjudged;
  bool *rejected[KARAT_MAX_TENSORS];  // For each element, once one is wrong.
  GString *lines;                     // On the first few wrong elements.
  const char *cause, *cause_rule;  // Why a legitimate result is not exact, if the bound can tell.
  const char *rule;                // That the wrong elements break, if it is not their output's.
  bool too_noisy;                  // No element is wrong, but their errors together are.
  bool too_wide;                   // A formula's bound means nothing on most of an output.
};

void karat_comparison_clear(karat_comparison *comparison);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(karat_comparison, karat_comparison_clear)

// As a number and as bits.
void karat_append_element(GString *text, const karat_tensor *tensor, int64_t index);

// Whether an element is made of this byte. -1 is none.
bool karat_holds_poison(const karat_tensor *tensor, int64_t index, int poison);

// A floating-point element, widened.
double karat_real_at(const karat_tensor *tensor, int64_t index);

// Whether an element has the reference's bits, or is a computed NaN like it (GEN-2).
bool karat_is_exact(const karat_comparison *comparison, int output, int64_t index);

static inline bool karat_needs_judging(const karat_comparison *comparison, int output,
                                       int64_t index) {
  return comparison->judge_all || !karat_is_exact(comparison, output, index);
}

static inline bool karat_goes_on(const karat_comparison *comparison) {
  return !comparison->hasty || comparison->wrong[0] + comparison->wrong[1] == 0;
}

// The same for so many elements of the first output.
bool karat_row_needs_judging(const karat_comparison *comparison, int64_t start, int64_t count);

// Counts an element as wrong. The reason, if any, is printed under both values.
G_GNUC_PRINTF(4, 5)
void karat_reject(karat_comparison *comparison, int output, int64_t index, const char *reason, ...);

// Rejects each element of an output that is not exact.
void karat_require_exact(karat_comparison *comparison, int output);

// Whether an element of that output is a value within `bound` of `truth`, rounded to its type.
bool karat_is_near(const karat_comparison *comparison, int64_t index, long double truth,
                   long double bound);

// Rejects it if not.
void karat_require_near(karat_comparison *comparison, int64_t index, long double truth,
                        long double bound);

// The same where the truth may be a NaN. A bound that is not finite leaves the element unjudged.
void karat_require_true(karat_comparison *comparison, int64_t index, double truth, double bound);

// Applies an operation's `bound` or `truth` to every output. False if the call has no bound.
bool karat_apply_bound(const karat_op_rules *rules, karat_comparison *comparison);

// The relative error that this many roundings can add up to.
double karat_growth(double roundings, double roundoff);

#endif  // KARAT_CONFORMANCE_JUDGE_COMPARISON_H_
