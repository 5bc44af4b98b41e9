// philox_block. Each row has a key of its own, so blocks stay as they lie in memory: one in each
// quad.
#include "accelerated/x86/kernels.h"
#include "reference/random/constants.h"

typedef uint32_t key_words __attribute__((vector_size(VECTOR / 2)));

static inline longs in_each_quad(uint32_t low, uint32_t high) {
  longs lanes;
  UNROLLED for (int i = 0; i < 2 * QUADS; i++) lanes[i] = i % 2 ? high : low;
  return lanes;
}

// RAND-1, for QUADS rows times `count`.
SPECIALISED void encrypt_rows(const uint32_t *keys, const uint32_t *counters, uint32_t *output,
                              int64_t count) {
  const words multipliers =
      (words)in_each_quad(KARAT_PHILOX_MULTIPLIER_0, KARAT_PHILOX_MULTIPLIER_1);
  const words steps = (words)in_each_quad(KARAT_PHILOX_KEY_STEP_0, KARAT_PHILOX_KEY_STEP_1);
  words key[4], block[4];
  UNROLLED for (int64_t i = 0; i < count; i++) {
    key_words packed;
    memcpy(&packed, keys + i * 2 * QUADS, sizeof packed);
    key[i] = (words)WIDE(cvtepu32_epi64)((half_native)packed);
    block[i] = (words)load(counters + i * LANES);
  }
  for (int round = 0; round < KARAT_PHILOX_ROUNDS; round++) {
    UNROLLED for (int64_t i = 0; i < count; i++) {
      const longs products = multiply_even(block[i], multipliers);
      block[i] =
          (words)PICK(products, products, 3, 2, 1, 0) ^ ((words)((longs)block[i] >> 32) ^ key[i]);
      key[i] += steps;
    }
  }
  UNROLLED for (int64_t i = 0; i < count; i++) store(output + i * LANES, (floats)block[i]);
}

static void encrypt_run(const void *job, int64_t row, int64_t end, int thread) {
  (void)thread;
  const karat_call *call = job;
  const uint32_t *keys = call->inputs[0].data, *counters = call->inputs[1].data;
  uint32_t *output = call->outputs[0].data;
  for (; row + LANES <= end; row += LANES)
    encrypt_rows(keys + 2 * row, counters + 4 * row, output + 4 * row, 4);
  for (; row < end; row += QUADS) {
    const size_t rows = (size_t)smaller(QUADS, end - row);
    uint32_t few_keys[2 * QUADS] = {0}, few_blocks[LANES] = {0};
    memcpy(few_keys, keys + 2 * row, 8 * rows);
    memcpy(few_blocks, counters + 4 * row, 16 * rows);
    encrypt_rows(few_keys, few_blocks, few_blocks, 1);
    memcpy(output + 4 * row, few_blocks, 16 * rows);
  }
}

karat_status ISA(karat_x86_philox_block)(karat_call *call) {
  const int64_t rows = call->outputs[0].shape.at[0];
  call->path = "a block a quad";
  karat_cpu_share(call, rows, 64.0 * (double)rows, encrypt_run, call);
  return KARAT_OK;
}
