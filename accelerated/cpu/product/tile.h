// The register tile of products, convolutions and attention. A few rows of one operand meet a
// packed panel of the other, with a column in each lane, so that each sum is PROD-2's one chain.
#ifndef KARAT_ACCELERATED_CPU_PRODUCT_TILE_H_
#define KARAT_ACCELERATED_CPU_PRODUCT_TILE_H_

#include "accelerated/cpu/vector.h"

#define TILE_ROWS (VECTOR == 32 ? 6 : 8)  // With two vectors each, six fill AVX2's registers.
#define PANEL (2 * LANES)                 // Columns.

#define multiply_tile ISA(karat_cpu_multiply_tile)

typedef enum tile_kind {
  TILE_FLOATS,
  TILE_INTEGERS,  // A word holds integer terms, and the sums are i32.
  // A row has one term in each run, which differs from column to column: an f32, or an integer.
  TILE_DEPTHWISE_FLOATS,
  TILE_DEPTHWISE_INTEGERS,
  TILE_BLOCKS  // PROD-5. Each run is a block, and follows on from the one before.
} tile_kind;

typedef struct tile {
  tile_kind kind;
  int64_t rows, columns;  // Up to TILE_ROWS, and any number. Sums are written in whole vectors.
  int64_t runs, depth;    // A row is in runs of this many words, which may lie anywhere.
  // [runs][TILE_ROWS], or for blocks only the first run's. A run whose first is NULL is passed
  // over.
  const char *const *starts;
  int64_t offset, step;  // From a start to its first word, and from word to word, in bytes.
  const float *panels;   // [columns / PANEL][runs * depth][PANEL]
  int64_t panel_pitch;
  float *sums;
  int64_t pitch;
  bool resumes;          // The sums go on from what they hold. Those of blocks always do.
  const float *addends;  // For each column, to add at the end; or NULL.
  // For blocks: [rows][runs] or NULL, and [columns / PANEL][runs][PANEL].
  const float *row_scales, *column_scales;
} tile;

void multiply_tile(const tile *job);

// The rows of the next tile. Tiles are made equal, since one with few rows waits for its chains.
static inline int64_t next_tile_rows(int64_t left) {
  return left > 3 * (int64_t)TILE_ROWS ? TILE_ROWS
                                       : (left - 1) / ((left + TILE_ROWS - 1) / TILE_ROWS) + 1;
}

#endif  // KARAT_ACCELERATED_CPU_PRODUCT_TILE_H_
