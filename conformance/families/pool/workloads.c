// What `karat bench` times.
#include "conformance/generator/workloads.h"

#include "conformance/families/pool/recipe.h"
#include "conformance/generator/layers.h"

// These are timed as one image in a cache, and as a batch that no cache holds.
static const char *const batched_pools[] = {"resnet_3x3s2",
                                            "vgg_2x2s2_56",
                                            "vgg_2x2s2_14",
                                            "resnet_global",
                                            "mobilenet_global",
                                            "resnet_d_2x2s2",
                                            NULL};

static void add_pool(karat_workloads *all, const karat_layer *layer, karat_layout layout) {
  karat_pooling pooling = karat_pooling_of(&layer->call);
  pooling.layout = layout;
  const char *prefix = layout == KARAT_NCHW ? "nchw" : "nhwc";
  if (!g_strv_contains(batched_pools, layer->name)) {
    karat_add_workload(all, karat_pool_case(&pooling).call, "%s_%s/" KARAT_LAYER, prefix,
                       layer->name);
    return;
  }
  KARAT_EACH(bytes, KARAT_IN_CACHE, KARAT_IN_MEMORY) {
    pooling.images =
        bytes == KARAT_IN_CACHE ? 1 : bytes / (int64_t)karat_byte_count(layer->call.inputs);
    karat_add_workload(all, karat_pool_case(&pooling).call, "%s_%s/%s", prefix, layer->name,
                       karat_place_of(bytes));
  }
}

void karat_list_pool_workloads(karat_workloads *all) {
  size_t count;
  const karat_layer *layers = karat_layers_of(&karat_pool_family, &count);
  for (const karat_layer *layer = layers; layer < layers + count; layer++) {
    KARAT_EACH(layout, KARAT_NHWC, KARAT_NCHW) add_pool(all, layer, (karat_layout)layout);
  }
}
