// The calls that benchmarks are made of, for `karat bench` and the GPU bundle. None is planned yet.
#ifndef KARAT_CONFORMANCE_BENCH_CALLS_H_
#define KARAT_CONFORMANCE_BENCH_CALLS_H_

#include "karat/ops.h"

#ifdef __cplusplus
extern "C" {
#endif

karat_call karat_fill_call(karat_op op, karat_dtype dtype, int64_t count);

// `size` elements of f32 from `begin` on, of each row.
karat_call karat_rows_call(int64_t rows, int64_t width, int64_t begin, int64_t size);

// Of rank 2 or 3. A third of the dense tensor has entries.
karat_call karat_sparse_call(karat_op op, int64_t rank, int64_t entries);

typedef struct karat_pool_layer {
  karat_op op;
  int64_t channels, side, kernel, stride, pad;
} karat_pool_layer;

karat_call karat_pool_call(const karat_pool_layer *layer, karat_dtype dtype, karat_layout layout,
                           int64_t batch);

// On `count` square images with a pad of 1, or on `count` filters. A convolution keeps its
// channels.
karat_call karat_winograd_call(karat_op op, karat_dtype dtype, int64_t count, int64_t side,
                               int64_t channels);

// Writes such a call's input, whose `data` is host memory.
void karat_fill_workload(const karat_call *call, int input, karat_tensor *tensor);

// What a perfect kernel reads and writes, for a planned call. A fill reads nothing to speak of.
size_t karat_bytes_read(const karat_call *call);
size_t karat_bytes_written(const karat_call *call);

static inline size_t karat_bytes_moved(const karat_call *call) {
  return karat_bytes_read(call) + karat_bytes_written(call);
}

#ifdef __cplusplus
}
#endif

#endif  // KARAT_CONFORMANCE_BENCH_CALLS_H_
