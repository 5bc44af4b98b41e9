// winograd_conv2d. A thread takes a block of tiles through all three stages, so that V and M stay
// in its cache. The channel sum is a matrix product for each of the 36 positions, with a filter in
// each lane: that keeps the channels in the order of WINO-7.
#include "accelerated/x86/kernels.h"
#include "accelerated/x86/winograd/lines.h"
#include "accelerated/x86/winograd/tiles.h"
#include "reference/plan.h"

#define MOST_BLOCK 25  // Tiles. Each block reads all of the weights, so blocks are made equal.
// Tiles that are summed together. With two vectors each, six fill AVX2's registers.
#define ROWS (VECTOR == 64 ? 9 : 6)
#define PANEL (2 * LANES)  // Filters that are summed together.
#define STAGGER 16  // Floats between positions, or all 36 could fall into one set of the cache.

// The scratch is all f32: U as [36][panels][channels][PANEL]; and then for each thread V as
// [36][block][channels], and M as [36][block][panels * PANEL].
typedef struct convolution {
  const karat_call *call;
  karat_tiling tiling;
  int64_t tiles, block, channels, filters, panels;
  int64_t u_pitch, v_pitch, m_pitch;  // From one position to the next.
  double bytes;                       // As threads.h counts work.
  int threads;
} convolution;

static convolution convolution_of(const karat_call *call) {
  convolution job = {call, .channels = call->inputs[1].shape.at[3],
                     .filters = call->inputs[1].shape.at[0]};
  if (karat_element_count(&call->outputs[0]) == 0) return (convolution){call, .threads = 1};
  job.tiling = karat_tiling_of(call);
  job.tiles = call->inputs[0].shape.at[0] * job.tiling.down * job.tiling.across;
  job.panels = karat_divide_up(job.filters, PANEL);
  job.bytes = 20.0 * (double)job.tiles * (double)job.filters * (double)job.channels;
  job.threads = karat_cpu_threads_for(call, job.tiles, job.bytes);
  const int64_t share = karat_divide_up(job.tiles, job.threads);
  job.block = karat_divide_up(share, karat_divide_up(share, MOST_BLOCK));
  job.u_pitch = job.panels * job.channels * PANEL + STAGGER;
  job.v_pitch = karat_divide_up(job.block * job.channels, STAGGER) * STAGGER + STAGGER;
  job.m_pitch = job.block * job.panels * PANEL + STAGGER;
  return job;
}

size_t ISA(karat_x86_convolve_scratch)(const karat_call *call) {
  const convolution job = convolution_of(call);
  return (size_t)(job.u_pitch + job.threads * (job.v_pitch + job.m_pitch)) * 36 * sizeof(float);
}

// An item is a vector of filters. Spare lanes repeat the last filter.
static void pack_vectors(const void *shared, int64_t first, int64_t end, int thread) {
  (void)thread;
  const convolution *job = shared;
  const karat_tensor *weights = &job->call->inputs[1];
  const int64_t size = size_of(weights->dtype), pitch = job->channels * size;
  for (int64_t item = first; item < end; item++) {
    const int64_t filter = smaller(item * LANES, job->filters - 1);
    const scattering lanes = scattering_of(smaller(LANES, job->filters - filter), 9 * pitch);
    float *to =
        (float *)job->call->scratch.data + item / 2 * job->channels * PANEL + item % 2 * LANES;
    for (int64_t channel = 0; channel < job->channels; channel++, to += PANEL) {
      const char *from = (const char *)weights->data + filter * 9 * pitch + channel * size;
      floats middle[6][3], line[3], result[6];
      for (int x = 0; x < 3; x++) {
        UNROLLED for (int y = 0; y < 3; y++) line[y] =
            gather_as(weights->dtype, from + (3 * y + x) * pitch, &lanes);
        filter_line(line, result);
        UNROLLED for (int y = 0; y < 6; y++) middle[y][x] = result[y];
      }
      for (int y = 0; y < 6; y++) {
        filter_line(middle[y], result);
        UNROLLED for (int x = 0; x < 6; x++)
            store(to + (6 * y + x) * job->u_pitch, rounded(weights->dtype == KARAT_F16, result[x]));
      }
    }
  }
}

void ISA(karat_x86_pack_filters)(const karat_call *call) {
  const convolution job = convolution_of(call);
  karat_cpu_share(call, 2 * job.panels, 300.0 * (double)job.u_pitch, pack_vectors, &job);
}

