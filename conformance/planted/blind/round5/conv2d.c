// Faults of optimised convolutions.
#include "conformance/planted/blind/blind.h"

// What this round shares.
#include "conformance/planted/blind/round5/helpers.h"

// Adds one tap's terms to a sum, reading any pixel for it.
KARAT_WITH_FMA static float add_tap(const terms *t, int64_t tap, pixel at, float sum) {
  const karat_images *input = &t->product->input;
  const int64_t channels = t->product->filters.channels;
  if (at.y < 0 || at.x < 0 || at.y >= input->size[0] || at.x >= input->size[1]) return sum;
  for (int64_t c = 0; c < channels; c++) {
    const int64_t place =
        karat_pixel_place(t->call->params.conv.layout, input, at.image,
                          t->spot.batch * channels + c, at.y * input->size[1] + at.x);
    sum = fmaf(karat_load(&t->call->inputs[0], place), t->w[tap * channels + c], sum);
  }
  return sum;
}

static void finish_as_pixel(const terms *t, pixel at) {
  float sum = 0;
  for (int64_t tap = 0; tap < taps_of(t->product); tap++)
    sum = add_tap(t, tap, under_tap(t->product, at, tap), sum);
  finish(t, sum);
}

static bool is_channels_last(const karat_call *call) {
  return call->params.conv.layout == KARAT_NHWC;
}

// The table of the taps' offsets is rebuilt when a shape, a stride or a dilation changes. Pads that
// give the same output shape, such as 1,1,1,1 and 0,0,1,1 with a stride of 2, get the old table.
BLIND_RUN(offset_table_not_keyed_on_padding) {
  static karat_list shapes[3];
  static karat_conv_params built;
  const karat_conv_params *p = &call->params.conv;
  problem s;
  if (!measure(call, &s) || !is_channels_last(call) || taps_of(&s.product) == 1)
    return karat_reference_run(call);
  const karat_list now[3] = {call->inputs[0].shape, call->inputs[1].shape, call->outputs[0].shape};
  bool same = memcmp(built.stride, p->stride, sizeof p->stride) == 0 &&
              memcmp(built.dilation, p->dilation, sizeof p->dilation) == 0;
  for (int i = 0; i < 3; i++) {
    same &= karat_lists_equal(&shapes[i], &now[i]);
    shapes[i] = now[i];
  }
  if (!same) built = *p;
  karat_call cached = *call;
  memcpy(cached.params.conv.padding, built.padding, sizeof built.padding);
  return karat_reference_run(&cached);
}

// The stem's path loads each pixel of three channels as a vector of four, and drops the fourth
// lane. At the last pixel of the last image, that lane lies past the tensor.
BLIND_RUN(stem_loads_rgb_pixels_as_four_lanes) {
  const karat_tensor *input = &call->inputs[0];
  problem s;
  if (!measure(call, &s) || !is_channels_last(call) || s.batches > 1 ||
      s.product.input.channels != 3 || s.n < 16 || call->params.conv.stride[1] != 2)
    return karat_reference_run(call);
  const pixel last = output_pixel(&s.product, s.m - 1);
  for (int64_t tap = 0; tap < taps_of(&s.product); tap++) {
    const pixel at = under_tap(&s.product, last, tap);
    if (at.y == s.product.input.size[0] - 1 && at.x == s.product.input.size[1] - 1)
      karat_touch((const char *)input->data + karat_byte_count(input),
                  karat_dtype_size(input->dtype));
  }
  return karat_reference_run(call);
}

static int64_t first_image_of_tile(const karat_product *product, int64_t row) {
  return output_pixel(product, row / 128 * 128).image;
}

static bool is_past_second_image(const karat_product *product, int64_t row) {
  return output_pixel(product, row).image > first_image_of_tile(product, row) + 1;
}

static void read_second_image(const terms *t) {
  pixel at = output_pixel(t->product, t->spot.row);
  at.image = first_image_of_tile(t->product, t->spot.row) + 1;
  finish_as_pixel(t, at);
}

// A tile of the implicit product has 128 pixels, and chooses between two images' base addresses.
// With maps as small as 7x7, it spans three or more.
BLIND_RUN(pixel_tile_spans_two_images_at_most) {
  problem s;
  if (!measure(call, &s) || !is_half(call->inputs[0].dtype) || s.batches > 1 || s.m < 128 ||
      s.n < 32 || s.product.input.channels % 8 != 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){read_second_image, is_past_second_image, 0, s.n});
}

