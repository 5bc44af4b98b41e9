#include <math.h>

#include "conformance/families/softmax/softmax.h"

// From the element outwards, since most rows that are not empty show that at once.
static bool lies_in_empty_row(const karat_call *call, int64_t element) {
  const karat_list *shape = &call->inputs[0].shape;
  const int64_t width = shape->at[shape->length - 1], start = element / width * width;
  int64_t i = 0;
  while (i < width && karat_real_at(call->inputs, start + (element + i) % width) == -INFINITY) i++;
  return i == width;
}

// One search for each row is enough.
static bool gives_zeros_for_empty_rows(const karat_failure *failure) {
  const bool *wrong = failure->verdict->wrong;
  if (!wrong || !karat_is_comparable(failure)) return false;
  const karat_call *call = failure->call;
  const int64_t width = call->inputs[0].shape.at[call->inputs[0].shape.length - 1];
  int64_t row = -1;
  for (int64_t i = 0; i < karat_element_count(call->inputs); i++) {
    if (!wrong[i]) continue;
    if (karat_got_at(failure, i) != (call->params.softmax.log ? -INFINITY : 0) ||
        (i / width != row && !lies_in_empty_row(call, i)))
      return false;
    row = i / width;
  }
  return true;
}

// The element itself is a number, so its exponential may be 0.
static bool confines_nan(const karat_failure *failure, int64_t element) {
  const double x = karat_real_at(failure->call->inputs, element);
  return isnan(karat_expected_at(failure, element)) && !isnan(x) && x != INFINITY &&
         karat_got_at(failure, element) == (failure->call->params.softmax.log ? -INFINITY : 0) &&
         (x != -INFINITY || !lies_in_empty_row(failure->call, element));
}

static bool rounds_each_step(const karat_failure *failure) {
  const karat_dtype type = failure->call->inputs[0].dtype;
  return (type == KARAT_F16 || type == KARAT_BF16) &&
         karat_would_pass_with(failure,
                               (karat_narrowing){.operand_bits = karat_format_of(type)->precision});
}

const karat_convention karat_softmax_conventions[] = {
    {"narrow-softmax",
     "the scores, their exponentials or their sum are rounded to the storage type, which "
     "`operand_bits` declares: 11 for f16, and 8 for bf16",
     .explains = rounds_each_step},
    {"nan-confined", "beside a NaN or +inf, the other probabilities are 0",
     .excuses = confines_nan},
    {"empty-row-zeros", "a row of only -inf gives probabilities of 0",
     .explains = gives_zeros_for_empty_rows},
    {0},
};
