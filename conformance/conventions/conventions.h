// Known ways in which real libraries depart from the spec, and how each is recognised in a failure
// (docs/findings.md). A match never changes a verdict: it names the cause, and a waiver can ask for
// it.
#ifndef KARAT_CONFORMANCE_CONVENTIONS_CONVENTIONS_H_
#define KARAT_CONFORMANCE_CONVENTIONS_CONVENTIONS_H_

#include "conformance/judge/judge.h"

// A result that failed. `call` and `status` are the spec's, as for karat_judge().
typedef struct karat_evidence {
  const karat_call *call;
  karat_status status;
  const karat_result *result;
  karat_allowances allowances;
  bool comparable;  // Both sides have outputs with data, of the same types and shapes.
} karat_evidence;

typedef struct karat_convention {
  const char *name, *text;
  // True only if the convention accounts for all that is wrong, so that no other fault hides behind
  // it.
  bool (*explains)(const karat_evidence *evidence);
} karat_convention;

// Each ends with an entry that has no name. A convention comes before those that include it.
extern const karat_convention karat_random_conventions[], karat_slice_conventions[],
    karat_sparse_conventions[], karat_pool_value_conventions[], karat_pool_refusal_conventions[],
    karat_winograd_conventions[];

// All that explain a failed result. Two can give the same values on a small input.
karat_convention_set karat_recognise(const karat_call *call, karat_status status,
                                     const karat_result *result, karat_allowances allowances);

// Empty if there is none.
karat_convention_set karat_convention_named(const char *name);

// The one that reports name, or NULL for the empty set.
const karat_convention *karat_first_convention(karat_convention_set set);

// Whether a comparable result passes once the elements that `excused` picks are taken to be right.
// It is asked about each element of the first output, and its answer covers that of the second too.
bool karat_passes_but_for(const karat_evidence *evidence,
                          bool (*excused)(const karat_evidence *evidence, int64_t element));

// Whether the library calls bad_argument what the spec accepts.
static inline bool karat_is_refused(const karat_evidence *evidence) {
  return evidence->status == KARAT_OK && evidence->result->status == KARAT_BAD_ARGUMENT;
}

// Whether the spec refuses the call as malformed, and the result's status is that of `lenient`: a
// copy of the call that says what the library takes it to mean.
bool karat_answers_as(const karat_evidence *evidence, karat_call lenient);

#endif  // KARAT_CONFORMANCE_CONVENTIONS_CONVENTIONS_H_
