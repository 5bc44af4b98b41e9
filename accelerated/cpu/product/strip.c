// multiply_strip() of strip.h. A cache line of each column is transposed, and all rows then pass
// over that chunk. A single row takes it straight from the registers.
#include "accelerated/cpu/product/strip.h"

#define CHUNK INT64_C(16)  // Words.
#define VECTORS ((int)(STRIP / LANES))
#define MOST_ROWS 4
#define LAG INT64_C(512)  // Bytes.

typedef struct shape {
  karat_dtype type;
  row_kind kind;
  int64_t block;  // Its words, or 0.
  int rows;
  int blocks;  // Summed side by side, where the rows alone would make too few chains.
} shape;

typedef floats chains[MOST_ROWS][VECTORS];

#define EACH_SUM(of)                                                                        \
  UNROLLED for (int b = 0; b < (of).blocks; b++) UNROLLED for (int j = 0; j < VECTORS; j++) \
      UNROLLED for (int i = 0; i < (of).rows; i++)

SPECIALISED words word_at(const char *row, int64_t index) {
  float word;
  memcpy(&word, row + 4 * index, sizeof word);
  return (words)splat(word);
}

// How much of a row goes with one word of a column, and with one block.
SPECIALISED int64_t row_word_bytes(shape of) {
  if (of.kind == ROW_BYTES) return 8;
  return 4 * (of.kind == ROW_FLOATS ? per_word(of.type) : (int64_t)sizeof(term));
}

SPECIALISED int64_t row_block_bytes(shape of) {
  return of.kind == ROW_BYTES ? ROW_BYTES_PER_BLOCK : of.block * row_word_bytes(of);
}

// How many words of a row meet one word of a column.
SPECIALISED int places_of(shape of) { return (int)(row_word_bytes(of) / 4); }

SPECIALISED floats add_term(shape of, words row, words column, int place, floats sum) {
  if (of.kind == ROW_FLOATS) return fused((floats)row, element_of(of.type, column, place), sum);
  if (of.kind == ROW_TERMS) return (floats)add_byte_dots((words)sum, row, column, place);
  return (floats)add_nibble_dots((words)sum, row, (place ? column >> 4 : column) & 0x0f0f0f0f);
}

SPECIALISED void add_word(shape of, const words *columns, const char *row, int64_t pitch,
                          chains sums) {
  const int places = places_of(of);
  UNROLLED for (int place = 0; place < places; place++) {
    EACH_SUM(of)
    sums[b + i][j] = add_term(of, word_at(row + i * pitch + b * row_block_bytes(of), place),
                              columns[b * of.block * VECTORS + j], place, sums[b + i][j]);
  }
}

SPECIALISED void add_words(shape of, const words *columns, int64_t count, const char *row,
                           int64_t pitch, chains sums) {
  for (; count > 0; count--, columns += VECTORS, row += row_word_bytes(of))
    add_word(of, columns, row, pitch, sums);
}

// A chunk's sum of integers is below 2^23.
SPECIALISED void add_plain(shape of, const strip *job, const words *columns, int64_t first,
                           int64_t count, int64_t row) {
  float *to = job->sums + row * job->pitch;
  floats sums[MOST_ROWS][VECTORS];
  EACH_SUM(of)
  sums[i][j] = of.kind == ROW_FLOATS ? load(to + i * job->pitch + j * LANES) : splat(0);
  add_words(of, columns, count, job->rows + row * job->row_pitch + first * row_word_bytes(of),
            job->row_pitch, sums);
  EACH_SUM(of) {
    float *total = to + i * job->pitch + j * LANES;
    store(total, of.kind == ROW_FLOATS
                     ? sums[i][j]
                     : (floats)((words)load(total) + (words)settle_byte_dots((words)sums[i][j])));
  }
}

// PROD-5's t, from the sums of add_term().
SPECIALISED floats sum_of_block(shape of, floats sum, const char *row) {
  if (of.kind == ROW_FLOATS) return sum;
  if (of.kind == ROW_TERMS) return to_floats(settle_byte_dots((words)sum));
  return to_floats(settle_nibble_dots((words)sum) - (ints)word_at(row, 8));
}

