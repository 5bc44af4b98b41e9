#include <float.h>
#include <math.h>

#include "conformance/conventions/conventions.h"
#include "conformance/pool/window.h"
#include "reference/element.h"

static bool is_max(const karat_evidence *evidence) {
  return evidence->call->op == KARAT_MAX_POOL2D;
}

static float expected_at(const karat_evidence *evidence, int64_t element) {
  return karat_load(&evidence->call->outputs[0], element);
}

static float got_at(const karat_evidence *evidence, int64_t element) {
  return karat_load(&evidence->result->outputs[0], element);
}

static bool is_lowest(const karat_evidence *evidence, float value) {
  const karat_dtype dtype = evidence->call->outputs[0].dtype;
  return value == (dtype == KARAT_F32 ? -FLT_MAX : dtype == KARAT_F16 ? -65504.0f : -0x1.fep127f);
}

static bool started_lowest(const karat_evidence *evidence, int64_t element) {
  return is_max(evidence) && expected_at(evidence, element) == -INFINITY &&
         is_lowest(evidence, got_at(evidence, element));
}

// A comparison with a NaN is false, so the NaN, or what came before it, is lost. What is left is
// another element of the window, or the value that the search started from.
static bool lost_nan(const karat_evidence *evidence, int64_t element) {
  const float got = got_at(evidence, element);
  if (!is_max(evidence) || !isnan(expected_at(evidence, element)) || isnan(got)) return false;
  const karat_window window = karat_window_of(evidence->call, element);
  for (int64_t i = 0; i < window.size; i++) {
    const float value = karat_load(&evidence->call->inputs[0], karat_window_index(&window, i));
    if (value == got || (evidence->allowances.flushes && got == 0 && fabsf(value) < FLT_MIN))
      return true;
  }
  return got == -INFINITY || is_lowest(evidence, got);
}

// A clamp to (-inf, inf) made of comparisons replaces a NaN with one of its limits.
static bool clamped_nan(const karat_evidence *evidence, int64_t element) {
  return isnan(expected_at(evidence, element)) && isinf(got_at(evidence, element));
}

// The average of a sum that is rounded to half at each step, and of a reciprocal in half.
static bool summed_in_half(const karat_evidence *evidence, int64_t element) {
  if (is_max(evidence) || evidence->call->inputs[0].dtype != KARAT_F16) return false;
  const karat_window window = karat_window_of(evidence->call, element);
  float sum = 0;
  for (int64_t i = 0; i < window.size; i++) {
    const float value = karat_load(&evidence->call->inputs[0], karat_window_index(&window, i));
    sum = karat_round(KARAT_F16, sum + value);
  }
  const float scale = karat_round(KARAT_F16, 1 / (float)window.divisor);
  return got_at(evidence, element) == karat_round(KARAT_F16, sum * scale);
}

static float flushed(const karat_evidence *evidence, float value) {
  return evidence->allowances.flushes && fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

// POOL-6's order, but the sum and the count are rounded to the tensor's type at every step.
static bool is_narrow_average(const karat_evidence *evidence, int64_t element) {
  const karat_tensor *input = &evidence->call->inputs[0];
  const karat_window window = karat_window_of(evidence->call, element);
  if (is_max(evidence) || input->dtype == KARAT_F32 || window.divisor != window.size) return false;
  float sum = 0, count = 0;
  for (int64_t i = 0; i < window.size; i++) {
    const float value = flushed(evidence, karat_load(input, karat_window_index(&window, i)));
    sum = karat_round(input->dtype, flushed(evidence, sum + value));
    count = karat_round(input->dtype, count + 1);
  }
  const float average = karat_round(input->dtype, flushed(evidence, sum / count));
  const float got = got_at(evidence, element);
  return window.size > 0 && (got == average || (isnan(got) && isnan(average)));
}

// The value is POOL-8's, so only the index can be wrong.
static bool missed_image(const karat_evidence *evidence, int64_t element) {
  return is_max(evidence) && karat_window_of(evidence->call, element).size == 0 &&
         got_at(evidence, element) == -INFINITY;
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
static bool could_be_read(const karat_evidence *evidence, const karat_window *window,
                          int64_t element) {
  const karat_tensor *input = &evidence->call->inputs[0];
  const float got = got_at(evidence, element);
  const int poison = evidence->allowances.poison;
  if (isnan(got)) return poison < 0;
  bool found = poison < 0 || isinf(got) || may_pass_poison(evidence->call, window) ||
               karat_holds_poison(evidence->result->outputs, element, poison);
  for (int64_t i = karat_element_count(input); !found && i-- > 0;)
    found = flushed(evidence, karat_load(input, i)) == flushed(evidence, got);
  return found;
}

static bool read_stray_tap(const karat_evidence *evidence, int64_t element) {
  const karat_call *call = evidence->call;
  const karat_window window = karat_window_of(call, element);
  return is_max(evidence) && (window.rows.step > 1 || window.columns.step > 1) &&
         (axis_strays(call, 0, window.rows, element) ||
          axis_strays(call, 1, window.columns, element)) &&
         could_be_read(evidence, &window, element);
}

// The average within its usual bound, but over the kernel's area where ceil mode overhangs.
static bool divided_by_area(const karat_evidence *evidence, int64_t element) {
  const karat_pool_params *params = &evidence->call->params.pool;
  const karat_window window = karat_window_of(evidence->call, element);
  const int64_t area = params->kernel[0] * params->kernel[1];
  if (is_max(evidence) || !params->count_include_pad || window.divisor == area) return false;
  long double sum = 0, magnitude = 0;
  for (int64_t i = 0; i < window.size; i++) {
    const float value = karat_load(&evidence->call->inputs[0], karat_window_index(&window, i));
    sum += value;
    magnitude += fabsf(value);
  }
  const bool flushes = evidence->allowances.flushes;
  const double terms = (double)window.size;
  return karat_is_near(&(karat_comparison){.got = evidence->result->outputs, .flushes = flushes},
                       element, sum / area,
                       karat_growth(terms + 2, 0x1p-24) * magnitude / area +
                           terms * (flushes ? 3 * FLT_MIN : FLT_TRUE_MIN));
}

const karat_convention karat_pool_value_conventions[] = {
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
    {0},
};
