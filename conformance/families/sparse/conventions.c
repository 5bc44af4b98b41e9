#include <stdlib.h>
#include <string.h>

#include "conformance/families/sparse/family.h"

static int compare_bits(const void *first, const void *second) {
  return memcmp(first, second, sizeof(uint64_t));
}

// The bits of these elements in an order of their own. The caller frees them.
static uint64_t *sorted_bits(const karat_tensor *values, int64_t first, int64_t count) {
  const size_t size = karat_dtype_size(values->dtype);
  uint64_t *bits = g_new0(uint64_t, (size_t)count);
  for (int64_t i = 0; i < count; i++)
    memcpy(&bits[i], (const char *)values->data + (size_t)(first + i) * size, size);
  qsort(bits, (size_t)count, sizeof *bits, compare_bits);
  return bits;
}

// The rows are right, and each run of equal rows has the right values in some order.
static bool sorts_unstably(const karat_failure *failure) {
  if (failure->call->op != KARAT_SPARSE_REORDER || !karat_is_comparable(failure)) return false;
  if (failure->result->view != KARAT_VIEW_UNSTATED && failure->result->view != KARAT_COPY)
    return false;
  const karat_tensor *expected = failure->call->outputs, *got = failure->result->outputs;
  if (memcmp(expected[0].data, got[0].data, karat_byte_count(&expected[0])) != 0) return false;

  const int64_t *rows = expected[0].data;
  const int64_t count = expected[0].shape.at[0], rank = expected[0].shape.at[1];
  for (int64_t first = 0, end = 0; first < count; first = end) {
    while (end < count &&
           memcmp(rows + first * rank, rows + end * rank, (size_t)rank * sizeof *rows) == 0)
      end++;
    g_autofree uint64_t *ours = sorted_bits(&expected[1], first, end - first);
    g_autofree uint64_t *theirs = sorted_bits(&got[1], first, end - first);
    if (memcmp(ours, theirs, (size_t)(end - first) * sizeof *ours) != 0) return false;
  }
  return true;
}

static bool answers_as_for_zero_extents(const karat_failure *failure) {
  karat_call lenient = *failure->call;
  memset(lenient.params.sparse.shape.at, 0, sizeof lenient.params.sparse.shape.at);
  return karat_answers_as(failure, lenient);
}

static bool ignores_extents(const karat_failure *failure) {
  return failure->call->op == KARAT_SPARSE_REORDER && answers_as_for_zero_extents(failure);
}

// No row lies inside an empty tensor, whatever its other extents are.
static bool takes_any_empty_shape(const karat_failure *failure) {
  const karat_list *shape = &failure->call->params.sparse.shape;
  bool empty = false;
  for (int64_t dim = 0; dim < shape->length; dim++) {
    if (shape->at[dim] < 0) return false;
    empty |= shape->at[dim] == 0;
  }
  return failure->call->op == KARAT_SPARSE_TO_DENSE && empty &&
         answers_as_for_zero_extents(failure);
}

static bool takes_scalar_value(const karat_failure *failure) {
  karat_call lenient = *failure->call;
  if (lenient.op != KARAT_SPARSE_TO_DENSE || lenient.inputs[0].shape.length != 2 ||
      lenient.inputs[1].shape.length != 0)
    return false;
  // Only indices are read to find an error, so the values need not be there.
  lenient.inputs[1].shape = (karat_list){1, {lenient.inputs[0].shape.at[0]}};
  return karat_answers_as(failure, lenient);
}

static bool wraps_negative_coordinates(const karat_failure *failure) {
  if (failure->status != KARAT_SCATTER_OUT_OF_BOUNDS || failure->result->status != KARAT_OK)
    return false;
  const karat_list *shape = &failure->call->params.sparse.shape;
  const karat_tensor *indices = &failure->call->inputs[0];
  const int64_t count = karat_element_count(indices);
  g_autofree int64_t *wrapped = g_memdup2(indices->data, karat_byte_count(indices));
  for (int64_t i = 0; i < count; i++) {
    if (wrapped[i] < 0) wrapped[i] += shape->at[i % shape->length];
  }
  karat_call lenient = *failure->call;
  lenient.inputs[0].data = wrapped;
  lenient.outputs[0].data = NULL;
  bool passes = karat_expect(&lenient, true) == KARAT_OK;
  if (passes) {
    g_auto(karat_verdict) verdict =
        karat_judge_by(failure->rules, &lenient, KARAT_OK, failure->result, failure->allowances);
    passes = verdict.grade == KARAT_GRADE_EXACT;
  }
  g_free(lenient.outputs[0].data);
  return passes;
}

const karat_convention karat_sparse_conventions[] = {
    {"unstable-reorder", "the sort does not keep the order of equal rows",
     .explains = sorts_unstably},
    {"extents-ignored", "reorder does not look at the extents", .explains = ignores_extents},
    {"any-empty-shape", "an empty tensor's other extents have no limit",
     .explains = takes_any_empty_shape},
    {"scalar-value", "one scalar may be the value of every entry", .explains = takes_scalar_value},
    {"negative-wraps", "a negative coordinate counts from the end",
     .explains = wraps_negative_coordinates},
    {0},
};