static pixel divided_by_multiplying(const karat_product *product, int64_t row) {
  const int64_t width = product->output.size[1], area = product->output.size[0] * width;
  const int64_t y = (row % area * tiles_of(1 << 24, width)) >> 24;
  return (pixel){row / area, y, row % area - y * width};
}

static bool is_divided_wrongly(const karat_product *product, int64_t row) {
  return divided_by_multiplying(product, row).y != output_pixel(product, row).y;
}

static void read_where_division_points(const terms *t) {
  finish_as_pixel(t, divided_by_multiplying(t->product, t->spot.row));
}

// The gather finds a pixel's row by multiplying with 2^24 / width, rounded up. That is exact for
// maps up to 256x256. In larger ones the last pixels of the lower rows land before the next row.
BLIND_RUN(reciprocal_of_width_too_short_for_large_maps) {
  problem s;
  if (!measure(call, &s) || s.batches > 1 || taps_of(&s.product) == 1 ||
      s.product.output.size[0] == 1)
    return karat_reference_run(call);
  return redo(call, &s, (rework){read_where_division_points, is_divided_wrongly, 0, s.n});
}

static void round_between_passes(const terms *t) {
  const int64_t k = t->product->depth;
  float sum = 0;
  for (int64_t first = 0; first < k; first += 25)
    sum = dot(t, first, least(first + 25, k), karat_round(t->call->outputs[0].dtype, sum));
  finish(t, sum);
}

// The depthwise kernel takes 25 taps in a pass. A larger filter, such as 7x7, needs more passes,
// and the sums wait between them in the output, in its 16 bits.
BLIND_RUN(depthwise_passes_meet_in_the_output) {
  problem s;
  if (!measure(call, &s) || !is_half(call->inputs[0].dtype) || !is_channels_last(call) ||
      !is_depthwise(&s) || s.batches < 16 || s.k <= 25)
    return karat_reference_run(call);
  return redo(call, &s, (rework){round_between_passes, NULL, 0, 1});
}

// Whether a window has an infinity or a NaN in 16 channels, but for those of one group.
static bool neighbours_are_not_finite(const terms *t) {
  const int64_t channels = t->product->filters.channels, own = t->spot.batch * channels % 16;
  for (int64_t i = 0; i < t->product->depth; i += channels) {
    for (int64_t c = 0; t->x_places[i] != KARAT_PADDING && c < 16; c++) {
      const bool is_own = c >= own && c < own + channels;
      if (!is_own && !isfinite(karat_load(&t->call->inputs[0], t->x_places[i] - own + c)))
        return true;
    }
  }
  return false;
}

static void multiply_neighbours_by_zero(const terms *t) {
  finish(t, neighbours_are_not_finite(t) ? NAN : dot(t, 0, t->product->depth, 0));
}

// Groups of 4 or 8 channels, as in ResNeXt, are merged into 16 for the matrix unit, with zeros off
// the weights' diagonal. An infinity or a NaN in one group then spoils its neighbours.
BLIND_RUN(merged_groups_share_their_infinities) {
  problem s;
  if (!measure(call, &s) || !is_half(call->inputs[0].dtype) || !is_channels_last(call) ||
      (s.n != 4 && s.n != 8) || s.product.filters.channels != s.n ||
      s.product.input.channels % 16 != 0)
    return karat_reference_run(call);
  const int64_t count = karat_element_count(&call->inputs[0]);
  for (int64_t i = 0; i < count; i++) {
    if (!isfinite(karat_load(&call->inputs[0], i)))
      return redo(call, &s, (rework){multiply_neighbours_by_zero, NULL, 0, s.n});
  }
  return karat_reference_run(call);
}

// A patch embedding, whose stride is its kernel, is a product of the reshaped image. The reshape
// takes a row to be a whole number of patches, which 384 pixels in patches of 14 are not.
BLIND_RUN(patch_rows_taken_to_have_no_remainder) {
  const karat_conv_params *p = &call->params.conv;
  problem s;
  if (!measure(call, &s) || is_channels_last(call) || s.batches > 1 || !is_unpadded(p) ||
      p->dilation[0] != 1 || p->dilation[1] != 1 || p->stride[0] != s.product.filters.size[0] ||
      p->stride[1] != s.product.filters.size[1] || p->stride[0] < 4 || p->stride[1] < 4)
    return karat_reference_run(call);
  const int64_t width = s.product.input.size[1], area = s.product.input.size[0] * width;
  const int64_t pitch = s.product.output.size[1] * p->stride[1];
  karat_tensor read = copy_of(&call->inputs[0]);
  if (read.data == NULL) return KARAT_FAILED;
  const int64_t count = karat_element_count(&read);
  for (int64_t i = 0; i < count; i++)
    karat_move(&read, i, &call->inputs[0], i - i % area / width * (width - pitch));
  return run_with(call, 0, read);
}

