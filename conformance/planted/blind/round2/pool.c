// Mistakes in optimised pooling.
#include <math.h>

#include "conformance/planted/blind/blind.h"

typedef struct pool_axis {
  int64_t input, output, kernel, stride, before, after;
} pool_axis;

typedef struct pool_shape {
  pool_axis y, x;
  int64_t channels, planes, outputs;
  int64_t lanes;  // The distance between neighbouring pixels: the channels in NHWC, or else 1.
  bool plain;     // The fast paths need elements, no dilation, and a modest kernel and stride.
} pool_shape;

typedef struct pixel {
  int64_t plane, y, x;
} pixel;

static pool_axis axis_of(const karat_call *call, int axis) {
  const karat_pool_params *p = &call->params.pool;
  const int dim = axis + (p->layout == KARAT_NHWC ? 1 : 2);
  return (pool_axis){.input = call->inputs[0].shape.at[dim],
                     .output = call->outputs[0].shape.at[dim],
                     .kernel = p->kernel[axis],
                     .stride = p->stride[axis],
                     .before = p->padding[axis],
                     .after = p->padding[axis + 2]};
}

static pool_shape shape_of(const karat_call *call) {
  const karat_pool_params *p = &call->params.pool;
  pool_shape s = {.y = axis_of(call, 0), .x = axis_of(call, 1)};
  s.channels = call->inputs[0].shape.at[p->layout == KARAT_NHWC ? 3 : 1];
  s.planes = call->inputs[0].shape.at[0] * s.channels;
  s.outputs = karat_element_count(&call->outputs[0]);
  s.lanes = p->layout == KARAT_NHWC ? s.channels : 1;
  s.plain = karat_element_count(&call->inputs[0]) > 0;
  for (int axis = 0; axis < 2; axis++) {
    s.plain = s.plain && p->dilation[axis] == 1 && p->kernel[axis] <= INT16_MAX &&
              p->stride[axis] <= INT16_MAX;
  }
  return s;
}

static pixel output_pixel(const pool_shape *s, int64_t index) {
  const int64_t place = index / s->lanes, row = place / s->x.output;
  return (pixel){row / s->y.output * s->lanes + index % s->lanes, row % s->y.output,
                 place % s->x.output};
}

static float input_at(const karat_call *call, const pool_shape *s, pixel at) {
  const int64_t place = (at.plane / s->lanes * s->y.input + at.y) * s->x.input + at.x;
  return karat_load(&call->inputs[0], place * s->lanes + at.plane % s->lanes);
}

// The taps of one output that lie in the image or, if padding counts, in the padded image.
static karat_share taps_of(const pool_axis *axis, int64_t output, bool padded) {
  const int64_t first = output * axis->stride - axis->before, end = first + axis->kernel;
  const int64_t limit = axis->input + (padded ? axis->after : 0);
  return (karat_share){first < 0 && !padded ? 0 : first, end < limit ? end : limit};
}

static int64_t tap_count(const pool_axis *axis, int64_t output, bool padded) {
  const karat_share taps = taps_of(axis, output, padded);
  return taps.end - taps.first;
}

// The sum of a window, with the sum of each of its rows rounded to a type.
static float sum_by_rows(const karat_call *call, const pool_shape *s, pixel at, karat_dtype type) {
  const karat_share rows = taps_of(&s->y, at.y, false), columns = taps_of(&s->x, at.x, false);
  float sum = 0;
  for (int64_t y = rows.first; y < rows.end; y++) {
    float row = 0;
    for (int64_t x = columns.first; x < columns.end; x++) {
      row += input_at(call, s, (pixel){at.plane, y, x});
    }
    sum += karat_round(type, row);
  }
  return sum;
}

static float maximum(float a, float b) {
  return isnan(a) || a > b || (a == b && !signbit(a)) ? a : b;
}

static bool is_3x3_stride_2(const pool_shape *s) {
  return s->plain && s->y.kernel == 3 && s->x.kernel == 3 && s->y.stride == 2 && s->x.stride == 2;
}

