#include "conformance/families/slice/family.h"
#include "karat/reference.h"
#include "reference/slice/selection.h"

static bool bit(int64_t mask, int64_t entry) { return (uint64_t)mask >> entry & 1; }

// Further dimensions of extent 1 that are taken whole change nothing.
static bool takes_any_rank(const karat_failure *failure) {
  karat_call lenient = *failure->call;
  karat_list *shape = &lenient.inputs[0].shape;
  if (shape->length <= KARAT_SLICE_MAX_RANK) return false;
  for (; shape->length > KARAT_SLICE_MAX_RANK; shape->length--) {
    const int64_t last = shape->length - 1;
    if (shape->at[last] != 1) return false;
    if (lenient.op != KARAT_SLICE) continue;
    karat_slice_params *params = &lenient.params.slice;
    if (params->begin.length-- != shape->length || params->size.length-- != shape->length ||
        params->begin.at[last] != 0 || (params->size.at[last] != 1 && params->size.at[last] != -1))
      return false;
  }
  return karat_answers_as(failure, lenient);
}

static bool refuses_scalars(const karat_failure *failure) {
  return karat_is_refused(failure) && failure->call->inputs[0].shape.length == 0;
}

enum { CLAMPS_START = 1, OPENS_END = 2 };

// Whether the result has the shape that follows if ranges with a negative stride are read in these
// ways. It is another than the spec's, and so the result has no elements that could be compared.
static bool reads_backward_ranges(const karat_failure *failure, int ways) {
  if (failure->call->op != KARAT_STRIDED_SLICE || failure->status != KARAT_OK ||
      failure->result->status != KARAT_OK || karat_shapes_agree(failure->call, failure->result))
    return false;
  karat_call reread = *failure->call;
  karat_strided_slice_params *params = &reread.params.strided_slice;
  const karat_list *shape = &reread.inputs[0].shape;
  const int64_t dimless = params->ellipsis_mask | params->new_axis_mask;
  int64_t unused = shape->length, dim = 0;
  for (int64_t entry = 0; entry < params->begin.length; entry++) unused -= !bit(dimless, entry);

  for (int64_t entry = 0; entry < params->begin.length; entry++) {
    if (bit(params->ellipsis_mask, entry)) dim += unused;
    if (bit(dimless, entry)) continue;
    const int64_t extent = shape->at[dim++];
    if (params->strides.at[entry] > 0) continue;
    int64_t *begin = &params->begin.at[entry], *end = &params->end.at[entry];
    if ((ways & CLAMPS_START) && *begin < -extent) *begin = 0;
    if ((ways & OPENS_END) && (*end == INT32_MAX || *end == INT64_MAX)) *end = INT64_MIN;
  }
  return karat_plan(&reread) == KARAT_OK && karat_shapes_agree(&reread, failure->result);
}

static bool clamps_start(const karat_failure *failure) {
  return reads_backward_ranges(failure, CLAMPS_START);
}

static bool opens_end(const karat_failure *failure) {
  return reads_backward_ranges(failure, OPENS_END);
}

static bool does_both(const karat_failure *failure) {
  return reads_backward_ranges(failure, CLAMPS_START | OPENS_END);
}

const karat_convention karat_slice_conventions[] = {
    {"any-rank", "an input may have more than 8 dimensions", .explains = takes_any_rank},
    {"scalar-refused", "a scalar cannot be sliced", .explains = refuses_scalars},
    {"start-clamped", "going backwards, a start before the first element becomes the first",
     .explains = clamps_start},
    {"max-end-open", "going backwards, the largest integer as the end means no end",
     .explains = opens_end},
    {"start-clamped+max-end-open",
     "going backwards, an early start becomes the first element, and the largest end means none",
     .explains = does_both},
    {0},
};
