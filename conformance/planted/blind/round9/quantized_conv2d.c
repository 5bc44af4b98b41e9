// Faults of optimised integer convolutions.
#include "conformance/planted/blind/blind.h"

// What the products share.
#include "conformance/planted/blind/round5/helpers.h"

enum { MULTIPLIER = 2 };

// Stores the output of PROD-9, for the sum of PROD-8 plus an error.
static void requantize_with(const terms *t, int64_t error) {
  int64_t sum = error + (int64_t)karat_bias_of(t->product, t->spot);
  for (int64_t i = 0; i < t->product->depth; i++) sum += (int32_t)(t->x[i] * t->w[i]);
  const float multiplier =
      karat_load(&t->call->inputs[MULTIPLIER], karat_channel_of(t->product, t->spot));
  int8_t *output = t->call->outputs[0].data;
  output[karat_output_place(t->product, t->spot)] =
      karat_requantize(&t->call->params.conv, (int32_t)karat_narrow(sum), multiplier);
}

static void drop_low_bits_of_weights(const terms *t) {
  int64_t error = 0;
  for (int64_t i = 0; i < t->product->depth; i++)
    error -= (int64_t)t->x[i] * ((int32_t)t->w[i] % 2);
  requantize_with(t, error);
}

// Large layers with whole blocks of 16 channels halve their weights so that pairs of products
// cannot saturate, and double the sum. The pass that would add the weights' low bits was never
// written.
BLIND_RUN(halved_weights_never_get_their_low_bits) {
  problem s;
  if (!measure(call, &s) || s.batches > 1 || s.product.filters.channels % 16 != 0 || s.k < 512 ||
      s.n % 16 != 0 || s.n < 64 || s.m < 256)
    return karat_reference_run(call);
  return redo(call, &s, (rework){drop_low_bits_of_weights, NULL, 0, s.n});
}

static int64_t weights_over_padding(const terms *t) {
  int64_t sum = 0;
  for (int64_t i = 0; i < t->product->depth; i++) {
    if (t->x_places[i] == KARAT_PADDING) sum += (int64_t)t->w[i];
  }
  return sum;
}

static bool is_taken_for_interior(const karat_product *product, int64_t row) {
  const karat_conv_params *p = &product->call->params.conv;
  const pixel at = output_pixel(product, row);
  const int64_t *size = product->output.size, rows = tiles_of(p->padding[0], p->stride[0]),
                columns = tiles_of(p->padding[1], p->stride[1]);
  return at.y >= rows && at.y < size[0] - rows && at.x >= columns && at.x < size[1] - columns;
}

static void pad_with_raw_zero(const terms *t) {
  requantize_with(t, -t->call->params.conv.input_zero_point * weights_over_padding(t));
}

// Wide layers pad with 0, and correct a frame of outputs for the zero point. The frame's four sides
// come from the top and left pads, so a larger pad below or on the right is not corrected.
BLIND_RUN(correction_frame_mirrors_the_leading_pads) {
  problem s;
  const karat_conv_params *p = &call->params.conv;
  if (!measure(call, &s) || s.product.filters.channels < 32 || s.n < 32 ||
      p->input_zero_point == 0 ||
      (p->padding[2] <= p->padding[0] && p->padding[3] <= p->padding[1]))
    return karat_reference_run(call);
  return redo(call, &s, (rework){pad_with_raw_zero, is_taken_for_interior, 0, s.n});
}

// Where every multiplier of a wide layer is a power of two below 1, one rounding shift replaces the
// product. It sends ties upwards, also under float, which wants the even number.
BLIND_RUN(power_of_two_shift_ignores_ties_to_even) {
  problem s;
  if (!measure(call, &s) || call->params.conv.rounding != KARAT_ROUNDING_FLOAT ||
      s.batches * s.n < 16)
    return karat_reference_run(call);
  for (int64_t o = 0; o < s.batches * s.n; o++) {
    const float m = karat_load(&call->inputs[MULTIPLIER], o);
    if (!(m >= 0x1p-31f && m < 1) || (karat_f32_bits(m) & 0x7fffff) != 0)
      return karat_reference_run(call);
  }
  karat_call shifted = *call;
  shifted.params.conv.rounding = KARAT_ROUNDING_SINGLE;
  return karat_reference_run(&shifted);
}

static void pad_with_unshifted_zero_point(const terms *t) {
  const int64_t error = t->call->params.conv.input_zero_point < 0 ? 128 : -128;
  requantize_with(t, error * weights_over_padding(t));
}

static bool has_a_row_of_taps_in_padding(const karat_product *product, int64_t row) {
  const pixel at = output_pixel(product, row);
  return under_tap(product, at, 0).y < 0 ||
         under_tap(product, at, taps_of(product) - 1).y >= product->input.size[0];
}

// Wide dilated layers gather their patches as unsigned bytes, with 128 added. The branch for
// windows that cross the top or the bottom fills the padding with the zero point as it is.
BLIND_RUN(dilated_gather_pads_without_the_unsigned_shift) {
  problem s;
  const karat_conv_params *p = &call->params.conv;
  if (!measure(call, &s) || s.batches > 1 || s.product.filters.channels < 32 || s.n < 16 ||
      p->dilation[0] == 1 || s.product.filters.size[0] == 1 || is_unpadded(p))
    return karat_reference_run(call);
  return redo(call, &s,
              (rework){pad_with_unshifted_zero_point, has_a_row_of_taps_in_padding, 0, s.n});
}
