#include "conformance/adapters/native/translate.h"

#include <stdio.h>

karat_geometry karat_geometry_of(const karat_call *call) {
  const bool pools = call->op != KARAT_WINOGRAD_CONV2D;
  const karat_pool_params *pool = &call->params.pool;
  const bool planar = pools && pool->layout == KARAT_NCHW;
  const int64_t *in = call->inputs[0].shape.at, *out = call->outputs[0].shape.at;
  const int64_t *padding = pools ? pool->padding : call->params.winograd.padding;

  karat_geometry g = {
      .images = in[0], .channels = in[planar ? 1 : 3], .filters = out[planar ? 1 : 3]};
  for (int axis = 0; axis < 2; axis++) {
    g.input[axis] = in[1 + planar + axis];
    g.output[axis] = out[1 + planar + axis];
    g.kernel[axis] = pools ? pool->kernel[axis] : 3;
    g.stride[axis] = pools ? pool->stride[axis] : 1;
    g.dilation[axis] = pools ? pool->dilation[axis] : 1;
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
