// Faults of optimised pooling.
#include "conformance/planted/blind/blind.h"

// The standard library.
#include <math.h>
#include <stdlib.h>

typedef struct pool_sizes {
  bool channels_last;
  int64_t images, channels, planes;
  int64_t height, width, area;
  int64_t out_width, out_area;
} pool_sizes;

// False for calls that no fast path takes: an empty input, or a parameter beyond 16 bits.
static bool measure(const karat_call *call, pool_sizes *s) {
  const karat_pool_params *p = &call->params.pool;
  if (karat_element_count(&call->inputs[0]) == 0) return false;
  for (int axis = 0; axis < 2; axis++) {
    if ((p->kernel[axis] | p->stride[axis] | p->dilation[axis]) > UINT16_MAX) return false;
  }
  const int64_t *in = call->inputs[0].shape.at, *out = call->outputs[0].shape.at;
  s->channels_last = p->layout == KARAT_NHWC;
  const int rows = s->channels_last ? 1 : 2;
  s->images = in[0];
  s->channels = in[s->channels_last ? 3 : 1];
  s->planes = s->images * s->channels;
  s->height = in[rows];
  s->width = in[rows + 1];
  s->area = s->height * s->width;
  s->out_width = out[rows + 1];
  s->out_area = out[rows] * s->out_width;
  return true;
}

// The index of a plane's pixel, in a tensor whose planes have this area.
static int64_t index_of(const pool_sizes *s, int64_t area, int64_t plane, int64_t pixel) {
  if (!s->channels_last) return plane * area + pixel;
  return (plane / s->channels * area + pixel) * s->channels + plane % s->channels;
}

// The first taps of the window of an element of the output.
typedef struct window_origin {
  int64_t plane, y, x;
} window_origin;

static window_origin origin_of(const karat_pool_params *p, const pool_sizes *s, int64_t index) {
  const int64_t pixel = (s->channels_last ? index / s->channels : index) % s->out_area;
  const int64_t plane = s->channels_last
                            ? index / s->channels / s->out_area * s->channels + index % s->channels
                            : index / s->out_area;
  return (window_origin){plane, pixel / s->out_width * p->stride[0] - p->padding[0],
                         pixel % s->out_width * p->stride[1] - p->padding[1]};
}

static bool is_undilated(const karat_pool_params *p) {
  return p->dilation[0] == 1 && p->dilation[1] == 1;
}

static bool is_plain(const karat_pool_params *p) {
  return is_undilated(p) && (p->padding[0] | p->padding[1] | p->padding[2] | p->padding[3]) == 0;
}

static bool is_global(const karat_pool_params *p, const pool_sizes *s) {
  return is_plain(p) && p->kernel[0] == s->height && p->kernel[1] == s->width;
}

static float sum_of(const karat_call *call, const pool_sizes *s, int64_t plane, int64_t first,
                    int64_t end) {
  float sum = 0;
  for (int64_t i = first; i < end && i < s->area; i++)
    sum += karat_load(&call->inputs[0], index_of(s, s->area, plane, i));
  return sum;
}

static float maximum(float a, float b) { return isnan(a) || a > b ? a : b; }

static int64_t clamp(int64_t at, int64_t extent) {
  if (at < 0) return 0;
  return at < extent ? at : extent - 1;
}

// Large windows with a stride of 1, as in a spatial pyramid, are pooled from a padded tile. The
// tile's loader is the convolution's, which fills the halo with zeros.
BLIND_RUN(pyramid_tile_has_halo_of_zeros) {
  const karat_pool_params *p = &call->params.pool;
  const karat_status status = karat_reference_run(call);
  pool_sizes s;
  if (status != KARAT_OK || !measure(call, &s) || call->outputs[1].data != NULL ||
      !is_undilated(p) || p->stride[0] != 1 || p->stride[1] != 1 || p->kernel[0] < 5 ||
      p->kernel[1] < 5 || s.channels < 16)
    return status;
  for (int64_t i = 0; i < s.planes * s.out_area; i++) {
    const window_origin at = origin_of(p, &s, i);
    const bool meets_halo =
        at.y < 0 || at.x < 0 || at.y + p->kernel[0] > s.height || at.x + p->kernel[1] > s.width;
    if (meets_halo && karat_load(&call->outputs[0], i) < 0) karat_store(&call->outputs[0], i, 0);
  }
  return status;
}

// The channels-last path keeps the number of the best tap in a byte, and makes an index of it at
// the end. It tests that each side of the kernel fits in a byte, but not that the area does.
BLIND_RUN(best_tap_number_kept_in_a_byte) {
  const karat_pool_params *p = &call->params.pool;
  const karat_status status = karat_reference_run(call);
  int64_t *indices = call->outputs[1].data;
  pool_sizes s;
  if (status != KARAT_OK || indices == NULL || !measure(call, &s) || !s.channels_last ||
      s.channels < 8 || !is_undilated(p) || p->kernel[0] > 255 || p->kernel[1] > 255)
    return status;
  for (int64_t i = 0; i < s.planes * s.out_area; i++) {
    const window_origin at = origin_of(p, &s, i);
    const int64_t y = indices[i] / s.width - at.y, x = indices[i] % s.width - at.x;
    const int64_t tap = (y * p->kernel[1] + x) % 256;
    indices[i] = (at.y + tap / p->kernel[1]) * s.width + at.x + tap % p->kernel[1];
  }
  return status;
}

