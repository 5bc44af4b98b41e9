// A fill is made a batch at a time, in stages that pass it through the L1 cache: Philox makes
// words, and a distribution turns them into values. So each stage keeps its constants in registers.
#ifndef KARAT_ACCELERATED_NEON_RANDOM_BATCH_H_
#define KARAT_ACCELERATED_NEON_RANDOM_BATCH_H_

#include "karat/port.h"

#define BATCH 128  // Blocks, each of which gives one group of values (RAND-3).
#define STEP 8     // A stage takes a multiple of this many.
#define WORDS 4    // In a block.

typedef struct karat_neon_stream {
  uint64_t key, low, high;  // The last two are the counter C of RAND-2.
} karat_neon_stream;

typedef struct karat_neon_batch {
  karat_neon_stream stream;
  int count;
  uint32_t offsets[BATCH];  // Its blocks are C + offsets[i].
} karat_neon_batch;

// RAND-1: writes the words of each block.
void karat_neon_philox(const karat_neon_batch *batch, uint32_t *words);

// Each of these writes a group for each block.

// RAND-5.
void karat_neon_integers(const karat_neon_batch *batch, const karat_random_params *params,
                         void *values);

typedef struct karat_neon_distributions {
  // RAND-6, having moved each word `shift` bits up: that leaves an f32 fewer bits.
  void (*uniform)(const karat_neon_batch *batch, int shift, void *values);
  void (*normal)(const karat_neon_batch *batch, void *values);
  void (*truncated_normal)(const karat_neon_batch *batch, void *values);
} karat_neon_distributions;

extern const karat_neon_distributions karat_neon_distributions_f32, karat_neon_distributions_f64;

static inline int whole_steps(int blocks) { return (blocks + STEP - 1) / STEP * STEP; }

#endif  // KARAT_ACCELERATED_NEON_RANDOM_BATCH_H_
