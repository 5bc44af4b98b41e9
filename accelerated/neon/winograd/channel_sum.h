// WINO-7's sum over the channels, written once for every arithmetic. The file that includes this
// defines `element`, `vector`, LANES, `load`, `store`, `constant`, and `accumulate`, which is one
// step of the sum for a vector of U and one V.
#ifndef KARAT_ACCELERATED_NEON_WINOGRAD_CHANNEL_SUM_H_
#define KARAT_ACCELERATED_NEON_WINOGRAD_CHANNEL_SUM_H_

#include "accelerated/neon/vector.h"
#include "accelerated/neon/winograd/arithmetic.h"

#define BLOCK_TILES 4

// The sums of some tiles with one panel. Up to 16 vectors of them stay in registers throughout.
SPECIALISED void sum_block(const product *all, int64_t tile, int tiles, int64_t filter,
                           int vectors) {
  const int64_t channels = all->channels, filters = all->filters;
  const element *v = (const element *)all->v + tile * TILE * channels;
  const element *u = (const element *)all->u + filter * channels;
  element *m = (element *)all->m + tile * TILE * filters + filter;

  vector sums[BLOCK_TILES][PANEL_VECTORS];
  UNROLLED for (int t = 0; t < tiles; t++) {
    UNROLLED for (int i = 0; i < vectors; i++) sums[t][i] = constant(0);
  }
  for (int64_t channel = 0; channel < channels; channel++) {
    UNROLLED for (int i = 0; i < vectors; i++, u += LANES) {
      const vector weights = load(u);
      UNROLLED for (int t = 0; t < tiles; t++) {
        sums[t][i] = accumulate(sums[t][i], weights, v[t * TILE * channels + channel]);
      }
    }
  }
  UNROLLED for (int t = 0; t < tiles; t++) {
    UNROLLED for (int64_t i = 0; i < vectors; i++) {
      store(m + t * TILE * filters + i * LANES, sums[t][i]);
    }
  }
}

SPECIALISED void sum_panel(const product *all, int64_t filter, int vectors) {
  int64_t tile = 0;
  for (; tile + BLOCK_TILES <= all->tiles; tile += BLOCK_TILES)
    sum_block(all, tile, BLOCK_TILES, filter, vectors);
  for (; tile < all->tiles; tile++) sum_block(all, tile, 1, filter, vectors);
}

static void sum_channels(const product *matrices) {
  const product all = *matrices;  // No store can change a copy, so it stays in registers.
  for (int64_t filter = 0, width; filter < all.filters; filter += width) {
    width = panel_width(filter, all.filters, LANES);
    if (width == LANES) {
      sum_panel(&all, filter, 1);
    } else {
      sum_panel(&all, filter, PANEL_VECTORS);
    }
  }
}

#endif  // KARAT_ACCELERATED_NEON_WINOGRAD_CHANNEL_SUM_H_
