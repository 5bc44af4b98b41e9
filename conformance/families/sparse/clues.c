#include "conformance/families/sparse/family.h"

static bool is_about(const karat_failure *failure, karat_status kind) {
  const karat_result *result = failure->result;
  if (!result) return false;
  // The first row on which the two disagree is the port's, or the spec's.
  const bool alarms =
      failure->status == KARAT_OK || (karat_statuses[result->status].index_name &&
                                      result->error_index < failure->call->error_index);
  return (alarms ? result->status : failure->status) == kind;
}

static bool is_about_bounds(const karat_failure *failure) {
  return is_about(failure, KARAT_OUT_OF_BOUNDS);
}
static bool is_about_order(const karat_failure *failure) {
  return is_about(failure, KARAT_OUT_OF_ORDER);
}
static bool is_about_repeats(const karat_failure *failure) {
  return is_about(failure, KARAT_REPEATED);
}

static bool is_about_a_row(const karat_failure *failure) {
  return is_about_bounds(failure) || is_about_order(failure) || is_about_repeats(failure);
}

// The error is true of its row, as far as the spec's first one shows, but is not the first.
static bool names_another_fault(const karat_failure *failure) {
  const karat_result *result = failure->result;
  return is_about_a_row(failure) && failure->status != KARAT_OK && result->status != KARAT_OK &&
         (result->error_index > failure->call->error_index ||
          failure->status == KARAT_OUT_OF_BOUNDS);
}

static bool is_unvalidated(const karat_failure *failure) {
  return failure->call->op == KARAT_SPARSE_TO_DENSE &&
         !failure->call->params.sparse.validate_indices;
}

const karat_clue karat_sparse_clues[] = {
    {"SPARSE-8", "only calls without validation fail", is_unvalidated, 100},
    {"SPARSE-3", "another fault than the first is reported", names_another_fault, 90},
    {"SPARSE-4", "the rows that are misjudged are so for their bounds", is_about_bounds, 85},
    {"SPARSE-5", "the rows that are misjudged are so for their order", is_about_order, 85},
    {"SPARSE-6", "the rows that are misjudged are so as repeats", is_about_repeats, 85},
    {"SPARSE-3", "rows are misjudged, whatever is wrong with them", is_about_a_row, 90},
    {0},
};
