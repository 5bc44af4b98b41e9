// What `karat bench` times.
#include "conformance/generator/workloads.h"

#include "conformance/families/winograd/family.h"
#include "conformance/generator/layers.h"
#include "reference/plan.h"

karat_call karat_winograd_call(karat_op op, karat_dtype dtype, int64_t count, int64_t side,
                               int64_t channels) {
  karat_call call;
  karat_call_init(&call, op);
  karat_winograd_params *params = &call.params.winograd;
  params->precision = dtype == KARAT_F32 ? KARAT_PRECISION_F32 : KARAT_PRECISION_F32_F16;
  if (op == KARAT_WINOGRAD_FILTER) {
    karat_describe(&call.inputs[0], dtype, KARAT_LIST(count, 3, 3, channels));
  } else if (op == KARAT_WINOGRAD_OUTPUT) {
    const int64_t across = karat_divide_up(side, 4);
    params->size[0] = params->size[1] = side;
    karat_describe(&call.inputs[0], dtype, KARAT_LIST(count, 36, across * across, channels));
    karat_describe(&call.inputs[1], dtype, KARAT_LIST(channels));
  } else {
    for (int i = 0; i < 4; i++) params->padding[i] = 1;
    karat_describe(&call.inputs[0], dtype, KARAT_LIST(count, side, side, channels));
    karat_describe(&call.inputs[1], dtype, KARAT_LIST(channels, 3, 3, channels));
    karat_describe(&call.inputs[2], dtype, KARAT_LIST(channels));
  }
  return call;
}

// Here it is the transformed weights that fit a cache, or do not.
static const char *size_of_convolution(const karat_layer *layer) {
  if (g_strv_contains((const char *[]){"resnet_56x64", "resnet_28x128", "resnet_14x256", NULL},
                      layer->name))
    return "cache";
  return g_strv_contains((const char *[]){"vgg_14x512", NULL}, layer->name) ? "memory"
                                                                            : KARAT_LAYER;
}

void karat_list_winograd_workloads(karat_workloads *all) {
  KARAT_EACH(op, KARAT_WINOGRAD_INPUT, KARAT_WINOGRAD_OUTPUT) {
    karat_add_workload(all, karat_winograd_call((karat_op)op, KARAT_F32, 1, 56, 64),
                       "resnet_56x64/cache");
    karat_add_workload(all, karat_winograd_call((karat_op)op, KARAT_F32, 48, 56, 64),
                       "resnet_56x64/memory");
  }
  karat_add_workload(all, karat_winograd_call(KARAT_WINOGRAD_FILTER, KARAT_F32, 128, 3, 128),
                     "128x128/cache");
  karat_add_workload(all, karat_winograd_call(KARAT_WINOGRAD_FILTER, KARAT_F32, 1024, 3, 512),
                     "1024x512/memory");
  size_t count;
  const karat_layer *layers = karat_layers_of(&karat_winograd_family, &count);
  for (const karat_layer *layer = layers; layer < layers + count; layer++)
    karat_add_workload(all, layer->call, "%s/%s", layer->name, size_of_convolution(layer));
}
