// Mistakes in optimised Winograd convolutions.
#include <math.h>
#include <stdlib.h>

#include "conformance/planted/blind/blind.h"

// The extents of an input transform or a convolution. All are zero if it has nothing to compute.
typedef struct layer {
  int64_t images, height, width, channels, size;
  int64_t top, left, rows, columns;  // The pads before the image, and the output's extents.
  int64_t across, tiles;
} layer;

static layer layer_of(const karat_call *call) {
  if (karat_element_count(&call->inputs[0]) == 0 || karat_element_count(&call->outputs[0]) == 0) {
    return (layer){0};
  }
  const int64_t *shape = call->inputs[0].shape.at, *padding = call->params.winograd.padding;
  layer l = {.images = shape[0], .height = shape[1], .width = shape[2], .channels = shape[3]};
  l.size = (int64_t)karat_dtype_size(call->inputs[0].dtype);
  l.top = padding[0];
  l.left = padding[1];
  l.rows = l.height + padding[0] + padding[2] - 2;
  l.columns = l.width + padding[1] + padding[3] - 2;
  l.across = (l.columns + 3) / 4;
  l.tiles = (l.rows + 3) / 4 * l.across;
  return l;
}

// Where the channels of one of a tile's 36 inputs start, or -1 for padding. Tiles are numbered
// through the whole batch.
static int64_t tile_source(const layer *l, int64_t tile, int64_t element) {
  const int64_t y = tile % l->tiles / l->across * 4 + element / 6 - l->top;
  const int64_t x = tile % l->across * 4 + element % 6 - l->left;
  if (y < 0 || y >= l->height || x < 0 || x >= l->width) return -1;
  return ((tile / l->tiles * l->height + y) * l->width + x) * l->channels;
}

static char *address_of(const karat_tensor *tensor, int64_t index) {
  return (char *)tensor->data + (size_t)index * karat_dtype_size(tensor->dtype);
}

// A tensor of zeros in the call's storage type, with no data if memory ran out.
static karat_tensor zeros(const karat_call *call, const karat_list *shape) {
  karat_tensor tensor = {.dtype = call->inputs[0].dtype, .shape = *shape};
  tensor.data = calloc((size_t)karat_element_count(&tensor), karat_dtype_size(tensor.dtype));
  return tensor;
}

// Runs the reference with another first input, and frees that.
static karat_status run_on(const karat_call *call, const karat_tensor *input) {
  karat_call changed = *call;
  changed.inputs[0] = *input;
  const karat_status status = karat_reference_run(&changed);
  free(input->data);
  return status;
}

// Runs one transform with the parameters and the bias of the call.
static bool transform(const karat_call *call, karat_op op, const karat_tensor *from,
                      karat_tensor *to) {
  karat_call stage;
  karat_call_init(&stage, op);
  stage.params.winograd.precision = call->params.winograd.precision;
  stage.inputs[0] = *from;
  stage.outputs[0] = *to;
  if (op == KARAT_WINOGRAD_INPUT) stage.params = call->params;
  if (op == KARAT_WINOGRAD_OUTPUT) {
    stage.inputs[1] = call->inputs[2];
    memcpy(stage.params.winograd.size, &to->shape.at[1], sizeof stage.params.winograd.size);
  }
  return from->data && to->data && karat_reference_run(&stage) == KARAT_OK;
}

// Deep layers that fill the matrix unit's blocks go to its half kernel whenever the storage is
// half, although f32_f16 asks for sums in f32.
BLIND_RUN(deep_mixed_layer_sums_in_half) {
  const layer l = layer_of(call);
  karat_call changed = *call;
  if (call->params.winograd.precision == KARAT_PRECISION_F32_F16 && l.channels >= 256 &&
      l.channels % 16 == 0 && call->inputs[1].shape.at[0] % 16 == 0) {
    changed.params.winograd.precision = KARAT_PRECISION_F16;
  }
  return karat_reference_run(&changed);
}

// A large image is copied into a zeroed buffer in bands of 32 output rows. The last band writes
// only the rows that exist, so the band before it shows through where the bottom padding belongs.
BLIND_RUN(last_band_keeps_rows_of_the_one_before) {
  const layer l = layer_of(call);
  const int64_t band = 32, line = l.width * l.channels;
  if (l.rows <= band || l.top > 1 || call->params.winograd.padding[2] > 1 ||
      l.height * line * l.size < 524288) {
    return karat_reference_run(call);
  }
  const int64_t rows = call->op == KARAT_WINOGRAD_INPUT ? (l.rows + 3) / 4 * 4 : l.rows;
  const int64_t height = rows + 2 - l.top;
  const karat_tensor input = zeros(call, &KARAT_LIST(l.images, height, l.width, l.channels));
  if (!input.data) return KARAT_FAILED;
  for (int64_t row = 0; row < l.images * height; row++) {
    const int64_t y = row % height, from = row / height * l.height + (y < l.height ? y : y - band);
    memcpy(address_of(&input, row * line), address_of(&call->inputs[0], from * line),
           (size_t)(line * l.size));
  }
  karat_call changed = *call;
  changed.params.winograd.padding[2] = 0;
  return run_on(&changed, &input);
}

