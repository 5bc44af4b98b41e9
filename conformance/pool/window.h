// A window's elements by their number, in the order of POOL-3.
#ifndef KARAT_CONFORMANCE_POOL_WINDOW_H_
#define KARAT_CONFORMANCE_POOL_WINDOW_H_

#include "reference/pool/window.h"

// y * W + x of the window's element i.
static inline int64_t karat_window_place(const karat_window *window, int64_t i) {
  return karat_tap_place(window, i / window->columns.count, i % window->columns.count);
}

// The row-major index in the input of the window's element i.
static inline int64_t karat_window_index(const karat_window *window, int64_t i) {
  return karat_place_index(window, karat_window_place(window, i));
}

#endif  // KARAT_CONFORMANCE_POOL_WINDOW_H_
