#include "conformance/families/random/recipe.h"

#include <string.h>

// The inverse of an odd number modulo 2^32. Each Newton step doubles the bits that are right.
static uint32_t inverse_of(uint32_t odd) {
  uint32_t inverse = odd;
  for (int step = 0; step < 4; step++) inverse *= 2 - odd * inverse;
  return inverse;
}

// RAND-1 backwards, which makes any block, however rare, a case.
static karat_block counter_of(uint64_t key, karat_block block) {
  for (uint32_t round = KARAT_PHILOX_ROUNDS; round-- > 0;) {
    const uint32_t key0 = (uint32_t)key + round * KARAT_PHILOX_KEY_STEP_0;
    const uint32_t key1 = (uint32_t)(key >> 32) + round * KARAT_PHILOX_KEY_STEP_1;
    const uint32_t c0 = block.word[3] * inverse_of(KARAT_PHILOX_MULTIPLIER_0);
    const uint32_t c2 = block.word[1] * inverse_of(KARAT_PHILOX_MULTIPLIER_1);
    const uint32_t p_high = (uint32_t)((uint64_t)c0 * KARAT_PHILOX_MULTIPLIER_0 >> 32);
    const uint32_t q_high = (uint32_t)((uint64_t)c2 * KARAT_PHILOX_MULTIPLIER_1 >> 32);
    block = (karat_block){{c0, block.word[0] ^ q_high ^ key0, c2, block.word[2] ^ p_high ^ key1}};
  }
  return block;
}

karat_case karat_fill_case(karat_op op, karat_dtype dtype) {
  karat_case fill;
  karat_case_init(&fill, op);
  karat_case_input(&fill, 0, KARAT_U64, KARAT_LIST(1));
  karat_case_input(&fill, 1, KARAT_U64, KARAT_LIST(2));
  karat_random_params *params = &fill.call.params.random;
  params->dtype = dtype;
  if (op == KARAT_RANDOM_INT) {
    params->minval = -1000003;
    params->maxval = dtype == KARAT_I64 ? 6000000007 : 1000000007;
  }
  const bool normal = op == KARAT_RANDOM_NORMAL || op == KARAT_RANDOM_TRUNCATED_NORMAL;
  if (op == KARAT_RANDOM_INT) karat_case_tests(&fill, "RAND-4");
  karat_case_tests(&fill, normal ? "RAND-1 RAND-7 RAND-8 RAND-9 GEN-1" : "RAND-1");
  return fill;
}

karat_case karat_blocks_case(int64_t rows) {
  karat_case blocks;
  karat_case_init(&blocks, KARAT_PHILOX_BLOCK);
  karat_case_input(&blocks, 0, KARAT_U32, KARAT_LIST(rows, 2));
  karat_case_input(&blocks, 1, KARAT_U32, KARAT_LIST(rows, 4));
  return blocks;
}

void karat_for_each_fill(karat_sink *sink, void (*list)(karat_sink *sink, karat_case fill)) {
  for (karat_op op = KARAT_RANDOM_BITS; op <= KARAT_RANDOM_TRUNCATED_NORMAL; op++) {
    for (karat_dtype dtype = KARAT_F32; dtype <= KARAT_U64; dtype++) {
      const karat_case fill = karat_fill_case(op, dtype);
      karat_call planned = fill.call;
      if (karat_plan(&planned) == KARAT_OK) list(sink, fill);
    }
  }
}

void karat_set_fill_state(const karat_fill_state *how, karat_call *call) {
  uint64_t *key = call->inputs[0].data;
  if (how->has_key) *key = how->key;

  __extension__ unsigned __int128 counter, one = 1;
  memcpy(&counter, call->inputs[1].data, sizeof counter);
  if (how->has_block) {
    const karat_block words = counter_of(*key, how->block);
    memcpy(&counter, &words, sizeof counter);
    counter -= one * (uint64_t)how->group * karat_group_spacing(call);
  } else if (how->boundary > 0) {
    counter = how->boundary == 128 ? 0 : (counter >> how->boundary | 1) << how->boundary;
    counter += one * how->distance;
  }
  memcpy(call->inputs[1].data, &counter, sizeof counter);
}

static void fill_state(const karat_case *self, karat_call *call, karat_rng *rng) {
  (void)rng;
  karat_set_fill_state(self->recipe, call);
}

void karat_emit_fill(karat_sink *sink, karat_case fill, karat_list shape, karat_fill_state how,
                     const char *state) {
  const karat_random_params *params = &fill.call.params.random;
  fill.call.params.random.shape = shape;
  fill.fill = fill_state;
  fill.recipe = &how;
  if (fill.call.op == KARAT_RANDOM_INT) {
    karat_emit(sink, &fill, "%s/%s/from%s/%s", karat_dtype_names[params->dtype], KARAT_DIMS(shape),
               karat_join(KARAT_LIST(params->minval, params->maxval), "to").text, state);
  } else {
    karat_emit(sink, &fill, "%s/%s/%s", karat_dtype_names[params->dtype], KARAT_DIMS(shape), state);
  }
}

void karat_emit_fill_with_block(karat_sink *sink, karat_case fill, karat_block block,
                                int64_t group) {
  char state[64];
  g_snprintf(state, sizeof state, "block%" PRId64 "is%x_%x_%x_%x", group, block.word[0],
             block.word[1], block.word[2], block.word[3]);
  const int64_t size = karat_group_size(fill.call.params.random.dtype);
  karat_emit_fill(sink, fill, KARAT_LIST(group ? 4 * group * size : size),
                  (karat_fill_state){.has_block = true, .block = block, .group = group}, state);
}

void karat_emit_fill_near_carry(karat_sink *sink, karat_case fill, int64_t count, int64_t boundary,
                                int64_t distance) {
  char state[64];
  g_snprintf(state, sizeof state, "carry%" PRId64 "in%" PRId64, boundary, distance);
  karat_case_tests(&fill, "RAND-2");
  karat_emit_fill(sink, fill, KARAT_LIST(count),
                  (karat_fill_state){.boundary = (int)boundary, .distance = -distance}, state);
}

void karat_complete_random(karat_call *call) {
  if (call->op == KARAT_PHILOX_BLOCK) {
    call->inputs[0].dtype = KARAT_U32;
    karat_imply(&call->inputs[1], KARAT_U32, KARAT_LIST(call->inputs[0].shape.at[0], 4));
  } else {
    karat_imply(&call->inputs[0], KARAT_U64, KARAT_LIST(1));
    karat_imply(&call->inputs[1], KARAT_U64, KARAT_LIST(2));
  }
}
