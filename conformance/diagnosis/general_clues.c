// Clues that a failure of any operation can show.
#include <math.h>

#include "conformance/diagnosis/clues.h"

static bool is_poison(const karat_failure *failure, int64_t element) {
  return karat_holds_poison(karat_got_output(failure), element, failure->allowances.poison);
}

static bool is_unwritten(const karat_failure *failure) {
  return karat_wrong_share(failure, 0.9, is_poison);
}

static bool has_values(const karat_failure *failure) {
  return failure->verdict->wrong && failure->verdict->wrong_output == 0;
}

static bool is_all_zeros(const karat_failure *failure) {
  if (!has_values(failure)) return false;
  const int64_t count = karat_element_count(karat_got_output(failure));
  int64_t i = 0;
  while (i < count && karat_bits_at(karat_got_output(failure), i) == 0) i++;
  return i == count && count > 1;
}

static bool is_the_input(const karat_failure *failure) {
  if (!has_values(failure) || karat_ops[failure->call->op].moves_data) return false;
  const karat_tensor *input = &failure->call->inputs[0], *got = karat_got_output(failure);
  const size_t size = MIN(karat_byte_count(input), karat_byte_count(got));
  return size > 4 && memcmp(input->data, got->data, size) == 0;
}

static bool has_nothing_to_write(const karat_failure *failure) {
  return !failure->verdict->rule && failure->status == KARAT_OK &&
         karat_ops[failure->call->op].output_count > 0 &&
         karat_element_count(&failure->call->outputs[0]) == 0;
}

static bool is_real(const karat_failure *failure) {
  return has_values(failure) && karat_is_real(karat_got_output(failure)->dtype);
}

static bool is_arithmetic(const karat_failure *failure) {
  return is_real(failure) && !karat_ops[failure->call->op].moves_data;
}

bool karat_is_flushed(const karat_failure *failure) {
  if (!is_arithmetic(failure) || failure->verdict->grade != KARAT_GRADE_FAIL) return false;
  g_auto(karat_verdict) lenient =
      karat_judge_by(failure->rules, failure->call, failure->status, failure->result,
                     (karat_allowances){.flushes = true,
                                        .narrowing = failure->allowances.narrowing,
                                        .poison = -1,
                                        .undiagnosed = true});
  return lenient.grade <= KARAT_GRADE_BOUNDED;
}

// In sign and magnitude, the next value towards zero has the bits before.
static bool is_one_step_inwards(const karat_failure *failure, int64_t element) {
  return karat_bits_at(karat_got_output(failure), element) + 1 ==
         karat_bits_at(karat_expected_output(failure), element);
}

static bool is_chopped(const karat_failure *failure) {
  return is_arithmetic(failure) && !karat_def_of(failure->call->op)->never_rounds &&
         karat_wrong_share(failure, 1, is_one_step_inwards);
}

static bool is_special(const karat_failure *failure, int64_t element) {
  const double expected = karat_expected_at(failure, element),
               given = karat_got_at(failure, element);
  return isnan(expected)
             ? isnan(given)
             : given == 0 && fabs(expected) <
                                 karat_format_of(karat_got_output(failure)->dtype)->smallest_normal;
}

static bool is_moved_as_numbers(const karat_failure *failure) {
  return is_real(failure) && !is_arithmetic(failure) && karat_wrong_share(failure, 1, is_special);
}

static bool is_too_large(const karat_failure *failure) {
  const karat_tensor *output = &failure->call->outputs[0];
  bool negative = false;
  for (int64_t dim = 0; dim < output->shape.length; dim++) negative |= output->shape.at[dim] < 0;
  return failure->status == KARAT_BAD_ARGUMENT && !negative && !karat_tensor_fits(output);
}

static bool needs_64_bits(const karat_failure *failure) {
  return karat_needs_64_bits(failure->call);
}

static bool has_bus_error(const karat_failure *failure) {
  const karat_verdict *verdict = failure->verdict;
  return verdict->grade == KARAT_GRADE_CRASH && strstr(verdict->detail->str, "(Bus error)");
}

const karat_clue karat_general_clues[] = {
    {"GEN-6", "the wrong elements still hold the poison, so they were never written", is_unwritten,
     80},
    {"GEN-7", "the calls that fail ask for a tensor of more than 2^63 - 1 bytes", is_too_large, 95},
    {NULL,
     "every call that fails has a parameter or an extent that is too large for 32 bits;\nif the "
     "kernel's integers are that narrow, declare `integer_bits = 32`",
     needs_64_bits, 100},
    {"GEN-1", "the results would be legitimate if the port declared that it flushes subnormals",
     karat_is_flushed, 90},
    {"GEN-6", "the output is all zeros", is_all_zeros, 80},
    {"GEN-6", "the output starts with a copy of the input", is_the_input, 60},
    {"GEN-6", "the calls that fail have an empty output", has_nothing_to_write, 95},
    {"GEN-5", "a bus error comes from a misaligned access", has_bus_error, 95},
    {"GEN-1", "each wrong value is one step nearer to zero, as if it were cut off and not rounded",
     is_chopped, 80},
    {"GEN-2", "only NaNs, zeros and subnormals change, as if they went through arithmetic",
     is_moved_as_numbers, 90},
    {0},
};
