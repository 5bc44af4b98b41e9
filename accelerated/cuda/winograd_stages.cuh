// The four stages of the convolution. Pointers are to the storage type, and each returns its path.
#ifndef KARAT_ACCELERATED_CUDA_WINOGRAD_STAGES_CUH_
#define KARAT_ACCELERATED_CUDA_WINOGRAD_STAGES_CUH_

#include "accelerated/cuda/families.cuh"
extern "C" {
#include "reference/winograd/tiling.h"
}

namespace karat_cuda {

// Transformed tiles. The operations have [images, 36, tiles, channels]. Inside the convolution it
// is [36, images, tiles, channels], so that each of the 36 positions is one matrix.
struct Transformed {
  void *data;
  bool positions_first;
};

// For each of the 36 positions: sums[rows, filters] = inputs[rows, channels] * weights transposed.
struct Products {
  const void *inputs;   // [36, rows, channels]
  const void *weights;  // [filters, 36, channels]
  void *sums;           // [36, rows, filters]
  uint64_t rows, filters, channels;
};

const char *transform_input(Queue &queue, const karat_call *call, Transformed output);
const char *transform_filter(Queue &queue, const karat_tensor &weights, void *output);
const char *sum_channels(Queue &queue, karat_precision precision, const Products &products);
const char *transform_output(Queue &queue, const karat_call *call, Transformed input,
                             const void *bias);

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_WINOGRAD_STAGES_CUH_
