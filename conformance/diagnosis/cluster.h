// Failures that look alike: what is counted of them, and the few that are kept.
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_CLUSTER_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_CLUSTER_H_

#include "conformance/diagnosis/clues.h"
#include "conformance/diagnosis/spread.h"
#include "conformance/diagnosis/traits.h"

// What keeps failures apart.
typedef struct karat_signature {
  karat_op op;
  karat_grade grade;
  const char *symptom;  // The rule that verdicts cite, or one that stands for several; or NULL.
  karat_convention_set conventions;
  const char *exception, *waivable;  // See judged_case.h.
  uint32_t clues;
  bool by_placement;  // The values are right in another placement.
  // Those that explain a result which flushing explains as well. `conventions` is then empty.
  karat_convention_set doubtful;
} karat_signature;

karat_signature karat_signature_of(karat_judged_case *failure);

// Whether they differ in nothing but their clues and their doubtful conventions.
bool karat_look_alike(const karat_signature *a, const karat_signature *b);

typedef struct karat_cluster {
  karat_signature sign;  // That of its first failure, which a merger keeps.

  int64_t count, by_op[KARAT_MAX_OPS];
  GArray *rows;     // Of karat_row.
  GArray *tickets;  // Of the failures that are waivable.
  karat_spread spread;

  // These are of its own operation alone.
  int64_t examined, clues[KARAT_MAX_CLUES];
  karat_judged_case *smallest, *pictured;
  struct {
    karat_judged_case *failure;
    bool plainly;  // It shows no clue that comes before this one.
  } best_with[KARAT_MAX_CLUES];
  GPtrArray *samples;

  GPtrArray *absorbed;  // The smallest failure of each.
} karat_cluster;

karat_cluster *karat_cluster_new(karat_signature sign);
void karat_cluster_free(void *pointer);

// For a failure that has the cluster's signature.
void karat_cluster_add(karat_cluster *cluster, karat_judged_case *failure, const karat_row *row);

// Becomes what it would be if the other's failures, which look alike, had been added to it.
void karat_cluster_join(karat_cluster *cluster, const karat_cluster *other);

// Counts the other's failures as its own.
void karat_cluster_absorb(karat_cluster *cluster, const karat_cluster *other);

// The number of the first clue that enough of its failures show, or -1.
int karat_cluster_clue(const karat_cluster *cluster);

// Keeps a handy case if it is among the first so many in an order that is arbitrary, and does
// not depend on when they come.
void karat_sample(GPtrArray *samples, guint most, karat_judged_case *judged);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_CLUSTER_H_
