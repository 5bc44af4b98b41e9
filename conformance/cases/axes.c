#include "conformance/cases/axes.h"

#include <glib.h>

// clang-format off
const karat_axes
    karat_nchw_axes = {4, {{"batch", "image", 0}, {"channels", "channel", 1}, {"height", "row", 2}, {"width", "column", 3}}},
    karat_nhwc_axes = {4, {{"batch", "image", 0}, {"channels", "channel", 3}, {"height", "row", 1}, {"width", "column", 2}}},
    karat_row_axes = {2, {{"rows", "row", 0}, {"columns", "column", 1}}},
    karat_any_axes = {2, {{"first extent", "index of the first dimension", 0}, {"last extent", "element of each row", KARAT_LAST_DIM}}};
// clang-format on

karat_axes karat_fit_axes(const karat_axes *axes, const karat_tensor *tensor) {
  const int rank = (int)tensor->shape.length;
  karat_axes fitted = axes ? *axes : (karat_axes){0};
  for (karat_axis *axis = fitted.at; axis < fitted.at + fitted.count; axis++) {
    if (axis->dim <= KARAT_LAST_DIM) axis->dim = MAX(rank + 1 + axis->dim, -1);
    if (axis->dim >= rank) axis->dim = -1;
  }
  return fitted;
}
