// add_lines() of strip.h.
#include "accelerated/cpu/product/strip.h"

#define MOST_ROWS 4
#define SUMS 8  // Vectors, which is as many chains as the units can work on.

// Only a single vector may be partial, and then has `count` columns.
SPECIALISED void add_vectors(karat_dtype type, int rows, int vectors, int64_t count,
                             const weighted_lines *job, int64_t row, int64_t column) {
  float *to = job->sums + row * job->pitch + column;
  const float *weights = job->weights + row * job->weight_pitch;
  const int64_t pitch = job->pitch;
  floats sums[MOST_ROWS][SUMS];
  UNROLLED for (int i = 0; i < rows; i++) {
    UNROLLED for (int j = 0; j < vectors; j++) sums[i][j] = load(to + i * pitch + j * LANES);
  }
  for (int64_t line = 0; line < job->count; line++) {
    const char *from = job->lines[line] + bytes_of(type, column);
    if (job->ahead) {
      UNROLLED for (int64_t at = 0; at < bytes_of(type, vectors * LANES); at += 64)
          prefetch(from, job->ahead + at);
    }
    UNROLLED for (int j = 0; j < vectors; j++) {
      const floats b = load_elements(type, from + bytes_of(type, j * LANES), count);
      UNROLLED for (int i = 0; i < rows; i++) sums[i][j] =
          fused(splat(weights[i * job->weight_pitch + line]), b, sums[i][j]);
    }
  }
  UNROLLED for (int i = 0; i < rows; i++) {
    UNROLLED for (int j = 0; j < vectors; j++) store(to + i * pitch + j * LANES, sums[i][j]);
  }
}

// From this row on, while so many are left. It returns the next row.
SPECIALISED int64_t add_groups(karat_dtype type, int rows, const weighted_lines *job, int64_t row) {
  const int vectors = SUMS / rows;
  for (; row + rows <= job->rows; row += rows) {
    int64_t column = 0;
    for (; column + vectors * LANES <= job->columns; column += vectors * LANES)
      add_vectors(type, rows, vectors, LANES, job, row, column);
    for (; vectors > 2 && column + 2 * LANES <= job->columns; column += 2 * LANES)
      add_vectors(type, rows, 2, LANES, job, row, column);
    for (; column < job->columns; column += LANES)
      add_vectors(type, rows, 1, job->columns - column, job, row, column);
  }
  return row;
}

SPECIALISED void add_rows(karat_dtype type, const weighted_lines *job) {
  add_groups(type, 1, job, add_groups(type, 2, job, add_groups(type, MOST_ROWS, job, 0)));
}

void add_lines(const weighted_lines *job) {
  if (job->type == KARAT_F8_E4M3) {
    add_rows(KARAT_F8_E4M3, job);
  } else {
    WITH_FLOAT_TYPE(job->type, add_rows, job);
  }
}
