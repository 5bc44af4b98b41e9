// Philox on a batch: a block in each lane, and a vector for each of its four words.
#ifndef KARAT_ACCELERATED_X86_RANDOM_PHILOX_H_
#define KARAT_ACCELERATED_X86_RANDOM_PHILOX_H_

#include "accelerated/x86/vector.h"
#include "reference/random/constants.h"

__extension__ typedef unsigned __int128 counter;

typedef struct schedule {
  words keys[KARAT_PHILOX_ROUNDS][2];
} schedule;

typedef struct batch {
  words word[4];
} batch;

static inline schedule schedule_of(uint64_t key) {
  schedule rounds;
  for (uint32_t i = 0; i < KARAT_PHILOX_ROUNDS; i++) {
    rounds.keys[i][0] = splat_word((uint32_t)key + i * KARAT_PHILOX_KEY_STEP_0);
    rounds.keys[i][1] = splat_word((uint32_t)(key >> 32) + i * KARAT_PHILOX_KEY_STEP_1);
  }
  return rounds;
}

// The block that each lane is to have, so that transposing quads leaves the blocks in order.
static inline words lane_order(void) {
  words order;
  UNROLLED for (uint32_t lane = 0; lane < LANES; lane++) order[lane] = lane % 4 * QUADS + lane / 4;
  return order;
}

// RAND-2. Without `carries`, no sum may pass 32 bits; the compiler then takes much of the first two
// rounds out of a loop.
SPECIALISED batch counters_at(counter base, words offsets, bool carries) {
  batch counters;
  UNROLLED for (int i = 0; i < 4; i++) counters.word[i] = splat_word((uint32_t)(base >> 32 * i));
  counters.word[0] += offsets;
  words carry = (words)(counters.word[0] < offsets);  // True is -1.
  UNROLLED for (int i = 1; carries && i < 4; i++) {
    counters.word[i] -= carry;
    carry &= (words)(counters.word[i] == 0);
  }
  return counters;
}

// RAND-1. The multiplier reads only even lanes, so each half of the batch works in those, and the
// odd lanes hold whatever falls there.
SPECIALISED batch encrypt(const schedule *rounds, batch counters) {
  words x[2][4];
  UNROLLED for (int i = 0; i < 4; i++) {
    x[0][i] = (words)PICK(counters.word[i], counters.word[i], 0, 0, 1, 1);
    x[1][i] = (words)PICK(counters.word[i], counters.word[i], 2, 2, 3, 3);
  }
  UNROLLED for (int round = 0; round < KARAT_PHILOX_ROUNDS; round++) {
    UNROLLED for (int half = 0; half < 2; half++) {
      words *word = x[half];
      const longs p = multiply_even(word[0], splat_word(KARAT_PHILOX_MULTIPLIER_0));
      const longs q = multiply_even(word[2], splat_word(KARAT_PHILOX_MULTIPLIER_1));
      word[0] = (words)(q >> 32) ^ (word[1] ^ rounds->keys[round][0]);
      word[2] = (words)(p >> 32) ^ (word[3] ^ rounds->keys[round][1]);
      word[1] = (words)q;
      word[3] = (words)p;
    }
  }
  batch blocks;
  UNROLLED for (int i = 0; i < 4; i++) blocks.word[i] = (words)PICK(x[0][i], x[1][i], 0, 2, 0, 2);
  return blocks;
}

#endif  // KARAT_ACCELERATED_X86_RANDOM_PHILOX_H_
