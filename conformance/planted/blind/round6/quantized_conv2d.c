// Faults of optimised integer convolutions.
#include "conformance/planted/blind/blind.h"

// What the products share.
#include "conformance/planted/blind/round5/helpers.h"

// PROD-8.
static int32_t biased_sum(const terms *t) {
  int64_t sum = (int64_t)karat_bias_of(t->product, t->spot);
  for (int64_t i = 0; i < t->product->depth; i++) sum += (int32_t)(t->x[i] * t->w[i]);
  return (int32_t)karat_narrow(sum);
}

static float filter_multiplier(const terms *t) {
  return karat_load(&t->call->inputs[2], karat_channel_of(t->product, t->spot));
}

static void put_byte(const terms *t, int64_t value) {
  ((int8_t *)t->call->outputs[0].data)[karat_output_place(t->product, t->spot)] =
      (int8_t)(value < INT8_MIN ? INT8_MIN : least(value, INT8_MAX));
}

static void put_sum(const terms *t, const karat_conv_params *params, int64_t sum) {
  put_byte(t, karat_requantize(params, (int32_t)karat_narrow(sum), filter_multiplier(t)));
}

static void add_zero_point_in_16_bits(const terms *t) {
  const float y = (float)biased_sum(t) * filter_multiplier(t);
  const float packed = isnan(y) ? 0 : fmaxf(INT16_MIN, fminf(nearbyintf(y), INT16_MAX));
  put_byte(t, low_16_bits((int64_t)packed + t->call->params.conv.output_zero_point));
}

// The vector epilogue packs to 16 bits with saturation, but adds the zero point without it. So an
// output that is far out of range on the zero point's side comes out at the other end.
BLIND_RUN(zero_point_added_to_saturated_words_wraps) {
  problem s;
  if (!measure(call, &s) || call->params.conv.rounding != KARAT_ROUNDING_FLOAT ||
      call->params.conv.layout != KARAT_NHWC || s.n < 32)
    return karat_reference_run(call);
  return redo(call, &s, (rework){add_zero_point_in_16_bits, NULL, 0, s.n / 32 * 32});
}

static void round_twice(const terms *t) {
  karat_conv_params params = t->call->params.conv;
  params.rounding = KARAT_ROUNDING_DOUBLE;
  put_sum(t, &params, biased_sum(t));
}

// The depthwise path takes 16 channels at a time, and the scalar code for the rest knows only the
// older fixed-point rounding. So under `single` the last channels are rounded twice.
BLIND_RUN(leftover_channels_round_twice) {
  problem s;
  if (!measure(call, &s) || call->params.conv.rounding != KARAT_ROUNDING_SINGLE ||
      call->params.conv.layout != KARAT_NHWC || !is_depthwise(&s) || s.batches < 16)
    return karat_reference_run(call);
  const karat_status status = karat_reference_run(call);
  int64_t *places = malloc((size_t)s.k * (sizeof(int64_t) + 2 * sizeof(float)));
  if (places == NULL) return KARAT_FAILED;
  float *x = (float *)(places + s.k), *w = x + s.k;
  terms t = {.call = call, .product = &s.product, .x = x, .w = w};
  for (t.spot.batch = s.batches / 16 * 16; t.spot.batch < s.batches; t.spot.batch++) {
    karat_find_places(&s.product, KARAT_COLUMN, t.spot.batch, 0, places);
    karat_load_factors(&s.product, KARAT_COLUMN, places, w);
    for (t.spot.row = 0; t.spot.row < s.m; t.spot.row++) {
      karat_find_places(&s.product, KARAT_ROW, t.spot.batch, t.spot.row, places);
      karat_load_factors(&s.product, KARAT_ROW, places, x);
      round_twice(&t);
    }
  }
  free(places);
  return status;
}

static int64_t padding_row_channels, padding_row_value;

static void pad_with_kept_row(const terms *t) {
  const karat_conv_params *params = &t->call->params.conv;
  int64_t sum = biased_sum(t);
  for (int64_t i = 0; i < t->product->depth; i++) {
    if (t->x_places[i] == KARAT_PADDING)
      sum += (padding_row_value - params->input_zero_point) * (int64_t)t->w[i];
  }
  put_sum(t, params, sum);
}

// Taps in the padding point at a row of zero points, which is kept until the number of channels
// changes. The next layer of the same width pads with the zero point of the one before.
BLIND_RUN(padding_row_keeps_earlier_zero_point) {
  problem s;
  const karat_conv_params *p = &call->params.conv;
  if (!measure(call, &s) || p->layout != KARAT_NHWC || is_unpadded(p) || s.batches > 1 ||
      s.product.input.channels < 16)
    return karat_reference_run(call);
  if (padding_row_channels != s.product.input.channels) {
    padding_row_channels = s.product.input.channels;
    padding_row_value = p->input_zero_point;
  }
  if (padding_row_value == p->input_zero_point) return karat_reference_run(call);
  return redo(call, &s, (rework){pad_with_kept_row, NULL, 0, s.n});
}

static void shift_left_in_32_bits(const terms *t) {
  const float multiplier = filter_multiplier(t);
  int64_t sum = biased_sum(t);
  if (multiplier >= 1 && multiplier < 0x1p30f) {
    const int64_t power = INT64_C(2) << ilogbf(multiplier);
    sum = karat_narrow(sum * power) / power;
  }
  put_sum(t, &t->call->params.conv, sum);
}

// For a multiplier of 1 or more, the tiles shift the sum left before the high product, and that
// shift does not saturate. A large sum wraps, where the output should be at the end of its range.
BLIND_RUN(left_shift_of_large_multiplier_wraps) {
  problem s;
  if (!measure(call, &s) || call->params.conv.rounding == KARAT_ROUNDING_FLOAT || s.n < 16 ||
      s.m < 8)
    return karat_reference_run(call);
  return redo(call, &s, (rework){shift_left_in_32_bits, NULL, 0, s.n / 16 * 16});
}