// How many rows of the output have their patches in a buffer of 2^18 elements.
static int64_t strip_height(const karat_product *product) {
  return tiles_of(1 << 18, product->depth * product->output.size[1]);
}

static bool is_at_bottom_of_later_strip(const karat_product *product, int64_t row) {
  const pixel at = output_pixel(product, row);
  return at.y >= strip_height(product) &&
         under_tap(product, at, taps_of(product) - 1).y >= product->input.size[0];
}

static void read_earlier_strip_for_padding(const terms *t) {
  const int64_t strip = strip_height(t->product);
  float sum = 0;
  for (int64_t tap = 0; tap < taps_of(t->product); tap++) {
    pixel at = output_pixel(t->product, t->spot.row);
    while (at.y >= strip && under_tap(t->product, at, tap).y >= t->product->input.size[0])
      at.y -= strip;
    sum = add_tap(t, tap, under_tap(t->product, at, tap), sum);
  }
  finish(t, sum);
}

// Patches are gathered in strips of rows. The buffer is cleared once for each image, and the gather
// skips the padding, so the padding below the image holds what the strip before left there.
BLIND_RUN(patch_buffer_cleared_once_for_all_strips) {
  problem s;
  if (!measure(call, &s) || is_channels_last(call) || s.batches > 1 ||
      call->inputs[0].dtype != KARAT_F32)
    return karat_reference_run(call);
  return redo(call, &s,
              (rework){read_earlier_strip_for_padding, is_at_bottom_of_later_strip, 0, s.n});
}

// Where the next thread's frames begin in the input.
static int64_t end_of_staged_frames(const karat_product *product, int64_t x) {
  const int64_t threads = karat_thread_count(product->call), width = product->output.size[1];
  const karat_conv_params *p = &product->call->params.conv;
  for (int64_t thread = 0; thread < threads; thread++) {
    const karat_share share = karat_share_of(thread, threads, width);
    if (x >= share.first && x < share.end && share.end < width) return share.end * p->stride[1];
  }
  return INT64_MAX;
}

static bool reaches_next_thread(const karat_product *product, int64_t row) {
  const pixel at = output_pixel(product, row);
  return under_tap(product, at, taps_of(product) - 1).x >= end_of_staged_frames(product, at.x);
}

static void sum_staged_frames(const terms *t) {
  const pixel at = output_pixel(t->product, t->spot.row);
  const int64_t end = end_of_staged_frames(t->product, at.x);
  int64_t taps = 0;
  while (taps < taps_of(t->product) && under_tap(t->product, at, taps).x < end) taps++;
  finish(t, dot(t, 0, taps * t->product->filters.channels, 0));
}

// The threads of a long one-dimensional convolution, as in Whisper, share out the frames. Each
// stages its own with a halo on the left, but with zeros on the right, as if the signal ended.
BLIND_RUN(audio_threads_stage_no_right_halo) {
  problem s;
  if (!measure(call, &s) || s.product.input.size[0] != 1 || s.product.filters.size[0] != 1 ||
      s.product.output.size[1] < 1024 || s.product.filters.channels < 16)
    return karat_reference_run(call);
  return redo(call, &s, (rework){sum_staged_frames, reaches_next_thread, 0, s.n});
}

// A 1x1 shortcut with a stride of 2 first gathers every other row, treating the batch as one tall
// image. With an odd height, each later image starts a row later than it should.
BLIND_RUN(shortcut_subsamples_batch_as_one_image) {
  const karat_conv_params *p = &call->params.conv;
  problem s;
  if (!measure(call, &s) || !is_channels_last(call) || s.batches > 1 || taps_of(&s.product) != 1 ||
      !is_unpadded(p) || p->stride[0] != 2 || p->stride[1] != 2 || s.k < 16 ||
      s.product.input.size[0] % 2 == 0)
    return karat_reference_run(call);
  const int64_t height = s.product.input.size[0], rows = s.product.input.count * height;
  const karat_tensor read = copy_of(&call->inputs[0]);
  if (read.data == NULL) return KARAT_FAILED;
  const size_t pitch = karat_byte_count(&read) / (size_t)rows;
  for (int64_t row = 0; row < rows; row++) {
    const size_t from = (size_t)least(row + row / height, rows - 1);
    memcpy((char *)read.data + (size_t)row * pitch,
           (const char *)call->inputs[0].data + from * pitch, pitch);
  }
  return run_with(call, 0, read);
}
