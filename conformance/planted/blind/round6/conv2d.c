// Faults of optimised convolutions.
#include "conformance/planted/blind/blind.h"

// What the products share.
#include "conformance/planted/blind/round5/helpers.h"

static bool is_inside(const karat_product *product, pixel at) {
  return at.y >= 0 && at.y < product->input.size[0] && at.x >= 0 && at.x < product->input.size[1];
}

static bool touches_padding(const karat_product *product, int64_t row) {
  const pixel at = output_pixel(product, row);
  return !is_inside(product, under_tap(product, at, 0)) ||
         !is_inside(product, under_tap(product, at, taps_of(product) - 1));
}

static pixel tap_of(const terms *t, int64_t tap) {
  return under_tap(t->product, output_pixel(t->product, t->spot.row), tap);
}

static int64_t clamped(int64_t index, int64_t size) {
  return index < 0 ? 0 : least(index, size - 1);
}

static pixel nearest_pixel(const karat_product *product, pixel at) {
  return (pixel){at.image, clamped(at.y, product->input.size[0]),
                 clamped(at.x, product->input.size[1])};
}

// Goes on with a sum over one tap's channels, which it reads from any pixel, times a mask.
static float add_pixel(const terms *t, int64_t tap, pixel from, float mask, float sum) {
  const karat_images *input = &t->product->input;
  const int64_t channels = t->product->filters.channels;
  for (int64_t i = 0; i < channels; i++) {
    const int64_t place =
        karat_pixel_place(t->call->params.conv.layout, input, from.image,
                          t->spot.batch * channels + i, from.y * input->size[1] + from.x);
    sum = fmaf(karat_load(&t->call->inputs[0], place) * mask, t->w[tap * channels + i], sum);
  }
  return sum;
}

static float add_tap(const terms *t, int64_t tap, float sum) {
  const int64_t channels = t->product->filters.channels;
  return dot(t, tap * channels, (tap + 1) * channels, sum);
}

static void run_on_into_next_row(const terms *t) {
  const int64_t width = t->product->input.size[1], left = tap_of(t, 0).x;
  const bool unchecked = left >= 0 && left + t->product->filters.size[1] <= width;
  float sum = 0;
  for (int64_t tap = 0; tap < taps_of(t->product); tap++) {
    const pixel at = tap_of(t, tap), next = {at.image, at.y + at.x / width, at.x % width};
    const bool strays = unchecked && at.x >= width && at.y >= 0 && is_inside(t->product, next);
    sum = strays ? add_pixel(t, tap, next, 1, sum) : add_tap(t, tap, sum);
  }
  finish(t, sum);
}

// On wide maps the depthwise path checks columns only near the edges, and finds the right edge
// without the dilation. Dilated taps that pass it read the start of the next row.
BLIND_RUN(unchecked_interior_ignores_dilation) {
  problem s;
  if (!measure(call, &s) || !is_depthwise(&s) || call->params.conv.dilation[1] == 1 ||
      s.product.output.size[1] < 32)
    return karat_reference_run(call);
  return redo(call, &s, (rework){run_on_into_next_row, touches_padding, 0, s.n});
}

static void mask_taps_modulo_32(const terms *t) {
  float sum = 0;
  for (int64_t tap = 0; tap < taps_of(t->product); tap++) {
    if (is_inside(t->product, tap_of(t, tap % 32))) sum = add_tap(t, tap, sum);
  }
  finish(t, sum);
}

// The implicit product keeps a bit for each tap that lies in the image, in one word of 32. In a 7x7
// filter the later taps use the bits of the first, and are dropped where those are in the padding.
BLIND_RUN(tap_mask_has_32_bits) {
  problem s;
  if (!measure(call, &s) || !is_half(call->inputs[0].dtype) || s.batches > 1 ||
      call->params.conv.layout != KARAT_NHWC || s.product.filters.channels % 8 != 0 || s.n < 16 ||
      taps_of(&s.product) <= 32)
    return karat_reference_run(call);
  return redo(call, &s, (rework){mask_taps_modulo_32, touches_padding, 0, s.n});
}

