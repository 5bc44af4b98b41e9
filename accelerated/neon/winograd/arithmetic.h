// Winograd's inner kernels, in each arithmetic of WINO-1. Each lane of a vector is one channel, so
// it goes through the spec's operations in the spec's order.
#ifndef KARAT_ACCELERATED_NEON_WINOGRAD_ARITHMETIC_H_
#define KARAT_ACCELERATED_NEON_WINOGRAD_ARITHMETIC_H_

#include "karat/port.h"

#define TILE INT64_C(36)  // Elements of a transformed tile.

// A square of vectors in memory: (y, x) is at `first` + y * `row` + x * `column` bytes.
typedef struct grid {
  char *first;
  ptrdiff_t row, column;
} grid;

typedef struct karat_neon_transforms {
  const char *path;
  int lanes;
  void (*input)(const grid *image, const grid *tile);                     // WINO-4.
  void (*output)(const grid *tile, const void *bias, const grid *image);  // WINO-6.
} karat_neon_transforms;

// WINO-7's sums for one of the 36 elements, as a product of matrices. Its lanes are filters.
typedef struct product {
  int64_t tiles, channels, filters;  // The last is a multiple of the lanes.
  const void *v;                     // [tiles][36][channels], from that element on.
  const void *u;                     // Panels of [channels][panel_width()], one after the other.
  void *m;                           // [tiles][36][filters], from that element on.
} product;

typedef struct karat_neon_channel_sum {
  int lanes;
  void (*run)(const product *matrices);
} karat_neon_channel_sum;

// Filters are packed in panels of four vectors, and those left over in panels of one.
#define PANEL_VECTORS 4

static inline int64_t panel_width(int64_t start, int64_t filters, int64_t lanes) {
  return start + PANEL_VECTORS * lanes <= filters ? PANEL_VECTORS * lanes : lanes;
}

extern const karat_neon_transforms karat_neon_transforms_f32, karat_neon_transforms_native,
    karat_neon_transforms_emulated;
extern const karat_neon_channel_sum karat_neon_sum_f32, karat_neon_sum_mixed, karat_neon_sum_native,
    karat_neon_sum_emulated;

// WINO-5, for four lanes of a storage type.
void karat_neon_transform_filter(karat_dtype dtype, const grid *weights, const grid *tile);

#endif  // KARAT_ACCELERATED_NEON_WINOGRAD_ARITHMETIC_H_
