#include <math.h>

#include "conformance/families/activation/activation.h"

static double input_at(const karat_failure *failure, int input, int64_t element) {
  return karat_real_at(&failure->call->inputs[input], element);
}

static bool is_unmultiplied(const karat_failure *failure, int64_t element) {
  const double expected = karat_expected_at(failure, element);
  return fabs(karat_got_at(failure, element) * input_at(failure, 1, element) - expected) <=
         fabs(expected) / 64;
}

static bool lacks_up(const karat_failure *failure) {
  return karat_has_input(failure->call, 1) && karat_wrong_share(failure, 0.7, is_unmultiplied);
}

static bool is_lost_far_out(const karat_failure *failure, int64_t element) {
  return fabs(input_at(failure, 0, element)) > 4 && !isfinite(karat_got_at(failure, element));
}

static bool overflows(const karat_failure *failure) {
  return karat_wrong_share(failure, 1, is_lost_far_out);
}

static bool is_far_out(const karat_failure *failure, int64_t element) {
  return fabs(input_at(failure, 0, element)) > 3;
}

static bool has_wrong_tails(const karat_failure *failure) {
  return karat_wrong_share(failure, 1, is_far_out);
}

static bool is_rough(const karat_failure *failure) {
  return !failure->allowances.narrowing.function_bits &&
         karat_would_pass_with(failure, (karat_narrowing){.function_bits = 11});
}

const karat_clue karat_activation_clues[] = {
    {"ACT-4", "the wrong outputs have not been multiplied by `up`", lacks_up, 60},
    {NULL, "large inputs give NaNs or infinities, as when an exponential overflows", overflows, 80},
    {NULL, "only inputs beyond 3 or -3 are wrong, as when the argument is clamped", has_wrong_tails,
     95},
    {NULL, "the results would be legitimate if the kernel declared `function_bits = 11`", is_rough,
     90},
    {0},
};
