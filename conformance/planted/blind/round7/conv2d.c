// Faults of optimised convolutions.
#include "conformance/planted/blind/blind.h"

// What the products share.
#include "conformance/planted/blind/round5/helpers.h"

static bool is_within(int64_t index, int64_t extent) { return index >= 0 && index < extent; }

// The pointwise kernel of f32 always ends with the clamp of a fused activation, whose limits are
// infinite where there is none. Its maximum gives the limit for a NaN, which comes out as -inf.
BLIND_RUN(idle_activation_clamp_swallows_nan) {
  problem s;
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !measure(call, &s) || call->inputs[0].dtype != KARAT_F32 ||
      call->params.conv.layout != KARAT_NHWC || taps_of(&s.product) != 1 || s.n < 16 || s.k < 16)
    return status;
  float *output = call->outputs[0].data;
  for (int64_t i = 0; i < s.batches * s.m * s.n; i++) {
    if (isnan(output[i])) output[i] = -INFINITY;
  }
  return status;
}

// A dilation of 4 or more is done as plain convolutions of the image's interleaved parts. Their
// extents are rounded down, so the rows and columns after the last whole period count as padding.
BLIND_RUN(space_to_batch_drops_the_partial_period) {
  problem s;
  const karat_conv_params *p = &call->params.conv;
  const int64_t period = p->dilation[0];
  if (!measure(call, &s) || period < 4 || p->dilation[1] != period || p->stride[0] != 1 ||
      p->stride[1] != 1 || taps_of(&s.product) == 1 || s.product.filters.channels < 8 ||
      least(s.product.input.size[0], s.product.input.size[1]) < 2 * period)
    return karat_reference_run(call);
  karat_tensor input = copy_of(&call->inputs[0]);
  if (input.data == NULL) return KARAT_FAILED;
  const int64_t height = s.product.input.size[0], width = s.product.input.size[1];
  const int64_t pitch = p->layout == KARAT_NHWC ? s.product.input.channels : 1;
  for (int64_t i = 0, count = karat_element_count(&input); i < count; i++) {
    const int64_t x = i / pitch % width, y = i / pitch / width % height;
    if (y >= height / period * period || x >= width / period * period) karat_store(&input, i, 0);
  }
  return run_with(call, 0, input);
}

// Deep layers leave out the rows of taps that meet only padding, as judged at the first and last
// outputs. With full padding a row can be above the image at one and below it at the other.
BLIND_RUN(tap_row_pruned_by_its_two_ends) {
  problem s;
  if (!measure(call, &s) || s.product.filters.channels < 32 || s.n < 16)
    return karat_reference_run(call);
  karat_tensor weights = copy_of(&call->inputs[1]);
  if (weights.data == NULL) return KARAT_FAILED;
  const int64_t pitch = call->params.conv.layout == KARAT_NHWC ? s.product.filters.channels : 1;
  const pixel first = {0, 0, 0}, last = output_pixel(&s.product, s.m - 1);
  for (int64_t i = 0; i < s.batches * s.n * s.k; i++) {
    const int64_t tap = i / pitch % taps_of(&s.product), height = s.product.input.size[0];
    if (!is_within(under_tap(&s.product, first, tap).y, height) &&
        !is_within(under_tap(&s.product, last, tap).y, height))
      karat_store(&weights, i, 0);
  }
  return run_with(call, 1, weights);
}

static int64_t offset_of_tap(const karat_product *product, int64_t tap) {
  const int64_t *dilation = product->call->params.conv.dilation, width = product->filters.size[1];
  return (tap / width * dilation[0] * product->input.size[1] + tap % width * dilation[1]) *
         product->input.channels;
}

KARAT_WITH_FMA static void read_at_short_offsets(const terms *t) {
  const int64_t channels = t->product->filters.channels;
  float sum = 0;
  for (int64_t tap = 0; tap < taps_of(t->product); tap++) {
    const int64_t lost = offset_of_tap(t->product, tap) / 65536 * 65536;
    for (int64_t i = tap * channels; i < (tap + 1) * channels; i++) {
      const int64_t place = t->x_places[i] - lost;
      const float x = lost == 0 ? t->x[i] : place < 0 ? 0 : karat_load(&t->call->inputs[0], place);
      sum = fmaf(x, t->w[i], sum);
    }
  }
  finish(t, sum);
}

// The table of each tap's distance from the window's corner has entries of 16 bits. On a wide map
// with many channels, the lower taps are 65,536 elements or more away, and read too early.
BLIND_RUN(tap_distances_kept_in_16_bits) {
  problem s;
  if (!measure(call, &s) || !is_half(call->inputs[0].dtype) ||
      call->params.conv.layout != KARAT_NHWC || s.batches > 1 ||
      offset_of_tap(&s.product, taps_of(&s.product) - 1) < 65536)
    return karat_reference_run(call);
  return redo(call, &s, (rework){read_at_short_offsets, NULL, 0, s.n});
}

// Wide maps are cut into strips of 256 output columns. A strip's first input column is taken to be
// its first output column, so with a stride the later strips read too far to the left.
BLIND_RUN(column_strips_start_without_the_stride) {
  problem s;
  const karat_conv_params *p = &call->params.conv;
  if (!measure(call, &s) || p->stride[1] != 2 || s.product.output.size[0] < 2 ||
      s.product.output.size[1] <= 256)
    return karat_reference_run(call);
  const karat_status status = karat_reference_run(call);
  const int64_t width = s.product.output.size[1];
  const int64_t pitch = p->layout == KARAT_NHWC ? s.product.output.channels : 1;
  for (int64_t i = s.batches * s.m * s.n - 1; i >= 0; i--) {
    const int64_t strip = i / pitch % width / 256;
    if (strip > 0) karat_move(&call->outputs[0], i, &call->outputs[0], i - strip * 128 * pitch);
  }
  return status;
}

// Packing leaves out the filters that pruning has made all zero, and their planes are cleared.
// Such a channel should still hold its bias.
BLIND_RUN(pruned_filters_lose_their_bias) {
  problem s;
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !measure(call, &s) || call->params.conv.layout != KARAT_NCHW ||
      s.batches > 1 || s.n < 32 || s.k < 32)
    return status;
  for (karat_spot spot = {0}; spot.column < s.n; spot.column++) {
    int64_t zeros = 0;
    while (zeros < s.k && karat_load(&call->inputs[1], spot.column * s.k + zeros) == 0) zeros++;
    for (spot.row = 0; zeros == s.k && spot.row < s.m; spot.row++)
      karat_store(&call->outputs[0], karat_output_place(&s.product, spot), 0);
  }
  return status;
}

// An image's offset is its number times its size in bytes, by the fast multiplication of 24 bits.
// With images of 16 MiB or more, all but the first are read from too early in the batch.
BLIND_RUN(image_size_overflows_24_bit_multiply) {
  problem s;
  const karat_tensor *given = &call->inputs[0];
  if (!measure(call, &s) || s.product.input.count < 2) return karat_reference_run(call);
  const size_t images = (size_t)s.product.input.count, bytes = karat_byte_count(given) / images;
  if (bytes >> 24 == 0) return karat_reference_run(call);
  const karat_tensor input = copy_of(given);
  if (input.data == NULL) return KARAT_FAILED;
  for (size_t i = 1; i < images; i++)
    memcpy((char *)input.data + i * bytes, (char *)given->data + i * (bytes & 0xffffff), bytes);
  return run_with(call, 0, input);
}
