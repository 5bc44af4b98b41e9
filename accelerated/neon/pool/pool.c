// Pooling: cuts the output into boxes in which every window has one shape, and finds each box a
// kernel. The image's interior is one box; each row and column that padding cuts short is another.
#include "accelerated/neon/neon.h"
#include "accelerated/neon/pool/sheet.h"
#include "accelerated/neon/vector.h"
#include "reference/plan.h"

// The sizes of a call. NCHW is taken as NHWC with N * C images of one channel.
typedef struct geometry {
  ptrdiff_t images, channels, size;
  int64_t in[2], out[2];  // Height, width.
} geometry;

// Consecutive outputs along one axis, whose windows have the same number of taps.
typedef struct band {
  int64_t start, outputs;
  int64_t first_tap, taps;  // Inside the image (POOL-3).
  int64_t padded_taps;      // Inside the padded image (POOL-7).
} band;

// No loop here or below visits a tap in the padding, of which there may be 2^62.
static band band_at(const karat_pool_params *params, const geometry *sizes, int axis,
                    int64_t start) {
  const int64_t kernel = params->kernel[axis], stride = params->stride[axis];
  const int64_t dilation = params->dilation[axis], origin = start * stride - params->padding[axis];
  const int64_t ahead = sizes->in[axis] - origin, span = dilation * (kernel - 1) + 1;
  if (origin >= 0 && ahead >= span)
    return (band){start, (ahead - span) / stride + 1, origin, kernel, kernel};

  const int64_t skipped = origin < 0 ? karat_divide_up(-origin, dilation) : 0;
  const int64_t inside = smaller(karat_divide_up(ahead, dilation), kernel);
  const int64_t padded = karat_divide_up(ahead + params->padding[axis + 2], dilation);
  return (band){start, 1, origin + skipped * dilation, inside - skipped, smaller(padded, kernel)};
}

// So many outputs or taps along an axis, `step` elements apart in the image.
static series series_along(const geometry *sizes, int axis, int64_t count, int64_t step) {
  if (count <= 1) return (series){.count = (ptrdiff_t)count};  // Its step may be vast.
  const int64_t places = step * (axis == 0 ? sizes->in[1] : 1);
  return (series){(ptrdiff_t)count, (ptrdiff_t)places * sizes->channels * sizes->size,
                  (ptrdiff_t)(axis == 0 ? sizes->out[1] : 1) * sizes->channels, places};
}

// The first output of a box, and its window.
static sheet corner_of(const karat_call *call, const geometry *sizes, band down, band across) {
  const karat_pool_params *params = &call->params.pool;
  int64_t *indices = call->op == KARAT_MAX_POOL2D ? call->outputs[1].data : NULL;
  const reduction maximum = indices ? INDEXED_MAXIMUM : MAXIMUM;
  const int64_t target = (down.start * sizes->out[1] + across.start) * sizes->channels;
  sheet corner = {
      .form = {call->inputs[0].dtype, call->op == KARAT_MAX_POOL2D ? maximum : AVERAGE},
      .scale = 1,
      .input = call->inputs[0].data,
      .place = -1,  // POOL-8.
      .output = (char *)call->outputs[0].data + target * sizes->size,
      .indices = indices ? indices + target : NULL,
  };
  if (down.taps == 0 || across.taps == 0) return corner;

  corner.rows = series_along(sizes, 0, down.taps, params->dilation[0]);
  corner.columns = series_along(sizes, 1, across.taps, params->dilation[1]);
  corner.place = down.first_tap * sizes->in[1] + across.first_tap;
  corner.input += corner.place * sizes->channels * sizes->size;
  const int64_t divisor =
      params->count_include_pad ? down.padded_taps * across.padded_taps : down.taps * across.taps;
  corner.has_reciprocal = (divisor & (divisor - 1)) == 0;  // That of a power of two is exact.
  corner.scale = corner.has_reciprocal ? 1 / (float)divisor : (float)divisor;
  return corner;
}

// Whether `outer` carries on where `inner` ends, so that the two are one longer series.
static bool continues(series inner, series outer, bool indexed) {
  const int64_t count = inner.count;
  return outer.input == count * inner.input && outer.output == count * inner.output &&
         (!indexed || outer.place == count * inner.place);
}

// Joins what it can of a box's four dimensions, given from the innermost. Then it brings to the
// front the one for vectors to run along: the innermost that fills one, or else the longest.
static void arrange(series box[4], bool indexed) {
  int kept = 0, chosen = 0;
  for (int i = 0; i < 4; i++) {
    if (kept > 0 && continues(box[kept - 1], box[i], indexed)) {
      box[kept - 1].count *= box[i].count;
    } else if (box[i].count > 1) {
      box[kept++] = box[i];
    }
  }
  for (int i = kept; i < 4; i++) box[i] = (series){.count = 1};
  for (int i = 1; i < kept && box[chosen].count < LANES; i++) {
    if (box[i].count > box[chosen].count) chosen = i;
  }
  const series lanes = box[chosen];
  for (int i = chosen; i > 0; i--) box[i] = box[i - 1];
  box[0] = lanes;
}

