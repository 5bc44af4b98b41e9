// Failures that look alike: what is counted of them, and the few that are kept.
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_CLUSTER_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_CLUSTER_H_

#include "conformance/diagnosis/clues.h"
#include "conformance/diagnosis/spread.h"
#include "conformance/diagnosis/traits.h"

typedef struct karat_cluster {
  // Those of its first failure, which a merger keeps.
  karat_op op;
  karat_grade grade;
  const char *symptom;  // The rule that verdicts cite, or one that stands for several; or NULL.

  int64_t count, by_op[KARAT_OP_COUNT], by_convention[64];
  GArray *rows;  // Of karat_row.
  karat_spread spread;

  // These are of `op` alone.
  int64_t examined, clues[KARAT_MAX_CLUES];
  karat_specimen *smallest, *smallest_with[KARAT_MAX_CLUES], *pictured;
  GPtrArray *samples;

  GPtrArray *absorbed;  // The smallest failure of each.
} karat_cluster;

karat_cluster *karat_cluster_new(const karat_specimen *first);
void karat_cluster_free(void *pointer);

bool karat_cluster_fits(const karat_cluster *cluster, const karat_specimen *failure);
void karat_cluster_add(karat_cluster *cluster, karat_specimen *failure, const karat_row *row);

// Counts the other's failures as its own.
void karat_cluster_absorb(karat_cluster *cluster, const karat_cluster *other);

// The number of the first clue that enough of its failures show, or -1.
int karat_cluster_clue(const karat_cluster *cluster);

// Keeps a handy specimen if it is among the first so many in an order that is arbitrary, and does
// not depend on when they come.
void karat_sample(GPtrArray *samples, guint most, karat_specimen *specimen);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_CLUSTER_H_
