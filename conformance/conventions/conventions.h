// Known ways in which real libraries depart from the spec, and how each is recognised in a failure
// (docs/findings.md). A match never changes a verdict: it names the cause, and a waiver can ask for
// it.
#ifndef KARAT_CONFORMANCE_CONVENTIONS_CONVENTIONS_H_
#define KARAT_CONFORMANCE_CONVENTIONS_CONVENTIONS_H_

#include "conformance/judge/comparison.h"
#include "conformance/judge/judge.h"

// A result that failed. `call` and `status` are the spec's, as for karat_judge().
typedef struct karat_evidence {
  const karat_call *call;
  karat_status status;
  const karat_result *result;
  karat_allowances allowances;
  bool comparable;  // Both sides have outputs with data, of the same types and shapes.
} karat_evidence;

// It has one of the two functions, which is true only if the convention accounts for all that is
// wrong, so that no other fault hides behind it.
typedef struct karat_convention {
  const char *name, *text;  // A name with a + stands for a result that takes several others.
  bool (*explains)(const karat_evidence *evidence);
  // For a wrong element of a comparable result. The answer covers that of the second output too.
  bool (*excuses)(const karat_evidence *evidence, int64_t element);
  const char *rule;  // If it is not the one that the verdict cites.
} karat_convention;

// Each ends with an entry that has no name. Of two that both explain a failure, the later is named.
extern const karat_convention karat_random_conventions[], karat_slice_conventions[],
    karat_sparse_conventions[], karat_pool_value_conventions[], karat_pool_refusal_conventions[],
    karat_winograd_conventions[];

// For a failed result as a whole, and for the elements that a comparison has rejected.
karat_excuses karat_excuse_result(const karat_call *call, karat_status status,
                                  const karat_result *result, karat_allowances allowances);
karat_excuses karat_excuse_elements(const karat_comparison *comparison, const karat_result *result,
                                    karat_allowances allowances);

// Makes them those of both failures together.
void karat_excuses_join(karat_excuses *excuses, const karat_excuses *more);

// Whether these conventions account for everything between them.
bool karat_conventions_explain(karat_convention_set set, const karat_excuses *excuses);

// Some of `among` that do, none of which can be spared. Empty if there are none.
karat_convention_set karat_conventions_needed(karat_convention_set among,
                                              const karat_excuses *excuses);

// Those that reports name.
static inline karat_convention_set karat_matches_of(const karat_verdict *verdict) {
  return karat_conventions_needed(UINT64_MAX, &verdict->excuses);
}

// From names joined by +. Empty if one is unknown.
karat_convention_set karat_conventions_named(const char *names);

// Those whose own `rule` is this one.
karat_convention_set karat_conventions_of_rule(const char *rule);

// The names joined by +, and the texts. NULL for the empty set.
char *karat_conventions_name(karat_convention_set set);
char *karat_conventions_text(karat_convention_set set);

// The `rule` that they all have, or NULL.
const char *karat_conventions_rule(karat_convention_set set);

// Whether the library calls bad_argument what the spec accepts.
static inline bool karat_is_refused(const karat_evidence *evidence) {
  return evidence->status == KARAT_OK && evidence->result->status == KARAT_BAD_ARGUMENT;
}

// Whether the spec refuses the call as malformed, and the result's status is that of `lenient`: a
// copy of the call that says what the library takes it to mean.
bool karat_answers_as(const karat_evidence *evidence, karat_call lenient);

#endif  // KARAT_CONFORMANCE_CONVENTIONS_CONVENTIONS_H_
