// The host's side of kernels/winograd.cl and kernels/convolution.cl.
#include "accelerated/opencl/families.h"
#include "accelerated/opencl/launch.h"
#include "accelerated/opencl/program.h"
#include "reference/plan.h"
#include "reference/winograd/tiling.h"

// A convolution takes as many tiles at a time as fit this, so its scratch does not grow with the
// images.
#define BYTES_FOR_TILES (INT64_C(64) << 20)

// Some of the tiles of the batch, as a tensor [count / span, 36, span, channels].
typedef struct transformed {
  karat_address address;
  int64_t first, count, span;
} transformed;

typedef struct version {
  const char *kernel;
  int64_t items_per_tile;
} version;

static const version input_versions[] = {{"input_by_tile", 1}, {"input_by_row", 6}};
static const version output_versions[] = {{"output_by_tile", 1}, {"output_by_row", 4}};

static karat_divisor packs_of(int64_t channels) {
  return karat_divisor_of((uint64_t)karat_divide_up(channels, 4));
}

static int64_t tiles_per_image(const karat_call *call) {
  const karat_tiling tiling = karat_tiling_of(call);
  return tiling.down * tiling.across;
}

// What either transform needs to know of its image. The output has no padding.
static karat_transform_arguments geometry_of(const karat_call *call, const karat_tensor *image,
                                             transformed tiles) {
  const karat_tiling tiling = karat_tiling_of(call);
  return (karat_transform_arguments){.height = image->shape.at[1],
                                     .width = image->shape.at[2],
                                     .channels = image->shape.at[3],
                                     .first_tile = tiles.first,
                                     .packs = packs_of(image->shape.at[3]),
                                     .span = karat_divisor_of((uint64_t)tiles.span),
                                     .across = karat_divisor_of((uint64_t)tiling.across),
                                     .down = karat_divisor_of((uint64_t)tiling.down)};
}

// WINO-4.
static bool transform_input(karat_call *call, version how, transformed tiles) {
  karat_transform_arguments g = geometry_of(call, &call->inputs[0], tiles);
  g.top = call->params.winograd.padding[0];
  g.left = call->params.winograd.padding[1];
  const karat_launch launch = {
      .kernel = how.kernel,
      KARAT_ARGUMENTS(g),
      .tensors = {karat_address_of(&call->inputs[0]), tiles.address},
      .items = {0, tiles.count * how.items_per_tile * (int64_t)g.packs.value}};
  return karat_opencl_enqueue(call, launch);
}

// WINO-6.
static bool transform_output(karat_call *call, version how, transformed tiles,
                             const karat_tensor *bias) {
  const karat_transform_arguments g = geometry_of(call, &call->outputs[0], tiles);
  const karat_launch launch = {
      .kernel = how.kernel,
      KARAT_ARGUMENTS(g),
      .tensors = {tiles.address, karat_address_of(&call->outputs[0]), karat_address_of(bias)},
      .items = {0, tiles.count * how.items_per_tile * (int64_t)g.packs.value}};
  return karat_opencl_enqueue(call, launch);
}

// WINO-5. For the sum the result is [36, C, O], so that neighbours there read neighbouring filters.
static bool transform_filter(karat_call *call, const karat_tensor *weights, karat_address output,
                             bool for_sum) {
  const int64_t filters = weights->shape.at[0], channels = weights->shape.at[3];
  const karat_filter_arguments f = {.channels = channels,
                                    .packs = packs_of(channels),
                                    .filter_stride = for_sum ? 1 : 36 * channels,
                                    .place_stride = for_sum ? channels * filters : channels,
                                    .channel_stride = for_sum ? filters : 1};
  const karat_launch launch = {.kernel = "transform_filter",
                               KARAT_ARGUMENTS(f),
                               .tensors = {karat_address_of(weights), output},
                               .items = {0, filters * (int64_t)f.packs.value}};
  return karat_opencl_enqueue(call, launch);
}

// WINO-7.
static bool sum_channels(karat_call *call, transformed tiles, karat_address filters,
                         transformed sums) {
  const int64_t *weights = call->inputs[1].shape.at;
  const int64_t blocks = karat_divide_up(tiles.count, KARAT_TILES_PER_ITEM);
  const karat_sum_arguments s = {.tiles = tiles.count,
                                 .channels = weights[3],
                                 .filters = weights[0],
                                 .packs = packs_of(weights[0]),
                                 .blocks = karat_divisor_of((uint64_t)blocks)};
  const bool in_half = call->params.winograd.precision == KARAT_PRECISION_F16;
  const karat_launch launch = {.kernel = in_half ? "sum_in_f16" : "sum_in_f32",
                               KARAT_ARGUMENTS(s),
                               .tensors = {tiles.address, filters, sums.address},
                               .items = {0, 36 * blocks * (int64_t)s.packs.value}};
  return karat_opencl_enqueue(call, launch);
}

