// What the judge is told of an operation: which rule each kind of failure breaks, and its bound.
#ifndef KARAT_CONFORMANCE_JUDGE_OP_RULES_H_
#define KARAT_CONFORMANCE_JUDGE_OP_RULES_H_

#include "karat/ops.h"

typedef struct karat_comparison karat_comparison;

// What a kernel declares of its arithmetic, as in karat_kernel.
typedef struct karat_narrowing {
  int64_t operand_bits, accumulator_bits, function_bits;
} karat_narrowing;

// Writes, for each element of a floating-point output, its true value and how far a legitimate
// result may be from that before it is rounded to its type. An error that is not finite leaves it
// unjudged.
typedef void (*karat_truth)(const karat_call *planned, int output, bool flushes, double *value,
                            double *error);

typedef struct karat_op_rules {
  const char *shape;
  const char *outputs[KARAT_MAX_TENSORS];
  const char *planning;  // One that only a kernel's `plan` can break: for a slice, that on views.
  const char *layout;  // Which element of the first output is which, if its own rule does not say.
  const char *const *errors;  // For each status.
  // Judges outputs that have the right shapes but not the reference's bits. Where this is NULL, or
  // returns false, the call has no bound and any difference is wrong.
  bool (*bound)(karat_comparison *comparison);
  karat_truth truth;  // Or instead of that.
  // The first output's rule for one call, where that is not always the same. May be NULL.
  const char *(*rule_of)(const karat_call *call);
} karat_op_rules;

static inline const char *karat_output_rule(const karat_op_rules *rules, const karat_call *call,
                                            int output) {
  return output == 0 && rules->rule_of ? rules->rule_of(call) : rules->outputs[output];
}

// The rule that says when the operation gives this error.
static inline const char *karat_error_rule(const karat_op_rules *rules, karat_status error) {
  return rules->errors[error] ? rules->errors[error] : "GEN-7";
}

#endif  // KARAT_CONFORMANCE_JUDGE_OP_RULES_H_
