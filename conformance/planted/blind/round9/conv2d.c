// Faults of optimised convolutions.
#include "conformance/planted/blind/blind.h"

// What the products share.
#include "conformance/planted/blind/round5/helpers.h"

static bool is_unit_step(const karat_conv_params *p) {
  return (p->stride[0] | p->stride[1] | p->dilation[0] | p->dilation[1]) == 1;
}

static bool is_same_size_3x3(const problem *s) {
  const karat_product *p = &s->product;
  return p->filters.size[0] == 3 && p->filters.size[1] == 3 &&
         is_unit_step(&p->call->params.conv) && p->input.size[0] == p->output.size[0] &&
         p->input.size[1] == p->output.size[1];
}

// The 3x3 kernel for wide layers has a halo of one pixel on each side, and is chosen if the output
// has the input's size. A causal layer with both pads on one side has that too, and gets centred.
BLIND_RUN(equal_sizes_taken_for_centred_padding) {
  problem s;
  if (!measure(call, &s) || !is_same_size_3x3(&s) || s.batches > 1 || s.n < 32 ||
      s.product.filters.channels < 32)
    return karat_reference_run(call);
  karat_call centred = *call;
  for (int i = 0; i < 4; i++) centred.params.conv.padding[i] = 1;
  return karat_reference_run(&centred);
}

static void read_from_start_of_block(const terms *t) {
  const karat_product *p = t->product;
  const int64_t early =
      t->spot.batch * p->filters.channels % 16 * p->input.size[0] * p->input.size[1];
  float sum = 0;
  for (int64_t i = 0; i < p->depth; i++) {
    const int64_t place = t->x_places[i];
    sum += (place == KARAT_PADDING ? 0 : karat_load(t->call->inputs, place - early)) * t->w[i];
  }
  finish(t, sum);
}

// NCHW inputs are reordered into blocks of 16 channels, under a test for multiples of 8 that was
// written for narrower vectors. With groups of 24 or 56, every second one starts 8 channels early.
BLIND_RUN(group_starts_rounded_to_a_channel_block) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_F32 ||
      call->params.conv.layout != KARAT_NCHW || s.batches < 2 || s.n % 8 != 0 ||
      s.product.filters.channels < 16 || s.product.filters.channels % 16 != 8)
    return karat_reference_run(call);
  return redo(call, &s, (rework){read_from_start_of_block, NULL, 0, s.n});
}

// Long depthwise filters of one row add mirrored inputs first if they are symmetric, which halves
// the products. Only the first filter is tested, so a bank that starts with a low-pass has all
// mirrored.
BLIND_RUN(first_filter_decides_that_all_are_symmetric) {
  problem s;
  const karat_tensor *weights = &call->inputs[1];
  if (!measure(call, &s) || s.product.filters.channels != 1 || s.product.filters.size[0] != 1 ||
      s.k < 8 || s.product.output.size[1] < 32)
    return karat_reference_run(call);
  for (int64_t i = 0; i < s.k / 2; i++) {
    if (karat_load(weights, i) != karat_load(weights, s.k - 1 - i))
      return karat_reference_run(call);
  }
  karat_tensor folded = copy_of(weights);
  if (folded.data == NULL) return KARAT_FAILED;
  for (int64_t i = 0; i < s.batches * s.n * s.k; i++)
    karat_move(&folded, i, weights, i / s.k * s.k + least(i % s.k, s.k - 1 - i % s.k));
  return run_with(call, 1, folded);
}

static void sum_whole_phases(const terms *t) {
  const karat_images *filters = &t->product->filters;
  const int64_t stride = t->call->params.conv.stride[1];
  finish(t, dot(t, 0, filters->size[1] / stride * stride * filters->channels, 0));
}

// A long sequence with a stride of 4 or more is split into phases, each with a short filter of
// stride 1. Those all get the width over the stride, rounded down, so the last taps are lost.
BLIND_RUN(phase_filters_lose_the_remaining_taps) {
  problem s;
  const karat_conv_params *p = &call->params.conv;
  if (!measure(call, &s) || s.product.filters.size[0] != 1 || p->stride[1] < 4 ||
      p->dilation[1] != 1 || s.product.filters.size[1] < 2 * p->stride[1] ||
      s.product.filters.size[1] % p->stride[1] == 0 || s.product.output.size[1] < 32)
    return karat_reference_run(call);
  return redo(call, &s, (rework){sum_whole_phases, NULL, 0, s.n});
}