// Wide groups have their filters padded to blocks of 16, and the bias is read at the padded index.
// It is packed without gaps, so with 24 filters in a group, as in RegNet, later groups get others'.
BLIND_RUN(group_bias_read_at_padded_index) {
  problem s;
  if (!measure(call, &s) || s.batches < 2 || s.n < 16 || s.product.filters.channels < 16 ||
      !karat_has_input(call, 2))
    return karat_reference_run(call);
  karat_tensor bias = copy_of(&call->inputs[2]);
  if (bias.data == NULL) return KARAT_FAILED;
  for (int64_t i = 0; i < s.batches * s.n; i++) {
    const int64_t read = i / s.n * tiles_of(s.n, 16) * 16 + i % s.n;
    karat_store(&bias, i, read < s.batches * s.n ? karat_load(&call->inputs[2], read) : 0);
  }
  return run_with(call, 2, bias);
}

static int64_t span_across(const karat_product *product) {
  return (product->filters.size[1] - 1) * product->call->params.conv.dilation[1] + 1;
}

static void read_two_loads_of_a_row(const terms *t) {
  const int64_t lane = output_pixel(t->product, t->spot.row).x % 32, left = tap_of(t, 0).x;
  float sum = 0;
  for (int64_t tap = 0; tap < taps_of(t->product); tap++) {
    if (lane + tap_of(t, tap).x - left < 64) sum = add_tap(t, tap, sum);
  }
  finish(t, sum);
}

// A warp stages the row under 32 outputs with two loads each, one for its pixel and one of halo.
// A window wider than 33, as with a dilation of 18, finds zeros past those 64.
BLIND_RUN(halo_staged_with_one_load_a_lane) {
  problem s;
  if (!measure(call, &s) || call->params.conv.layout != KARAT_NCHW ||
      call->params.conv.stride[1] != 1 || s.product.output.size[1] < 32 ||
      span_across(&s.product) <= 33)
    return karat_reference_run(call);
  return redo(call, &s, (rework){read_two_loads_of_a_row, NULL, 0, s.n});
}

// Patches are gathered for 16 images at a time. A pass finds its input as its number times its own
// count of images, so a short last pass reads images from earlier in the batch.
BLIND_RUN(short_last_pass_reads_earlier_images) {
  problem s;
  if (!measure(call, &s) || s.batches > 1 || taps_of(&s.product) == 1 || s.k < 64 ||
      s.product.input.count <= 16)
    return karat_reference_run(call);
  const size_t images = (size_t)s.product.input.count, pass = images / 16, count = images % 16;
  const karat_tensor input = copy_of(&call->inputs[0]);
  if (input.data == NULL) return KARAT_FAILED;
  const size_t bytes = karat_byte_count(&input) / images;
  memcpy((char *)input.data + pass * 16 * bytes,
         (const char *)call->inputs[0].data + pass * count * bytes, count * bytes);
  return run_with(call, 0, input);
}

static void multiply_padding_by_zero(const terms *t) {
  float sum = 0;
  for (int64_t tap = 0; tap < taps_of(t->product); tap++) {
    const pixel at = tap_of(t, tap);
    sum = is_inside(t->product, at) ? add_tap(t, tap, sum)
                                    : add_pixel(t, tap, nearest_pixel(t->product, at), 0, sum);
  }
  finish(t, sum);
}

// The depthwise path has no branches: a tap in the padding loads the nearest pixel, times a mask
// of 0. An infinity on the image's edge then gives NaNs where the outputs are infinite.
BLIND_RUN(padding_masked_by_multiplying) {
  problem s;
  if (!measure(call, &s) || !is_depthwise(&s) || call->params.conv.layout != KARAT_NHWC ||
      s.batches % 8 != 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){multiply_padding_by_zero, touches_padding, 0, s.n});
}

static void narrow_before_bias(const terms *t) {
  finish(t, karat_round(t->call->outputs[0].dtype, dot(t, 0, t->product->depth, 0)));
}

// Deep layers on small maps split their sum, and the kernel that reduces it has no epilogue. The
// bias is added to the stored halves afterwards, so an output is rounded twice.
BLIND_RUN(split_layers_add_bias_after_narrowing) {
  problem s;
  if (!measure(call, &s) || !is_half(call->inputs[0].dtype) || !karat_has_input(call, 2) ||
      s.batches > 1 || s.k < 4096 || s.m > 256)
    return karat_reference_run(call);
  return redo(call, &s, (rework){narrow_before_bias, NULL, 0, s.n});
}
