// The input and output transforms, written once for every arithmetic. The file that includes this
// defines what terms.h needs, the stored type `element`, and `load` and `store`.
#ifndef KARAT_ACCELERATED_NEON_WINOGRAD_TRANSFORMS_H_
#define KARAT_ACCELERATED_NEON_WINOGRAD_TRANSFORMS_H_

#include "accelerated/neon/winograd/arithmetic.h"
#include "accelerated/neon/winograd/terms.h"

static inline element *cell(grid square, int y, int x) {
  return (element *)(square.first + y * square.row + x * square.column);
}

// The first pass of either transform, down each column with all six terms.
SPECIALISED void down_columns(const double (*matrix)[6], int rows, grid from, vector sums[][6]) {
  for (int x = 0; x < 6; x++) {
    vector column[6];
    UNROLLED for (int y = 0; y < 6; y++) column[y] = load(cell(from, y, x));
    UNROLLED for (int r = 0; r < rows; r++) sums[r][x] = dot(matrix[r], column, 6);
  }
}

// WINO-4.
static void transform_input(const grid *image, const grid *tile) {
  const double(*b)[6] = karat_winograd_b;
  const grid to = *tile;
  vector sums[6][6];
  down_columns(b, 6, *image, sums);
  for (int r = 0; r < 6; r++) {
    vector row[6];
    UNROLLED for (int x = 0; x < 6; x++) row[x] = sums[r][x];
    store(cell(to, r, 0), add(plus_times(row[0], b[0][2], row[2]), row[4]));
    UNROLLED for (int c = 1; c <= 4; c++) store(cell(to, r, c), dot(&b[c][1], &row[1], 4));
    store(cell(to, r, 5), add(plus_times(row[1], b[5][3], row[3]), row[5]));
  }
}

// WINO-6.
static void transform_output(const grid *tile, const void *bias, const grid *image) {
  const double(*a)[6] = karat_winograd_a;
  const grid to = *image;
  const vector biases = load(bias);
  vector sums[4][6];
  down_columns(a, 4, *tile, sums);
  for (int r = 0; r < 4; r++) {
    const vector *row = sums[r];
    const vector near_sum = add(row[1], row[2]), near_difference = subtract(row[1], row[2]);
    const vector far_sum = add(row[3], row[4]), far_difference = subtract(row[3], row[4]);
    const vector results[4] = {
        add(add(row[0], near_sum), far_sum),
        plus_times(times(a[1][1], near_difference), a[1][3], far_difference),
        plus_times(times(a[2][1], near_sum), a[2][3], far_sum),
        add(plus_times(times(a[3][1], near_difference), a[3][3], far_difference), row[5]),
    };
    UNROLLED for (int c = 0; c < 4; c++) store(cell(to, r, c), add(results[c], biases));
  }
}

#endif  // KARAT_ACCELERATED_NEON_WINOGRAD_TRANSFORMS_H_
