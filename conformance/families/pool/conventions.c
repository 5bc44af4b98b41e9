#include <float.h>
#include <math.h>

#include "conformance/families/pool/family.h"
#include "conformance/families/pool/window.h"
#include "reference/element.h"

static bool is_max(const karat_failure *failure) { return failure->call->op == KARAT_MAX_POOL2D; }

static float expected_at(const karat_failure *failure, int64_t element) {
  return karat_load(&failure->call->outputs[0], element);
}

static float got_at(const karat_failure *failure, int64_t element) {
  return karat_load(&failure->result->outputs[0], element);
}

static bool is_lowest(const karat_failure *failure, float value) {
  const karat_dtype dtype = failure->call->outputs[0].dtype;
  return value == (dtype == KARAT_F32 ? -FLT_MAX : dtype == KARAT_F16 ? -65504.0f : -0x1.fep127f);
}

static bool started_lowest(const karat_failure *failure, int64_t element) {
  return is_max(failure) && expected_at(failure, element) == -INFINITY &&
         is_lowest(failure, got_at(failure, element));
}

// A comparison with a NaN is false, so the NaN, or what came before it, is lost. What is left is
// another element of the window, or the value that the search started from.
static bool lost_nan(const karat_failure *failure, int64_t element) {
  const float got = got_at(failure, element);
  if (!is_max(failure) || !isnan(expected_at(failure, element)) || isnan(got)) return false;
  const karat_window window = karat_window_of(failure->call, element);
  for (int64_t i = 0; i < window.size; i++) {
    const float value = karat_load(&failure->call->inputs[0], karat_window_index(&window, i));
    if (value == got || (failure->allowances.flushes && got == 0 && fabsf(value) < FLT_MIN))
      return true;
  }
  return got == -INFINITY || is_lowest(failure, got);
}

// A clamp to (-inf, inf) made of comparisons replaces a NaN with one of its limits.
static bool clamped_nan(const karat_failure *failure, int64_t element) {
  return isnan(expected_at(failure, element)) && isinf(got_at(failure, element));
}

// The average of a sum that is rounded to half at each step, and of a reciprocal in half.
static bool summed_in_half(const karat_failure *failure, int64_t element) {
  if (is_max(failure) || failure->call->inputs[0].dtype != KARAT_F16) return false;
  const karat_window window = karat_window_of(failure->call, element);
  float sum = 0;
  for (int64_t i = 0; i < window.size; i++) {
    const float value = karat_load(&failure->call->inputs[0], karat_window_index(&window, i));
    sum = karat_round(KARAT_F16, sum + value);
  }
  const float scale = karat_round(KARAT_F16, 1 / (float)window.divisor);
  return got_at(failure, element) == karat_round(KARAT_F16, sum * scale);
}

