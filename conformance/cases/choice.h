// Which cases a walk through the suite visits.
#ifndef KARAT_CONFORMANCE_CASES_CHOICE_H_
#define KARAT_CONFORMANCE_CASES_CHOICE_H_

#include "conformance/cases/case.h"

#define KARAT_LARGE_CASES "*/large"  // A glob.

// Each list of globs ends with NULL, or is NULL.
typedef struct karat_choice {
  karat_depth depth;
  char **filters;       // An id must match one, if there are any.
  char **excluded;      // And none of these.
  int shard, shards;    // If there are any: only this one, from 0.
  const GArray *calls;  // Of karat_call. If not NULL, their cases take the place of the suite's.
  bool only_own;        // Only the user's own operations.
} karat_choice;

bool karat_matches_any(char **globs, const char *id);

// The shard that has a case. It depends on the id alone, and is the same in every release.
int karat_shard_of(const char *id, int shards);

// Returning false ends the walk.
typedef bool (*karat_visitor)(const karat_case *visited, void *context);

#endif  // KARAT_CONFORMANCE_CASES_CHOICE_H_
