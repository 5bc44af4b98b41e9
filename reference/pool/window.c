#include "reference/pool/window.h"

#include "reference/plan.h"

// How many of the taps origin + j * step, for j below `kernel`, are less than `limit`. They are
// counted rather than visited, since a padded kernel may be far larger than the image.
static int64_t taps_below(int64_t limit, int64_t origin, int64_t step, int64_t kernel) {
  if (limit <= origin) return 0;
  const int64_t count = karat_divide_up(limit - origin, step);
  return count < kernel ? count : kernel;
}

// POOL-3.
static karat_taps taps_of(const karat_pool_params *params, int axis, int64_t extent,
                          int64_t output) {
  const int64_t origin = output * params->stride[axis] - params->padding[axis];
  const int64_t step = params->dilation[axis], kernel = params->kernel[axis];
  const int64_t skipped = taps_below(0, origin, step, kernel);
  return (karat_taps){
      .first = origin + skipped * step,  // POOL-10 keeps `skipped` below the kernel.
      .step = step,
      .count = taps_below(extent, origin, step, kernel) - skipped,
      .padded_count = taps_below(extent + params->padding[axis + 2], origin, step, kernel),
  };
}

karat_window karat_window_at(const karat_call *call, int64_t y, int64_t x) {
  const karat_pool_params *params = &call->params.pool;
  const int64_t *in = call->inputs[0].shape.at + karat_pool_dim(params, 0);
  karat_window window = {
      .rows = taps_of(params, 0, in[0], y),
      .columns = taps_of(params, 1, in[1], x),
      .width = in[1],
      .pitch = karat_pool_pitch(call),
  };
  window.size = window.rows.count * window.columns.count;
  window.divisor = params->count_include_pad
                       ? window.rows.padded_count * window.columns.padded_count
                       : window.size;
  return window;
}
