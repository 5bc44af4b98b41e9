// Windows by the index of their output, and their elements by number in the order of POOL-3.
#ifndef KARAT_CONFORMANCE_FAMILIES_POOL_WINDOW_H_
#define KARAT_CONFORMANCE_FAMILIES_POOL_WINDOW_H_

#include "reference/pool/window.h"

// The window of an output element of a planned call, by its row-major index.
static inline karat_window karat_window_of(const karat_call *call, int64_t output_index) {
  const int64_t *in = call->inputs[0].shape.at + karat_pool_dim(&call->params.pool, 0);
  const int64_t *out = call->outputs[0].shape.at + karat_pool_dim(&call->params.pool, 0);
  const int64_t channels = karat_pool_pitch(call), pixel = output_index / channels;
  karat_window window = karat_window_at(call, pixel / out[1] % out[0], pixel % out[1]);
  window.plane = pixel / (out[0] * out[1]) * in[0] * in[1] * channels + output_index % channels;
  return window;
}

// y * W + x of the window's element i.
static inline int64_t karat_window_place(const karat_window *window, int64_t i) {
  return karat_tap_place(window, i / window->columns.count, i % window->columns.count);
}

// The row-major index in the input of the window's element i.
static inline int64_t karat_window_index(const karat_window *window, int64_t i) {
  return karat_place_index(window, karat_window_place(window, i));
}

#endif  // KARAT_CONFORMANCE_FAMILIES_POOL_WINDOW_H_
