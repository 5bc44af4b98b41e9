#include "conformance/bench/workloads.h"

#include <stdio.h>
#include <string.h>

#include "conformance/bench/calls.h"
#include "conformance/cases/call_text.h"
#include "conformance/cases/family.h"
#include "conformance/cases/layers.h"
#include "conformance/pool/recipe.h"

#define LAYER "layer"  // The size of a workload that is as its model has it.
#define MEGA (INT64_C(1) << 20)
#define IN_CACHE MEGA  // Bytes: about what the second level holds, or a little of the third.
#define IN_MEMORY (96 * MEGA)  // Several times a core's share of any third level.

static void fill(const karat_case *self, karat_call *call, karat_rng *rng) {
  (void)self;
  (void)rng;
  for (int i = 0; i < karat_ops[call->op].input_count; i++)
    karat_fill_workload(call, i, &call->inputs[i]);
}

G_GNUC_PRINTF(3, 4)
static karat_case *add(GArray *all, karat_call call, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *name = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  // It has no golden, like a fresh case.
  karat_case each = {.origin = KARAT_FRESH, .call = call, .fill = fill, .timed = true};
  (void)snprintf(each.id, sizeof each.id, "%s/%s/%s", karat_ops[call.op].name,
                 karat_type_name_of(&call), name);
  g_array_append_val(all, each);
  return &g_array_index(all, karat_case, all->len - 1);
}

static const char *place_of(int64_t bytes) { return bytes == IN_CACHE ? "cache" : "memory"; }

static void add_fills(GArray *all) {
  KARAT_EACH(op, KARAT_RANDOM_UNIFORM, KARAT_RANDOM_NORMAL, KARAT_RANDOM_TRUNCATED_NORMAL) {
    KARAT_EACH(count, 1, 2, 8)
    add(all, karat_fill_call((karat_op)op, KARAT_F32, count * MEGA), "fill/%dM", (int)count);
    KARAT_EACH(dtype, KARAT_F16, KARAT_F64)
    add(all, karat_fill_call((karat_op)op, (karat_dtype)dtype, MEGA), "fill/1M");
  }
  add(all, karat_fill_call(KARAT_RANDOM_BITS, KARAT_U32, MEGA), "fill/1M");
  add(all, karat_fill_call(KARAT_RANDOM_INT, KARAT_I32, MEGA), "fill/1M");
}

static void add_slices(GArray *all) {
  KARAT_EACH(bytes, IN_CACHE, IN_MEMORY) {
    add(all, karat_rows_call(bytes / 4096, 1024, 0, 1024), "view/%s", place_of(bytes));
    KARAT_EACH(size, 16, 64, 1024) {
      const int64_t rows = bytes / 4 / size;
      add(all, karat_rows_call(rows, size + 16, 16, size), "rows_%dB_aligned/%s", 4 * (int)size,
          place_of(bytes));
      karat_case_offsets(add(all, karat_rows_call(rows, size + 3, 1, size),
                             "rows_%dB_misaligned/%s", 4 * (int)size, place_of(bytes)),
                         8, 20);
    }
  }
}

static void add_sparse(GArray *all) {
  for (int64_t power = 4, rows = 10000; power <= 7; power++, rows *= 10) {
    add(all, karat_sparse_call(KARAT_SPARSE_VALIDATE, 2, rows), "rank2/1e%d", (int)power);
    if (power % 2) continue;
    add(all, karat_sparse_call(KARAT_SPARSE_VALIDATE, 3, rows), "rank3/1e%d", (int)power);
    add(all, karat_sparse_call(KARAT_SPARSE_TO_DENSE, 2, rows), "rank2/1e%d", (int)power);
    add(all, karat_sparse_call(KARAT_SPARSE_REORDER, 2, rows), "rank2/1e%d", (int)power);
  }
}

static bool has_name(const karat_layer *layer, const char *const *names) {
  return g_strv_contains(names, layer->name);
}

// These are timed as one image in a cache, and as a batch that no cache holds.
static const char *const batched_pools[] = {"resnet_3x3s2",
                                            "vgg_2x2s2_56",
                                            "vgg_2x2s2_14",
                                            "resnet_global",
                                            "mobilenet_global",
                                            "resnet_d_2x2s2",
                                            NULL};

