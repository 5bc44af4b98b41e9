#include <math.h>

#include "conformance/families/pool/family.h"
#include "conformance/families/pool/window.h"

#define NEARBY 1024

static double input_at(const karat_failure *failure, int64_t index) {
  return karat_real_at(&failure->call->inputs[0], index);
}

static bool has_no_element(const karat_failure *failure, int64_t element) {
  return karat_window_of(failure->call, element).size == 0;
}

static bool has_empty_windows(const karat_failure *failure) {
  return karat_wrong_share(failure, 1, has_no_element);
}

static bool is_of_another_plane(const karat_failure *failure, int64_t element) {
  const int64_t *shape = karat_expected_output(failure)->shape.at;
  const int64_t image = shape[1] * shape[2] * shape[3];
  const bool planar = failure->call->params.pool.layout == KARAT_NCHW;
  const int64_t channels = shape[planar ? 1 : 3], step = planar ? shape[2] * shape[3] : 1;
  const int64_t in_channel_0 = element - element / step % channels * step;
  return karat_is_expected_among(failure, element, in_channel_0, step, channels) ||
         karat_is_expected_among(failure, element, element % image, image, shape[0]);
}

static bool mixes_planes(const karat_failure *failure) {
  return karat_wrong_share(failure, 1, is_of_another_plane);
}

static bool has_other_divisor(const karat_failure *failure, int64_t element) {
  const double divisor = (double)karat_window_of(failure->call, element).divisor;
  const double used =
      divisor * karat_expected_at(failure, element) / karat_got_at(failure, element);
  const double slack = 4 * karat_format_of(karat_got_output(failure)->dtype)->roundoff * used;
  return used >= 0.9 && round(used) != divisor && fabs(used - round(used)) <= slack;
}

static bool divides_wrongly(const karat_failure *failure) {
  return failure->call->op == KARAT_AVG_POOL2D &&
         karat_wrong_share(failure, 0.9, has_other_divisor);
}

// Whether a value is in the input near an element. A zero may as well be a constant of the port's.
static bool is_nearby(const karat_failure *failure, int64_t element, double value) {
  const int64_t end = MIN(element + NEARBY, karat_element_count(&failure->call->inputs[0]));
  for (int64_t i = MAX(element - NEARBY, 0); value != 0 && i < end; i++) {
    if (input_at(failure, i) == value) return true;
  }
  return false;
}

// Whether no fault of arithmetic or of comparing could give it from this window's elements.
static bool is_of_other_taps(const karat_failure *failure, int64_t element) {
  const karat_window window = karat_window_of(failure->call, element);
  const double expected = karat_expected_at(failure, element),
               given = karat_got_at(failure, element);
  double largest = 0;
  bool inside = false;
  for (int64_t i = 0; i < window.size; i++) {
    const double value = input_at(failure, karat_window_index(&window, i));
    largest = fmax(largest, fabs(value));
    inside |= value == given;
  }
  if (!isfinite(expected) || window.size == 0) return false;
  if (failure->call->op == KARAT_AVG_POOL2D)
    return !(fabs(given - expected) <= largest * fmin(0x1p-7, 0.25 / (double)window.size));
  // What is in the window, and positive, can hardly have lost a comparison.
  return inside ? expected > 0
                : is_nearby(failure,
                            window.plane + window.pitch * (window.rows.first * window.width +
                                                           window.columns.first),
                            given);
}

static bool takes_other_taps(const karat_failure *failure) {
  return karat_wrong_share(failure, 0.5, is_of_other_taps);
}

const karat_clue karat_pool_clues[] = {
    {"POOL-8", "only windows with no element are wrong", has_empty_windows, 90},
    {"POOL-1", "the wrong values are those of another plane", mixes_planes, 80},
    {"POOL-7", "the wrong values are the right sums over another count", divides_wrongly, 70},
    {"POOL-3", "the values seem to come from other elements than the window's", takes_other_taps,
     60},
    {0},
};
