#include "conformance/judge/failure.h"

#define MOST_EXAMINED 64  // Wrong elements of one failure.

bool karat_is_comparable(const karat_failure *failure) {
  const karat_result *result = failure->result;
  bool comparable = failure->status == KARAT_OK && result->status == KARAT_OK &&
                    karat_shapes_agree(failure->call, result);
  for (int i = 0; comparable && i < result->output_count; i++)
    comparable = result->outputs[i].data != NULL;
  return comparable;
}

bool karat_wrong_share(const karat_failure *failure, double share,
                       bool (*test)(const karat_failure *failure, int64_t element)) {
  const karat_verdict *verdict = failure->verdict;
  if (!verdict->wrong || verdict->wrong_output != 0) return false;
  const int64_t count = karat_element_count(karat_expected_output(failure));
  int64_t wrong = 0, seen = 0, examined = 0, passed = 0;
  for (int64_t i = 0; i < count; i++) wrong += verdict->wrong[i];
  const int64_t spacing = wrong / MOST_EXAMINED | 1;  // Odd, so that it meets every lane.
  for (int64_t i = 0; i < count; i++) {
    if (!verdict->wrong[i] || seen++ % spacing != 0) continue;
    examined++;
    passed += test(failure, i);
    if (share == 1 && passed < examined) return false;
  }
  return (double)passed >= share * (double)examined;
}

double karat_expected_at(const karat_failure *failure, int64_t element) {
  return karat_real_at(karat_expected_output(failure), element);
}

double karat_got_at(const karat_failure *failure, int64_t element) {
  return karat_real_at(karat_got_output(failure), element);
}

bool karat_is_expected_among(const karat_failure *failure, int64_t element, int64_t first,
                             int64_t step, int64_t count) {
  const uint64_t bits = karat_bits_at(karat_got_output(failure), element);
  for (int64_t i = 0; i < count; i++) {
    if (karat_bits_at(karat_expected_output(failure), first + i * step) == bits) return true;
  }
  return false;
}

bool karat_answers_as(const karat_failure *failure, karat_call lenient) {
  if (failure->status != KARAT_BAD_ARGUMENT) return false;
  const karat_status status = karat_expect(&lenient, false);
  return status == failure->result->status && (!karat_statuses[status].index_name ||
                                               lenient.error_index == failure->result->error_index);
}

bool karat_would_pass(const karat_failure *failure, karat_call other, const karat_result *result) {
  const karat_status status = karat_expect(&other, true);
  g_auto(karat_verdict) verdict =
      karat_judge_by(failure->rules, &other, status, result, failure->allowances);
  for (int i = 0; status == KARAT_OK && i < karat_ops[other.op].output_count; i++)
    g_free(other.outputs[i].data);
  return verdict.grade <= KARAT_GRADE_BOUNDED && !verdict.nothing_judged;
}

static karat_comparison hasty_comparison(const karat_failure *failure, GString *lines) {
  return (karat_comparison){.call = failure->call,
                            .got = failure->result->outputs,
                            .output_count = failure->result->output_count,
                            .flushes = failure->allowances.flushes,
                            .narrowing = failure->allowances.narrowing,
                            .poison = -1,
                            .hasty = true,
                            .lines = lines};
}

static bool has_passed(const karat_comparison *comparison) {
  return karat_goes_on(comparison) && !comparison->too_noisy &&
         comparison->unjudged < MAX(karat_element_count(comparison->got), 1);
}

bool karat_passes_as(const karat_failure *failure,
                     void (*judge)(karat_comparison *comparison, unsigned reading),
                     unsigned reading) {
  // Where no element is wrong, another reading would only pass by having a wider bound.
  if (!failure->result || !karat_is_comparable(failure) || !failure->verdict->wrong) return false;
  g_autoptr(GString) lines = g_string_new(NULL);
  g_auto(karat_comparison) comparison = hasty_comparison(failure, lines);
  comparison.judge_all = true;  // The reference's bits may be wrong in another reading.
  judge(&comparison, reading);
  return has_passed(&comparison);
}

bool karat_would_pass_with(const karat_failure *failure, karat_narrowing more) {
  if (!failure->result || !karat_is_comparable(failure)) return false;
  g_autoptr(GString) lines = g_string_new(NULL);
  g_auto(karat_comparison) comparison = hasty_comparison(failure, lines);
  if (more.operand_bits) comparison.narrowing.operand_bits = more.operand_bits;
  if (more.accumulator_bits) comparison.narrowing.accumulator_bits = more.accumulator_bits;
  if (more.function_bits) comparison.narrowing.function_bits = more.function_bits;
  return karat_apply_bound(failure->rules, &comparison) && has_passed(&comparison);
}