// A convolution's scratch holds the filters, then some tiles, and then their sums.
typedef struct needs {
  int64_t tiles;                                // In the batch.
  int64_t filter_bytes, tile_bytes, sum_bytes;  // The last two for one tile.
} needs;

// For an output that is not empty. Then no extent here exceeds a tensor that is in memory.
static needs needs_of(const karat_call *call) {
  const int64_t *weights = call->inputs[1].shape.at;
  const int64_t bytes = 36 * (int64_t)karat_dtype_size(call->inputs[0].dtype);
  return (needs){call->inputs[0].shape.at[0] * tiles_per_image(call),
                 bytes * weights[0] * weights[3], bytes * weights[3], bytes * weights[0]};
}

static int64_t tiles_within(needs need, int64_t bytes) {
  const int64_t tiles = bytes / (need.tile_bytes + need.sum_bytes);
  return tiles < 1 ? 1 : tiles < need.tiles ? tiles : need.tiles;
}

size_t karat_opencl_convolution_scratch(const karat_call *call, bool least) {
  if (karat_element_count(&call->outputs[0]) == 0) return 0;
  const needs need = needs_of(call);
  const int64_t tiles = tiles_within(need, least ? 0 : BYTES_FOR_TILES);
  return (size_t)(need.filter_bytes + tiles * (need.tile_bytes + need.sum_bytes));
}

static bool convolve(karat_call *call, bool by_row) {
  const karat_tensor *scratch = &call->scratch;
  const needs need = needs_of(call);
  const int64_t most = tiles_within(need, (int64_t)karat_byte_count(scratch) - need.filter_bytes);
  const karat_address filters = karat_address_of(scratch);
  if (!transform_filter(call, &call->inputs[1], filters, true)) return false;
  for (int64_t first = 0; first < need.tiles; first += most) {
    const int64_t count = need.tiles - first < most ? need.tiles - first : most;
    const int64_t sums_at = need.filter_bytes + count * need.tile_bytes;
    const transformed tiles = {karat_address_in(scratch, need.filter_bytes), first, count, count};
    const transformed sums = {karat_address_in(scratch, sums_at), first, count, count};
    if (!transform_input(call, input_versions[by_row], tiles) ||
        !sum_channels(call, tiles, filters, sums) ||
        !transform_output(call, output_versions[by_row], sums, &call->inputs[2])) {
      return false;
    }
  }
  return true;
}

static transformed all_of(const karat_tensor *tensor) {
  const int64_t *shape = tensor->shape.at;
  return (transformed){karat_address_of(tensor), 0, shape[0] * shape[2], shape[2]};
}

static bool enqueue(karat_call *call, bool by_row) {
  const karat_tensor *input = &call->inputs[0], *output = &call->outputs[0];
  switch (call->op) {
    case KARAT_WINOGRAD_INPUT:
      return transform_input(call, input_versions[by_row], all_of(output));
    case KARAT_WINOGRAD_FILTER:
      return transform_filter(call, input, karat_address_of(output), false);
    case KARAT_WINOGRAD_OUTPUT:
      return transform_output(call, output_versions[by_row], all_of(input), &call->inputs[1]);
    default:
      return convolve(call, by_row);
  }
}

static const char *path_of(const karat_call *call, bool by_row) {
#define EITHER_HALF(name) \
  { name, name ", native half" }
  static const char *const paths[][2][2] = {
      [KARAT_WINOGRAD_INPUT] = {EITHER_HALF("input_by_tile"), EITHER_HALF("input_by_row")},
      [KARAT_WINOGRAD_OUTPUT] = {EITHER_HALF("output_by_tile"), EITHER_HALF("output_by_row")},
      [KARAT_WINOGRAD_CONV2D] = {EITHER_HALF("convolve_by_tile"), EITHER_HALF("convolve_by_row")},
  };
  if (call->op == KARAT_WINOGRAD_FILTER) return "transform_filter";
  return paths[call->op][by_row][karat_opencl_used_native_half(call)];
}

karat_status karat_opencl_enqueue_winograd(karat_call *call, bool by_row) {
  call->path = "empty";
  if (karat_element_count(&call->outputs[0]) == 0) return KARAT_OK;
  const bool enqueued = enqueue(call, by_row);
  call->path = path_of(call, by_row);
  return enqueued ? KARAT_OK : KARAT_FAILED;
}
