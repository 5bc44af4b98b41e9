// What each family brings to the suite: its cases, its bound, and which rule a failure breaks.
#ifndef KARAT_CONFORMANCE_CASES_FAMILY_H_
#define KARAT_CONFORMANCE_CASES_FAMILY_H_

#include "conformance/cases/walk.h"

typedef struct karat_comparison karat_comparison;

typedef struct karat_op_rules {
  const char *shape;
  const char *outputs[KARAT_MAX_TENSORS];
  const char *planning;  // One that only a kernel's `plan` can break: for a slice, that on views.
} karat_op_rules;

typedef struct karat_suite {
  void (*lists[4])(karat_sink *sink);  // The last ones may be NULL.
  void (*enumerate)(karat_sink *sink);
  void (*list_huge)(karat_sink *sink);
  // Sends one case, valid or not. The same numbers must give it in every release.
  void (*draw)(karat_sink *sink, karat_op op, karat_rng *rng);
  double (*taps)(const karat_call *planned);   // For each output, where parameters set that.
  double (*reach)(const karat_call *planned);  // The largest number in the spec's index arithmetic.
  // Judges outputs that have the right shapes but not the reference's bits. Where this is NULL, or
  // returns false, the call has no bound and any difference is wrong.
  bool (*bound)(karat_comparison *comparison);
  karat_op_rules op_rules[KARAT_OP_COUNT];
  const char *error_rules[KARAT_STATUS_COUNT];
} karat_suite;

extern const karat_suite *const karat_suites[KARAT_FAMILY_COUNT];

static inline const karat_suite *karat_suite_of(karat_op op) {
  return karat_suites[karat_ops[op].family];
}

// -1 if there is none of that name.
karat_op karat_op_named(const char *name);

static inline const karat_op_rules *karat_rules_of(karat_op op) {
  return &karat_suite_of(op)->op_rules[op];
}

// The rule that says when an operation gives this error.
const char *karat_error_rule(karat_op op, karat_status error);

void karat_list_block_cases(karat_sink *sink);
void karat_list_fill_cases(karat_sink *sink);
void karat_list_slice_cases(karat_sink *sink);
void karat_list_strided_slice_cases(karat_sink *sink);
void karat_list_sparse_cases(karat_sink *sink);
void karat_list_pool_cases(karat_sink *sink);
void karat_list_winograd_cases(karat_sink *sink);

void karat_list_random_sizes(karat_sink *sink);
void karat_list_slice_sizes(karat_sink *sink);
void karat_list_sparse_sizes(karat_sink *sink);
void karat_list_pool_sizes(karat_sink *sink);
void karat_list_winograd_sizes(karat_sink *sink);
void karat_list_slice_pairs(karat_sink *sink);
void karat_list_sparse_pairs(karat_sink *sink);
void karat_list_pool_pairs(karat_sink *sink);
void karat_list_winograd_pairs(karat_sink *sink);
void karat_list_histories(karat_sink *sink);

void karat_enumerate_random(karat_sink *sink);
void karat_enumerate_slice(karat_sink *sink);
void karat_enumerate_sparse(karat_sink *sink);
void karat_enumerate_pool(karat_sink *sink);
void karat_enumerate_winograd(karat_sink *sink);

void karat_list_huge_random(karat_sink *sink);
void karat_list_huge_slice(karat_sink *sink);
void karat_list_huge_sparse(karat_sink *sink);
void karat_list_huge_pool(karat_sink *sink);
void karat_list_huge_winograd(karat_sink *sink);

void karat_draw_random(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_draw_slice(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_draw_sparse(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_draw_pool(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_draw_winograd(karat_sink *sink, karat_op op, karat_rng *rng);

bool karat_bound_random(karat_comparison *comparison);
bool karat_bound_pool(karat_comparison *comparison);
bool karat_bound_winograd(karat_comparison *comparison);

#endif  // KARAT_CONFORMANCE_CASES_FAMILY_H_
