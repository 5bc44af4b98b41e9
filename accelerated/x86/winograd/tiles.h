// One tile through a transform, with a channel in each lane.
#ifndef KARAT_ACCELERATED_X86_WINOGRAD_TILES_H_
#define KARAT_ACCELERATED_X86_WINOGRAD_TILES_H_

#include "accelerated/x86/elements.h"
#include "reference/winograd/tiling.h"

// Where a tile's elements are. Those outside its rows and columns are padding, or are cut off.
typedef struct patch {
  char *first;           // Channel 0 of the first element that exists.
  int64_t down, across;  // In bytes.
  karat_dtype dtype;
  int top, left, bottom, right;
} patch;

// A square of elements `pitch` bytes apart, in row-major order.
static inline patch whole_patch(void *first, int side, int64_t pitch, karat_dtype dtype) {
  return (patch){first, side * pitch, pitch, dtype, 0, 0, side, side};
}

// WINO-3, counting through the whole batch.
typedef struct tile_place {
  int64_t image, y, x;  // The last two count tiles.
} tile_place;

static inline tile_place place_of(const karat_tiling *tiling, int64_t tile) {
  return (tile_place){tile / tiling->across / tiling->down, tile / tiling->across % tiling->down,
                      tile % tiling->across};
}

static inline void next_place(const karat_tiling *tiling, tile_place *place) {
  if (++place->x < tiling->across) return;
  place->x = 0;
  if (++place->y < tiling->down) return;
  place->y = 0;
  place->image++;
}

// The square of an image whose corner is `padding` before the tile's first output.
patch ISA(karat_x86_image_patch)(const karat_tensor *image, tile_place place,
                                 const int64_t padding[2], int side);

// `op` names the transform, and `storage` is the call's type. Only that of the output has a bias.
void ISA(karat_x86_transform_tile)(karat_op op, karat_dtype storage, const patch *from,
                                   const patch *to, const void *bias, int64_t channels);

#endif  // KARAT_ACCELERATED_X86_WINOGRAD_TILES_H_
