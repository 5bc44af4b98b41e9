// Philox4x32-10 on four blocks at once. Each lane is a block, and each vector one word of the four.
#include "accelerated/neon/kernels.h"
#include "accelerated/neon/random/batch.h"
#include "accelerated/neon/vector.h"
#include "reference/random/constants.h"

#define LANES 4

// The low words of four 64-bit products, and the high ones.
static inline uint32x4x2_t multiply(uint32x4_t words, uint32_t multiplier) {
  const uint32x4_t factor = vdupq_n_u32(multiplier);
  const uint64x2_t first = vmull_u32(vget_low_u32(words), vget_low_u32(factor));
  const uint64x2_t second = vmull_high_u32(words, factor);
  return vuzpq_u32(vreinterpretq_u32_u64(first), vreinterpretq_u32_u64(second));
}

// RAND-1, on `count` sets of four counters. Each round waits for the one before, so a second set
// gives the CPU something to do meanwhile.
SPECIALISED void encrypt(uint32x4x2_t key, uint32x4x4_t *sets, int count) {
  UNROLLED for (int round = 0; round < KARAT_PHILOX_ROUNDS; round++) {
    UNROLLED for (int i = 0; i < count; i++) {
      const uint32x4x2_t p = multiply(sets[i].val[0], KARAT_PHILOX_MULTIPLIER_0);
      const uint32x4x2_t q = multiply(sets[i].val[2], KARAT_PHILOX_MULTIPLIER_1);
      sets[i] = (uint32x4x4_t){{q.val[1] ^ sets[i].val[1] ^ key.val[0], q.val[0],
                                p.val[1] ^ sets[i].val[3] ^ key.val[1], p.val[0]}};
    }
    key.val[0] += vdupq_n_u32(KARAT_PHILOX_KEY_STEP_0);
    key.val[1] += vdupq_n_u32(KARAT_PHILOX_KEY_STEP_1);
  }
}

// RAND-2: C + offsets, through all 128 bits. A carry is a mask of ones, which is -1.
SPECIALISED uint32x4x4_t counters_at(karat_neon_stream stream, uint32x4_t offsets) {
  const uint32x4_t c0 = vdupq_n_u32((uint32_t)stream.low) + offsets;
  uint32x4_t carry = vcltq_u32(c0, offsets);
  const uint32x4_t c1 = vdupq_n_u32((uint32_t)(stream.low >> 32)) - carry;
  carry &= vceqzq_u32(c1);
  const uint32x4_t c2 = vdupq_n_u32((uint32_t)stream.high) - carry;
  carry &= vceqzq_u32(c2);
  return (uint32x4x4_t){{c0, c1, c2, vdupq_n_u32((uint32_t)(stream.high >> 32)) - carry}};
}

void karat_neon_philox(const karat_neon_batch *batch, uint32_t *words) {
  const karat_neon_stream stream = batch->stream;
  const uint32x4x2_t key = {
      {vdupq_n_u32((uint32_t)stream.key), vdupq_n_u32((uint32_t)(stream.key >> 32))}};
  for (ptrdiff_t at = 0, count = batch->count; at < count; at += STEP) {
    uint32x4x4_t sets[] = {counters_at(stream, vld1q_u32(batch->offsets + at)),
                           counters_at(stream, vld1q_u32(batch->offsets + at + LANES))};
    encrypt(key, sets, 2);
    vst4q_u32(words + at * WORDS, sets[0]);
    vst4q_u32(words + (at + LANES) * WORDS, sets[1]);
  }
}

// Rows that each have a key of their own.
static void keyed_blocks(const uint32_t *keys, const uint32_t *counters, uint32_t *output,
                         int64_t rows) {
  for (int64_t row = 0; row < rows; row += LANES) {
    uint32x4x4_t set = vld4q_u32(counters + WORDS * row);
    encrypt(vld2q_u32(keys + 2 * row), &set, 1);
    vst4q_u32(output + WORDS * row, set);
  }
}

karat_status karat_neon_philox_block(karat_call *call) {
  const uint32_t *keys = call->inputs[0].data, *counters = call->inputs[1].data;
  uint32_t *output = call->outputs[0].data;
  const int64_t rows = call->inputs[0].shape.at[0];
  call->path = rows > 0 ? "vectors" : "empty";
  const int64_t whole = rows / LANES * LANES;
  keyed_blocks(keys, counters, output, whole);
  if (whole < rows) {  // The last few go through the stack.
    const size_t bytes = (rows - whole) * sizeof *output;
    uint32_t few_keys[2 * LANES] = {0}, blocks[WORDS * LANES] = {0};
    memcpy(few_keys, keys + 2 * whole, 2 * bytes);
    memcpy(blocks, counters + WORDS * whole, WORDS * bytes);
    keyed_blocks(few_keys, blocks, blocks, LANES);
    memcpy(output + WORDS * whole, blocks, WORDS * bytes);
  }
  return KARAT_OK;
}
