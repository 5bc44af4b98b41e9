#include <math.h>

#include "conformance/judge/failure.h"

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

const karat_clue karat_norm_clues[] = {
    {"NORM-2", "each wrong row is off by one factor, so its mean square or epsilon is wrong",
     scales_whole_rows, 50},
    {0},
};
