// XNNPACK's operators of early 2022, on the calling thread.
#include <math.h>
#include <stdio.h>
#include <xnnpack.h>

#include "conformance/adapters/native/translate.h"
#include "karat/clock.h"

#define PADDING(g) (g).before[0], (g).after[1], (g).after[0], (g).before[1]
#define PAIR(pair) (pair)[0], (pair)[1]
#define DENSE(g) (g).channels, (g).channels, (g).filters  // Channels, and both pixel strides.
#define UNCLAMPED -INFINITY, INFINITY
#define TOO_LARGE "XNNPACK's parameters have 32 bits"

// `status` is that of creating the operator and setting it up.
static karat_status finish(karat_call *call, enum xnn_status status, xnn_operator_t op) {
  for (int runs = karat_is_timed(call) ? 2 : 1; !status && runs > 0; runs--) {
    const double start =
        karat_clock();  // Of the last run, with the packing done and the cache warm.
    status = xnn_run_operator(op, NULL);
    if (karat_is_timed(call)) call->seconds = karat_clock() - start;
  }
  if (op) xnn_delete_operator(op);
  switch (status) {
    case xnn_status_success:
      return KARAT_OK;
    case xnn_status_invalid_parameter:  // For a window of one element, or an empty tensor.
      return karat_report(call, KARAT_UNSUPPORTED, "XNNPACK", "invalid parameter");
    case xnn_status_unsupported_parameter:
    case xnn_status_unsupported_hardware:
      return karat_report(call, KARAT_UNSUPPORTED, "XNNPACK", "unsupported");
    default:
      return karat_report(call, KARAT_FAILED, "XNNPACK",
                          status == xnn_status_out_of_memory ? "out of memory" : "invalid state");
  }
}

// NCHW is NHWC with N * C images of one channel.
static karat_geometry interleaved(const karat_call *call) {
  karat_geometry g = karat_geometry_of(call);
  if (call->params.pool.layout == KARAT_NCHW && g.channels > 0) {
    g.images = g.images > INT64_MAX / g.channels ? INT64_MAX : g.images * g.channels;
    g.channels = g.filters = 1;
  }
  return g;
}

static bool is_dilated(const karat_geometry *g) { return g->dilation[0] > 1 || g->dilation[1] > 1; }

// XNNPACK numbers a window's taps column by column, and a tap in the padding stands for the nearest
// element. That is how its unpooling reads an index.
static int64_t place_of(const karat_geometry *g, int64_t pixel, int64_t tap) {
  const int64_t window[2] = {pixel / g->output[1] % g->output[0], pixel % g->output[1]};
  const int64_t within[2] = {tap % g->kernel[0], tap / g->kernel[0]};
  int64_t place = 0;
  for (int axis = 0; axis < 2; axis++) {
    const int64_t at = window[axis] * g->stride[axis] + within[axis] - g->before[axis];
    place = place * g->input[axis] + (at < 0 ? 0 : at < g->input[axis] ? at : g->input[axis] - 1);
  }
  return place;
}

static size_t tap_bytes(const karat_call *call) {
  return (size_t)karat_element_count(&call->outputs[0]) * sizeof(uint32_t);
}

static karat_status argmax_pool(karat_call *call, karat_geometry g) {
  if (call->inputs[0].dtype != KARAT_F32 || is_dilated(&g) || g.stride[0] != g.kernel[0] ||
      g.stride[1] != g.kernel[1])
    return karat_decline(call, "XNNPACK has indices only for f32 windows that tile the image");
  call->path = "argmax_pooling2d";
  uint32_t *taps = call->scratch.data;
  xnn_operator_t op = NULL;
  enum xnn_status status =
      xnn_create_argmax_pooling2d_nhwc_f32(PADDING(g), PAIR(g.kernel), DENSE(g), 0, &op);
  if (!status) {
    status = xnn_setup_argmax_pooling2d_nhwc_f32(op, g.images, PAIR(g.input), call->inputs[0].data,
                                                 call->outputs[0].data, taps, NULL);
  }
  const karat_status result = finish(call, status, op);
  if (result != KARAT_OK) return result;

  int64_t *places = call->outputs[1].data;
  const int64_t count = karat_element_count(&call->outputs[1]);
  for (int64_t i = 0; i < count; i++) {
    // A number that is no tap must not be clamped into looking like one.
    const bool is_tap = taps[i] < g.kernel[0] * g.kernel[1];
    places[i] = is_tap ? place_of(&g, i / g.channels, taps[i]) : INT64_MIN;
  }
  return KARAT_OK;
}

static karat_status max_pool(karat_call *call) {
  const karat_geometry g = interleaved(call);
  if (!karat_geometry_fits(&g, UINT32_MAX)) return karat_decline(call, TOO_LARGE);
  if (call->outputs[1].data) return argmax_pool(call, g);
  call->path = "max_pooling2d";
  const bool half = call->inputs[0].dtype == KARAT_F16;
  const void *input = call->inputs[0].data;
  void *output = call->outputs[0].data;
  xnn_operator_t op = NULL;
  enum xnn_status status = (half ? xnn_create_max_pooling2d_nhwc_f16
                                 : xnn_create_max_pooling2d_nhwc_f32)(
      PADDING(g), PAIR(g.kernel), PAIR(g.stride), PAIR(g.dilation), DENSE(g), UNCLAMPED, 0, &op);
  if (status) return finish(call, status, op);
  status = half
               ? xnn_setup_max_pooling2d_nhwc_f16(op, g.images, PAIR(g.input), input, output, NULL)
               : xnn_setup_max_pooling2d_nhwc_f32(op, g.images, PAIR(g.input), input, output, NULL);
  return finish(call, status, op);
}