// An unpadded pool of many channels with one output for each plane goes to the global kernel. But
// the window need not cover the plane, as when a 7x7 head meets the 9x9 map of a larger image.
BLIND_RUN(single_output_taken_for_global_pool) {
  pool_sizes s;
  if (!measure(call, &s) || !is_plain(&call->params.pool) || s.out_area != 1 || s.channels < 32)
    return karat_reference_run(call);
  karat_call global = *call;
  global.params.pool.kernel[0] = s.height;
  global.params.pool.kernel[1] = s.width;
  return karat_reference_run(&global);
}

// The table of pointers to taps clamps those in the padding to the image's edge. That repeats an
// element of the window only without dilation: with it, the edge may lie between the taps.
BLIND_RUN(dilated_taps_clamped_to_the_edge) {
  const karat_pool_params *p = &call->params.pool;
  pool_sizes s;
  if (!measure(call, &s) || !s.channels_last || s.channels < 8 || is_undilated(p) ||
      call->outputs[1].data != NULL || p->kernel[0] * p->kernel[1] > 25)
    return karat_reference_run(call);
  for (int64_t i = 0; i < s.planes * s.out_area; i++) {
    const window_origin at = origin_of(p, &s, i);
    float best = -INFINITY;
    for (int64_t tap = 0; tap < p->kernel[0] * p->kernel[1]; tap++) {
      const int64_t y = clamp(at.y + tap / p->kernel[1] * p->dilation[0], s.height);
      const int64_t x = clamp(at.x + tap % p->kernel[1] * p->dilation[1], s.width);
      const int64_t from = index_of(&s, s.area, at.plane, y * s.width + x);
      best = maximum(best, karat_load(&call->inputs[0], from));
    }
    karat_store(&call->outputs[0], i, best);
  }
  return KARAT_OK;
}

// The channels-last global average sums in f32, but is handed its scale in the tensor's type. The
// reciprocal of the area loses most of its digits there, unless the area is a power of two.
BLIND_RUN(global_scale_passed_in_16_bits) {
  const karat_dtype type = call->inputs[0].dtype;
  pool_sizes s;
  if (type == KARAT_F32 || !measure(call, &s) || !is_global(&call->params.pool, &s) ||
      !s.channels_last || s.channels % 8 != 0)
    return karat_reference_run(call);
  const float scale = karat_round(type, 1 / (float)s.area);
  for (int64_t plane = 0; plane < s.planes; plane++)
    karat_store(&call->outputs[0], plane, sum_of(call, &s, plane, 0, s.area) * scale);
  return KARAT_OK;
}

// The 2x2 path for wide 16-bit planes loads both columns of a window as one pair, and halves each
// row's offset to count pairs. With an odd width, every other row is read from one element early.
BLIND_RUN(paired_loads_assume_even_row_offsets) {
  const karat_pool_params *p = &call->params.pool;
  pool_sizes s;
  if (call->inputs[0].dtype == KARAT_F32 || !measure(call, &s) || s.channels_last || !is_plain(p) ||
      p->ceil_mode || p->kernel[0] != 2 || p->kernel[1] != 2 || p->stride[0] != 2 ||
      p->stride[1] != 2 || s.width < 64 || s.width % 2 == 0)
    return karat_reference_run(call);
  const uint16_t *input = call->inputs[0].data;
  uint16_t *loaded = malloc(karat_byte_count(&call->inputs[0]));
  if (loaded == NULL) return KARAT_FAILED;
  for (int64_t row = 0; row < s.planes * s.area; row += s.width)
    memcpy(loaded + row, input + row / 2 * 2, (size_t)s.width * sizeof *loaded);
  karat_call shifted = *call;
  shifted.inputs[0].data = loaded;
  const karat_status status = karat_reference_run(&shifted);
  free(loaded);
  return status;
}

// A large plane's global average is summed in pieces of 1,024, which a tree then folds in halves.
// The tree takes their number to be a power of two, and drops the last one at each odd level.
BLIND_RUN(halving_tree_drops_odd_partial_sum) {
  pool_sizes s;
  if (!measure(call, &s) || !is_global(&call->params.pool, &s) || s.channels_last)
    return karat_reference_run(call);
  const int64_t pieces = (s.area + 1023) / 1024;
  if (pieces > 1024 || (pieces & (pieces - 1)) == 0) return karat_reference_run(call);
  float sums[1024] = {0};
  for (int64_t plane = 0; plane < s.planes; plane++) {
    for (int64_t i = 0; i < pieces; i++)
      sums[i] = sum_of(call, &s, plane, i * 1024, (i + 1) * 1024);
    for (int64_t half = pieces / 2; half > 0; half /= 2) {
      for (int64_t i = 0; i < half; i++) sums[i] += sums[i + half];
    }
    karat_store(&call->outputs[0], plane, sums[0] / (float)s.area);
  }
  return KARAT_OK;
}

// With fewer images than threads, the threads of a large channels-last global maximum share out the
// pixels, and merge their maxima into the output atomically. Nothing first sets it to -infinity.
BLIND_RUN(split_maximum_merges_into_stale_output) {
  pool_sizes s;
  if (!measure(call, &s) || !is_global(&call->params.pool, &s) || !s.channels_last ||
      s.area < 1024 || s.images >= karat_thread_count(call) || call->outputs[1].data != NULL)
    return karat_reference_run(call);
  for (int64_t plane = 0; plane < s.planes; plane++) {
    float best = karat_load(&call->outputs[0], plane);
    for (int64_t i = 0; i < s.area; i++)
      best = maximum(best, karat_load(&call->inputs[0], index_of(&s, s.area, plane, i)));
    karat_store(&call->outputs[0], plane, best);
  }
  return KARAT_OK;
}
