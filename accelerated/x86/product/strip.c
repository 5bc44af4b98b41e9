// A chunk of each line is transposed into the first-level cache, and all rows then pass over it.
#include "accelerated/x86/product/strip.h"

#define CHUNK INT64_C(32)  // Words.
#define MOST_ROWS 4

typedef struct shape {
  karat_dtype type;
  row_kind kind;
  bool blocks;
  int rows, vectors;
} shape;

typedef struct chunk {
  const strip *job;
  const words *columns;  // [words][STRIP / LANES]
  int64_t first, count;  // In words.
  int64_t first_block, blocks, block_words, row_blocks;
} chunk;

#define EACH_SUM(of) \
  UNROLLED for (int j = 0; j < (of).vectors; j++) UNROLLED for (int i = 0; i < (of).rows; i++)

SPECIALISED words word_at(const char *row, int64_t index) {
  float word;
  memcpy(&word, row + 4 * index, sizeof word);
  return (words)splat(word);
}

// Adds the terms of one word of each column. `row` points at the first of them in the first row.
// Sums of i8 are 256 times too large, and those of Q4 are in two halves of i16.
SPECIALISED void add_word(shape of, const words *columns, const char *row, int64_t pitch,
                          floats sums[MOST_ROWS][4]) {
  const int places = of.kind == ROW_FLOATS ? per_word(of.type) : 2;
  UNROLLED for (int place = 0; place < places; place++) {
    EACH_SUM(of) {
      const words a = word_at(row + i * pitch, place), b = columns[j];
      if (of.kind == ROW_FLOATS) {
        sums[i][j] = fused((floats)a, element_of(of.type, b, place), sums[i][j]);
        continue;
      }
      const words nibbles = (place ? b >> 4 : b) & 0x0f0f0f0f;
      words total = of.kind == ROW_SHORTS
                        ? (words)sums[i][j] + dot_pairs(a, raised_pair_of(b, place))
                        : (words)((shorts)sums[i][j] +
                                  (shorts)WIDE(maddubs_epi16)((native)nibbles, (native)a));
      KEEP_ORDER(total);
      sums[i][j] = (floats)total;
    }
  }
}

SPECIALISED int64_t row_bytes_per_word(shape of) {
  return of.kind == ROW_FLOATS ? 4 * per_word(of.type) : 8;
}

SPECIALISED void add_words(shape of, const words *columns, int64_t count, const char *row,
                           int64_t pitch, floats sums[MOST_ROWS][4]) {
  for (; count > 0; count--, columns += STRIP / LANES, row += row_bytes_per_word(of))
    add_word(of, columns, row, pitch, sums);
}

// A chunk's sum of integers is below 2^23, so 256 times it has not wrapped.
SPECIALISED void add_chunk(shape of, const chunk *part, int64_t first_row, int64_t vector) {
  const strip *job = part->job;
  float *to = job->sums + first_row * job->pitch + vector * LANES;
  const int64_t pitch = job->pitch;
  floats sums[MOST_ROWS][4];
  EACH_SUM(of) sums[i][j] = of.kind == ROW_FLOATS ? load(to + i * pitch + j * LANES) : splat(0);
  add_words(of, part->columns + vector, part->count,
            job->rows + first_row * job->row_pitch + part->first * row_bytes_per_word(of),
            job->row_pitch, sums);
  EACH_SUM(of) {
    float *total = to + i * pitch + j * LANES;
    store(total, of.kind == ROW_FLOATS
                     ? sums[i][j]
                     : (floats)((words)load(total) + (words)((ints)sums[i][j] >> 8)));
  }
}

// PROD-5's t, from the sums of add_word().
SPECIALISED floats sum_of_block(shape of, floats sum, const char *row) {
  if (of.kind == ROW_FLOATS) return sum;
  if (of.kind == ROW_SHORTS) return to_floats((ints)sum >> 8);
  return to_floats((ints)(dot_pairs((words)sum, splat_word(0x10001)) - word_at(row, 8)));
}