SPECIALISED void add_blocks(shape of, const strip *job, const words *columns, int64_t block,
                            int64_t row) {
  const char *terms = job->rows + row * job->row_pitch + block * row_block_bytes(of);
  const int64_t row_blocks =
      (int64_t)((uint64_t)job->terms / (uint64_t)(of.block * per_word(of.type)));
  floats sums[MOST_ROWS][VECTORS];
  EACH_SUM(of) sums[b + i][j] = splat(0);
  add_words(of, columns, of.block, terms, job->row_pitch, sums);
  EACH_SUM(of) {
    float *total = job->sums + (row + i) * job->pitch + j * LANES;
    floats scale = load(job->column_scales + (block + b) * STRIP + j * LANES);
    if (of.kind != ROW_FLOATS || job->row_scales)
      scale *= job->row_scales[(row + i) * row_blocks + block + b];
    const floats t =
        sum_of_block(of, sums[b + i][j], terms + i * job->row_pitch + b * row_block_bytes(of));
    store(total, fused(t, scale, load(total)));
  }
}

// `count` words, from the columns' word `first` on.
SPECIALISED void add_chunk(shape of, const strip *job, const words *columns, int64_t first,
                           int64_t count, int64_t row) {
  if (!of.block) {
    add_plain(of, job, columns, first, count, row);
    return;
  }
  const shape two = {of.type, of.kind, of.block, 1, 2};
  int64_t at = 0;
  for (; of.rows == 1 && of.kind == ROW_FLOATS && at + 2 * of.block <= count; at += 2 * of.block)
    add_blocks(two, job, columns + at * VECTORS, (first + at) / of.block, row);
  for (; at < count; at += of.block)
    add_blocks(of, job, columns + at * VECTORS, (first + at) / of.block, row);
}

// A cache line of a vector of columns, with the line `ahead` of it on its way.
SPECIALISED void read_quad(const strip *job, int vector, int64_t at, int quad, floats four[4]) {
  const char *const *lines = job->lines + vector * LANES;
  UNROLLED for (int64_t i = 0; i < QUADS; i++) prefetch(lines[quad * QUADS + i], at + job->ahead);
  load_transposed(lines, at + 16 * (int64_t)quad, four);
}

// For a single row: a quarter of a chunk goes from the transposition straight into the sums.
SPECIALISED void add_quad(shape of, const strip *job, int vector, int64_t at, int quad, floats *sum,
                          floats *total) {
  const int places = places_of(of);
  const int64_t word = (at >> 2) + 4 * (int64_t)quad,
                block = of.block ? (int64_t)((uint64_t)word / (uint64_t)of.block) : 0;
  const char *row =
      job->rows + (of.kind == ROW_BYTES ? block * ROW_BYTES_PER_BLOCK : word * row_word_bytes(of));
  floats four[4], *to = of.kind == ROW_FLOATS ? total : sum;
  read_quad(job, vector, at, quad, four);
  UNROLLED for (int i = 0; i < 4 * places; i++) *to =
      add_term(of, word_at(row, i), (words)four[i / places], i % places, *to);
  if (of.kind == ROW_FLOATS || (4 * quad + 4) % (of.block ? of.block : CHUNK) != 0) return;
  *total = of.block ? fused(sum_of_block(of, *sum, row),
                            load(job->column_scales + block * STRIP + vector * LANES) *
                                job->row_scales[block],
                            *total)
                    : (floats)((words)*total + (words)settle_byte_dots((words)*sum));
  *sum = splat(0);
}

// The vectors from `first` to `end`. All but the first are `lag` bytes behind.
SPECIALISED void add_whole_chunks(shape of, const strip *job, int first, int end, int64_t at,
                                  int64_t bytes, int64_t lag, floats totals[VECTORS]) {
  for (bytes += at; at < bytes; at += 4 * CHUNK) {
    floats sums[VECTORS] = {0};
    UNROLLED for (int quad = 0; quad < 4; quad++) {
      UNROLLED for (int i = first; i < end; i++)
          add_quad(of, job, i, i > first ? at - lag : at, quad, &sums[i], &totals[i]);
    }
  }
}

// Columns that lie a multiple of 4 KiB apart share a set of the first-level cache, which holds only
// eight. So the first vector of them runs ahead of the second.
SPECIALISED void multiply_row(shape of, const strip *job, int64_t bytes) {
  const int64_t lag =
      VECTORS == 2 && (job->lines[1] - job->lines[0]) % 4096 == 0 ? smaller(LAG, bytes) : 0;
  floats totals[VECTORS];
  UNROLLED for (int i = 0; i < VECTORS; i++) totals[i] = load(job->sums + i * LANES);
  add_whole_chunks(of, job, 0, 1, 0, lag, 0, totals);
  add_whole_chunks(of, job, 0, VECTORS, lag, bytes - lag, lag, totals);
  add_whole_chunks(of, job, 1, VECTORS, bytes - lag, lag, 0, totals);
  UNROLLED for (int i = 0; i < VECTORS; i++) store(job->sums + i * LANES, totals[i]);
}

