#include "conformance/cuda/workloads.h"

#include <glib.h>
#include <stdio.h>

#include "conformance/families/random/family.h"
#include "conformance/families/slice/family.h"
#include "conformance/families/sparse/family.h"
#include "conformance/families/winograd/family.h"
#include "reference/plan.h"

#define COPY_TARGET 0.8

typedef struct catalogue {
  GArray *workloads;
  bool small;
} catalogue;

static int64_t sized(const catalogue *all, int64_t full, int64_t small) {
  return all->small ? small : full;
}

static void add(catalogue *all, karat_call *call, const char *detail, karat_peer peer,
                double target) {
  if (karat_plan(call) != KARAT_OK) g_error("%s: %s", detail, call->note);
  karat_workload workload = {.call = *call, .peer = peer, .target = target};
  (void)snprintf(workload.name, sizeof workload.name, "%s/%s/%s", karat_ops[call->op].name,
                 karat_dtype_names[karat_call_type(call)], detail);
  g_array_append_val(all->workloads, workload);
}

static void add_fill(catalogue *all, karat_op op, karat_dtype dtype, karat_peer peer,
                     double target) {
  karat_call call = karat_fill_call(
      op, dtype, sized(all, 256 << 20, 64 << 10) / (int64_t)karat_dtype_size(dtype));
  add(all, &call, "fill", peer, target);
}

static void add_random(catalogue *all) {
  add_fill(all, KARAT_RANDOM_BITS, KARAT_I32, KARAT_CURAND, 0);
  add_fill(all, KARAT_RANDOM_BITS, KARAT_I64, KARAT_NO_PEER, 0);
  add_fill(all, KARAT_RANDOM_INT, KARAT_I32, KARAT_NO_PEER, 0);
  add_fill(all, KARAT_RANDOM_UNIFORM, KARAT_F16, KARAT_NO_PEER, 0);
  add_fill(all, KARAT_RANDOM_UNIFORM, KARAT_F32, KARAT_CURAND, 1);
  add_fill(all, KARAT_RANDOM_UNIFORM, KARAT_F64, KARAT_CURAND, 1);
  add_fill(all, KARAT_RANDOM_NORMAL, KARAT_F32, KARAT_CURAND, 1);
  add_fill(all, KARAT_RANDOM_NORMAL, KARAT_F64, KARAT_CURAND, 1);
  add_fill(all, KARAT_RANDOM_TRUNCATED_NORMAL, KARAT_F32, KARAT_NO_PEER, 0);

  karat_call call;
  karat_call_init(&call, KARAT_PHILOX_BLOCK);
  karat_describe(&call.inputs[0], KARAT_U32, KARAT_LIST(sized(all, 8 << 20, 1000), 2));
  karat_describe(&call.inputs[1], KARAT_U32, KARAT_LIST(sized(all, 8 << 20, 1000), 4));
  add(all, &call, "rows", KARAT_DEVICE_COPY, 0);
}

static void add_slice(catalogue *all, const char *detail, int64_t width, int64_t begin,
                      int64_t size) {
  karat_call call = karat_rows_call(sized(all, 48 << 20, 8 << 10) / size, width, begin, size);
  add(all, &call, detail, KARAT_DEVICE_COPY, COPY_TARGET);
}

static void add_sparse(catalogue *all, karat_op op, int64_t rank, int64_t entries) {
  karat_call call = karat_sparse_call(op, rank, sized(all, entries, 2000));
  const bool validates = op == KARAT_SPARSE_VALIDATE;
  add(all, &call, rank == 2 ? "rank2" : "rank3", validates ? KARAT_DEVICE_COPY : KARAT_NO_PEER,
      validates ? COPY_TARGET : 0);
}

typedef struct pool_layer {
  karat_op op;
  int64_t channels, side, kernel, stride, pad;
} pool_layer;

