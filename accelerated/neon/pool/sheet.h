// What pooling's kernels work on: outputs whose windows all have one shape, and are evenly spaced.
// Each lane of a vector is one output, so each sum keeps the order of POOL-6, which adding across
// a vector would not. Padding is cut off beforehand, and no kernel knows of it.
#ifndef KARAT_ACCELERATED_NEON_POOL_SHEET_H_
#define KARAT_ACCELERATED_NEON_POOL_SHEET_H_

#include "karat/port.h"

#define LANES 4

// Evenly spaced outputs, or taps. The rest says how far each is from the one before.
typedef struct series {
  ptrdiff_t count;
  ptrdiff_t input;   // In bytes.
  ptrdiff_t output;  // In elements.
  int64_t place;     // In POOL-5's y * W + x.
} series;

typedef enum reduction { MAXIMUM, INDEXED_MAXIMUM, AVERAGE } reduction;

// What a kernel is specialised for.
typedef struct variant {
  karat_dtype dtype;
  reduction kind;
} variant;

typedef struct sheet {
  variant form;
  series lanes, lines;   // The outputs. Vectors run along `lanes`.
  series rows, columns;  // The taps of each window.
  // POOL-7's divisor; or its reciprocal, where multiplying by that rounds as dividing does.
  float scale;
  bool has_reciprocal;
  // The first tap of the first window, and the first output.
  const char *input;
  int64_t place;
  void *output;
  int64_t *indices;
} sheet;

// These need a vector of lanes or more, which are adjacent in the output. Lanes are also adjacent
// in the input for the first; for the others they are 2, 2 and 4 apart, and columns are adjacent.
void karat_neon_pool_adjacent(const sheet *outputs);
void karat_neon_pool_2x2(const sheet *outputs);
void karat_neon_pool_3x3(const sheet *outputs);
void karat_neon_pool_4x4(const sheet *outputs);

// These take any lanes. The first needs four adjacent columns or more.
void karat_neon_pool_wide(const sheet *outputs);
void karat_neon_pool_gathered(const sheet *outputs);

#endif  // KARAT_ACCELERATED_NEON_POOL_SHEET_H_