SPECIALISED void read_chunk(const strip *job, int64_t at, int64_t bytes,
                            words columns[CHUNK][VECTORS]) {
  UNROLLED for (int vector = 0; vector < VECTORS; vector++) {
    if (bytes < 4 * CHUNK) {
      transpose_words(job->lines + vector * LANES, LANES, at, bytes, (float *)&columns[0][vector],
                      STRIP);
      continue;
    }
    UNROLLED for (int quad = 0; quad < 4; quad++) {
      floats four[4];
      read_quad(job, vector, at, quad, four);
      UNROLLED for (int i = 0; i < 4; i++) columns[4 * quad + i][vector] = (words)four[i];
    }
  }
}

SPECIALISED void multiply(karat_dtype type, row_kind kind, int64_t block, const strip *given) {
  const strip job = *given;
  const int64_t bytes = bytes_of(type, job.terms);
  int64_t at = 0;
  if (job.row_count == 1 && (kind != ROW_FLOATS || !block)) {
    at = bytes & -4 * CHUNK;
    multiply_row((shape){type, kind, block / per_word(type), 1, 1}, &job, at);
  }
  for (words columns[CHUNK][VECTORS]; at < bytes; at += 4 * CHUNK) {
    const int64_t length = smaller(4 * CHUNK, bytes - at);
    read_chunk(&job, at, length, columns);
    const int64_t first = at >> 2, count = (length + 3) >> 2, size = block / per_word(type);
    int64_t row = 0;
    for (; row + MOST_ROWS <= job.row_count; row += MOST_ROWS)
      add_chunk((shape){type, kind, size, MOST_ROWS, 1}, &job, columns[0], first, count, row);
    if (job.row_count & 2)
      add_chunk((shape){type, kind, size, 2, 1}, &job, columns[0], first, count, row);
    if (job.row_count & 1)
      add_chunk((shape){type, kind, size, 1, 1}, &job, columns[0], first, count, job.row_count - 1);
  }
}

#define KERNEL(name, ...) \
  static __attribute__((noinline)) void name(const strip *job) { multiply(__VA_ARGS__, job); }

KERNEL(multiply_f32, KARAT_F32, ROW_FLOATS, 0)
KERNEL(multiply_f16, KARAT_F16, ROW_FLOATS, 0)
KERNEL(multiply_bf16, KARAT_BF16, ROW_FLOATS, 0)
KERNEL(multiply_e4m3, KARAT_F8_E4M3, ROW_FLOATS, 0)
KERNEL(multiply_i8, KARAT_I8, ROW_TERMS, 0)
KERNEL(multiply_mxfp8, KARAT_F8_E4M3, ROW_FLOATS, 32)
KERNEL(multiply_mxfp4, E2M1, ROW_FLOATS, 32)
KERNEL(multiply_nvfp4, E2M1, ROW_FLOATS, 16)
KERNEL(multiply_q8, KARAT_I8, ROW_FLOATS, 32)
KERNEL(multiply_q4, Q4, ROW_FLOATS, 32)
KERNEL(multiply_q8_by_codes, KARAT_I8, ROW_TERMS, 32)
KERNEL(multiply_q4_by_codes, Q4, ROW_BYTES, 32)

void multiply_strip(const strip *job) {
  const bool codes = job->kind != ROW_FLOATS;
  switch (job->type) {
    case KARAT_F32:
      multiply_f32(job);
      break;
    case KARAT_F16:
      multiply_f16(job);
      break;
    case KARAT_BF16:
      multiply_bf16(job);
      break;
    case KARAT_F8_E4M3:
      (job->block ? multiply_mxfp8 : multiply_e4m3)(job);
      break;
    case KARAT_I8:
      (!job->block ? multiply_i8 : codes ? multiply_q8_by_codes : multiply_q8)(job);
      break;
    case E2M1:
      (job->block == 16 ? multiply_nvfp4 : multiply_mxfp4)(job);
      break;
    default:
      (codes ? multiply_q4_by_codes : multiply_q4)(job);
  }
}
