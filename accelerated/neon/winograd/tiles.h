// One tile in all its channels, for the transforms by themselves and for the convolution.
#ifndef KARAT_ACCELERATED_NEON_WINOGRAD_TILES_H_
#define KARAT_ACCELERATED_NEON_WINOGRAD_TILES_H_

#include "accelerated/neon/winograd/arithmetic.h"
#include "reference/winograd/tiling.h"

// The fastest arithmetic that this CPU has for a call's precision.
const karat_neon_transforms *karat_neon_transforms_for(const karat_call *call);
const karat_neon_channel_sum *karat_neon_channel_sum_for(const karat_call *call);

typedef struct tiler {
  const karat_call *call;
  const karat_neon_transforms *transforms;
  karat_tiling tiling;
  int64_t size;  // Of an element.
} tiler;

tiler karat_neon_tiler(const karat_call *call);

// Tiles are numbered as in WINO-3, and on through the batch. A transformed tile is at `elements`:
// 36 rows of channels, `pitch` bytes apart.

// From the call's first input.
void karat_neon_input_tile(const tiler *tiles, int64_t number, void *elements, ptrdiff_t pitch);
// To the call's output, with the call's last input as the bias.
void karat_neon_output_tile(const tiler *tiles, int64_t number, void *elements, ptrdiff_t pitch);

// Copies so many bytes, at most a vector, of each cell of the top left corner of a grid.
void karat_neon_copy_cells(grid to, grid from, int64_t rows, int64_t columns, int64_t bytes);

// A transformed tile as a grid.
static inline grid tile_at(void *elements, ptrdiff_t pitch) {
  return (grid){elements, 6 * pitch, pitch};
}

#endif  // KARAT_ACCELERATED_NEON_WINOGRAD_TILES_H_
