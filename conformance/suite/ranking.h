// The order in which cases tell most, for a run that has time for only some (docs/command.md).
#ifndef KARAT_CONFORMANCE_SUITE_RANKING_H_
#define KARAT_CONFORMANCE_SUITE_RANKING_H_

#include "conformance/suite/walk.h"

#define KARAT_UNRANKED G_MAXUINT

// A guint for each chosen case, in the order of a walk: its rank from 0, or KARAT_UNRANKED if
// `counts` is false for it. `ranked` gets the number of the others.
GArray *karat_rank_cases(const karat_choice *choice, karat_visitor counts, void *context,
                         guint *ranked);

#endif  // KARAT_CONFORMANCE_SUITE_RANKING_H_
