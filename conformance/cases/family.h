// What each family brings to the suite: its cases, its bound, and which rule a failure breaks.
#ifndef KARAT_CONFORMANCE_CASES_FAMILY_H_
#define KARAT_CONFORMANCE_CASES_FAMILY_H_

#include "conformance/cases/walk.h"

typedef struct karat_comparison karat_comparison;

#define KARAT_NO_RANK (-1)

// For a family's `complete`.
static inline void karat_imply(karat_tensor *input, karat_dtype dtype, karat_list shape) {
  input->dtype = dtype;
  if (input->shape.length == KARAT_NO_RANK) input->shape = shape;
}

typedef struct karat_op_rules {
  const char *shape;
  const char *outputs[KARAT_MAX_TENSORS];
  const char *planning;  // One that only a kernel's `plan` can break: for a slice, that on views.
} karat_op_rules;

typedef struct karat_suite {
  void (*lists[4])(karat_sink *sink);  // The last ones may be NULL.
  void (*list_large)(karat_sink *sink);
  void (*enumerate)(karat_sink *sink);
  void (*list_huge)(karat_sink *sink);
  // Sends one case, valid or not. The same numbers must give it in every release.
  void (*draw)(karat_sink *sink, karat_op op, karat_rng *rng);
  void (*draw_large)(karat_sink *sink, karat_op op, karat_rng *rng);
  // Sends a planned call with each kind of data, the most usual first. The last part of each id
  // must tell it from the others.
  void (*vary)(karat_sink *sink, const karat_call *planned);
  // Gives a call whose type is set the inputs that it lacks and that follow from the rest, and
  // gives each input its type. Those that it lacks have KARAT_NO_RANK. May be NULL.
  void (*complete)(karat_call *call);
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
int karat_input_named(karat_op op, const char *name);

// The second part of an id: the precision where the operation has one, and otherwise the type.
const char *karat_type_name_of(const karat_call *call);

// The parameter that holds it, or NULL if it is the type of an input.
const karat_param_info *karat_type_param_of(karat_op op);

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

void karat_list_large_histories(karat_sink *sink);
void karat_list_large_random(karat_sink *sink);
void karat_list_large_slice(karat_sink *sink);
void karat_list_large_sparse(karat_sink *sink);
void karat_list_large_pool(karat_sink *sink);
void karat_list_large_winograd(karat_sink *sink);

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

void karat_draw_large_random(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_draw_large_slice(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_draw_large_sparse(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_draw_large_pool(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_draw_large_winograd(karat_sink *sink, karat_op op, karat_rng *rng);

void karat_vary_random(karat_sink *sink, const karat_call *planned);
void karat_vary_slice(karat_sink *sink, const karat_call *planned);
void karat_vary_sparse(karat_sink *sink, const karat_call *planned);
void karat_vary_pool(karat_sink *sink, const karat_call *planned);
void karat_vary_winograd(karat_sink *sink, const karat_call *planned);

void karat_complete_random(karat_call *call);
void karat_complete_sparse(karat_call *call);
void karat_complete_winograd(karat_call *call);

bool karat_bound_random(karat_comparison *comparison);
bool karat_bound_pool(karat_comparison *comparison);
bool karat_bound_winograd(karat_comparison *comparison);

#endif  // KARAT_CONFORMANCE_CASES_FAMILY_H_
