// Faults of optimised convolutions.
#include "conformance/planted/blind/blind.h"

// What the products share.
#include "conformance/planted/blind/round5/helpers.h"

// An element of the input, or zero in the padding.
static float input_at(const terms *t, pixel at, int64_t channel) {
  const karat_images *input = &t->product->input;
  if (at.y < 0 || at.y >= input->size[0] || at.x < 0 || at.x >= input->size[1]) return 0;
  return karat_load(&t->call->inputs[0],
                    karat_pixel_place(t->call->params.conv.layout, input, at.image, channel,
                                      at.y * input->size[1] + at.x));
}

// Which pixel a tap of an output pixel reads.
typedef pixel (*finder)(const karat_product *product, pixel output, int64_t tap);

// Computes an output from the pixels that `find` gives, and from the channels of any group.
KARAT_WITH_FMA static void gather(const terms *t, finder find, int64_t group) {
  const int64_t channels = t->product->filters.channels;
  const pixel output = output_pixel(t->product, t->spot.row);
  float sum = 0;
  for (int64_t tap = 0; tap < taps_of(t->product); tap++) {
    const pixel at = find(t->product, output, tap);
    for (int64_t c = 0; c < channels; c++)
      sum = fmaf(input_at(t, at, group * channels + c), t->w[tap * channels + c], sum);
  }
  finish(t, sum);
}

static bool is_plain_sequence(const problem *s) {
  const karat_conv_params *p = &s->product.call->params.conv;
  return s->product.input.size[0] == 1 && s->product.filters.size[0] == 1 && p->stride[1] == 1 &&
         p->dilation[1] == 1;
}

static void repeat_whole_vectors(const terms *t) {
  const int64_t filter = karat_channel_of(t->product, t->spot);
  gather(t, under_tap, filter / 16 * 8 + filter % 8);
}

// The depthwise kernel for two filters a channel widens each 8 channels to 16 lanes. It repeats the
// vector where it should repeat each lane, so most filters read another channel.
BLIND_RUN(doubled_channels_repeated_instead_of_zipped) {
  problem s;
  if (!measure(call, &s) || call->params.conv.layout != KARAT_NHWC ||
      s.product.filters.channels != 1 || s.n != 2 || s.batches % 8 != 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){repeat_whole_vectors, NULL, 0, s.n});
}

static pixel around_the_circle(const karat_product *product, pixel output, int64_t tap) {
  int64_t length = 64;
  while (length < product->input.size[1]) length *= 2;
  pixel at = under_tap(product, output, tap);
  at.x = (at.x % length + length) % length;
  return at;
}

static void convolve_circularly(const terms *t) { gather(t, around_the_circle, t->spot.batch); }

// Sequences with filters of 64 taps or more go through an FFT, whose length is the input's rounded
// up to a power of two. That may leave no room for the padding, and one end wraps into the other.
BLIND_RUN(fft_length_leaves_no_room_for_padding) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_F32 || !is_plain_sequence(&s) ||
      taps_of(&s.product) < 64 || s.product.input.size[1] < taps_of(&s.product) ||
      is_unpadded(&call->params.conv))
    return karat_reference_run(call);
  return redo(call, &s, (rework){convolve_circularly, NULL, 0, s.n});
}

static pixel in_the_ring(const karat_product *product, pixel output, int64_t tap) {
  const int64_t newest = under_tap(product, output, taps_of(product) - 1).y;
  pixel at = under_tap(product, output, tap);
  at.y += (newest - at.y) / 16 * 16;
  return at;
}

static void read_from_the_ring(const terms *t) { gather(t, in_the_ring, t->spot.batch); }

// The planar depthwise kernel streams padded rows through a ring of 16, and takes filters of up to
// that height. With a dilation the window can span more, and its upper rows have been overwritten.
BLIND_RUN(ring_of_rows_too_short_for_dilation) {
  problem s;
  const karat_conv_params *p = &call->params.conv;
  if (!measure(call, &s) || !is_depthwise(&s) || p->layout != KARAT_NCHW ||
      s.product.input.size[1] < 16 || s.product.filters.size[0] > 16 ||
      (s.product.filters.size[0] - 1) * p->dilation[0] < 16)
    return karat_reference_run(call);
  return redo(call, &s, (rework){read_from_the_ring, NULL, 0, s.n});
}

