// The Philox4x32-10 generator.
#ifndef KARAT_REFERENCE_RANDOM_PHILOX_H_
#define KARAT_REFERENCE_RANDOM_PHILOX_H_

#include "karat/port.h"

// A counter, least significant word first, or the block made from one.
typedef struct karat_block {
  uint32_t word[4];
} karat_block;

typedef struct karat_stream {
  uint64_t key;
  uint64_t low, high;  // The counter of the next block.
} karat_stream;

karat_block karat_philox(uint32_t key0, uint32_t key1, karat_block counter);

// Where a fill starts.
karat_stream karat_stream_of(const karat_call *fill);

// The stream `count` * `spacing` blocks further on. The product may exceed 64 bits.
karat_stream karat_stream_skip(karat_stream stream, uint64_t count, uint32_t spacing);

// The next block, which the stream then moves past.
karat_block karat_stream_next(karat_stream *stream);

// RAND-3.
static inline int karat_group_size(karat_dtype dtype) {
  return karat_dtype_size(dtype) == 8 ? 2 : 4;
}

// RAND-6: the uniform value at a position in the block's group.
double karat_uniform(karat_dtype dtype, const karat_block *block, int position);

#endif  // KARAT_REFERENCE_RANDOM_PHILOX_H_