static float flushed(const karat_failure *failure, float value) {
  return failure->allowances.flushes && fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

// POOL-6's order, but the sum and the count are rounded to the tensor's type at every step.
static bool is_narrow_average(const karat_failure *failure, int64_t element) {
  const karat_tensor *input = &failure->call->inputs[0];
  const karat_window window = karat_window_of(failure->call, element);
  if (is_max(failure) || input->dtype == KARAT_F32 || window.divisor != window.size) return false;
  float sum = 0, count = 0;
  for (int64_t i = 0; i < window.size; i++) {
    const float value = flushed(failure, karat_load(input, karat_window_index(&window, i)));
    sum = karat_round(input->dtype, flushed(failure, sum + value));
    count = karat_round(input->dtype, count + 1);
  }
  const float average = karat_round(input->dtype, flushed(failure, sum / count));
  const float got = got_at(failure, element);
  return window.size > 0 && (got == average || (isnan(got) && isnan(average)));
}

// The value is POOL-8's, so only the index can be wrong.
static bool missed_image(const karat_failure *failure, int64_t element) {
  return is_max(failure) && karat_window_of(failure->call, element).size == 0 &&
         got_at(failure, element) == -INFINITY;
}

// With dilation, XNNPACK reads a stand-in for each tap in the padding: the first place on the
// window's lattice from output * stride - padding % dilation on, which need not be in the image.
// Where windows share columns, they also share the stand-in of the last of them.
static bool axis_strays(const karat_call *call, int axis, karat_taps taps, int64_t element) {
  const karat_pool_params *params = &call->params.pool;
  if (taps.count == params->kernel[axis]) return false;
  if (axis == 1 && taps.step == 1 && params->stride[1] < params->kernel[1]) return true;
  const karat_list *shape = &call->outputs[0].shape;
  const int dim = karat_pool_dim(params, axis);
  for (int inner = dim + 1; inner < 4; inner++) element /= shape->at[inner];
  int64_t stand_in =
      element % shape->at[dim] * params->stride[axis] - params->padding[axis] % taps.step;
  if (stand_in < 0) stand_in += taps.step;
  return stand_in >= call->inputs[0].shape.at[dim];
}

// Whether a stand-in may lie further past the input than the poison reaches.
static bool may_pass_poison(const karat_call *call, const karat_window *window) {
  const karat_pool_params *params = &call->params.pool;
  const double places =
      ((double)params->dilation[0] + (double)params->padding[2] - 1) * (double)window->width +
      (double)params->dilation[1] + (double)params->padding[3];
  return places * (double)window->pitch * (double)karat_dtype_size(call->inputs[0].dtype) >
         KARAT_SLACK_BYTES;
}

// An element of the input, the poison beyond it, or what a clamp makes of a NaN there. A recording
// does not say what lay beyond its input.
static bool could_be_read(const karat_failure *failure, const karat_window *window,
                          int64_t element) {
  const karat_tensor *input = &failure->call->inputs[0];
  const float got = got_at(failure, element);
  const int poison = failure->allowances.poison;
  if (isnan(got)) return poison < 0;
  bool found = poison < 0 || isinf(got) || may_pass_poison(failure->call, window) ||
               karat_holds_poison(failure->result->outputs, element, poison);
  for (int64_t i = karat_element_count(input); !found && i-- > 0;)
    found = flushed(failure, karat_load(input, i)) == flushed(failure, got);
  return found;
}

static bool read_stray_tap(const karat_failure *failure, int64_t element) {
  const karat_call *call = failure->call;
  const karat_window window = karat_window_of(call, element);
  return is_max(failure) && (window.rows.step > 1 || window.columns.step > 1) &&
         (axis_strays(call, 0, window.rows, element) ||
          axis_strays(call, 1, window.columns, element)) &&
         could_be_read(failure, &window, element);
}

// The average within its usual bound, but over the kernel's area where ceil mode overhangs.
static bool divided_by_area(const karat_failure *failure, int64_t element) {
  const karat_pool_params *params = &failure->call->params.pool;
  const karat_window window = karat_window_of(failure->call, element);
  const int64_t area = params->kernel[0] * params->kernel[1];
  if (is_max(failure) || !params->count_include_pad || window.divisor == area) return false;
  long double sum = 0, magnitude = 0;
  for (int64_t i = 0; i < window.size; i++) {
    const float value = karat_load(&failure->call->inputs[0], karat_window_index(&window, i));
    sum += value;
    magnitude += fabsf(value);
  }
  const bool flushes = failure->allowances.flushes;
  const double terms = (double)window.size;
  return karat_is_near(&(karat_comparison){.got = failure->result->outputs, .flushes = flushes},
                       element, sum / area,
                       karat_growth(terms + 2, 0x1p-24) * magnitude / area +
                           terms * (flushes ? 3 * FLT_MIN : FLT_TRUE_MIN));
}

static bool ignores_dilation_in_pad_limit(const karat_failure *failure) {
  if (failure->status != KARAT_OK || failure->result->status != KARAT_PADDING_TOO_LARGE)
    return false;
  const karat_pool_params *params = &failure->call->params.pool;
  for (int side = 0; side < 4; side++) {
    if (params->padding[side] >= params->kernel[side % 2]) return true;
  }
  return false;
}

static bool refuses_empty_input(const karat_failure *failure) {
  return karat_is_refused(failure) && karat_element_count(&failure->call->inputs[0]) == 0;
}

const karat_convention karat_pool_conventions[] = {
    {"stray-tap", "a dilated maximum reads another element in place of a tap in the padding",
     .excuses = read_stray_tap, .rule = "POOL-3"},
    {"empty-window-index", "a window that misses the image has an index other than -1",
     .excuses = missed_image, .rule = "POOL-8"},
    {"whole-window-divisor",
     "an average that counts the padding also counts what ceil mode overhangs",
     .excuses = divided_by_area, .rule = "POOL-7"},
    {"narrow-average", "the average adds and counts in the tensor's own type",
     .excuses = is_narrow_average},
    {"half-sum", "the average is summed in f16, and scaled by a reciprocal in f16",
     .excuses = summed_in_half},
    {"lowest-start", "the maximum starts from the lowest finite number, not from -inf",
     .excuses = started_lowest},
    {"nan-clamped", "a NaN comes out as an infinity, as from a clamp", .excuses = clamped_nan},
    {"nan-dropped", "the maximum can pass over a NaN", .excuses = lost_nan},
    {"pad-below-kernel", "a pad must be less than the kernel, whatever the dilation",
     .explains = ignores_dilation_in_pad_limit},
    {"empty-refused", "an empty input is an error", .explains = refuses_empty_input},
    {0},
};
