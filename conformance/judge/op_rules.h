// What the judge is told of an operation: which rule each kind of failure breaks, and its bound.
#ifndef KARAT_CONFORMANCE_JUDGE_OP_RULES_H_
#define KARAT_CONFORMANCE_JUDGE_OP_RULES_H_

#include "karat/ops.h"

typedef struct karat_comparison karat_comparison;

typedef struct karat_op_rules {
  const char *shape;
  const char *outputs[KARAT_MAX_TENSORS];
  const char *planning;  // One that only a kernel's `plan` can break: for a slice, that on views.
  const char *layout;  // Which element of the first output is which, if its own rule does not say.
  const char *const *errors;  // For each status.
  // Judges outputs that have the right shapes but not the reference's bits. Where this is NULL, or
  // returns false, the call has no bound and any difference is wrong.
  bool (*bound)(karat_comparison *comparison);
} karat_op_rules;

// The rule that says when the operation gives this error.
static inline const char *karat_error_rule(const karat_op_rules *rules, karat_status error) {
  return rules->errors[error] ? rules->errors[error] : "GEN-7";
}

#endif  // KARAT_CONFORMANCE_JUDGE_OP_RULES_H_