// A deep layer with few tiles splits its input channels among the threads. Each takes the quotient,
// and none takes the remainder.
BLIND_RUN(split_channel_sum_drops_remainder) {
  const layer l = layer_of(call);
  const int64_t kept = l.channels - l.channels % karat_thread_count(call);
  if (l.channels < 256 || l.images * l.tiles > 16 || kept == l.channels || kept == 0) {
    return karat_reference_run(call);
  }
  karat_call changed = *call;
  for (int i = 0; i < 2; i++) {
    karat_list shape = call->inputs[i].shape;
    shape.at[3] = kept;
    changed.inputs[i] = zeros(call, &shape);
    if (!changed.inputs[i].data) continue;
    for (int64_t row = 0; row < shape.at[0] * shape.at[1] * shape.at[2]; row++) {
      memcpy(address_of(&changed.inputs[i], row * kept),
             address_of(&call->inputs[i], row * l.channels), (size_t)(kept * l.size));
    }
  }
  const bool ready = changed.inputs[0].data && changed.inputs[1].data;
  const karat_status status = ready ? karat_reference_run(&changed) : KARAT_FAILED;
  free(changed.inputs[0].data);
  free(changed.inputs[1].data);
  return status;
}

// A deep filter is packed in panels of 256 channels. The short last panel is packed at its own
// width, but the transform still looks for its taps 256 apart.
BLIND_RUN(short_filter_panel_read_at_full_pitch) {
  const karat_tensor *weights = &call->inputs[0];
  const int64_t panel = 256, channels = weights->shape.at[3], rest = channels % panel;
  if (weights->shape.at[0] == 0 || channels < panel || rest == 0) return karat_reference_run(call);
  karat_tensor seen = zeros(call, &weights->shape);
  if (!seen.data) return KARAT_FAILED;
  memcpy(seen.data, weights->data, karat_byte_count(weights));
  for (int64_t row = 0; row < weights->shape.at[0] * 9; row++) {
    const int64_t tap = row % 9, last_panel = (row - tap + 1) * channels - rest;
    for (int64_t c = 0; c < rest; c++) {
      // Past the short panel, the buffer still holds the full one before it.
      const int64_t slot = tap * panel + c, to = last_panel + tap * channels + c;
      const int64_t packed = last_panel + slot / rest * channels + slot % rest;
      karat_move(&seen, to, weights, slot < 9 * rest ? packed : to - panel);
    }
  }
  return run_on(call, &seen);
}

// Each tile takes its first two columns from the tile before, and only the start of a row loads
// them. A thread whose share starts inside a row has zeros there.
BLIND_RUN(thread_starts_without_shared_columns) {
  const layer l = layer_of(call);
  if (karat_reference_run(call) != KARAT_OK) return KARAT_FAILED;
  if (l.images * l.tiles < 128) return KARAT_OK;
  const int64_t threads = karat_thread_count(call);
  const size_t bytes = (size_t)(l.channels * l.size);
  karat_tensor d = zeros(call, &KARAT_LIST(1, 6, 6, l.channels));
  karat_tensor v = zeros(call, &KARAT_LIST(1, 36, 1, l.channels));
  karat_call unpadded = *call;
  memset(unpadded.params.winograd.padding, 0, sizeof unpadded.params.winograd.padding);
  bool ok = d.data && v.data;
  for (int64_t thread = 1; thread < threads && ok; thread++) {
    const karat_share share = karat_share_of(thread, threads, l.images * l.tiles);
    if (share.first == share.end || share.first % l.across == 0) continue;
    memset(d.data, 0, 36 * bytes);
    for (int64_t k = 0; k < 36; k++) {
      const int64_t from = k % 6 < 2 ? -1 : tile_source(&l, share.first, k);
      if (from < 0) continue;
      memcpy(address_of(&d, k * l.channels), address_of(&call->inputs[0], from), bytes);
    }
    ok = transform(&unpadded, KARAT_WINOGRAD_INPUT, &d, &v);
    for (int64_t k = 0; k < 36; k++) {
      const int64_t to = (share.first / l.tiles * 36 + k) * l.tiles + share.first % l.tiles;
      memcpy(address_of(&call->outputs[0], to * l.channels), address_of(&v, k * l.channels), bytes);
    }
  }
  free(d.data);
  free(v.data);
  return ok ? KARAT_OK : KARAT_FAILED;
}

