// A result that failed, and the two ways in which a family recognises why: conventions and clues.
#ifndef KARAT_CONFORMANCE_JUDGE_FAILURE_H_
#define KARAT_CONFORMANCE_JUDGE_FAILURE_H_

#include "conformance/judge/comparison.h"
#include "conformance/judge/judge.h"

typedef struct karat_failure {
  const karat_op_rules *rules;
  const karat_call *call;  // With the spec's result and status, as for karat_judge_by().
  karat_status status;
  const karat_result *result;  // For a clue it may be NULL, as after a crash.
  const karat_verdict *verdict;
  karat_allowances allowances;
} karat_failure;

// A known way in which a real library departs from the spec (docs/libraries.md).
// It has at most one of the two functions, which is true only if the convention accounts for all
// that is wrong, so that no other fault hides behind it.
typedef struct karat_convention {
  const char *name, *text;  // A name with a + stands for a result that takes several others.
  bool (*explains)(const karat_failure *failure);
  // For a wrong element of a comparable result. The answer covers that of the second output too.
  bool (*excuses)(const karat_failure *failure, int64_t element);
  const char *rule;  // If it is not the one that the verdict cites.
} karat_convention;

// A sign of which rule the port breaks. A verdict can only cite the rule for the output that is
// wrong, and the cause is often another.
typedef struct karat_clue {
  const char *rule, *reason;                    // The rule may be NULL.
  bool (*shows)(const karat_failure *failure);  // Not for a huge case.
  int percent;  // Of the failures that must show it. At least one must.
} karat_clue;

// Whether both sides have outputs with data, of the same types and shapes.
bool karat_is_comparable(const karat_failure *failure);

// The output that the verdict's `wrong` is about: the spec's, and the port's.
static inline const karat_tensor *karat_expected_output(const karat_failure *failure) {
  return &failure->call->outputs[failure->verdict->wrong_output];
}
static inline const karat_tensor *karat_got_output(const karat_failure *failure) {
  return &failure->result->outputs[failure->verdict->wrong_output];
}

// Whether the first output has wrong elements, and at least this share of them pass a test.
bool karat_wrong_share(const karat_failure *failure, double share,
                       bool (*test)(const karat_failure *failure, int64_t element));

// The spec's value of an element of that output, and the port's.
double karat_expected_at(const karat_failure *failure, int64_t element);
double karat_got_at(const karat_failure *failure, int64_t element);

// Whether the spec has the port's bits for an element at one of `count` places: `first`, and each
// `step` further on.
bool karat_is_expected_among(const karat_failure *failure, int64_t element, int64_t first,
                             int64_t step, int64_t count);

// Whether a result would be legitimate for another call, which has its inputs' data.
bool karat_would_pass(const karat_failure *failure, karat_call other, const karat_result *result);

// Whether the result passes a family's bound, when that is told to read the spec in another way.
bool karat_passes_as(const karat_failure *failure,
                     void (*judge)(karat_comparison *comparison, unsigned reading),
                     unsigned reading);

// Whether it would be legitimate from a kernel that had also declared what is not 0 here.
bool karat_would_pass_with(const karat_failure *failure, karat_narrowing more);

// Whether the library calls bad_argument what the spec accepts.
static inline bool karat_is_refused(const karat_failure *failure) {
  return failure->status == KARAT_OK && failure->result->status == KARAT_BAD_ARGUMENT;
}

// Whether the spec refuses the call as malformed, and the result's status is that of `lenient`: a
// copy of the call that says what the library takes it to mean.
bool karat_answers_as(const karat_failure *failure, karat_call lenient);

#endif  // KARAT_CONFORMANCE_JUDGE_FAILURE_H_