SPECIALISED void sum_rows(int rows, bool in_half, const convolution *job, const float *v,
                          const float *u, float *m) {
  const int64_t channels = job->channels, width = job->panels * PANEL;
  const bool stored_in_half = job->call->inputs[0].dtype == KARAT_F16;
  floats sums[ROWS][2];
  UNROLLED for (int i = 0; i < rows; i++) sums[i][0] = sums[i][1] = splat(0);
  _Pragma("GCC unroll 4") for (int64_t channel = 0; channel < channels; channel++) {
    const floats weights[2] = {load(u + channel * PANEL), load(u + channel * PANEL + LANES)};
    UNROLLED for (int i = 0; i < PANEL; i += 16)
        __builtin_prefetch(u + (channels + channel) * PANEL + i, 0, 2);
    UNROLLED for (int i = 0; i < 2 * rows; i++) {
      const floats value = splat(v[i / 2 * channels + channel]), sum = sums[i / 2][i % 2];
      sums[i / 2][i % 2] = in_half ? round_to_half(sum + round_to_half(value * weights[i % 2]))
                                   : fused(value, weights[i % 2], sum);
    }
  }
  UNROLLED for (int i = 0; i < 2 * rows; i++)
      store(m + i / 2 * width + i % 2 * LANES, rounded(stored_in_half, sums[i / 2][i % 2]));
}

static void sum_position(const convolution *job, int64_t tiles, const float *v, const float *u,
                         float *m) {
  const bool in_half = job->call->params.winograd.precision == KARAT_PRECISION_F16;
  for (int64_t panel = 0; panel < job->panels; panel++) {
    const float *weights = u + panel * job->channels * PANEL;
    for (int64_t tile = 0, rows; tile < tiles; tile += rows) {
      const float *values = v + tile * job->channels;
      float *sums = m + (tile * job->panels + panel) * PANEL;
      const int64_t left = tiles - tile;
      rows = in_half ? (left >= 4 ? 4 : 1) : karat_divide_up(left, karat_divide_up(left, ROWS));
      if (in_half && rows == 4) sum_rows(4, true, job, values, weights, sums);
      if (in_half && rows == 1) sum_rows(1, true, job, values, weights, sums);
      UNROLLED for (int count = 1; count <= ROWS; count++) {
        if (!in_half && rows == count) sum_rows(count, false, job, values, weights, sums);
      }
    }
  }
}

static void convolve_tiles(const void *shared, int64_t first, int64_t end, int thread) {
  const convolution *job = shared;
  const karat_call *call = job->call;
  const karat_dtype dtype = call->inputs[0].dtype;
  float *u = call->scratch.data,
        *v = u + 36 * (job->u_pitch + thread * (job->v_pitch + job->m_pitch)),
        *m = v + 36 * job->v_pitch;
  for (; first < end; first += job->block) {
    const int64_t tiles = smaller(job->block, end - first);
    tile_place place = place_of(&job->tiling, first);
    for (int64_t i = 0; i < tiles; i++, next_place(&job->tiling, &place)) {
      const patch from =
          ISA(karat_x86_image_patch)(call->inputs, place, call->params.winograd.padding, 6);
      const patch to = whole_patch(v + i * job->channels, 6, 4 * job->v_pitch, KARAT_F32);
      ISA(karat_x86_transform_tile)(KARAT_WINOGRAD_INPUT, dtype, &from, &to, NULL, job->channels);
    }
    for (int i = 0; i < 36; i++)
      sum_position(job, tiles, v + i * job->v_pitch, u + i * job->u_pitch, m + i * job->m_pitch);
    place = place_of(&job->tiling, first);
    for (int64_t i = 0; i < tiles; i++, next_place(&job->tiling, &place)) {
      const patch from = whole_patch(m + i * job->panels * PANEL, 6, 4 * job->m_pitch, KARAT_F32);
      const patch to = ISA(karat_x86_image_patch)(call->outputs, place, (const int64_t[2]){0}, 4);
      ISA(karat_x86_transform_tile)
      (KARAT_WINOGRAD_OUTPUT, dtype, &from, &to, call->inputs[2].data, job->filters);
    }
  }
}

karat_status ISA(karat_x86_convolve)(karat_call *call) {
  const convolution job = convolution_of(call);
  call->path = job.tiles > 0 ? "blocks of tiles" : "empty";
  karat_cpu_divide(job.threads, job.tiles, job.bytes, convolve_tiles, &job);
  return KARAT_OK;
}
