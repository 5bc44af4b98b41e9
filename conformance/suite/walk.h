// Cases are listed by walking through them, so that none is stored and only the chosen ones get
// data.
#ifndef KARAT_CONFORMANCE_SUITE_WALK_H_
#define KARAT_CONFORMANCE_SUITE_WALK_H_

#include "conformance/cases/choice.h"
#include "conformance/suite/registry.h"

// Visits the chosen cases, in the same order every time. A fresh case is among them if a filter
// ends in its number, that of a user's call if a filter spells the call, and a shrunk one if a
// filter is its id. False if the visitor ended the walk.
bool karat_walk_cases(const karat_choice *choice, karat_visitor visit, void *context);

// Their ids.
GPtrArray *karat_ids_of(const karat_choice *choice);

// The text of each call, as --call takes it. NULL is no calls.
char **karat_texts_of_calls(const GArray *calls);

// Visits the fresh case that this number stands for, if the filters let it pass.
bool karat_visit_fresh(const karat_choice *choice, karat_op op, bool large, uint64_t number,
                       karat_visitor visit, void *context);

#endif  // KARAT_CONFORMANCE_SUITE_WALK_H_
