// Where the windows lie (POOL-3).
#ifndef KARAT_ACCELERATED_X86_POOL_GEOMETRY_H_
#define KARAT_ACCELERATED_X86_POOL_GEOMETRY_H_

#include "accelerated/x86/elements.h"
#include "reference/plan.h"
#include "reference/pool/window.h"

typedef struct axis {
  int64_t extent, outputs, kernel, stride, step, before, after;
  int64_t whole_from, whole_to;  // The outputs whose windows have no padding.
  int64_t pitch, tap_pitch;      // In bytes: between elements, and between taps.
} axis;

typedef struct taps {
  int64_t first, count, counted;  // The last is for the divisor (POOL-7).
} taps;

typedef struct pooling {
  const karat_call *call;
  axis rows, columns;
  int64_t images, channels;  // In NCHW each plane is an image of one channel.
  bool counts_padding;
  bool uncached;  // The input is large. Fetching ahead only slows a smaller one down.
} pooling;

typedef struct window {
  int64_t offset;  // Of its first element in the image, in bytes.
  taps rows, columns;
  float divisor;
} window;

static inline axis axis_of(const karat_call *call, int which, int64_t pitch) {
  const karat_pool_params *params = &call->params.pool;
  const int dim = karat_pool_dim(params, which);
  axis line = {call->inputs[0].shape.at[dim], call->outputs[0].shape.at[dim],
               params->kernel[which],         params->stride[which],
               params->dilation[which],       params->padding[which],
               params->padding[which + 2],    .pitch = pitch};
  const int64_t room = line.extent + line.before - (line.step * (line.kernel - 1) + 1);
  line.whole_to = room < 0 ? 0 : smaller(room / line.stride + 1, line.outputs);
  line.whole_from = smaller(karat_divide_up(line.before, line.stride), line.whole_to);
  line.tap_pitch = line.step < line.extent ? line.step * pitch : 0;  // A step may be vast.
  return line;
}

static inline int64_t taps_within(const axis *line, int64_t distance) {
  if (distance <= 0) return 0;
  return smaller(line->step == 1 ? distance : karat_divide_up(distance, line->step), line->kernel);
}

SPECIALISED taps taps_at(const pooling *job, const axis *line, int64_t output) {
  const int64_t origin = output * line->stride - line->before;
  if (output >= line->whole_from && output < line->whole_to)
    return (taps){origin, line->kernel, line->kernel};
  const int64_t skipped = taps_within(line, -origin),
                count = taps_within(line, line->extent - origin) - skipped;
  return (taps){
      count > 0 ? origin + skipped * line->step : 0, count,
      job->counts_padding ? taps_within(line, line->extent + line->after - origin) : count};
}

SPECIALISED window window_of(const pooling *job, taps rows, taps columns) {
  // POOL-8: a sum of +0 stays +0. No loop is to run over the rows of no columns.
  if (rows.count == 0 || columns.count == 0) return (window){.divisor = 1};
  return (window){rows.first * job->rows.pitch + columns.first * job->columns.pitch, rows, columns,
                  (float)(rows.counted * columns.counted)};
}

#endif  // KARAT_ACCELERATED_X86_POOL_GEOMETRY_H_
