// The bounds on pooling (docs/spec/bounds.md).
#include <math.h>

#include "conformance/families/pool/family.h"
#include "conformance/families/pool/window.h"
#include "conformance/judge/comparison.h"

static double element_of(const karat_comparison *comparison, const karat_window *window,
                         int64_t place) {
  return karat_real_at(&comparison->call->inputs[0], karat_place_index(window, place));
}

static bool is_subnormal(const karat_comparison *comparison, double value) {
  return fabs(value) < karat_format_of(comparison->got[0].dtype)->smallest_normal;
}

// All NaNs tie, as do both zeros; and with flushing, all subnormals with them.
static bool ties(const karat_comparison *comparison, double a, double b) {
  return a == b || (isnan(a) && isnan(b)) ||
         (comparison->flushes && is_subnormal(comparison, a) && is_subnormal(comparison, b));
}

static void judge_maximum(karat_comparison *comparison, int64_t index) {
  const bool has_index = comparison->output_count > 1;
  if (!karat_needs_judging(comparison, 0, index) &&
      !(has_index && karat_needs_judging(comparison, 1, index)))
    return;
  const karat_window window = karat_window_of(comparison->call, index);
  const double expected = karat_real_at(&comparison->call->outputs[0], index),
               got = karat_real_at(&comparison->got[0], index);
  const int64_t place = has_index ? (int64_t)karat_bits_at(&comparison->got[1], index) : -1;

  // A flushing kernel may pick any of the subnormals, but not make one up.
  bool occurs = got == expected || got == 0 || isnan(got);
  bool in_window = false, holds_result = window.size == 0 && place == -1;
  for (int64_t row = 0; row < window.rows.count; row++) {
    for (int64_t column = 0; column < window.columns.count; column++) {
      const int64_t tap = karat_tap_place(&window, row, column);
      const double value = element_of(comparison, &window, tap);
      occurs |= value == got;
      if (tap != place) continue;
      in_window = true;
      holds_result = ties(comparison, value, expected);
    }
  }
  if (!occurs || !ties(comparison, got, expected)) karat_reject(comparison, 0, index, NULL);
  if (has_index && !holds_result) {
    karat_reject(
        comparison, 1, index,
        in_window ? "that place does not hold the maximum" : "that place is not in the window");
  }
}

// A window's elements, summed by sign.
typedef struct totals {
  long double positive, negative;  // Of the finite ones.
  double others;                   // 0, an infinity or a NaN.
  double subnormal;                // The magnitudes that flushing may drop.
  double terms;                    // Those that are not zero: adding a zero is exact.
} totals;

static totals totals_of(const karat_comparison *comparison, const karat_window *window) {
  totals sums = {0};
  for (int64_t row = 0; row < window->rows.count; row++) {
    for (int64_t column = 0; column < window->columns.count; column++) {
      const double value = element_of(comparison, window, karat_tap_place(window, row, column));
      if (!isfinite(value)) {
        sums.others += value;
      } else if (value != 0) {
        *(value > 0 ? &sums.positive : &sums.negative) += fabs(value);
        if (is_subnormal(comparison, value)) sums.subnormal += fabs(value);
        sums.terms++;
      }
    }
  }
  return sums;
}

static void judge_average(karat_comparison *comparison, int64_t index) {
  if (!karat_needs_judging(comparison, 0, index)) return;
  const karat_window window = karat_window_of(comparison->call, index);
  const totals sums = totals_of(comparison, &window);
  const double got = karat_real_at(&comparison->got[0], index),
               divisor = (double)MAX(window.divisor, 1);

  // The additions, the reciprocal and the product; and the divisor itself, if it is large.
  const double growth = karat_growth(sums.terms + 1 + (divisor > 0x1p24), 0x1p-24);
  const long double sum = sums.positive - sums.negative,
                    error = growth * (sums.positive + sums.negative);
  // Each term may be scaled before it is added, and underflow then.
  const double underflow = comparison->flushes ? sums.subnormal / divisor + 2 * sums.terms * FLT_MIN
                                               : sums.terms * FLT_TRUE_MIN / 2;
  const long double truth = sum / divisor, bound = error / divisor + underflow;
  const bool may_rise = sums.positive * (1 + growth) > FLT_MAX,
             may_fall = sums.negative * (1 + growth) > FLT_MAX;

  if (sums.others != 0) {
    const bool may_clash = sums.others > 0 ? may_fall : may_rise;
    if (got != sums.others && !(isnan(got) && (isnan(sums.others) || may_clash)))
      karat_reject(comparison, 0, index, NULL);
  } else if (isnan(got) ? may_rise && may_fall : isinf(got) && (got > 0 ? may_rise : may_fall)) {
    // Some order overflows like this. One that gives a finite result did not, and is judged below.
    comparison->unjudged++;
  } else {
    karat_require_near(comparison, index, truth, bound);
  }
}

bool karat_bound_pool(karat_comparison *comparison) {
  const int64_t count = karat_element_count(&comparison->got[0]);
  for (int64_t i = 0; i < count; i++)
    (comparison->call->op == KARAT_MAX_POOL2D ? judge_maximum : judge_average)(comparison, i);
  return true;
}
