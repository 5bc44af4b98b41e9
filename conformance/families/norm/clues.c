#include <math.h>

#include "conformance/families/norm/norm.h"

// Against the row's largest element, which rounding disturbs least.
static bool has_its_rows_factor(const karat_failure *failure, int64_t element) {
  const karat_tensor *output = karat_got_output(failure);
  const int64_t width = output->shape.at[output->shape.length - 1], start = element / width * width;
  int64_t other = start + (element == start);
  if (width < 2) return false;
  for (int64_t i = start; i < start + width; i++) {
    if (i != element &&
        fabs(karat_expected_at(failure, i)) > fabs(karat_expected_at(failure, other)))
      other = i;
  }
  const double own = karat_got_at(failure, element) / karat_expected_at(failure, element);
  const double rows = karat_got_at(failure, other) / karat_expected_at(failure, other);
  return own > 0 && fabs(own - rows) <= 8 * karat_format_of(output->dtype)->roundoff * own;
}

static bool scales_whole_rows(const karat_failure *failure) {
  return karat_wrong_share(failure, 0.7, has_its_rows_factor);
}

static double weight_at(const karat_call *call, int64_t element) {
  const karat_tensor *weight = &call->inputs[1];
  return karat_has_input(call, 1) ? karat_real_at(weight, element % weight->shape.at[0]) : 1;
}

static double error_at(const karat_failure *failure, int64_t element) {
  return karat_got_at(failure, element) - karat_expected_at(failure, element);
}

// Before the weight, and against the next element of the row.
static bool has_its_rows_shift(const karat_failure *failure, int64_t element) {
  const karat_list *shape = &failure->call->inputs[0].shape;
  const int64_t width = shape->at[shape->length - 1],
                other = element / width * width + (element + 1) % width;
  const double own = error_at(failure, element) / weight_at(failure->call, element),
               next = error_at(failure, other) / weight_at(failure->call, other);
  return width > 2 && fabs(own - next) <= fabs(own) / 4;
}

static bool shifts_whole_rows(const karat_failure *failure) {
  return failure->call->op == KARAT_LAYER_NORM &&
         karat_wrong_share(failure, 0.7, has_its_rows_shift);
}

static bool lacks_its_bias(const karat_failure *failure, int64_t element) {
  const karat_tensor *biases = &failure->call->inputs[2];
  const double bias = karat_real_at(biases, element % biases->shape.at[0]);
  return fabs(error_at(failure, element) + bias) <= fabs(bias) / 8;
}

static bool lacks_bias(const karat_failure *failure) {
  return failure->call->op == KARAT_LAYER_NORM && karat_has_input(failure->call, 2) &&
         karat_wrong_share(failure, 0.7, lacks_its_bias);
}

const karat_clue karat_norm_clues[] = {
    {"NORM-6", "the wrong outputs lack their bias", lacks_bias, 60},
    {"NORM-5", "each wrong row is shifted before the weight, so its mean is wrong",
     shifts_whole_rows, 40},
    {"NORM-2", "each wrong row is off by one factor, so its mean square or epsilon is wrong",
     scales_whole_rows, 50},
    {0},
};
