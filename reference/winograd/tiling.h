// WINO-3: how tiles cover the output.
#ifndef KARAT_REFERENCE_WINOGRAD_TILING_H_
#define KARAT_REFERENCE_WINOGRAD_TILING_H_

#include "karat/port.h"

typedef struct karat_tiling {
  int64_t height, width;  // Of the convolution's output.
  int64_t down, across;   // Tiles.
} karat_tiling;

// For a planned call of any operation but winograd_filter.
karat_tiling karat_tiling_of(const karat_call *call);

#endif  // KARAT_REFERENCE_WINOGRAD_TILING_H_
