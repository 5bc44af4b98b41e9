#include "conformance/diagnosis/axes.h"

#define LAST (-2)  // Stands for the last dimension.

// clang-format off
static const karat_axes
    nchw = {4, {{"batch", "image", 0}, {"channels", "channel", 1}, {"height", "row", 2}, {"width", "column", 3}}},
    nhwc = {4, {{"batch", "image", 0}, {"channels", "channel", 3}, {"height", "row", 1}, {"width", "column", 2}}},
    filtered = {4, {{"batch", "image", 0}, {"filters", "filter", 3}, {"height", "row", 1}, {"width", "column", 2}}},
    tiled = {4, {{"batch", "image", 0}, {"places", "place in a tile", 1}, {"tiles", "tile", 2}, {"channels", "channel", 3}}},
    filters = {4, {{"filters", "filter", 0}, {"channels", "channel", 3}, {"filter height", "row", 1}, {"filter width", "column", 2}}},
    rows = {2, {{"rows", "row", 0}, {"columns", "column", 1}}},
    any = {2, {{"first extent", "index of the first dimension", 0}, {"last extent", "element of each row", LAST}}},
    none = {0};
// clang-format on

static karat_axes fitted(karat_axes axes, const karat_tensor *tensor) {
  const int rank = (int)tensor->shape.length;
  for (karat_axis *axis = axes.at; axis < axes.at + axes.count; axis++) {
    if (axis->dim == LAST) axis->dim = rank - 1;
    if (axis->dim >= rank) axis->dim = -1;
  }
  return axes;
}

static karat_axes of_input(const karat_call *call, int input) {
  switch (karat_ops[call->op].family) {
    case KARAT_FAMILY_RANDOM:
      return call->op == KARAT_PHILOX_BLOCK && input == 0 ? rows : none;
    case KARAT_FAMILY_SLICE:
      return any;
    case KARAT_FAMILY_SPARSE:
      return input == 0 ? rows : none;
    case KARAT_FAMILY_POOL:
      return call->params.pool.layout == KARAT_NCHW ? nchw : nhwc;
    default:
      if (input > 0) return none;
      if (call->op == KARAT_WINOGRAD_FILTER) return filters;
      return call->op == KARAT_WINOGRAD_OUTPUT ? tiled : nhwc;
  }
}

karat_axes karat_input_axes(const karat_call *call, int input) {
  return fitted(of_input(call, input), &call->inputs[input]);
}

static karat_axes of_output(const karat_call *call) {
  switch (call->op) {
    case KARAT_SPARSE_TO_DENSE:
      return any;
    case KARAT_WINOGRAD_INPUT:
      return tiled;
    case KARAT_WINOGRAD_OUTPUT:
    case KARAT_WINOGRAD_CONV2D:
      return filtered;
    default:
      return of_input(call, 0);
  }
}

karat_axes karat_output_axes(const karat_call *call, int output) {
  return fitted(of_output(call), &call->outputs[output]);
}
