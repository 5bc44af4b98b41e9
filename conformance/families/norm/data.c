// Rows as a residual stream has them, and rows on which a long sum's roundings hide nothing.
#include "conformance/generator/data.h"

#include <math.h>

#include "conformance/cases/draw.h"
#include "conformance/cases/formats.h"
#include "conformance/families/norm/norm.h"
#include "reference/element.h"

// A bell with a size and a mean of its own.
static void write_shifted(karat_tensor *row, karat_rng *rng) {
  const float size = ldexpf(1, (int)karat_draw_between(rng, -9, 5)),
              mean = (float)karat_draw_between(rng, -12, 12) / 8;
  karat_repeat_pattern(row, KARAT_BELL, rng);
  for (int64_t i = 0; i < row->shape.at[0]; i++)
    karat_store(row, i, (karat_load(row, i) + mean) * size);
}

// Whole numbers, around the largest mean at which the type holds them and their sum is exact.
static void write_large_mean(karat_tensor *row, karat_rng *rng) {
  const int64_t width = row->shape.at[0],
                most = MIN((1 << 24) / width, 1 << MIN(karat_format_of(row->dtype)->precision, 13)),
                mean = (most - 3) * (karat_one_in(rng, 4) ? -1 : 1);
  for (int64_t i = 0; i < width; i++)
    karat_store(row, i, (float)(mean + karat_draw_between(rng, -3, 3)));
}

static void write_sparse(karat_tensor *row, karat_rng *rng) {
  memset(row->data, 0, karat_byte_count(row));
  for (int i = 0; i < 12; i++)
    karat_set_pattern(row, karat_draw_column(row->shape.at[0], rng), KARAT_OFFSET, rng);
}

static void write_outlier(karat_tensor *row, karat_rng *rng) {
  karat_repeat_pattern(row, KARAT_BELL, rng);
  const int64_t column = karat_draw_column(row->shape.at[0], rng);
  karat_store(row, column, (float)KARAT_DRAW(rng, 70, -300, 2500, -9000, 60000));
}

// Each part of a split row has another mean, which the merging of their variances must count.
static void write_steps(karat_tensor *row, karat_rng *rng) {
  const int64_t width = row->shape.at[0], length = width / karat_draw_between(rng, 2, 9) + 1;
  karat_repeat_pattern(row, KARAT_BELL, rng);
  for (int64_t start = 0; start < width; start += length) {
    const float mean = (float)karat_draw_between(rng, -8, 8);
    for (int64_t i = start; i < MIN(start + length, width); i++)
      karat_store(row, i, karat_load(row, i) + mean);
  }
}

// Its variance is 0, and one that is computed badly is negative.
static void write_constant(karat_tensor *row, karat_rng *rng) {
  karat_set_pattern(row, 0, KARAT_OFFSET, rng);
  const float value = ldexpf(karat_load(row, 0), (int)karat_draw_between(rng, -4, 9));
  for (int64_t i = 0; i < row->shape.at[0]; i++) karat_store(row, i, value);
}

bool karat_fill_norm(karat_call *call, int input, const char *kind, karat_rng *rng) {
  static const karat_row_kind kinds[] = {{"shifted", write_shifted},
                                         {"shifted", write_shifted},
                                         {"large_mean", write_large_mean},
                                         {"sparse", write_sparse},
                                         {"outlier", write_outlier},
                                         {"steps", write_steps},
                                         {"constant", write_constant},
                                         {"special", karat_write_row_with_special},
                                         {"integers", NULL},
                                         {"bell_times2p-9", NULL},
                                         {"thousands", NULL},
                                         {"zero", NULL},
                                         {0}};
  return input == 0 && karat_write_rows(call->inputs, kind, kinds, rng);
}
