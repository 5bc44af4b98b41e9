#include "conformance/families/slice/family.h"

static bool has_bit(const karat_failure *failure, int64_t mask) {
  const int64_t entries = failure->call->params.strided_slice.begin.length;
  return failure->call->op == KARAT_STRIDED_SLICE && entries < 32 &&
         mask & ((INT64_C(1) << entries) - 1);
}

static bool has_roles(const karat_failure *failure) {
  const karat_strided_slice_params *params = &failure->call->params.strided_slice;
  return has_bit(failure, params->new_axis_mask | params->ellipsis_mask);
}

static bool shrinks(const karat_failure *failure) {
  return failure->status == KARAT_OK &&
         has_bit(failure, failure->call->params.strided_slice.shrink_axis_mask);
}

static bool takes_the_rest(const karat_failure *failure) {
  const karat_list *size = &failure->call->params.slice.size;
  bool rest = false;
  for (int64_t i = 0; failure->call->op == KARAT_SLICE && i < size->length; i++)
    rest |= size->at[i] == -1;
  return rest;
}

const karat_clue karat_slice_clues[] = {
    {"SLICE-5", "every call that fails has a new axis or an ellipsis", has_roles, 100},
    {"SLICE-7", "every call that fails has a shrink", shrinks, 100},
    {"SLICE-3", "every call that fails has a size of -1", takes_the_rest, 100},
    {0},
};
