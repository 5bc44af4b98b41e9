// Products with few rows, as in decoding. Each element of the other operand is used only a few
// times, so it is decoded in registers and never packed.
#ifndef KARAT_ACCELERATED_CPU_PRODUCT_STRIP_H_
#define KARAT_ACCELERATED_CPU_PRODUCT_STRIP_H_

#include "accelerated/cpu/product/pack.h"

// Columns. Each is a stream from memory, and a CPU's prefetcher follows only so many.
#define STRIP INT64_C(16)

#define multiply_strip ISA(karat_cpu_multiply_strip)
#define add_lines ISA(karat_cpu_add_lines)

// What a row is made of. A row is filled up to whole words of the lines: with -0, or integers with
// 0.
typedef enum row_kind {
  ROW_FLOATS,
  ROW_TERMS,  // Integer terms, for lines of i8.
  // For lines of Q4. Each block is 32 of i8, with the even terms of each eight before the odd ones,
  // and then an i32 of 8 times their sum.
  ROW_BYTES
} row_kind;

#define ROW_BYTES_PER_BLOCK 36

// For columns that each lie along a line.
typedef struct strip {
  karat_dtype type;          // Of the lines: float, f8_e4m3, i8, E2M1 or Q4.
  const char *const *lines;  // [STRIP]
  int64_t ahead;             // What lies this many bytes after each element is prefetched.
  int64_t terms;
  row_kind kind;
  const char *rows;
  int64_t row_count, row_pitch;  // In bytes.
  float *sums;                   // They go on from what they hold. Integers without blocks are i32.
  int64_t pitch;
  // For PROD-5: its length, or else 0; [rows][blocks] or NULL; and [blocks][STRIP].
  int64_t block;
  const float *row_scales, *column_scales;
} strip;

void multiply_strip(const strip *job);

// For columns that are neighbours, so that a line has one term of each:
// sums[i][j] += weights[i][line] * lines[line][j], for each line in turn.
typedef struct weighted_lines {
  karat_dtype type;  // Float or f8_e4m3.
  const char *const *lines;
  int64_t count, columns;
  int64_t ahead;  // What lies this many bytes after each element is prefetched, unless it is 0.
  const float *weights;
  int64_t rows, weight_pitch;
  float *sums;  // Written in whole vectors.
  int64_t pitch;
} weighted_lines;

void add_lines(const weighted_lines *job);

static inline bool is_decoded_in_registers(karat_dtype type) {
  return karat_is_float(type) || type == KARAT_F8_E4M3;
}

#endif  // KARAT_ACCELERATED_CPU_PRODUCT_STRIP_H_
