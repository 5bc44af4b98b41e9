// Pooling: how the outputs are cut into strips. A lane always has one window to itself, so that its
// taps come in the spec's order.
#include "accelerated/x86/kernels.h"
#include "accelerated/x86/pool/strips.h"

#define CACHED_BYTES (8 << 20)
#define BAND_BYTES \
  65536  // Of input, that is to stay in the cache until the sides of its rows are done.

// The outputs from this one on that have windows of its shape, up to `end`.
static int64_t alike(const axis *line, int64_t output, int64_t end) {
  return output >= line->whole_from && output < line->whole_to
             ? smaller(line->whole_to, end) - output
             : 1;
}

// A stride may be vast where there is one output.
static int64_t stride_of(const axis *line, int64_t outputs) {
  return outputs > 1 ? line->stride : 0;
}

// NHWC: lanes are channels. An item is an output row of an image.
static void pool_interleaved(const void *shared, int64_t item, int64_t end, int thread) {
  (void)thread;
  const pooling *job = shared;
  const axis *rows = &job->rows, *columns = &job->columns;
  const int64_t channels = job->channels;
  for (int64_t image = item / rows->outputs, y = item % rows->outputs; item < end; item++) {
    const taps down = taps_at(job, rows, y);
    for (int64_t x = 0, count; x < columns->outputs; x += count) {
      count = alike(columns, x, columns->outputs);
      const int64_t stride = stride_of(columns, count);
      const window area = window_of(job, down, taps_at(job, columns, x));
      const strip run = {channels, 1, 1, 0, count, stride * channels, channels, stride, 0, NULL};
      ISA(karat_x86_pool_strips)
      (job, &area, &run, image * rows->extent * columns->extent * channels,
       (item * columns->outputs + x) * channels);
    }
    if (++y < rows->outputs) continue;
    image++;
    y = 0;
  }
}

// NCHW, for `height` output rows with windows of one height. Lanes are neighbouring outputs where
// enough of them are alike; elsewhere they are rows or planes, whichever are more.
static void pool_band(const pooling *job, int64_t plane, int64_t planes, int64_t y, int64_t height,
                      const char **upcoming) {
  const axis *rows = &job->rows, *columns = &job->columns;
  const int64_t input_area = rows->extent * columns->extent,
                output_area = rows->outputs * columns->outputs;
  const int64_t down = stride_of(rows, height) * columns->extent;
  const taps row_taps = taps_at(job, rows, y);
  const strip by_rows = {height, down, columns->outputs, down, .repeats = 0},
              by_planes = {planes, input_area, output_area, 0, .repeats = 0};
  for (int64_t x = 0, width; x < columns->outputs; x += width) {
    width = alike(columns, x, columns->outputs);
    const int64_t across = stride_of(columns, width);
    const strip by_columns = {width, across, 1, across, .repeats = 0};
    const window area = window_of(job, row_taps, taps_at(job, columns, x));
    // The lanes' axis, the one that is repeated, and the one that is looped over here.
    strip axes[3] = {by_columns, by_rows, by_planes};
    if (width < LANES && (height > width || planes > width)) {
      axes[0] = height > planes ? by_rows : by_planes;
      axes[1] = height > planes ? by_planes : by_rows;
      axes[2] = by_columns;
    }
    strip run = axes[0];
    run.upcoming = planes > 1 && job->uncached ? upcoming : NULL;
    run.repeats = axes[1].count;
    run.input_step = axes[1].input_pitch;
    run.output_step = axes[1].output_pitch;
    run.place_step = axes[1].place_pitch;
    for (int64_t i = 0; i < axes[2].count; i++) {
      run.first_place = i * axes[2].place_pitch;
      ISA(karat_x86_pool_strips)
      (job, &area, &run, plane * input_area + i * axes[2].input_pitch,
       plane * output_area + y * columns->outputs + x + i * axes[2].output_pitch);
    }
  }
}

static void pool_planes(const pooling *job, int64_t plane, int64_t planes, int64_t y, int64_t end) {
  const int64_t row_bytes = smaller(job->rows.stride, job->rows.extent) * job->rows.pitch;
  const int64_t most_rows = LANES + BAND_BYTES / (row_bytes + 1);
  const char *upcoming = (const char *)job->call->inputs[0].data +
                         (plane + planes) * job->rows.extent * job->rows.pitch;
  for (int64_t height; y < end; y += height) {
    height = smaller(alike(&job->rows, y, end), most_rows);
    pool_band(job, plane, planes, y, height, &upcoming);
  }
}

// An item is an output row of a plane. Whole planes go together, as many as stay in the cache.
static void pool_planar(const void *shared, int64_t item, int64_t end, int thread) {
  (void)thread;
  const pooling *job = shared;
  const int64_t height = job->rows.outputs, plane_bytes = job->rows.extent * job->rows.pitch;
  const int64_t fit = BAND_BYTES / (plane_bytes + 1) / (2 * LANES) * 2 * LANES;
  const int64_t group = fit > 0 ? fit : height < 2 * LANES ? LANES : 1;
  while (item < end) {
    const int64_t y = item % height, planes = y == 0 ? smaller(group, (end - item) / height) : 0;
    const int64_t rows = planes > 0 ? height : smaller(height - y, end - item);
    pool_planes(job, item / height, planes > 0 ? planes : 1, y, y + rows);
    item += planes > 0 ? planes * height : rows;
  }
}

karat_status ISA(karat_x86_pool)(karat_call *call) {
  call->path = "empty";
  if (karat_element_count(&call->outputs[0]) == 0) return KARAT_OK;
  const int64_t *shape = call->inputs[0].shape.at;
  const bool interleaved = call->params.pool.layout == KARAT_NHWC;
  pooling job = {call, .images = interleaved ? shape[0] : shape[0] * shape[1],
                 .channels = interleaved ? shape[3] : 1,
                 .counts_padding = call->params.pool.count_include_pad,
                 .uncached = karat_byte_count(&call->inputs[0]) > CACHED_BYTES};
  job.columns = axis_of(call, 1, job.channels * size_of(call->inputs[0].dtype));
  job.rows = axis_of(call, 0, job.columns.extent * job.columns.pitch);
  call->path = job.channels > 1 ? "across channels" : "across outputs";
  const double bytes =
      (double)karat_byte_count(&call->inputs[0]) + (double)karat_byte_count(&call->outputs[0]);
  karat_cpu_share(call, job.images * job.rows.outputs, bytes,
                  job.channels > 1 ? pool_interleaved : pool_planar, &job);
  return KARAT_OK;
}
