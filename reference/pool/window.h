// Where each output's window lies in the input (POOL-1 and POOL-3).
#ifndef KARAT_REFERENCE_POOL_WINDOW_H_
#define KARAT_REFERENCE_POOL_WINDOW_H_

#include "karat/port.h"

// The dimension that holds the height (axis 0) or the width (axis 1).
static inline int karat_pool_dim(const karat_pool_params *params, int axis) {
  return (params->layout == KARAT_NCHW ? 2 : 1) + axis;
}

// POOL-1: the elements from one pixel to the next. NCHW is NHWC with N * C images of one channel.
static inline int64_t karat_pool_pitch(const karat_call *call) {
  return call->params.pool.layout == KARAT_NCHW ? 1 : call->inputs[0].shape.at[3];
}

// One output's taps along one axis.
typedef struct karat_taps {
  int64_t first, step, count;  // Those inside the image.
  int64_t padded_count;        // Those inside the padded image.
} karat_taps;

typedef struct karat_window {
  karat_taps rows, columns;
  int64_t size;          // Its elements.
  int64_t divisor;       // POOL-7.
  int64_t width;         // Of the image.
  int64_t plane, pitch;  // Place y * width + x of its plane is input element plane + pitch * place.
} karat_window;

// The window of output (y, x) in the first plane of a planned call.
karat_window karat_window_at(const karat_call *call, int64_t y, int64_t x);

// y * W + x of the element in this row and column of the window.
static inline int64_t karat_tap_place(const karat_window *window, int64_t row, int64_t column) {
  const int64_t y = window->rows.first + row * window->rows.step;
  const int64_t x = window->columns.first + column * window->columns.step;
  return y * window->width + x;
}

// The row-major index in the input of a place in the window's plane.
static inline int64_t karat_place_index(const karat_window *window, int64_t place) {
  return window->plane + window->pitch * place;
}

#endif  // KARAT_REFERENCE_POOL_WINDOW_H_
