// The four operations: which tiles are read, and where their transforms go.
#include <math.h>
#include <stdlib.h>

#include "reference/element.h"
#include "reference/kernels.h"
#include "reference/plan.h"
#include "reference/winograd/tile.h"
#include "reference/winograd/tiling.h"

// A tile's image, its number in that image, and the output position of its top left corner.
typedef struct tile_place {
  int64_t image, number, y, x;
} tile_place;

static int64_t tile_count(const karat_call *call) {
  const karat_tiling tiling = karat_tiling_of(call);
  return call->inputs[0].shape.at[0] * tiling.down * tiling.across;
}

// WINO-3, counting through the whole batch.
static tile_place place_of(const karat_call *call, int64_t tile) {
  const karat_tiling tiling = karat_tiling_of(call);
  const int64_t number = tile % (tiling.down * tiling.across);
  return (tile_place){tile / (tiling.down * tiling.across), number, number / tiling.across * 4,
                      number % tiling.across * 4};
}

static int64_t index_of(const karat_tensor *tensor, int64_t n, int64_t y, int64_t x,
                        int64_t channel) {
  const int64_t *extents = tensor->shape.at;
  return ((n * extents[1] + y) * extents[2] + x) * extents[3] + channel;
}

static bool contains(const karat_tensor *image, int64_t y, int64_t x) {
  return y >= 0 && y < image->shape.at[1] && x >= 0 && x < image->shape.at[2];
}

// WINO-3 and WINO-4.
static karat_tile input_tile(const karat_call *call, const karat_transforms *in, tile_place place,
                             int64_t channel) {
  const karat_tensor *input = &call->inputs[0];
  const int64_t top = place.y - call->params.winograd.padding[0],
                left = place.x - call->params.winograd.padding[1];
  karat_tile d;
  for (int y = 0; y < 6; y++) {
    for (int x = 0; x < 6; x++) {
      d.at[y][x] = contains(input, top + y, left + x)
                       ? karat_load(input, index_of(input, place.image, top + y, left + x, channel))
                       : 0.0f;
    }
  }
  return karat_transform_input(in, &d);
}

// WINO-5.
static karat_tile filter_tile(const karat_tensor *weights, int64_t filter, int64_t channel) {
  karat_tile g = {{{0}}};
  for (int y = 0; y < 3; y++) {
    for (int x = 0; x < 3; x++)
      g.at[y][x] = karat_load(weights, index_of(weights, filter, y, x, channel));
  }
  return karat_transform_filter(weights->dtype, &g);
}

// WINO-6.
static void store_output_tile(karat_tensor *output, tile_place place, int64_t channel,
                              karat_tile tile) {
  for (int y = 0; y < 4; y++) {
    for (int x = 0; x < 4; x++) {
      if (!contains(output, place.y + y, place.x + x)) continue;
      karat_store(output, index_of(output, place.image, place.y + y, place.x + x, channel),
                  tile.at[y][x]);
    }
  }
}

karat_status karat_run_winograd_input(karat_call *call) {
  karat_tensor *output = &call->outputs[0];
  const karat_transforms in = karat_transforms_in(output->dtype);
  for (int64_t tile = 0; tile < tile_count(call); tile++) {
    const tile_place place = place_of(call, tile);
    for (int64_t channel = 0; channel < output->shape.at[3]; channel++) {
      const karat_tile v = input_tile(call, &in, place, channel);
      for (int i = 0; i < 36; i++) {
        karat_store(output, index_of(output, place.image, i, place.number, channel),
                    v.at[i / 6][i % 6]);
      }
    }
  }
  return KARAT_OK;
}

karat_status karat_run_winograd_filter(karat_call *call) {
  karat_tensor *output = &call->outputs[0];
  for (int64_t filter = 0; filter < output->shape.at[0]; filter++) {
    for (int64_t channel = 0; channel < output->shape.at[3]; channel++) {
      const karat_tile u = filter_tile(&call->inputs[0], filter, channel);
      for (int i = 0; i < 36; i++) {
        karat_store(output, index_of(output, filter, i / 6, i % 6, channel), u.at[i / 6][i % 6]);
      }
    }
  }
  return KARAT_OK;
}

karat_status karat_run_winograd_output(karat_call *call) {
  const karat_tensor *input = &call->inputs[0];
  const karat_transforms in = karat_transforms_in(input->dtype);
  for (int64_t tile = 0; tile < tile_count(call); tile++) {
    const tile_place place = place_of(call, tile);
    for (int64_t channel = 0; channel < input->shape.at[3]; channel++) {
      karat_tile m;
      for (int i = 0; i < 36; i++) {
        m.at[i / 6][i % 6] =
            karat_load(input, index_of(input, place.image, i, place.number, channel));
      }
      const float bias = karat_load(&call->inputs[1], channel);
      store_output_tile(&call->outputs[0], place, channel, karat_transform_output(&in, &m, bias));
    }
  }
  return KARAT_OK;
}

// WINO-7.
static karat_tile channel_sum(const karat_call *call, const karat_tile *v, const karat_tile *u,
                              int64_t channels) {
  const bool in_half = call->params.winograd.precision == KARAT_PRECISION_F16;
  karat_tile m = {{{0}}};
  for (int64_t channel = 0; channel < channels; channel++) {
    for (int i = 0; i < 36; i++) {
      const float value = v[channel].at[i / 6][i % 6], weight = u[channel].at[i / 6][i % 6];
      float *sum = &m.at[i / 6][i % 6];
      *sum = in_half ? karat_round(KARAT_F16, *sum + karat_round(KARAT_F16, value * weight))
                     : fmaf(value, weight, *sum);
    }
  }
  for (int i = 0; i < 36; i++)
    m.at[i / 6][i % 6] = karat_round(call->inputs[0].dtype, m.at[i / 6][i % 6]);
  return m;
}

karat_status karat_run_winograd_conv2d(karat_call *call) {
  const karat_tensor *weights = &call->inputs[1];
  const karat_transforms in = karat_transforms_in(weights->dtype);
  const int64_t filters = weights->shape.at[0], channels = weights->shape.at[3];
  // One tile's V for each channel, then every U. The spare one keeps the size above zero.
  karat_tile *v = calloc((size_t)((1 + filters) * channels + 1), sizeof *v);
  if (!v) return karat_refuse(call, KARAT_FAILED, "out of memory");
  karat_tile *u = v + channels;
  for (int64_t i = 0; i < filters * channels; i++)
    u[i] = filter_tile(weights, i / channels, i % channels);

  for (int64_t tile = 0; tile < tile_count(call); tile++) {
    const tile_place place = place_of(call, tile);
    for (int64_t channel = 0; channel < channels; channel++)
      v[channel] = input_tile(call, &in, place, channel);
    for (int64_t filter = 0; filter < filters; filter++) {
      const karat_tile m = channel_sum(call, v, u + filter * channels, channels);
      const float bias = karat_load(&call->inputs[2], filter);
      store_output_tile(&call->outputs[0], place, filter, karat_transform_output(&in, &m, bias));
    }
  }
  free(v);
  return KARAT_OK;
}
