// Signs, in a failure, of which rule the port breaks. A verdict can only cite the rule for the
// output that is wrong; the cause is often another.
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_CLUES_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_CLUES_H_

#include "conformance/diagnosis/judged_case.h"

#define KARAT_MAX_CLUES 32

typedef struct karat_clue {
  const char *rule, *reason;                        // The rule may be NULL.
  bool (*shows)(const karat_judged_case *failure);  // Not for a huge one.
  int percent;  // Of the failures that must show it. At least one must.
} karat_clue;

// Each ends with an entry that has no reason. The first clue that holds decides.
extern const karat_clue karat_general_clues[], karat_random_clues[], karat_slice_clues[],
    karat_sparse_clues[], karat_pool_clues[], karat_winograd_clues[];

static const karat_clue *const karat_unwritten_clue = karat_general_clues;

// An operation's clues by number, the general ones first. NULL after the last.
const karat_clue *karat_clue_of(karat_op op, int number);

// A bit for each that a failure shows.
uint32_t karat_clues_of(const karat_judged_case *failure);

// The rule that says which element of the first output is which.
const char *karat_layout_rule(karat_op op);

// The operations whose work is part of this one's, the most basic first. It ends with -1.
const karat_op *karat_parts_of(karat_op op);

// Whether the first output has wrong elements, and at least this share of them pass a test.
bool karat_wrong_share(const karat_judged_case *failure, double share,
                       bool (*test)(const karat_judged_case *failure, int64_t element));

// The spec's value of an element of that output, and the port's.
double karat_expected_at(const karat_judged_case *failure, int64_t element);
double karat_got_at(const karat_judged_case *failure, int64_t element);

// Whether the spec has the port's bits for an element at one of `count` places: `first`, and each
// `step` further on.
bool karat_is_expected_among(const karat_judged_case *failure, int64_t element, int64_t first,
                             int64_t step, int64_t count);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_CLUES_H_
