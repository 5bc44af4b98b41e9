#include "conformance/bench/workloads.h"

#include <stdio.h>

#include "conformance/bench/calls.h"
#include "reference/plan.h"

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
                 karat_dtype_names[karat_call_type(&call)], name);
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

static void add_pools(GArray *all, karat_layout layout) {
  static const struct {
    const char *name;
    karat_pool_layer layer;
  } layers[] = {
      {"resnet_3x3s2", {KARAT_MAX_POOL2D, 64, 112, 3, 2, 1}},
      {"vgg_2x2s2_56", {KARAT_MAX_POOL2D, 256, 56, 2, 2, 0}},
      {"vgg_2x2s2_14", {KARAT_MAX_POOL2D, 512, 14, 2, 2, 0}},
      {"resnet_global", {KARAT_AVG_POOL2D, 2048, 7, 7, 1, 0}},
      {"mobilenet_global", {KARAT_AVG_POOL2D, 1280, 7, 7, 1, 0}},
      {"resnet_d_2x2s2", {KARAT_AVG_POOL2D, 256, 56, 2, 2, 0}},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(layers); i++) {
    const karat_pool_layer *layer = &layers[i].layer;
    KARAT_EACH(bytes, IN_CACHE, IN_MEMORY) {
      const int64_t batch =
          bytes == IN_CACHE ? 1 : bytes / (4 * layer->channels * layer->side * layer->side);
      add(all, karat_pool_call(layer, KARAT_F32, layout, batch), "%s_%s/%s",
          layout == KARAT_NCHW ? "nchw" : "nhwc", layers[i].name, place_of(bytes));
    }
  }
}

static void add_winograd(GArray *all) {
  KARAT_EACH(op, KARAT_WINOGRAD_INPUT, KARAT_WINOGRAD_OUTPUT) {
    add(all, karat_winograd_call((karat_op)op, KARAT_F32, 1, 56, 64), "resnet_56x64/cache");
    add(all, karat_winograd_call((karat_op)op, KARAT_F32, 48, 56, 64), "resnet_56x64/memory");
  }
  add(all, karat_winograd_call(KARAT_WINOGRAD_FILTER, KARAT_F32, 128, 3, 128), "128x128/cache");
  add(all, karat_winograd_call(KARAT_WINOGRAD_FILTER, KARAT_F32, 1024, 3, 512), "1024x512/memory");
  // Here it is the transformed weights that fit, or do not.
  KARAT_EACH(channels, 64, 128, 256) {
    const int64_t side = 56 * INT64_C(64) / channels;
    add(all, karat_winograd_call(KARAT_WINOGRAD_CONV2D, KARAT_F32, 1, side, channels),
        "resnet_%dx%d/cache", (int)side, (int)channels);
  }
  add(all, karat_winograd_call(KARAT_WINOGRAD_CONV2D, KARAT_F32, 1, 14, 512), "vgg_14x512/memory");
}

GArray *karat_list_benchmarks(void) {
  GArray *all = g_array_new(false, false, sizeof(karat_case));
  add_fills(all);
  add_slices(all);
  add_sparse(all);
  add_pools(all, KARAT_NHWC);
  add_pools(all, KARAT_NCHW);
  add_winograd(all);
  return all;
}