static void add_pool(GArray *all, const karat_layer *layer, karat_layout layout) {
  karat_pooling pooling = karat_pooling_of(&layer->call);
  pooling.layout = layout;
  const char *prefix = layout == KARAT_NCHW ? "nchw" : "nhwc";
  if (!has_name(layer, batched_pools)) {
    add(all, karat_pool_case(&pooling).call, "%s_%s/" LAYER, prefix, layer->name);
    return;
  }
  KARAT_EACH(bytes, IN_CACHE, IN_MEMORY) {
    pooling.images = bytes == IN_CACHE ? 1 : bytes / (int64_t)karat_byte_count(layer->call.inputs);
    add(all, karat_pool_case(&pooling).call, "%s_%s/%s", prefix, layer->name, place_of(bytes));
  }
}

static void add_transforms(GArray *all) {
  KARAT_EACH(op, KARAT_WINOGRAD_INPUT, KARAT_WINOGRAD_OUTPUT) {
    add(all, karat_winograd_call((karat_op)op, KARAT_F32, 1, 56, 64), "resnet_56x64/cache");
    add(all, karat_winograd_call((karat_op)op, KARAT_F32, 48, 56, 64), "resnet_56x64/memory");
  }
  add(all, karat_winograd_call(KARAT_WINOGRAD_FILTER, KARAT_F32, 128, 3, 128), "128x128/cache");
  add(all, karat_winograd_call(KARAT_WINOGRAD_FILTER, KARAT_F32, 1024, 3, 512), "1024x512/memory");
}

// Here it is the transformed weights that fit a cache, or do not.
static const char *size_of_convolution(const karat_layer *layer) {
  if (has_name(layer, (const char *[]){"resnet_56x64", "resnet_28x128", "resnet_14x256", NULL}))
    return "cache";
  return has_name(layer, (const char *[]){"vgg_14x512", NULL}) ? "memory" : LAYER;
}

static bool take_inputs(const karat_case *first, void *context) {
  karat_call *call = context, built;
  karat_case_build(first, &built);
  for (int i = 0; i < karat_ops[call->op].input_count; i++)
    memcpy(call->inputs[i].data, built.inputs[i].data, karat_byte_count(&call->inputs[i]));
  karat_call_release(&built);
  return false;
}

// With the most usual data of the call's own cases, which suits any shape.
static void fill_as_tested(const karat_case *self, karat_call *call, karat_rng *rng) {
  (void)rng;
  g_autoptr(GArray) calls = g_array_new(false, false, sizeof(karat_call));
  g_array_append_val(calls, self->call);
  karat_walk_cases(&(karat_choice){.calls = calls}, take_inputs, call);
}

static void add_layers(GArray *all, karat_family family) {
  size_t count;
  const karat_layer *layers = karat_layers_of(family, &count);
  for (const karat_layer *layer = layers; layer < layers + count; layer++) {
    if (family == KARAT_FAMILY_POOL) {
      KARAT_EACH(layout, KARAT_NHWC, KARAT_NCHW) add_pool(all, layer, (karat_layout)layout);
    } else if (family == KARAT_FAMILY_WINOGRAD) {
      add(all, layer->call, "%s/%s", layer->name, size_of_convolution(layer));
    } else {
      add(all, layer->call, "%s/" LAYER, layer->name)->fill = fill_as_tested;
    }
  }
}

GArray *karat_list_benchmarks(const GArray *calls) {
  static void (*const add_sizes[KARAT_FAMILY_COUNT])(GArray * all) = {
      add_fills, add_slices, add_sparse, [KARAT_FAMILY_WINOGRAD] = add_transforms};
  GArray *all = g_array_new(false, false, sizeof(karat_case));
  for (guint i = 0; calls && i < calls->len; i++) {
    const karat_call *call = &g_array_index(calls, karat_call, i);
    g_autofree char *text = karat_call_text(call, "/");
    add(all, *call, "%s/own_call", strchr(strchr(text, '/') + 1, '/') + 1)->fill = fill_as_tested;
  }
  for (karat_family family = 0; !calls && family < KARAT_FAMILY_COUNT; family++) {
    if (add_sizes[family]) add_sizes[family](all);
    add_layers(all, family);
  }
  return all;
}