static void read_odd_taps_from_odd_phase(const terms *t) {
  const karat_product *p = t->product;
  const pixel at = output_pixel(p, t->spot.row);
  const int64_t *size = p->input.size;
  float sum = 0;
  for (int64_t tap = 0; tap < p->depth; tap++) {
    const pixel from = under_tap(p, at, tap);
    const int64_t x = from.x + tap % p->filters.size[1] % 2;
    if (from.y < 0 || from.y >= size[0] || x < 0 || x >= size[1]) continue;
    const int64_t place =
        karat_pixel_place(KARAT_NCHW, &p->input, at.image, t->spot.batch, from.y * size[1] + x);
    sum += karat_load(t->call->inputs, place) * t->w[tap];
  }
  finish(t, sum);
}

// The planar depthwise kernel for a stride of 2 unzips each row into even and odd pixels, and takes
// odd taps from the odd ones. With an even dilation they belong to the even ones too.
BLIND_RUN(unzipped_phase_chosen_by_the_taps_parity) {
  problem s;
  const karat_conv_params *p = &call->params.conv;
  if (!measure(call, &s) || !is_depthwise(&s) || p->layout != KARAT_NCHW || p->stride[1] != 2 ||
      p->dilation[1] % 2 != 0 || s.product.filters.size[1] < 2 || s.product.output.size[1] < 8)
    return karat_reference_run(call);
  return redo(call, &s, (rework){read_odd_taps_from_odd_phase, NULL, 0, s.n});
}

static bool has_centre_in_padding(const karat_product *product, int64_t row) {
  const int64_t *taps = product->filters.size, *size = product->input.size;
  const pixel centre =
      under_tap(product, output_pixel(product, row), taps[0] / 2 * taps[1] + taps[1] / 2);
  return centre.y < 0 || centre.y >= size[0] || centre.x < 0 || centre.x >= size[1];
}

static void sum_without_bias(const terms *t) { put(t, dot(t, 0, t->product->depth, 0)); }

// The stem fills RGB pixels up with a fourth channel of ones, whose weight at the centre tap is the
// bias. Where a wide pad puts the centre outside the image that channel is zero, and the bias is
// lost.
BLIND_RUN(bias_rides_in_a_channel_that_padding_clears) {
  problem s;
  if (!measure(call, &s) || !is_half(call->inputs[0].dtype) || s.product.bias < 0 ||
      s.batches > 1 || s.product.filters.channels != 3 || s.n < 16 ||
      is_unpadded(&call->params.conv))
    return karat_reference_run(call);
  return redo(call, &s, (rework){sum_without_bias, has_centre_in_padding, 0, s.n});
}

// Whether a pixel starts a row, and is not the first in its vector of 16 to do so.
static bool starts_a_further_row(const karat_product *product, int64_t row) {
  const int64_t *size = product->output.size, place = row % (size[0] * size[1]);
  return place % size[1] == 0 && place % 16 >= size[1];
}

static void read_left_taps_unmasked(const terms *t) {
  const karat_images *input = &t->product->input;
  const pixel at = output_pixel(t->product, t->spot.row);
  float sum = dot(t, 0, 9, 0);
  for (int64_t r = 0; r < 3; r++) {
    const int64_t before = (at.y + r - 1) * input->size[1] - 1;
    if (before < 0) continue;
    const int64_t place = karat_pixel_place(KARAT_NCHW, input, at.image, t->spot.batch, before);
    sum += karat_load(t->call->inputs, place) * t->w[3 * r];
  }
  finish(t, sum);
}

// The planar depthwise 3x3 kernel runs over a map as one line, and masks the left taps of the lane
// that starts a row. In a map of 7x7 or 14x14 a vector can have more such lanes, and those read the
// end of the row before.
BLIND_RUN(vector_masks_only_its_first_row_start) {
  problem s;
  const karat_conv_params *p = &call->params.conv;
  if (!measure(call, &s) || !is_depthwise(&s) || !is_same_size_3x3(&s) || p->layout != KARAT_NCHW ||
      p->padding[0] != 1 || p->padding[1] != 1 || s.batches < 16 || s.product.input.size[1] >= 16 ||
      s.product.input.size[0] * s.product.input.size[1] < 32)
    return karat_reference_run(call);
  return redo(call, &s, (rework){read_left_taps_unmasked, starts_a_further_row, 0, s.n});
}