static karat_call pool_call(const pool_layer *layer, karat_dtype dtype, karat_layout layout,
                            int64_t batch) {
  const int64_t c = layer->channels, side = layer->side, pad = layer->pad;
  karat_call call;
  karat_call_init(&call, layer->op);
  call.params.pool = (karat_pool_params){{layer->kernel, layer->kernel},
                                         {layer->stride, layer->stride},
                                         {1, 1},
                                         {pad, pad, pad, pad},
                                         .layout = layout};
  karat_describe(
      &call.inputs[0], dtype,
      layout == KARAT_NCHW ? KARAT_LIST(batch, c, side, side) : KARAT_LIST(batch, side, side, c));
  return call;
}

static void add_pools(catalogue *all, karat_dtype dtype, karat_layout layout) {
  static const struct {
    const char *name;
    int64_t batch;
    pool_layer layer;
  } layers[] = {
      {"resnet_3x3s2", 64, {KARAT_MAX_POOL2D, 64, 112, 3, 2, 1}},
      {"vgg_2x2s2", 64, {KARAT_MAX_POOL2D, 256, 56, 2, 2, 0}},
      {"inception_3x3s1", 128, {KARAT_AVG_POOL2D, 288, 35, 3, 1, 1}},
      {"resnet_global", 512, {KARAT_AVG_POOL2D, 2048, 7, 7, 1, 0}},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(layers); i++) {
    const int64_t n = sized(all, layers[i].batch * 4 / (int64_t)karat_dtype_size(dtype), 2);
    pool_layer layer = layers[i].layer;
    layer.channels = sized(all, layer.channels, 8);
    karat_call call = pool_call(&layer, dtype, layout, n);
    g_autofree char *detail =
        g_strconcat(layout == KARAT_NCHW ? "nchw/" : "nhwc/", layers[i].name, NULL);
    add(all, &call, detail, KARAT_CUDNN, 1);
  }
}

static void add_winograd(catalogue *all, karat_op op, karat_dtype dtype) {
  const bool whole = op == KARAT_WINOGRAD_CONV2D;
  const int64_t n = sized(all, whole ? 16 : 64, 1), side = sized(all, 56, 8),
                c = sized(all, 128, 16);
  karat_call call =
      op == KARAT_WINOGRAD_FILTER
          ? karat_winograd_call(op, dtype, sized(all, 2048, 4), 3, sized(all, 1024, 8))
          : karat_winograd_call(op, dtype, n, side, c);
  add(all, &call, "resnet", whole ? KARAT_NO_PEER : KARAT_DEVICE_COPY, whole ? 0 : COPY_TARGET);
}

int karat_list_workloads(bool small, const karat_workload **workloads) {
  catalogue all = {g_array_new(false, false, sizeof(karat_workload)), small};
  add_random(&all);
  add_slice(&all, "long_rows", 1088, 32, 1024);
  add_slice(&all, "long_rows_misaligned", 1027, 1, 1023);
  add_slice(&all, "short_rows", 32, 16, 16);
  add_sparse(&all, KARAT_SPARSE_VALIDATE, 2, 32 << 20);
  add_sparse(&all, KARAT_SPARSE_VALIDATE, 3, 24 << 20);
  add_sparse(&all, KARAT_SPARSE_TO_DENSE, 2, 4 << 20);
  add_sparse(&all, KARAT_SPARSE_REORDER, 2, 1 << 20);
  for (karat_dtype dtype = KARAT_F32; dtype <= KARAT_F16; dtype++) {
    add_pools(&all, dtype, KARAT_NCHW);
    add_pools(&all, dtype, KARAT_NHWC);
    for (karat_op op = KARAT_WINOGRAD_INPUT; op <= KARAT_WINOGRAD_CONV2D; op++)
      add_winograd(&all, op, dtype);
  }
  const int count = (int)all.workloads->len;
  *workloads = (const karat_workload *)g_array_free(all.workloads, false);
  return count;
}
