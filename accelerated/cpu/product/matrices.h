// A call that is a batch of matrix products, cut into blocks of its output.
#ifndef KARAT_ACCELERATED_CPU_PRODUCT_MATRICES_H_
#define KARAT_ACCELERATED_CPU_PRODUCT_MATRICES_H_

#include "accelerated/cpu/product/pack.h"

// A line is a row of `a`, or a column of `b`.
typedef struct operand {
  karat_dtype type;
  const char *data;
  int64_t lines;
  bool across;                 // Its lines are neighbours, and their terms are not.
  const karat_tensor *scales;  // Of its blocks, or NULL.
} operand;

// PROD-3 and PROD-4, for the rows or for the columns. Either member may be NULL.
typedef struct epilogue {
  const karat_tensor *scales;  // One for each line, or one for all.
  const char *bias;
} epilogue;

// The first dimensions of a tensor, which count its matrices.
typedef struct stack {
  const int64_t *extents;
  int64_t rank;
} stack;

typedef struct matrices matrices;

typedef struct output_block {
  int64_t batch;
  operand a, b;                // That batch's.
  int64_t first[2], count[2];  // Rows and columns.
  bool new_rows;  // False if the thread's last block had the same rows of the same batch.
  char *scratch;  // The thread's.
} output_block;

typedef struct method {
  const char *path;
  int64_t most[2], unit[2];           // Rows and columns of a block.
  int64_t (*lay_out)(matrices *job);  // Fills `offsets`, and returns the bytes that a thread needs.
  void (*multiply)(const matrices *job, const output_block *block);
} method;

struct matrices {
  const karat_call *call;
  operand a, b;
  epilogue rows, columns;
  stack stacks[3];  // Of `a`, `b` and the output.
  int64_t batches, depth;
  int64_t block;  // Terms of a block of PROD-5, or 0.
  bool integers;  // Both sides are integers, or integer codes.
  const method *how;
  int64_t size[2], blocks[2];  // The rows and columns of a block, and the blocks down and across.
  struct {
    int64_t rows, row_scales, columns, column_scales, sums;
  } offsets;
  int64_t thread_bytes;
  double bytes;  // As threads.h counts work.
  int threads;
};

#define in_tiles ISA(karat_cpu_in_tiles)
#ifdef KARAT_VNNI  // A strip could not make up for the offset of its terms.
#define method_for_few_rows karat_cpu_method_for_few_rows_avx512
#else
#define method_for_few_rows ISA(karat_cpu_method_for_few_rows)
#endif
#define write_outputs ISA(karat_cpu_write_outputs)

extern const method in_tiles;

// NULL if the product is one for tiles.
const method *method_for_few_rows(const matrices *job);

// PROD-3 and PROD-4, for a whole block. It spoils the sums, whose pitch is whole vectors.
void write_outputs(const matrices *job, const output_block *block, float *sums, int64_t pitch);

static inline const char *element_at(const matrices *job, const operand *of, int64_t line,
                                     int64_t place) {
  return of->data +
         bytes_of(of->type, of->across ? place * of->lines + line : line * job->depth + place);
}

static inline const char *scale_at(const operand *of, int64_t line, int64_t block) {
  return (const char *)of->scales->data +
         bytes_of(of->scales->dtype, line * of->scales->shape.at[1] + block);
}

static inline char *output_at(const matrices *job, int64_t batch, int64_t row, int64_t column) {
  const karat_tensor *output = job->call->outputs;
  return (char *)output->data +
         bytes_of(output->dtype, (batch * job->a.lines + row) * job->b.lines + column);
}

#endif  // KARAT_ACCELERATED_CPU_PRODUCT_MATRICES_H_
