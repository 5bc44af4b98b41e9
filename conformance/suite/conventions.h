// Known ways in which real libraries depart from the spec, and how each is recognised in a failure
// (docs/libraries.md). A match never changes a verdict: it names the cause, and a waiver can ask
// for it.
#ifndef KARAT_CONFORMANCE_SUITE_CONVENTIONS_H_
#define KARAT_CONFORMANCE_SUITE_CONVENTIONS_H_

#include "conformance/judge/failure.h"
#include "conformance/suite/registry.h"

// karat_judge_by() with the operation's own rules. A failure gets the conventions that explain it.
karat_verdict karat_judge(const karat_call *call, karat_status status, const karat_result *result,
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
  return karat_conventions_needed(KARAT_ALL_CONVENTIONS, &verdict->excuses);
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

#endif  // KARAT_CONFORMANCE_SUITE_CONVENTIONS_H_
