// winograd_conv2d (WINO-7). The filters are transformed once, into panels. Then tiles go through in
// groups: their input transforms, 36 products of matrices, and their output transforms. A group
// uses each panel several times while it is in the L1 cache, and bounds the scratch.
#include "accelerated/neon/kernels.h"
#include "accelerated/neon/vector.h"
#include "accelerated/neon/winograd/tiles.h"
#include "reference/plan.h"

#define GROUP_TILES 16

// The scratch holds U, then a group's V, then its sums.
typedef struct workspace {
  int64_t tiles, group, channels;
  int64_t filters;  // Rounded up to whole vectors.
  int64_t lanes, size;
  int64_t u_bytes, v_bytes, m_bytes;
} workspace;

// For an output that is not empty.
static workspace workspace_of(const karat_call *call) {
  const karat_tiling tiling = karat_tiling_of(call);
  const int64_t *weights = call->inputs[1].shape.at;
  workspace work = {.tiles = call->inputs[0].shape.at[0] * tiling.down * tiling.across,
                    .channels = weights[3],
                    .lanes = karat_neon_channel_sum_for(call)->lanes,
                    .size = (int64_t)karat_dtype_size(call->outputs[0].dtype)};
  work.group = smaller(work.tiles, GROUP_TILES);
  work.filters = karat_divide_up(weights[0], work.lanes) * work.lanes;
  work.u_bytes = TILE * work.channels * work.filters * work.size;
  work.v_bytes = TILE * work.group * work.channels * work.size;
  work.m_bytes = TILE * work.group * work.filters * work.size;
  return work;
}

size_t karat_neon_convolve_scratch(const karat_call *call) {
  if (karat_element_count(&call->outputs[0]) == 0) return 0;
  const workspace work = workspace_of(call);
  return (size_t)(work.u_bytes + work.v_bytes + work.m_bytes);
}

// Transforms four filters into their lanes of a panel, whose channels are `pitch` bytes apart.
// Gathering the 9 weights of each is less work than transposing its 36 results. Lanes past the last
// filter repeat it, and their sums are not read.
SPECIALISED void pack_four(karat_dtype dtype, const karat_tensor *weights, int64_t filter,
                           grid panel, int64_t pitch) {
  const int64_t channels = weights->shape.at[3], size = (int64_t)karat_dtype_size(dtype);
  ptrdiff_t apart[4];
  UNROLLED for (int i = 0; i < 4; i++) {
    apart[i] = smaller(filter + i, weights->shape.at[0] - 1) * 9 * channels * size;
  }
  uint8x16_t taps[9];
  const grid stage = {(char *)taps, 3 * sizeof *taps, sizeof *taps};
  for (int64_t channel = 0; channel < channels; channel++, panel.first += pitch) {
    for (int tap = 0; tap < 9; tap++) {
      const char *first = (const char *)weights->data + (tap * channels + channel) * size;
      UNROLLED for (int i = 0; i < 4; i++) {
        memcpy((char *)&taps[tap] + i * size, first + apart[i], size);
      }
    }
    karat_neon_transform_filter(dtype, &stage, &panel);
  }
}

static void pack_filters(const karat_tensor *weights, const workspace *work, char *u) {
  for (int64_t start = 0, width; start < work->filters; start += width) {
    width = panel_width(start, work->filters, work->lanes);
    for (int64_t lane = 0; lane < width; lane += 4) {
      const grid panel =
          tile_at(u + (start * work->channels + lane) * work->size, work->u_bytes / TILE);
      if (weights->dtype == KARAT_F32) {
        pack_four(KARAT_F32, weights, start + lane, panel, width * work->size);
      } else {
        pack_four(KARAT_F16, weights, start + lane, panel, width * work->size);
      }
    }
  }
}

karat_status karat_neon_convolve(karat_call *call) {
  call->path = "empty";
  if (karat_element_count(&call->outputs[0]) == 0) return KARAT_OK;

  const tiler tiles = karat_neon_tiler(call);
  const karat_neon_channel_sum *sum = karat_neon_channel_sum_for(call);
  const workspace work = workspace_of(call);
  char *u = call->scratch.data, *v = u + work.u_bytes, *m = v + work.v_bytes;
  const int64_t v_pitch = work.channels * work.size, m_pitch = work.filters * work.size;
  pack_filters(&call->inputs[1], &work, u);

  for (int64_t first = 0; first < work.tiles; first += work.group) {
    const int64_t count = smaller(work.group, work.tiles - first);
    for (int64_t i = 0; i < count; i++)
      karat_neon_input_tile(&tiles, first + i, v + i * TILE * v_pitch, v_pitch);
    for (int64_t i = 0; i < TILE; i++) {
      sum->run(&(product){count, work.channels, work.filters, v + i * v_pitch,
                          u + i * (work.u_bytes / TILE), m + i * m_pitch});
    }
    for (int64_t i = 0; i < count; i++)
      karat_neon_output_tile(&tiles, first + i, m + i * TILE * m_pitch, m_pitch);
  }
  call->path = tiles.transforms->path;
  return KARAT_OK;
}
