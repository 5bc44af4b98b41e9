// The five fills: which blocks make up each batch, and where its values go.
#include "accelerated/neon/kernels.h"
#include "accelerated/neon/random/batch.h"
#include "accelerated/neon/vector.h"
#include "reference/random/constants.h"

// RAND-2: moves on by count * spacing blocks, which may be more than 2^64.
static karat_neon_stream skipped(karat_neon_stream stream, uint64_t count, uint32_t spacing) {
  const __uint128_t counter =
      ((__uint128_t)stream.high << 64 | stream.low) + (__uint128_t)count * spacing;
  return (karat_neon_stream){stream.key, (uint64_t)counter, (uint64_t)(counter >> 64)};
}

// In f64 for that type, and in f32 for the others.
static void make_reals(const karat_call *call, const karat_neon_batch *batch, void *values) {
  const karat_dtype dtype = call->params.random.dtype;
  const karat_neon_distributions *make =
      dtype == KARAT_F64 ? &karat_neon_distributions_f64 : &karat_neon_distributions_f32;
  if (call->op == KARAT_RANDOM_NORMAL) {
    make->normal(batch, values);
  } else if (call->op == KARAT_RANDOM_TRUNCATED_NORMAL) {
    make->truncated_normal(batch, values);
  } else {  // RAND-6 keeps 10 bits of a word for f16 and 7 for bf16, where f32 has 23.
    make->uniform(batch, dtype == KARAT_F16 ? 23 - 10 : dtype == KARAT_BF16 ? 23 - 7 : 0, values);
  }
}

SPECIALISED void make_halves(karat_dtype dtype, const karat_call *call,
                             const karat_neon_batch *batch, uint16_t *values) {
  float wide[BATCH * WORDS];
  make_reals(call, batch, wide);
  for (int i = 0, count = batch->count * WORDS; i < count; i += 8) {
    vst1q_u16(values + i, vcombine_u16(narrow(dtype, vld1q_f32(wide + i)),
                                       narrow(dtype, vld1q_f32(wide + i + 4))));
  }
}

static void make_values(const karat_call *call, const karat_neon_batch *batch, void *values) {
  const karat_random_params *params = &call->params.random;
  if (call->op == KARAT_RANDOM_BITS) {
    karat_neon_philox(batch,
                      values);  // RAND-4: little-endian pairs of words are the 64-bit values.
  } else if (call->op == KARAT_RANDOM_INT) {
    karat_neon_integers(batch, params, values);
  } else if (params->dtype == KARAT_F16) {
    make_halves(KARAT_F16, call, batch, values);
  } else if (params->dtype == KARAT_BF16) {
    make_halves(KARAT_BF16, call, batch, values);
  } else {
    make_reals(call, batch, values);
  }
}

static void fill(const karat_call *call, karat_neon_stream stream) {
  const int64_t size = (int64_t)karat_dtype_size(call->outputs[0].dtype);
  const int group = size == 8 ? 2 : 4;  // RAND-3.
  // RAND-10 reserves words for each value.
  const uint32_t spacing =
      call->op == KARAT_RANDOM_TRUNCATED_NORMAL ? KARAT_RESERVED_PER_VALUE * group / WORDS : 1;
  karat_neon_batch batch = {.stream = stream};
  for (uint32_t i = 0; i < BATCH; i++) batch.offsets[i] = i * spacing;

  char *output = call->outputs[0].data;
  int64_t left = karat_element_count(&call->outputs[0]);
  while (left / group >= STEP) {
    batch.count = (int)smaller(left / group, BATCH) / STEP * STEP;
    make_values(call, &batch, output);
    batch.stream = skipped(batch.stream, batch.count, spacing);
    output += size * group * batch.count;
    left -= (int64_t)group * batch.count;
  }
  if (left == 0) return;

  // The surplus values of the last step are dropped.
  union {
    uint16_t halves[STEP * WORDS];
    uint32_t words[STEP * WORDS];
    uint64_t pairs[STEP * 2];
    float singles[STEP * WORDS];
    double doubles[STEP * 2];
  } last;
  batch.count = STEP;
  make_values(call, &batch, &last);
  memcpy(output, &last, left * size);
}

karat_status karat_neon_fill(karat_call *call) {
  const uint64_t *key = call->inputs[0].data, *counter = call->inputs[1].data;
  const karat_neon_stream stream = {key[0], counter[0], counter[1]};
  const int64_t count = karat_element_count(&call->outputs[0]);
  const bool scalar_part = call->op == KARAT_RANDOM_INT && call->params.random.dtype == KARAT_I64;
  call->path = count == 0 ? "empty" : scalar_part ? "scalar remainders" : "vectors";
  fill(call, stream);

  uint64_t *next = call->outputs[1].data;
  if (next) {  // RAND-11.
    const karat_neon_stream end = skipped(stream, count, KARAT_RESERVED_PER_VALUE);
    next[0] = end.low;
    next[1] = end.high;
  }
  return KARAT_OK;
}