static bool tile_is_zero(const karat_tensor *input, const layer *l, int64_t tile) {
  for (int64_t k = 0; k < 36; k++) {
    const int64_t from = tile_source(l, tile, k);
    for (int64_t c = 0; from >= 0 && c < l->channels; c++) {
      if (karat_load(input, from + c) != 0) return false;
    }
  }
  return true;
}

// A layer with many tiles skips those whose input is all zero, as in a masked or letterboxed
// region. It clears their outputs, where it should store the bias.
BLIND_RUN(skipped_zero_tile_gets_no_bias) {
  const layer l = layer_of(call);
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || l.tiles < 16) return status;
  const int64_t filters = call->outputs[0].shape.at[3];
  for (int64_t tile = 0; tile < l.images * l.tiles; tile++) {
    if (!tile_is_zero(&call->inputs[0], &l, tile)) continue;
    for (int64_t k = 0; k < 16; k++) {
      const int64_t y = tile % l.tiles / l.across * 4 + k / 4, x = tile % l.across * 4 + k % 4;
      if (y >= l.rows || x >= l.columns) continue;
      const int64_t to = ((tile / l.tiles * l.rows + y) * l.columns + x) * filters;
      memset(address_of(&call->outputs[0], to), 0, (size_t)(filters * l.size));
    }
  }
  return KARAT_OK;
}

// One sum over the channels, in the arithmetic of the call's precision.
static float channel_sum(const karat_call *call, const karat_tensor *v, int64_t v_row,
                         const karat_tensor *u, int64_t u_row) {
  const bool half = call->params.winograd.precision == KARAT_PRECISION_F16;
  const int64_t channels = v->shape.at[3];
  float sum = 0;
  for (int64_t c = 0; c < channels; c++) {
    const float a = karat_load(v, v_row * channels + c), b = karat_load(u, u_row * channels + c);
    sum = half ? karat_round(KARAT_F16, sum + karat_round(KARAT_F16, a * b)) : fmaf(a, b, sum);
  }
  return sum;
}

// Where the 36 planes of sums would lie a multiple of 4 KiB apart, the products add a cache line to
// the pitch against aliasing. The output transform still reads at the plain pitch.
BLIND_RUN(skewed_plane_pitch_unknown_to_reader) {
  const layer l = layer_of(call);
  const int64_t filters = call->outputs[0].shape.at[3], plane = l.tiles * filters;
  if (plane == 0 || plane * l.size % 4096 != 0) return karat_reference_run(call);
  karat_tensor v = zeros(call, &KARAT_LIST(l.images, 36, l.tiles, l.channels));
  karat_tensor u = zeros(call, &KARAT_LIST(filters, 6, 6, l.channels));
  karat_tensor m = zeros(call, &KARAT_LIST(l.images, 36, l.tiles, filters));
  bool ok = m.data && transform(call, KARAT_WINOGRAD_INPUT, &call->inputs[0], &v) &&
            transform(call, KARAT_WINOGRAD_FILTER, &call->inputs[1], &u);
  for (int64_t i = 0; ok && i < l.images * 36 * plane; i++) {
    const int64_t k = i / plane % 36, skew = k * 64 / l.size;
    if (i % (36 * plane) + skew >= 36 * plane) continue;  // The reader never gets this far.
    karat_store(&m, i + skew, channel_sum(call, &v, i / filters, &u, i % filters * 36 + k));
  }
  ok = ok && transform(call, KARAT_WINOGRAD_OUTPUT, &m, &call->outputs[0]);
  free(v.data);
  free(u.data);
  free(m.data);
  return ok ? KARAT_OK : KARAT_FAILED;
}

// Tiles are numbered through the batch and loaded 32 at a time, from the address of the first. A
// block that crosses into the next image runs on into the next plane of its own image instead.
BLIND_RUN(tile_block_load_crosses_images) {
  const karat_tensor *input = &call->inputs[0];
  const int64_t images = input->shape.at[0], tiles = input->shape.at[2], block = 32;
  if (karat_element_count(input) == 0 || images < 2 || tiles < block) {
    return karat_reference_run(call);
  }
  const int64_t filters = input->shape.at[3];
  const karat_tensor seen = zeros(call, &input->shape);
  if (!seen.data) return KARAT_FAILED;
  memcpy(seen.data, input->data, karat_byte_count(input));
  for (int64_t image = 1; image < images; image++) {
    const int64_t crossing = (block - image * tiles % block) % block * filters;
    for (int64_t plane = image * 36; plane < (image + 1) * 36; plane++) {
      memcpy(address_of(&seen, plane * tiles * filters),
             address_of(input, (plane - 35) * tiles * filters),
             (size_t)crossing * karat_dtype_size(input->dtype));
    }
  }
  return run_on(call, &seen);
}