SPECIALISED void add_blocks(shape of, const chunk *part, int64_t first_row, int64_t vector) {
  const strip job = *part->job;
  const int64_t length = of.type == E2M1 ? part->block_words : 32 / per_word(of.type),
                row_bytes =
                    of.kind == ROW_BYTES ? ROW_BYTES_PER_BLOCK : length * row_bytes_per_word(of),
                row_blocks = part->row_blocks, end = part->first_block + part->blocks;
  const words *columns = part->columns + vector;
  float *to = job.sums + first_row * job.pitch + vector * LANES;
  for (int64_t block = part->first_block; block < end;
       block++, columns += length * (STRIP / LANES)) {
    const char *row = job.rows + first_row * job.row_pitch + block * row_bytes;
    floats sums[MOST_ROWS][4];
    EACH_SUM(of) sums[i][j] = splat(0);
    add_words(of, columns, length, row, job.row_pitch, sums);
    EACH_SUM(of) {
      float *total = to + i * job.pitch + j * LANES;
      floats scale = load(job.column_scales + block * STRIP + (vector + j) * LANES);
      if (of.kind != ROW_FLOATS || job.row_scales)
        scale *= job.row_scales[(first_row + i) * row_blocks + block];
      store(total,
            fused(sum_of_block(of, sums[i][j], row + i * job.row_pitch), scale, load(total)));
    }
  }
}

SPECIALISED void add_rows(karat_dtype type, row_kind kind, bool blocks, const chunk *part) {
  int64_t row = 0;
  UNROLLED for (int rows = MOST_ROWS; rows > 0; rows /= 2) {
    const shape of = {type, kind, blocks, rows, rows == 4 && VECTOR == 32 ? 2 : 4};
    for (; row + rows <= part->job->row_count; row += rows) {
      for (int64_t vector = 0; vector < STRIP / LANES; vector += of.vectors) {
        if (blocks) add_blocks(of, part, row, vector);
        if (!blocks) add_chunk(of, part, row, vector);
      }
    }
  }
}

#define KERNEL(name, ...) \
  static void name(const chunk *part) { add_rows(__VA_ARGS__, part); }

KERNEL(add_f32, KARAT_F32, ROW_FLOATS, false)
KERNEL(add_f16, KARAT_F16, ROW_FLOATS, false)
KERNEL(add_bf16, KARAT_BF16, ROW_FLOATS, false)
KERNEL(add_e4m3, KARAT_F8_E4M3, ROW_FLOATS, false)
KERNEL(add_i8, KARAT_I8, ROW_SHORTS, false)
KERNEL(add_mxfp8, KARAT_F8_E4M3, ROW_FLOATS, true)
KERNEL(add_fp4, E2M1, ROW_FLOATS, true)
KERNEL(add_q8, KARAT_I8, ROW_FLOATS, true)
KERNEL(add_q4, Q4, ROW_FLOATS, true)
KERNEL(add_q8_by_codes, KARAT_I8, ROW_SHORTS, true)
KERNEL(add_q4_by_codes, Q4, ROW_BYTES, true)

typedef void (*kernel)(const chunk *part);

static kernel kernel_for(const strip *job) {
  static const kernel
      plain[Q4 +
            1] = {[KARAT_F32] = add_f32,
                  [KARAT_F16] = add_f16,
                  [KARAT_BF16] = add_bf16,
                  [KARAT_F8_E4M3] = add_e4m3,
                  [KARAT_I8] = add_i8},
            in_blocks[Q4 + 1] = {
                [KARAT_F8_E4M3] = add_mxfp8, [E2M1] = add_fp4, [KARAT_I8] = add_q8, [Q4] = add_q4};
  if (!job->block) return plain[job->type];
  if (job->kind == ROW_FLOATS) return in_blocks[job->type];
  return job->kind == ROW_SHORTS ? add_q8_by_codes : add_q4_by_codes;
}

void multiply_strip(const strip *job) {
  const kernel add = kernel_for(job);
  const int64_t bytes = bytes_of(job->type, job->terms);
  words columns[CHUNK][STRIP / LANES];
  chunk part = {job, columns[0], .block_words = job->block / per_word(job->type),
                .row_blocks = job->block ? job->terms / job->block : 0};
  const int64_t chunk_blocks = job->block ? CHUNK / part.block_words : 0;
  for (int64_t at = 0; at < bytes; at += 4 * CHUNK, part.first_block += chunk_blocks) {
    const int64_t length = smaller(4 * CHUNK, bytes - at),
                  next = at + length < bytes ? at + length : 0;
    const char *const *next_lines = next ? job->lines : job->next_lines;
    for (int64_t line = 0; line < STRIP; line += LANES) {
      UNROLLED for (int i = 0; i < LANES; i++) {
        UNROLLED for (int64_t j = 0; j < 4 * CHUNK; j += 64)
            prefetch(next_lines[line + i], next + j);
      }
      transpose_words(job->lines + line, LANES, at, length, (float *)columns + line, STRIP);
    }
    part.first = at / 4, part.count = (length + 3) / 4;
    part.blocks = smaller(chunk_blocks, part.row_blocks - part.first_block);
    add(&part);
  }
}
