#include <math.h>

#include "conformance/families/softmax/softmax.h"

static int64_t width_of(const karat_failure *failure) {
  const karat_list *shape = &failure->call->inputs[0].shape;
  return shape->at[shape->length - 1];
}

// The place of the row's largest score.
static int64_t peak_of(const karat_failure *failure, int64_t element) {
  const int64_t width = width_of(failure), start = element / width * width;
  int64_t peak = start;
  for (int64_t i = start; i < start + width; i++)
    peak = karat_expected_at(failure, i) > karat_expected_at(failure, peak) ? i : peak;
  return peak;
}

// In the logarithm, whether the call asks for that or not.
static double error_at(const karat_failure *failure, int64_t element) {
  const double got = karat_got_at(failure, element), expected = karat_expected_at(failure, element);
  return failure->call->params.softmax.log ? got - expected : log(got / expected);
}

static bool has_its_rows_factor(const karat_failure *failure, int64_t element) {
  const int64_t width = width_of(failure), start = element / width * width;
  const double own = error_at(failure, element),
               next = error_at(failure, start + (element + 1) % width);
  return width > 1 && fabs(own - next) <= fabs(own) / 4;
}

static bool scales_whole_rows(const karat_failure *failure) {
  return karat_wrong_share(failure, 0.7, has_its_rows_factor);
}

static bool is_lost_far_from_zero(const karat_failure *failure, int64_t element) {
  const double largest = karat_real_at(failure->call->inputs, peak_of(failure, element)) *
                         failure->call->params.softmax.scale,
               got = karat_got_at(failure, element);
  return fabs(largest) > 10 && isfinite(largest) && (!isfinite(got) || got == 0);
}

static bool loses_far_rows(const karat_failure *failure) {
  return karat_wrong_share(failure, 0.9, is_lost_far_from_zero);
}

static bool is_nan_beside_mask(const karat_failure *failure, int64_t element) {
  const int64_t width = width_of(failure), start = element / width * width;
  bool masked = false;
  for (int64_t i = start; i < start + width; i++)
    masked |= karat_real_at(failure->call->inputs, i) == -INFINITY;
  return masked && isnan(karat_got_at(failure, element));
}

static bool loses_masked_rows(const karat_failure *failure) {
  return karat_wrong_share(failure, 1, is_nan_beside_mask);
}

static bool has_rough_exp(const karat_failure *failure) {
  return !failure->allowances.narrowing.function_bits &&
         karat_would_pass_with(failure, (karat_narrowing){.function_bits = 13}) &&
         !scales_whole_rows(failure);
}

const karat_clue karat_softmax_clues[] = {
    {NULL,
     "rows that have -inf become NaN, as when a tile of only -inf has its maximum taken from it",
     loses_masked_rows, 90},
    {NULL,
     "rows whose largest score is far from 0 are lost, so that is not what is taken from them",
     loses_far_rows, 60},
    {"SOFT-2", "the results would be legitimate if the kernel declared `function_bits = 13`",
     has_rough_exp, 90},
    {NULL, "each wrong row is off by one factor, so its sum is wrong", scales_whole_rows, 50},
    {0},
};
