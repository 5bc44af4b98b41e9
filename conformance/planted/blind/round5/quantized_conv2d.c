// Faults of optimised integer convolutions.
#include "conformance/planted/blind/blind.h"

// What this round shares.
#include "conformance/planted/blind/round5/helpers.h"

static int64_t bias_of(const terms *t) { return (int64_t)karat_bias_of(t->product, t->spot); }

// PROD-8.
static int64_t whole_sum(const terms *t) {
  int64_t sum = bias_of(t);
  for (int64_t i = 0; i < t->product->depth; i++) sum += (int32_t)(t->x[i] * t->w[i]);
  return karat_narrow(sum);
}

static void put_code(const terms *t, double code) {
  ((int8_t *)t->call->outputs[0].data)[karat_output_place(t->product, t->spot)] =
      (int8_t)fmax(INT8_MIN, fmin(code, INT8_MAX));
}

static void requantize(const terms *t, int64_t sum) {
  put_code(t,
           karat_requantize(&t->call->params.conv, (int32_t)karat_narrow(sum), multiplier_of(t)));
}

static bool meets_padding(const karat_product *product, int64_t row) {
  const pixel at = output_pixel(product, row);
  const pixel first = under_tap(product, at, 0),
              last = under_tap(product, at, taps_of(product) - 1);
  return first.y < 0 || first.x < 0 || last.y >= product->input.size[0] ||
         last.x >= product->input.size[1];
}

static void pad_later_channels_with_zero(const terms *t) {
  int64_t sum = whole_sum(t);
  for (int64_t i = 0; i < t->product->depth; i++) {
    if (t->x_places[i] == KARAT_PADDING && i % t->product->filters.channels >= 256)
      sum -= t->call->params.conv.input_zero_point * (int64_t)t->w[i];
  }
  requantize(t, sum);
}

// Taps in the padding point at a row that holds the zero point. It is allocated for all channels,
// but filled for one block of 256, and the kernel moves along it as it does along a real pixel.
BLIND_RUN(padding_row_filled_for_one_channel_block) {
  problem s;
  if (!measure(call, &s) || call->params.conv.layout != KARAT_NHWC ||
      s.product.filters.channels <= 256)
    return karat_reference_run(call);
  return redo(call, &s, (rework){pad_later_channels_with_zero, meets_padding, 0, s.n});
}

static void add_pairs_in_16_bits(const terms *t) {
  int64_t sum = bias_of(t);
  for (int64_t i = 0; i < t->product->depth; i += 2)
    sum += low_16_bits((int64_t)dot(t, i, least(i + 2, t->product->depth), 0));
  requantize(t, sum);
}

// The depthwise 5x5 path adds two taps in 16 bits before it widens. That suits raw codes, but these
// have had the zero point taken off, and reach 255.
BLIND_RUN(depthwise_tap_pairs_wrap_after_zero_point) {
  problem s;
  if (!measure(call, &s) || call->params.conv.layout != KARAT_NHWC || !is_depthwise(&s) ||
      s.batches < 16 || s.product.filters.size[0] != 5 || s.product.filters.size[1] != 5)
    return karat_reference_run(call);
  return redo(call, &s, (rework){add_pairs_in_16_bits, NULL, 0, 1});
}

static void shift_with_ties_up(const terms *t) {
  const float multiplier = multiplier_of(t);
  const int64_t sum = whole_sum(t);
  if (!(multiplier >= 0x1p-31f && multiplier < 0.5f)) {
    requantize(t, sum);
    return;
  }
  int e;
  const int64_t fraction = (int64_t)ldexpf(frexpf(multiplier, &e), 24);
  const int64_t high = (sum * fraction + (1 << 23)) >> 24;
  put_code(t, floor(ldexp((double)high, e) + 0.5) + (double)t->call->params.conv.output_zero_point);
}

// The pointwise path's full tiles end `double` with a rounding shift, and lack the step before it
// that takes 1 from negative numbers. So their negative ties go up, and not away from zero.
BLIND_RUN(pointwise_rounding_shift_lacks_sign_fixup) {
  problem s;
  if (!measure(call, &s) || call->params.conv.rounding != KARAT_ROUNDING_DOUBLE ||
      call->params.conv.layout != KARAT_NHWC || s.batches > 1 || taps_of(&s.product) != 1 ||
      s.n < 16 || s.k % 16 != 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){shift_with_ties_up, NULL, 0, s.n / 16 * 16});
}

static void add_zero_point_and_round(const terms *t) {
  const float y = (float)whole_sum(t) * multiplier_of(t);
  put_code(t, nearbyintf((isnan(y) ? 0 : y) + (float)t->call->params.conv.output_zero_point));
}

// The depthwise 3x3 epilogue adds the output's zero point in f32, and then rounds. With an odd zero
// point every tie goes the other way, and with any, a value just beside a tie may become one.
BLIND_RUN(depthwise_zero_point_added_before_rounding) {
  problem s;
  if (!measure(call, &s) || call->params.conv.rounding != KARAT_ROUNDING_FLOAT ||
      !is_depthwise(&s) || s.batches < 16 || s.k != 9)
    return karat_reference_run(call);
  return redo(call, &s, (rework){add_zero_point_and_round, NULL, 0, 1});
}

static bool hangs_over_top_and_bottom(const karat_product *product, int64_t row) {
  const pixel at = output_pixel(product, row);
  return under_tap(product, at, 0).y < 0 &&
         under_tap(product, at, taps_of(product) - 1).y >= product->input.size[0];
}

static void compensate_for_top_only(const terms *t) {
  const pixel at = output_pixel(t->product, t->spot.row);
  int64_t sum = whole_sum(t);
  for (int64_t i = 0; i < t->product->depth; i++) {
    const pixel read = under_tap(t->product, at, i / t->product->filters.channels);
    if (read.y >= t->product->input.size[0] && read.x >= 0 && read.x < t->product->input.size[1])
      sum -= t->call->params.conv.input_zero_point * (int64_t)t->w[i];
  }
  requantize(t, sum);
}

// The padding is skipped, and the zero point's share comes from tables for the top, middle and
// bottom rows. A dilated window, as in DeepLab, can hang over both edges, and gets the top's table.
BLIND_RUN(border_tables_know_one_edge_at_a_time) {
  problem s;
  if (!measure(call, &s) || s.batches > 1 || s.product.filters.channels < 16 || s.n < 16)
    return karat_reference_run(call);
  return redo(call, &s, (rework){compensate_for_top_only, hangs_over_top_and_bottom, 0, s.n});
}

// For layers with many filters, the packed weights keep each fixed-point multiplier in 16 bits
// beside its shift, instead of 32. Outputs close to a tie then round the other way.
BLIND_RUN(packed_multiplier_keeps_15_bits) {
  problem s;
  if (!measure(call, &s) || call->params.conv.rounding == KARAT_ROUNDING_FLOAT || s.n < 64)
    return karat_reference_run(call);
  const karat_tensor packed = copy_of(&call->inputs[2]);
  float *multipliers = packed.data;
  if (multipliers == NULL) return KARAT_FAILED;
  for (int64_t i = 0; i < s.batches * s.n; i++) {
    if (!isnormal(multipliers[i])) continue;
    int e;
    const float fraction = frexpf(multipliers[i], &e);
    multipliers[i] = ldexpf(fminf(roundf(fraction * 0x1p15f), INT16_MAX), e - 15);
  }
  return run_with(call, 2, packed);
}