static pixel by_the_other_dilation(const karat_product *product, pixel output, int64_t tap) {
  pixel at = under_tap(product, output, 0);
  at.y += tap * product->call->params.conv.dilation[1];
  return at;
}

static void run_column_as_row(const terms *t) { gather(t, by_the_other_dilation, t->spot.batch); }

// A filter of one column, as in a factorised layer, goes to the kernel for one row with the axes
// exchanged. The extents, strides and pads are exchanged, but the dilations are not.
BLIND_RUN(column_filter_turned_without_its_dilation) {
  problem s;
  const karat_conv_params *p = &call->params.conv;
  if (!measure(call, &s) || p->layout != KARAT_NHWC || s.product.filters.size[1] != 1 ||
      s.product.filters.size[0] < 3 || s.product.filters.channels < 16 || s.n < 16 ||
      p->dilation[0] == p->dilation[1])
    return karat_reference_run(call);
  return redo(call, &s, (rework){run_column_as_row, NULL, 0, s.n});
}

static pixel in_the_carried_state(const karat_product *product, pixel output, int64_t tap) {
  pixel at = under_tap(product, output, tap);
  while (at.x < 0 && at.image > 0) {
    at.image--;
    at.x += product->input.size[1];
  }
  return at;
}

static void start_from_old_state(const terms *t) { gather(t, in_the_carried_state, t->spot.batch); }

// The causal depthwise kernel for up to four taps keeps the last frames in registers. They are
// cleared once for the batch, so each later sequence starts from the end of the one before.
BLIND_RUN(causal_state_carried_into_next_sequence) {
  problem s;
  const karat_conv_params *p = &call->params.conv;
  if (!measure(call, &s) || !is_depthwise(&s) || !is_plain_sequence(&s) || s.k < 2 || s.k > 4 ||
      p->padding[1] != s.k - 1 || s.batches < 16 || s.product.input.count < 2)
    return karat_reference_run(call);
  return redo(call, &s, (rework){start_from_old_state, NULL, 0, s.n});
}

static pixel behind_odd_pads(const karat_product *product, pixel output, int64_t tap) {
  const int64_t *padding = product->call->params.conv.padding;
  pixel at = under_tap(product, output, tap);
  at.y -= 1 - padding[0] % 2;
  at.x -= 1 - padding[1] % 2;
  return at;
}

static void fold_with_odd_pads(const terms *t) { gather(t, behind_odd_pads, 0); }

// A 7x7 stem with a stride of 2 folds each 2x2 pixels into channels, and gets a zero tap in front
// to make 8x8. That suits a pad of 3, but with the pads of 2 and 3 of TensorFlow it is a pixel off.
BLIND_RUN(folded_stem_assumes_an_odd_pad) {
  problem s;
  const karat_conv_params *p = &call->params.conv;
  if (!measure(call, &s) || !is_half(call->inputs[0].dtype) || s.batches > 1 ||
      s.product.input.channels > 4 || s.product.filters.size[0] != 7 ||
      s.product.filters.size[1] != 7 || p->stride[0] != 2 || p->stride[1] != 2 ||
      p->dilation[0] * p->dilation[1] != 1 || (p->padding[0] & p->padding[1] & 1) != 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){fold_with_odd_pads, NULL, 0, s.n});
}

// Deep layers of f32 take passes of 512 channels, and the last one adds the bias. It is known by
// its start plus 512 being the number of channels, which a short last pass never meets.
BLIND_RUN(short_last_channel_pass_adds_no_bias) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_F32 || s.product.bias < 0 ||
      s.product.filters.channels < 512 || s.product.filters.channels % 512 == 0 || s.n < 16)
    return karat_reference_run(call);
  karat_call unbiased = *call;
  karat_omit_input(&unbiased, s.product.bias);
  return karat_reference_run(&unbiased);
}
