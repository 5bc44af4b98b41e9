// The three transforms as operations of their own.
#include "accelerated/neon/kernels.h"
#include "accelerated/neon/vector.h"
#include "accelerated/neon/winograd/tiles.h"

typedef void (*tile_transform)(const tiler *tiles, int64_t number, void *elements, ptrdiff_t pitch);

// `transformed` is the tensor of shape [N, 36, tiles, channels].
static karat_status each_tile(karat_call *call, const karat_tensor *transformed,
                              tile_transform transform) {
  call->path = "empty";
  if (karat_element_count(transformed) == 0) return KARAT_OK;  // It may still have 2^60 tiles.

  const tiler tiles = karat_neon_tiler(call);
  const int64_t *shape = transformed->shape.at, row = shape[3] * tiles.size, pitch = shape[2] * row;
  for (int64_t image = 0; image < shape[0]; image++) {
    char *first = (char *)transformed->data + image * TILE * pitch;
    for (int64_t tile = 0; tile < shape[2]; tile++)
      transform(&tiles, image * shape[2] + tile, first + tile * row, pitch);
  }
  call->path = tiles.transforms->path;
  return KARAT_OK;
}

karat_status karat_neon_winograd_input(karat_call *call) {
  return each_tile(call, &call->outputs[0], karat_neon_input_tile);
}

karat_status karat_neon_winograd_output(karat_call *call) {
  return each_tile(call, &call->inputs[0], karat_neon_output_tile);
}

// A filter with too few channels for a vector goes through the stack.
static void transform_narrow_filter(karat_dtype dtype, grid weights, grid tile, int64_t bytes) {
  uint8x16_t padded[9] = {0}, result[TILE];
  const grid stage = {(char *)padded, 3 * sizeof *padded, sizeof *padded};
  const grid spare = tile_at(result, sizeof *result);
  karat_neon_copy_cells(stage, weights, 3, 3, bytes);
  karat_neon_transform_filter(dtype, &stage, &spare);
  karat_neon_copy_cells(tile, spare, 6, 6, bytes);
}

karat_status karat_neon_winograd_filter(karat_call *call) {
  call->path = "empty";
  if (karat_element_count(&call->outputs[0]) == 0) return KARAT_OK;

  const karat_dtype dtype = call->inputs[0].dtype;
  const int64_t *shape = call->inputs[0].shape.at, size = (int64_t)karat_dtype_size(dtype);
  const int64_t bytes = shape[3] * size, vector = 4 * size;
  for (int64_t filter = 0; filter < shape[0]; filter++) {
    for (int64_t at = 0; at < bytes; at = next_vector(at, vector, bytes)) {
      const grid from = {(char *)call->inputs[0].data + filter * 9 * bytes + at, 3 * bytes, bytes};
      const grid to = tile_at((char *)call->outputs[0].data + filter * TILE * bytes + at, bytes);
      if (bytes >= vector) {
        karat_neon_transform_filter(dtype, &from, &to);
      } else {
        transform_narrow_filter(dtype, from, to, bytes);
      }
    }
  }
  call->path = karat_neon_transforms_f32.path;
  return KARAT_OK;
}