typedef struct path {
  const char *name;
  void (*run)(const sheet *outputs);
} path;

static bool is_square(const sheet *outputs, ptrdiff_t size, int side, int stride) {
  return outputs->rows.count == side && outputs->columns.count == side &&
         outputs->columns.input == size && outputs->lanes.input == stride * size;
}

// It may also recast the window as one row.
static path choose_path(const geometry *sizes, sheet *outputs) {
  const ptrdiff_t size = sizes->size;
  const bool whole_stores = outputs->lanes.count >= LANES && outputs->lanes.output == 1;
  if (whole_stores) {
    if (is_square(outputs, size, 2, 2)) return (path){"2x2 vectors", karat_neon_pool_2x2};
    if (is_square(outputs, size, 3, 2)) return (path){"3x3 vectors", karat_neon_pool_3x3};
    if (is_square(outputs, size, 4, 4)) return (path){"4x4 vectors", karat_neon_pool_4x4};
  }
  if (outputs->rows.count > 1 &&
      outputs->rows.input == outputs->columns.count * outputs->columns.input) {
    outputs->columns.count *= outputs->rows.count;
    outputs->rows.count = 1;
  }
  if (whole_stores && outputs->lanes.input == size)
    return (path){sizes->channels > 1 ? "channel vectors" : "row vectors",
                  karat_neon_pool_adjacent};
  if (outputs->columns.count >= LANES && outputs->columns.input == size) {
    const bool global = outputs->columns.count == sizes->in[0] * sizes->in[1];
    return (path){global ? "global vectors" : "wide-window vectors", karat_neon_pool_wide};
  }
  return (path){"gathered vectors", karat_neon_pool_gathered};
}

static sheet moved(sheet outputs, series along, ptrdiff_t steps) {
  outputs.input += steps * along.input;
  outputs.place += steps * along.place;
  outputs.output = (char *)outputs.output +
                   steps * along.output * (ptrdiff_t)karat_dtype_size(outputs.form.dtype);
  if (outputs.indices) outputs.indices += steps * along.output;
  return outputs;
}

// Pools every image and channel where two bands cross, and returns the name of the path.
static const char *pool_box(const karat_call *call, const geometry *sizes, band down, band across) {
  const int64_t *stride = call->params.pool.stride;
  sheet corner = corner_of(call, sizes, down, across);
  series box[4] = {
      {sizes->channels, sizes->size, 1, 0},
      series_along(sizes, 1, across.outputs, stride[1]),
      series_along(sizes, 0, down.outputs, stride[0]),
      {sizes->images, (ptrdiff_t)(sizes->in[0] * sizes->in[1]) * sizes->channels * sizes->size,
       (ptrdiff_t)(sizes->out[0] * sizes->out[1]) * sizes->channels, 0},
  };
  // Empty windows read nothing, and their index is -1 wherever they lie.
  for (int i = 0; i < 4 && corner.rows.count == 0; i++) box[i].place = box[i].input = 0;
  arrange(box, corner.indices != NULL);
  corner.lanes = box[0];
  corner.lines = box[1];

  const path chosen = choose_path(sizes, &corner);
  for (ptrdiff_t outer = 0; outer < box[3].count; outer++) {
    for (ptrdiff_t inner = 0; inner < box[2].count; inner++) {
      const sheet outputs = moved(moved(corner, box[3], outer), box[2], inner);
      chosen.run(&outputs);
    }
  }
  return chosen.name;
}

static geometry geometry_of(const karat_call *call) {
  const int64_t *in = call->inputs[0].shape.at, *out = call->outputs[0].shape.at;
  const ptrdiff_t size = (ptrdiff_t)karat_dtype_size(call->inputs[0].dtype);
  if (call->params.pool.layout == KARAT_NCHW)
    return (geometry){(ptrdiff_t)(in[0] * in[1]), 1, size, {in[2], in[3]}, {out[2], out[3]}};
  return (geometry){(ptrdiff_t)in[0], (ptrdiff_t)in[3], size, {in[1], in[2]}, {out[1], out[2]}};
}

karat_status karat_neon_pool(karat_call *call) {
  call->path = "empty";
  if (karat_element_count(&call->outputs[0]) == 0) return KARAT_OK;

  const geometry sizes = geometry_of(call);
  int64_t largest = 0;  // The call is named after the path of its largest box.
  for (band down = {0}; down.start < sizes.out[0]; down.start += down.outputs) {
    down = band_at(&call->params.pool, &sizes, 0, down.start);
    for (band across = {0}; across.start < sizes.out[1]; across.start += across.outputs) {
      across = band_at(&call->params.pool, &sizes, 1, across.start);
      const char *name = pool_box(call, &sizes, down, across);
      if (down.outputs * across.outputs <= largest) continue;
      largest = down.outputs * across.outputs;
      call->path = name;
    }
  }
  return KARAT_OK;
}