// The separable path for stride 1 keeps the sums of its horizontal pass in the tensor's own type.
BLIND_RUN(separable_row_sums_stored_in_half) {
  const pool_shape s = shape_of(call);
  const karat_dtype type = call->inputs[0].dtype;
  const bool padded = call->params.pool.count_include_pad;
  if (!s.plain || type == KARAT_F32 || s.y.stride != 1 || s.x.stride != 1 || s.y.kernel < 3 ||
      s.x.kernel < 3 || s.x.output < 16) {
    return karat_reference_run(call);
  }
  for (int64_t i = 0; i < s.outputs; i++) {
    const pixel at = output_pixel(&s, i);
    const int64_t divisor = tap_count(&s.y, at.y, padded) * tap_count(&s.x, at.x, padded);
    karat_store(&call->outputs[0], i, sum_by_rows(call, &s, at, type) / (float)divisor);
  }
  return KARAT_OK;
}

// A large global average is the mean of the means of pieces of 4,096 pixels, so the short last
// piece weighs as much as a full one.
BLIND_RUN(global_average_takes_mean_of_means) {
  const pool_shape s = shape_of(call);
  const int64_t piece = 4096, area = s.y.input * s.x.input, pieces = (area - 1) / piece + 1;
  if (!s.plain || s.y.kernel != s.y.input || s.x.kernel != s.x.input || s.outputs != s.planes ||
      s.y.before != 0 || s.x.before != 0 || area < piece || area % piece == 0) {
    return karat_reference_run(call);
  }
  for (int64_t plane = 0; plane < s.planes; plane++) {
    float means = 0;
    for (int64_t first = 0; first < area; first += piece) {
      const int64_t end = first + piece < area ? first + piece : area;
      float sum = 0;
      for (int64_t i = first; i < end; i++) sum += input_at(call, &s, (pixel){plane, 0, i});
      means += sum / (float)(end - first);
    }
    karat_store(&call->outputs[0], plane, means / (float)pieces);
  }
  return KARAT_OK;
}

// Full blocks of 32 channels use the bare vector maximum, which gives its second operand if either
// is a NaN. So a NaN survives only as the last tap.
BLIND_RUN(channel_block_maximum_loses_nan) {
  const pool_shape s = shape_of(call);
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !s.plain || s.lanes < 32 || call->outputs[1].data) return status;
  for (int64_t i = 0; i < s.outputs; i++) {
    if (i % s.lanes >= s.lanes / 32 * 32 || !isnan(karat_load(&call->outputs[0], i))) continue;
    const pixel at = output_pixel(&s, i);
    const karat_share rows = taps_of(&s.y, at.y, false), columns = taps_of(&s.x, at.x, false);
    float best = -INFINITY;
    for (int64_t y = rows.first; y < rows.end; y++) {
      for (int64_t x = columns.first; x < columns.end; x++) {
        const float value = input_at(call, &s, (pixel){at.plane, y, x});
        best = best > value ? best : value;
      }
    }
    karat_store(&call->outputs[0], i, best);
  }
  return KARAT_OK;
}

// The unpadded 3x3 path leaves the last row to the general code, but not the last column. Where
// ceil mode overhangs, that column's third tap is the first pixel of the next row.
BLIND_RUN(ceil_overhang_reads_next_row) {
  const pool_shape s = shape_of(call);
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !is_3x3_stride_2(&s) || call->outputs[1].data) return status;
  if ((s.y.before | s.x.before | s.y.after | s.x.after) != 0) return status;
  if (s.x.output < 16 || 2 * s.x.output != s.x.input) return status;
  for (int64_t i = 0; i < s.outputs; i++) {
    const pixel at = output_pixel(&s, i);
    if (at.x != s.x.output - 1 || at.y == s.y.output - 1) continue;
    float best = karat_load(&call->outputs[0], i);
    for (int64_t y = 2 * at.y; y < 2 * at.y + 3; y++) {
      best = maximum(best, input_at(call, &s, (pixel){at.plane, y + 1, 0}));
    }
    karat_store(&call->outputs[0], i, best);
  }
  return KARAT_OK;
}

