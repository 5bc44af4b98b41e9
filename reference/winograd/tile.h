// The three transforms, on one tile of one channel. Values of any storage type are held as floats.
#ifndef KARAT_REFERENCE_WINOGRAD_TILE_H_
#define KARAT_REFERENCE_WINOGRAD_TILE_H_

#include "karat/port.h"

// A 6x6 tile, or a 4x4 or 3x3 one in its top left corner.
typedef struct karat_tile {
  float at[6][6];
} karat_tile;

// WINO-1 and WINO-2: the storage type, and the matrices B and A rounded to it.
typedef struct karat_transforms {
  karat_dtype type;
  karat_tile b, a;
} karat_transforms;

karat_transforms karat_transforms_in(karat_dtype type);

karat_tile karat_transform_input(const karat_transforms *in, const karat_tile *d);
karat_tile karat_transform_filter(karat_dtype type, const karat_tile *g);
karat_tile karat_transform_output(const karat_transforms *in, const karat_tile *m, float bias);

#endif  // KARAT_REFERENCE_WINOGRAD_TILE_H_
