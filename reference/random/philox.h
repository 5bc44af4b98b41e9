// The Philox4x32-10 generator.
#ifndef KARAT_REFERENCE_RANDOM_PHILOX_H_
#define KARAT_REFERENCE_RANDOM_PHILOX_H_

#include "karat/port.h"
#include "reference/random/constants.h"

// A counter, least significant word first, or the block made from one.
typedef struct karat_block {
  uint32_t word[4];
} karat_block;

typedef struct karat_stream {
  uint64_t key;
  uint64_t low, high;  // The counter of the next block.
} karat_stream;

// RAND-1.
static inline karat_block karat_philox(uint32_t key0, uint32_t key1, karat_block counter) {
  for (int round = 0; round < KARAT_PHILOX_ROUNDS; round++) {
    const uint64_t p = (uint64_t)KARAT_PHILOX_MULTIPLIER_0 * counter.word[0];
    const uint64_t q = (uint64_t)KARAT_PHILOX_MULTIPLIER_1 * counter.word[2];
    counter = (karat_block){{(uint32_t)(q >> 32) ^ counter.word[1] ^ key0, (uint32_t)q,
                             (uint32_t)(p >> 32) ^ counter.word[3] ^ key1, (uint32_t)p}};
    key0 += KARAT_PHILOX_KEY_STEP_0;
    key1 += KARAT_PHILOX_KEY_STEP_1;
  }
  return counter;
}

// RAND-2: where a fill starts.
static inline karat_stream karat_stream_of(const karat_call *fill) {
  const uint64_t *key = fill->inputs[0].data;
  const uint64_t *counter = fill->inputs[1].data;
  return (karat_stream){key[0], counter[0], counter[1]};
}

// RAND-2: the stream `count` * `spacing` blocks further on. The product may exceed 64 bits.
static inline karat_stream karat_stream_skip(karat_stream stream, uint64_t count,
                                             uint32_t spacing) {
  const uint64_t low = count * spacing;
  const uint64_t high = ((count >> 32) * spacing + ((count & UINT32_MAX) * spacing >> 32)) >> 32;
  stream.low += low;
  stream.high += high + (stream.low < low);
  return stream;
}

// The next block, which the stream then moves past.
static inline karat_block karat_stream_next(karat_stream *stream) {
  const karat_block counter = {{(uint32_t)stream->low, (uint32_t)(stream->low >> 32),
                                (uint32_t)stream->high, (uint32_t)(stream->high >> 32)}};
  *stream = karat_stream_skip(*stream, 1, 1);
  return karat_philox((uint32_t)stream->key, (uint32_t)(stream->key >> 32), counter);
}

// RAND-3.
static inline int karat_group_size(karat_dtype dtype) {
  return karat_dtype_size(dtype) == 8 ? 2 : 4;
}

// Blocks from one group's first to the next one's. RAND-10 reserves words, at four a block.
static inline uint32_t karat_group_spacing(const karat_call *fill) {
  if (fill->op != KARAT_RANDOM_TRUNCATED_NORMAL) return 1;
  return KARAT_RESERVED_PER_VALUE / 4 * (uint32_t)karat_group_size(fill->params.random.dtype);
}

// RAND-6: the uniform value at a position in the block's group.
static inline double karat_uniform(karat_dtype dtype, const karat_block *block, size_t position) {
  switch (dtype) {
    case KARAT_F16:
      return (block->word[position] & 0x3ff) * 0x1p-10;
    case KARAT_BF16:
      return (block->word[position] & 0x7f) * 0x1p-7;
    case KARAT_F32:
      return (block->word[position] & 0x7fffff) * 0x1p-23;
    default:
      return (block->word[2 * position] & 0xfffff) * 0x1p-20 +
             block->word[2 * position + 1] * 0x1p-52;
  }
}

#endif  // KARAT_REFERENCE_RANDOM_PHILOX_H_
