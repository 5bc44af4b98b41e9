#include "conformance/conventions/conventions.h"

#include <string.h>

#include "reference/element.h"

static const struct {
  karat_family family;
  const karat_convention *conventions;
} lists[] = {{KARAT_FAMILY_RANDOM, karat_random_conventions},
             {KARAT_FAMILY_SLICE, karat_slice_conventions},
             {KARAT_FAMILY_SPARSE, karat_sparse_conventions},
             {KARAT_FAMILY_POOL, karat_pool_value_conventions},
             {KARAT_FAMILY_POOL, karat_pool_refusal_conventions},
             {KARAT_FAMILY_WINOGRAD, karat_winograd_conventions}};

// The convention that has this bit of a set, and its family; or NULL after the last.
static const karat_convention *numbered(int number, karat_family *family) {
  g_assert_cmpint(number, <, 64);
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
    *family = lists[i].family;
    for (const karat_convention *each = lists[i].conventions; each->name; each++) {
      if (number-- == 0) return each;
    }
  }
  return NULL;
}

karat_convention_set karat_recognise(const karat_call *call, karat_status status,
                                     const karat_result *result, karat_allowances allowances) {
  karat_evidence evidence = {
      call, status, result, allowances,
      status == KARAT_OK && result->status == KARAT_OK && karat_shapes_agree(call, result)};
  evidence.allowances.undiagnosed = true;
  for (int i = 0; evidence.comparable && i < result->output_count; i++)
    evidence.comparable = result->outputs[i].data != NULL;
  karat_convention_set set = 0;
  karat_family family;
  const karat_convention *each;
  for (int i = 0; (each = numbered(i, &family)); i++) {
    if (family == karat_ops[call->op].family && each->explains(&evidence)) set |= UINT64_C(1) << i;
  }
  return set;
}

karat_convention_set karat_convention_named(const char *name) {
  karat_family family;
  const karat_convention *each;
  for (int i = 0; (each = numbered(i, &family)); i++) {
    if (strcmp(each->name, name) == 0) return UINT64_C(1) << i;
  }
  return 0;
}

const karat_convention *karat_first_convention(karat_convention_set set) {
  karat_family family;
  return set ? numbered(__builtin_ctzll(set), &family) : NULL;
}

bool karat_passes_but_for(const karat_evidence *evidence,
                          bool (*excused)(const karat_evidence *evidence, int64_t element)) {
  if (!evidence->comparable) return false;
  const karat_tensor *expected = evidence->call->outputs;
  const int64_t count = karat_element_count(expected);
  int64_t first = 0;
  while (first < count && !excused(evidence, first)) first++;
  if (first == count) return false;

  karat_result mended = *evidence->result;
  for (int i = 0; i < mended.output_count; i++)
    mended.outputs[i].data = g_memdup2(mended.outputs[i].data, karat_byte_count(&expected[i]));
  for (int64_t element = first; element < count; element++) {
    if (!excused(evidence, element)) continue;
    for (int i = 0; i < mended.output_count; i++) {
      if (karat_element_count(&expected[i]) == count)
        karat_move(&mended.outputs[i], element, &expected[i], element);
    }
  }
  g_auto(karat_verdict) verdict =
      karat_judge(evidence->call, KARAT_OK, &mended, evidence->allowances);
  for (int i = 0; i < mended.output_count; i++) g_free(mended.outputs[i].data);
  return verdict.grade <= KARAT_GRADE_BOUNDED;
}

bool karat_answers_as(const karat_evidence *evidence, karat_call lenient) {
  if (evidence->status != KARAT_BAD_ARGUMENT) return false;
  const karat_status status = karat_expect(&lenient, false);
  return status == evidence->result->status &&
         (!karat_statuses[status].index_name ||
          lenient.error_index == evidence->result->error_index);
}
