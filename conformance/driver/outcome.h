// What became of one case. Only this file decides its status, from all that was seen of it.
#ifndef KARAT_CONFORMANCE_DRIVER_OUTCOME_H_
#define KARAT_CONFORMANCE_DRIVER_OUTCOME_H_

#include "conformance/cases/excerpt.h"
#include "conformance/judge/judge.h"

// What one run of the kernel showed.
typedef struct karat_observation {
  karat_verdict verdict;
  karat_placement where;
  karat_result *result;  // NULL if it is exact, and after a crash or a breach.
  char *placement;       // `where` in words, if the call has tensors.
  char *threads;         // Those of that placement, if another one did better.
} karat_observation;

typedef struct karat_outcome {
  // The worst observation, which gives the case its status.
  karat_verdict verdict;
  karat_placement where;
  karat_result *result;
  char *placement, *threads;
  // Of karat_observation: whatever else is wrong or inexact, the worst first. NULL if nothing is.
  GArray *others;

  const karat_kernel *kernel;  // NULL if the port has none for it.
  bool plans;                  // Whether that kernel has a `plan`.
  GPtrArray *paths;            // The distinct code paths that the port named.
  char *printed;               // NULL if nothing.
  bool gave_up;                // The port returned KARAT_FAILED in some placement.
  bool computed;               // In some placement it gave a result that is not empty.
  bool passed;                 // In some placement its result was exact or bounded.
  // Sets of karat_aspect: those of the placements that the port took on, and of the rest.
  unsigned accepted, declined;
  char *declined_for;  // The reason for the first of the rest, which may be empty. Or NULL.
  // Sets of karat_repetition: those in which rows were compared, and those in which one changed.
  unsigned compared, changed;
} karat_outcome;

void karat_outcome_clear(karat_outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(karat_outcome, karat_outcome_clear)

// Takes the verdict over, and copies the result, which may be NULL. In whatever order they come,
// the worst observation stands, and none that is wrong or inexact is lost.
void karat_outcome_observe(karat_outcome *outcome, karat_verdict verdict,
                           const karat_placement *where, const karat_result *result);

// The verdicts of its observations are numbered from 0, which is its own.
guint karat_outcome_count(const karat_outcome *outcome);
karat_verdict *karat_outcome_verdict(karat_outcome *outcome, guint number);

// Whether it is the first with its grade and rule.
bool karat_outcome_is_new_kind(karat_outcome *outcome, guint number);

// Makes this observation the case's own, in exchange for the worst. That is for a waiver, which has
// covered those before it, and for a search that is after one kind of failure.
void karat_outcome_focus(karat_outcome *outcome, guint number);

#endif  // KARAT_CONFORMANCE_DRIVER_OUTCOME_H_
