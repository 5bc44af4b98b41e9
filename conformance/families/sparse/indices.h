// Index matrices for cases: valid ones, ones with chosen defects, and ones in disorder.
#ifndef KARAT_CONFORMANCE_FAMILIES_SPARSE_INDICES_H_
#define KARAT_CONFORMANCE_FAMILIES_SPARSE_INDICES_H_

#include "conformance/cases/case.h"

// Each makes its row the first bad one of an otherwise valid matrix.
typedef enum karat_defect_kind {
  KARAT_NO_DEFECT,
  // A coordinate becomes:
  KARAT_MINUS_ONE,
  KARAT_THE_EXTENT,
  KARAT_PLUS_2_32,  // Itself plus a multiple of 2^32, which 32 bits cannot tell from it.
  KARAT_MINUS_2_32,
  KARAT_BIT_31,  // Itself with bit 31 set, which 32 bits read as negative.
  KARAT_LEAST,
  KARAT_GREATEST,
  // The row becomes:
  KARAT_REPEAT,   // The one before it.
  KARAT_SWAP,     // The one before it, which takes its place.
  KARAT_RESTART,  // The first one.
  KARAT_DEFECT_COUNT
} karat_defect_kind;

typedef struct karat_defect {
  karat_defect_kind kind;
  int64_t row, axis;
} karat_defect;

// What is done to the ascending rows, before any defects.
typedef enum karat_disorder {
  KARAT_ASCENDING,
  KARAT_DESCENDING,
  KARAT_SHUFFLED,
  KARAT_DUPLICATES,  // Drawn from a third as many rows.
  KARAT_ALL_EQUAL,
  KARAT_ANY_NUMBERS,  // Far out of bounds, and of either sign.
  KARAT_DISORDER_COUNT
} karat_disorder;

typedef struct karat_index_recipe {
  karat_disorder disorder;
  karat_defect defects[2];
  bool all_bad_after;  // Every row after the first defect is out of bounds too.
  // The rows lie as in real data: in runs of neighbours, one of them long, with gaps between them.
  bool clustered;
  bool transposed;  // They ascend in the reverse of the call's order.
  bool grouped;     // Only those that share their leading coordinate are shuffled among themselves.
} karat_index_recipe;

// The `fill` of a case whose recipe is a karat_index_recipe.
void karat_fill_indices(const karat_case *self, karat_call *call, karat_rng *rng);

// The recipe, for an id.
karat_text karat_index_recipe_name(const karat_index_recipe *recipe);

#endif  // KARAT_CONFORMANCE_FAMILIES_SPARSE_INDICES_H_