static bool is_global(const karat_geometry *g) {
  return g->kernel[0] == g->input[0] && g->kernel[1] == g->input[1] && !g->before[0] &&
         !g->before[1] && !g->after[0] && !g->after[1];
}

static karat_status global_avg_pool(karat_call *call, karat_geometry g) {
  const size_t width = g.input[0] * g.input[1];
  const void *input = call->inputs[0].data;
  void *output = call->outputs[0].data;
  xnn_operator_t op = NULL;
  enum xnn_status status;
  if (call->inputs[0].dtype == KARAT_F16) {
    call->path = "global_average_pooling_nwc";
    status = xnn_create_global_average_pooling_nwc_f16(DENSE(g), UNCLAMPED, 0, &op);
    if (!status)
      status = xnn_setup_global_average_pooling_nwc_f16(op, g.images, width, input, output, NULL);
  } else if (call->params.pool.layout == KARAT_NHWC) {
    call->path = "global_average_pooling_nwc";
    status = xnn_create_global_average_pooling_nwc_f32(DENSE(g), UNCLAMPED, 0, &op);
    if (!status)
      status = xnn_setup_global_average_pooling_nwc_f32(op, g.images, width, input, output, NULL);
  } else {
    call->path = "global_average_pooling_ncw";
    g = karat_geometry_of(call);
    status = xnn_create_global_average_pooling_ncw_f32(g.channels, UNCLAMPED, 0, &op);
    if (!status)
      status = xnn_setup_global_average_pooling_ncw_f32(op, g.images, width, input, output, NULL);
  }
  return finish(call, status, op);
}

static karat_status avg_pool(karat_call *call) {
  const karat_geometry g = interleaved(call);
  if (!karat_geometry_fits(&g, UINT32_MAX)) return karat_decline(call, TOO_LARGE);
  if (is_dilated(&g)) return karat_decline(call, "XNNPACK's average has no dilation");
  if (karat_counts_padding(call)) return karat_decline(call, "XNNPACK never counts padding");
  if (is_global(&g)) return global_avg_pool(call, g);
  if (call->inputs[0].dtype != KARAT_F32)
    return karat_decline(call, "XNNPACK's only average in f16 is the global one");
  call->path = "average_pooling2d";
  xnn_operator_t op = NULL;
  enum xnn_status status = xnn_create_average_pooling2d_nhwc_f32(
      PADDING(g), PAIR(g.kernel), PAIR(g.stride), DENSE(g), UNCLAMPED, 0, &op);
  if (!status) {
    status = xnn_setup_average_pooling2d_nhwc_f32(op, g.images, PAIR(g.input), call->inputs[0].data,
                                                  call->outputs[0].data, NULL);
  }
  return finish(call, status, op);
}

static karat_status convolve(karat_call *call) {
  const karat_geometry g = karat_geometry_of(call);
  if (!karat_geometry_fits(&g, UINT32_MAX)) return karat_decline(call, TOO_LARGE);
  if (call->params.winograd.precision == KARAT_PRECISION_F32_F16)
    return karat_decline(call, "XNNPACK sums f16 only in f16");
  const void *input = call->inputs[0].data;
  void *output = call->outputs[0].data;
  xnn_operator_t op = NULL;
  enum xnn_status status;
#define FILTER                                                                            \
  PADDING(g), PAIR(g.kernel), PAIR(g.stride), PAIR(g.dilation), 1, g.channels, g.filters, \
      g.channels, g.filters, call->inputs[1].data, call->inputs[2].data, UNCLAMPED, 0
  if (call->inputs[0].dtype == KARAT_F16) {
    status = xnn_create_convolution2d_nhwc_f16(FILTER, &op);
    if (!status)
      status = xnn_setup_convolution2d_nhwc_f16(op, g.images, PAIR(g.input), input, output, NULL);
  } else {
    status = xnn_create_convolution2d_nhwc_f32(FILTER, &op);
    if (!status)
      status = xnn_setup_convolution2d_nhwc_f32(op, g.images, PAIR(g.input), input, output, NULL);
  }
  return finish(call, status, op);
}

static karat_status start(karat_device *device) {
  (void)snprintf(device->name, sizeof device->name, "XNNPACK %s", KARAT_XNNPACK_VERSION);
  if (xnn_initialize(NULL) == xnn_status_success) return KARAT_OK;
  (void)snprintf(device->note, sizeof device->note, "XNNPACK does not support this processor");
  return KARAT_UNSUPPORTED;
}

// It switches flushing on around every operator.
#define DECLARED                                                                             \
  .types = KARAT_TYPE(KARAT_F32) | KARAT_TYPE(KARAT_F16), .overread_bytes = XNN_EXTRA_BYTES, \
  .flushes_subnormals = true

static const karat_kernel kernels[] = {
    {.op = KARAT_MAX_POOL2D,
     DECLARED,
     .run = max_pool,
     .scratch_bytes = tap_bytes,
     .optional_outputs = true},
    {.op = KARAT_AVG_POOL2D, DECLARED, .run = avg_pool},
    {.op = KARAT_WINOGRAD_CONV2D, DECLARED, .run = convolve},
};
static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = "xnnpack", .open = start};
const karat_port *karat_get_port(void) { return &port; }