// Wide rows use a table of divisors whose right half is the mirror image of its left half. That is
// wrong if the stride or the pads clip the two edges differently.
BLIND_RUN(divisor_table_mirrors_left_edge) {
  const pool_shape s = shape_of(call);
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !s.plain || call->params.pool.count_include_pad) return status;
  if (s.x.output < 24) return status;
  for (int64_t i = 0; i < s.outputs; i++) {
    const pixel at = output_pixel(&s, i);
    const int64_t mirror = s.x.output - 1 - at.x, columns = tap_count(&s.x, mirror, false);
    if (mirror >= at.x || columns == tap_count(&s.x, at.x, false)) continue;
    const int64_t divisor = tap_count(&s.y, at.y, false) * columns;
    karat_store(&call->outputs[0], i, sum_by_rows(call, &s, at, KARAT_F32) / (float)divisor);
  }
  return KARAT_OK;
}

// A wide image is pooled in strips of 128 output columns, and the indices count their columns from
// the start of the strip.
BLIND_RUN(strip_indices_lack_column_origin) {
  const pool_shape s = shape_of(call);
  const karat_status status = karat_reference_run(call);
  int64_t *indices = call->outputs[1].data;
  if (status != KARAT_OK || !s.plain || !indices || s.x.output <= 128) return status;
  for (int64_t i = 0; i < s.outputs; i++) {
    indices[i] -= taps_of(&s.x, output_pixel(&s, i).x / 128 * 128, false).first;
  }
  return KARAT_OK;
}

// The 3x3 path carries the maxima of each window's bottom row over as the next one's top row. It
// resets them once for each thread, so they stand in for the top padding of the next plane.
BLIND_RUN(carried_row_maxima_cross_planes) {
  const pool_shape s = shape_of(call);
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !is_3x3_stride_2(&s) || call->outputs[1].data) return status;
  const int64_t threads = karat_thread_count(call), carried = 2 * s.y.output - 1;
  if (s.lanes != 1 || s.y.before != 1 || s.x.output < 16 || carried >= s.y.input) return status;
  for (int64_t thread = 0; thread < threads; thread++) {
    const karat_share planes = karat_share_of(thread, threads, s.planes);
    for (int64_t plane = planes.first + 1; plane < planes.end; plane++) {
      for (int64_t column = 0; column < s.x.output; column++) {
        const int64_t i = plane * s.y.output * s.x.output + column;
        const karat_share taps = taps_of(&s.x, column, false);
        float best = karat_load(&call->outputs[0], i);
        for (int64_t x = taps.first; x < taps.end; x++) {
          best = maximum(best, input_at(call, &s, (pixel){plane - 1, carried, x}));
        }
        karat_store(&call->outputs[0], i, best);
      }
    }
  }
  return KARAT_OK;
}

// The channels-last kernel takes nine taps, then eight a pass while more than eight are left. Its
// last pass takes the remainder modulo 8, which is none where it should be all eight.
BLIND_RUN(multipass_drops_full_last_pass) {
  const pool_shape s = shape_of(call);
  const int64_t taps = s.y.kernel * s.x.kernel;
  if (!s.plain || s.lanes < 16 || call->outputs[1].data || taps <= 9 || (taps - 9) % 8 != 0) {
    return karat_reference_run(call);
  }
  for (int64_t i = 0; i < s.outputs; i++) {
    const pixel at = output_pixel(&s, i);
    const karat_share rows = taps_of(&s.y, at.y, false), columns = taps_of(&s.x, at.x, false);
    const int64_t top = taps_of(&s.y, at.y, true).first, left = taps_of(&s.x, at.x, true).first;
    float best = -INFINITY;
    for (int64_t y = rows.first; y < rows.end; y++) {
      for (int64_t x = columns.first; x < columns.end; x++) {
        if ((y - top) * s.x.kernel + x - left >= taps - 8) break;
        best = maximum(best, input_at(call, &s, (pixel){at.plane, y, x}));
      }
    }
    karat_store(&call->outputs[0], i, best);
  }
  return KARAT_OK;
}
