#include "conformance/families/pool/window.h"

#include <math.h>

#include "conformance/families/pool/planted/kernel.h"
#include "conformance/planted/machine.h"
#include "conformance/planted/planted.h"
#include "reference/element.h"

static bool flushes(void) { return IS(pool_flushes_undeclared) || IS(pool_declares_flushing); }

static float tap_of(const karat_lane *lane, int64_t i) {
  const karat_tensor *input = &lane->call->inputs[0];
  int64_t index = karat_window_index(&lane->window, i);
  if (IS(plane_offset_in_int32)) index += karat_narrow(lane->window.plane) - lane->window.plane;
  if (IS(pool_byte_offset_in_uint32)) index &= UINT32_MAX / karat_dtype_size(input->dtype);
  const float value = karat_load(input, index);
  return flushes() ? karat_flush(input->dtype, value) : value;
}

// A kernel that takes nine taps, and then eight at a time.
static int64_t taps_taken(const karat_lane *lane) {
  const int64_t size = lane->window.size;
  return IS(last_pass_of_one_tap_dropped) && size > 9 && size % 8 == 2 ? size - 1 : size;
}

static bool beats(const karat_lane *lane, float value, float best) {
  if (IS(vector_maximum_drops_nan) && lane->in_vector && (isnan(value) || isnan(best)))
    return isnan(best);
  if (IS(tail_maximum_drops_nan) && !lane->in_vector && isnan(value)) return false;
  if (IS(nan_is_overwritten) && isnan(best)) return true;
  if (IS(maximum_of_bits_as_integers) && !isnan(value) && !isnan(best))
    return (int32_t)karat_f32_bits(value) > (int32_t)karat_f32_bits(best);
  if (IS(negative_nan_loses) && isnan(value) && signbit(value)) return false;
  if (isnan(best)) return IS(pytorch_maximum) && isnan(value);
  if (value != best) return isnan(value) || value > best;
  if (IS(last_tied_index)) return signbit(best) || !signbit(value);
  return !IS(pytorch_maximum) && signbit(best) && !signbit(value);
}

float karat_planted_maximum(const karat_lane *lane, int64_t *place) {
  const karat_pool_params *params = &lane->call->params.pool;
  const karat_window *window = &lane->window;
  float best = -INFINITY;
  if (IS(maximum_starts_at_lowest_finite))
    best = -karat_chop(lane->call->inputs[0].dtype,
                       lane->call->inputs[0].dtype == KARAT_F16 ? 65504 : FLT_MAX);
  if (IS(maximum_starts_at_smallest_positive)) best = FLT_MIN;
  if (IS(empty_maximum_is_zero) && window->size == 0) best = 0;
  if (IS(vector_padding_counts_as_zero) && lane->in_vector &&
      window->size < params->kernel[0] * params->kernel[1])
    best = 0;
  const bool from_first = best == -INFINITY && !IS(all_minus_inf_has_no_index);
  int64_t at = -1;
  for (int64_t i = 0; i < taps_taken(lane); i++) {
    const float value = tap_of(lane, i);
    if ((i == 0 && from_first) || beats(lane, value, best)) best = value, at = i;
  }
  if (IS(tap_number_in_8_bits) && at > 0) at &= UINT8_MAX;
  *place = at < 0 ? -1 : karat_window_place(window, at);
  if (IS(index_includes_plane)) *place += window->plane;
  if (IS(index_scaled_by_channels)) *place *= window->pitch;
  if (IS(index_in_int16)) *place = (int16_t)*place;
  if (IS(index_through_float)) *place = (int64_t)(float)*place;
  if (IS(index_ignores_dilation) && at >= 0)
    *place -= at % window->columns.count * (window->columns.step - 1);
  return best;
}

static float add(float a, float b) { return flushes() ? karat_flush(KARAT_F32, a + b) : a + b; }

// Caffe2's NEON kernel.
static float tree_sum(const karat_lane *lane) {
  float columns[4];
  for (int c = 0; c < 4; c++)
    columns[c] =
        (tap_of(lane, c) + tap_of(lane, 4 + c)) + (tap_of(lane, 8 + c) + tap_of(lane, 12 + c));
  return (columns[2] + columns[0]) + (columns[3] + columns[1]);
}

static float sum_of(const karat_lane *lane, float scale) {
  const karat_window *window = &lane->window;
  if (IS(caffe2_tree_average) && lane->tiled && window->size == 16) return tree_sum(lane);
  const int64_t parts = IS(partial_sum_for_each_thread) ? karat_thread_count(lane->call) : 1;
  float total = 0;
  double wide = 0;
  for (int64_t turn = 0; turn < parts; turn++) {
    const karat_share share =
        karat_share_of(karat_thread_at(lane->call, turn, parts), parts, taps_taken(lane));
    float sum = 0;
    for (int64_t i = share.first; i < share.end; i++) {
      const int64_t rows = window->rows.count;
      const float value =
          tap_of(lane, IS(sums_down_columns) ? i % rows * window->columns.count + i / rows : i);
      if (IS(average_skips_nan) && isnan(value)) continue;
      wide += value;
      sum = add(sum, value * scale);
      if (IS(sums_in_16_bits) || (IS(long_sums_in_16_bits) && window->size > 64))
        sum = karat_round(lane->call->inputs[0].dtype, sum);
    }
    total += sum;
  }
  return IS(sums_in_f64) ? (float)wide : total;
}

float karat_planted_average(const karat_lane *lane) {
  const karat_pool_params *params = &lane->call->params.pool;
  const karat_dtype dtype = lane->call->inputs[0].dtype;
  const karat_window *window = &lane->window;
  if (window->size == 0) return IS(empty_average_is_nan) ? NAN : 0;
  const int64_t area = params->kernel[0] * params->kernel[1];
  float divisor = (float)window->divisor;
  if (IS(divisor_counts_overhang) && params->count_include_pad) divisor = (float)area;
  if (IS(vector_divisor_is_area) && lane->in_vector) divisor = (float)area;
  if (IS(count_include_pad_ignored)) divisor = (float)window->size;
  if (IS(divisor_rounded_to_16_bits)) divisor = karat_round(dtype, divisor);

  float reciprocal = 1 / divisor;
  if (IS(reciprocal_estimate))
    reciprocal = karat_f32_from_bits(karat_f32_bits(reciprocal) & ~0xfffu);
  if (IS(reciprocal_in_16_bits)) reciprocal = karat_round(dtype, reciprocal);
  if (IS(scales_each_tap)) return sum_of(lane, reciprocal);
  const bool multiplies =
      IS(multiplies_by_reciprocal) || IS(reciprocal_estimate) || IS(reciprocal_in_16_bits);
  const float average = multiplies ? sum_of(lane, 1) * reciprocal : sum_of(lane, 1) / divisor;
  if (IS(average_chopped_to_16_bits)) return karat_chop(dtype, average);
  return flushes() ? karat_flush(dtype, average) : average;
}
