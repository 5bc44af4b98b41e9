#include "conformance/adapters/native/translate.h"

#include <stdio.h>
#include <string.h>

#include "reference/plan.h"

// A convolution's windows, as a pooling would state them.
static karat_pool_params windows_of(const karat_call *call) {
  if (call->op == KARAT_MAX_POOL2D || call->op == KARAT_AVG_POOL2D) return call->params.pool;
  karat_pool_params windows = {{3, 3}, {1, 1}, {1, 1}, .layout = KARAT_NHWC};
  if (call->op == KARAT_WINOGRAD_CONV2D) {
    memcpy(windows.padding, call->params.winograd.padding, sizeof windows.padding);
    return windows;
  }
  const karat_conv_params *conv = &call->params.conv;
  windows.layout = conv->layout;
  memcpy(windows.kernel, &call->inputs[1].shape.at[conv->layout == KARAT_NCHW ? 2 : 1],
         sizeof windows.kernel);
  memcpy(windows.stride, conv->stride, sizeof windows.stride);
  memcpy(windows.dilation, conv->dilation, sizeof windows.dilation);
  memcpy(windows.padding, conv->padding, sizeof windows.padding);
  return windows;
}

karat_geometry karat_geometry_of(const karat_call *call) {
  const karat_pool_params windows = windows_of(call);
  const bool planar = windows.layout == KARAT_NCHW;
  const bool grouped = call->op == KARAT_CONV2D || call->op == KARAT_QUANTIZED_CONV2D;
  const int64_t *in = call->inputs[0].shape.at, *out = call->outputs[0].shape.at;
  const int64_t *padding = windows.padding;

  karat_geometry g = {.images = in[0],
                      .channels = in[planar ? 1 : 3],
                      .filters = out[planar ? 1 : 3],
                      .groups = grouped ? call->params.conv.groups : 1,
                      .planar = planar};
  for (int axis = 0; axis < 2; axis++) {
    g.input[axis] = in[1 + planar + axis];
    g.output[axis] = out[1 + planar + axis];
    g.kernel[axis] = windows.kernel[axis];
    g.stride[axis] = windows.stride[axis];
    g.dilation[axis] = windows.dilation[axis];
    g.before[axis] = padding[axis];

    // In this order, no step overflows for a call that was planned.
    const int64_t last_start = (g.output[axis] - 1) * g.stride[axis] - g.before[axis];
    const int64_t reach = last_start - g.input[axis] + g.dilation[axis] * (g.kernel[axis] - 1) + 1;
    g.overhangs |= reach > padding[axis + 2];
    g.after[axis] = reach > padding[axis + 2] ? reach : padding[axis + 2];
  }
  return g;
}

bool karat_geometry_fits(const karat_geometry *g, int64_t limit) {
  bool fits = true;
  for (int axis = 0; axis < 2; axis++) {
    fits &= g->kernel[axis] <= limit && g->stride[axis] <= limit && g->dilation[axis] <= limit &&
            g->before[axis] <= limit && g->after[axis] <= limit;
  }
  return fits;
}

bool karat_counts_padding(const karat_call *call) {
  const int64_t *padding = call->params.pool.padding;
  return call->params.pool.count_include_pad &&
         (padding[0] || padding[1] || padding[2] || padding[3]);
}

karat_matrices karat_matrices_of(const karat_call *call) {
  karat_matrices g = {.m = karat_from_end(call->outputs, 2),
                      .n = karat_from_end(call->outputs, 1),
                      .k = karat_from_end(call->inputs, 1 + call->params.matmul.transpose_a)};
  g.batches = g.m && g.n ? karat_element_count(call->outputs) / g.m / g.n : 0;
  for (int i = 0; i < 2; i++)
    g.pitch[i] = karat_from_end(&call->inputs[i], 1) ? karat_from_end(&call->inputs[i], 1) : 1;
  return g;
}

const void *karat_matrix_at(const karat_call *call, int input, int64_t batch) {
  const karat_tensor *tensor = &call->inputs[input];
  int64_t offset = 0, step = karat_from_end(tensor, 1) * karat_from_end(tensor, 2);
  for (int64_t place = 3; place <= tensor->shape.length; place++) {
    offset += batch % karat_from_end(tensor, place) * step;
    batch /= karat_from_end(call->outputs, place);
    step *= karat_from_end(tensor, place);
  }
  return (const char *)tensor->data + offset * (int64_t)karat_dtype_size(tensor->dtype);
}

karat_status karat_decline(karat_call *call, const char *why) {
  (void)snprintf(call->note, sizeof call->note, "%s", why);
  return KARAT_UNSUPPORTED;
}

karat_status karat_report(karat_call *call, karat_status status, const char *library,
                          const char *answer) {
  (void)snprintf(call->note, sizeof call->note, "%s answered: %s", library, answer);
  return status;
}

void karat_name_library(karat_device *device, const char *library, int version) {
  const karat_device bare = *device;
  (void)snprintf(device->name, sizeof device->name, "%s %d.%d.%d, %.160s", library, version / 10000,
                 version / 100 % 100, version % 100, bare.name);
}
