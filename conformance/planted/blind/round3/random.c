// Faults of optimised random fills.
#include "conformance/planted/blind/blind.h"

// The standard library.
#include <math.h>

static int64_t group_size(const karat_call *call) {
  return karat_dtype_size(call->outputs[0].dtype) == 8 ? 2 : 4;
}

// The call's counter, so many blocks further on.
static void seek(const karat_call *call, uint64_t blocks, uint64_t counter[2]) {
  const uint64_t *first = call->inputs[1].data;
  counter[0] = first[0] + blocks;
  counter[1] = first[1] + (counter[0] < blocks ? 1 : 0);
}

// A fill with the call's key and limits, which does not give the next counter.
static karat_call fill_of(karat_op op, const karat_call *call, karat_dtype dtype, void *data,
                          int64_t count) {
  karat_call fill = *call;
  fill.op = op;
  fill.params.random.dtype = fill.outputs[0].dtype = dtype;
  fill.params.random.shape = fill.outputs[0].shape = KARAT_LIST(count);
  fill.outputs[0].data = data;
  fill.outputs[1].data = NULL;
  return fill;
}

// Fills a part of the output again, from another counter.
static karat_status refill(karat_call *call, int64_t first, int64_t count, uint64_t counter[2]) {
  const karat_dtype dtype = call->outputs[0].dtype;
  char *data = (char *)call->outputs[0].data + (size_t)first * karat_dtype_size(dtype);
  karat_call part = fill_of(call->op, call, dtype, data, count);
  part.inputs[1].data = counter;
  return karat_reference_run(&part);
}

// Outputs of 4 MiB or more are written with streaming stores. Each row is one whole vector, so the
// kernel has no peeling loop, and takes the rows to be aligned.
BLIND_RUN(streamed_blocks_assume_aligned_rows) {
  if (karat_byte_count(&call->outputs[0]) >= (size_t)4 << 20)
    karat_require_aligned(call->outputs[0].data, 16);
  return karat_reference_run(call);
}

// The vector path for doubles masks each pair of words as one 64-bit lane, as it does for random
// bits. That makes the first word the low part. Short fills and tails are scalar, and right.
BLIND_RUN(double_lanes_take_first_word_low) {
  const karat_status status = karat_reference_run(call);
  const int64_t count = karat_element_count(&call->outputs[0]) / 128 * 128;
  if (status != KARAT_OK || call->outputs[0].dtype != KARAT_F64 || count == 0) return status;
  double *output = call->outputs[0].data;
  karat_call bits = fill_of(KARAT_RANDOM_BITS, call, KARAT_U64, output, count);
  if (karat_reference_run(&bits) != KARAT_OK) return KARAT_FAILED;
  for (int64_t i = 0; i < count; i++) {
    uint64_t lane;
    memcpy(&lane, &output[i], sizeof lane);
    output[i] = (double)(lane & ((UINT64_C(1) << 52) - 1)) * 0x1p-52;
  }
  return KARAT_OK;
}

// A tile of 256 groups stores the candidates of each group's first block, and queues the groups
// that must draw again. About 44 do, and the queue holds 64. The rest keep their rejected values.
BLIND_RUN(retry_queue_drops_late_groups) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || group_size(call) != 4) return status;
  const int64_t groups = karat_element_count(&call->outputs[0]) / 1024 * 256;
  float z[4] = {0};
  uint64_t counter[2];
  karat_call draw = fill_of(KARAT_RANDOM_NORMAL, call, KARAT_F32, z, 4);
  draw.inputs[1].data = counter;
  for (int64_t group = 0, queued = 0; group < groups; group++) {
    if (group % 256 == 0) queued = 0;
    seek(call, (uint64_t)group * 256, counter);
    if (karat_reference_run(&draw) != KARAT_OK) return KARAT_FAILED;
    if (fabsf(z[0]) < 2 && fabsf(z[1]) < 2 && fabsf(z[2]) < 2 && fabsf(z[3]) < 2) continue;
    if (++queued <= 64) continue;
    for (int j = 0; j < 4; j++) karat_store(&call->outputs[0], group * 4 + j, z[j]);
  }
  return KARAT_OK;
}

// The vector path divides by a multiplication and a shift. Some ranges need a multiplier of 33
// bits; with 32, the quotient of a few large words is one too high, which gives minval - 1.
BLIND_RUN(magic_divisor_lacks_its_33rd_bit) {
  const karat_status status = karat_reference_run(call);
  const int64_t count = karat_element_count(&call->outputs[0]);
  if (status != KARAT_OK || call->outputs[0].dtype != KARAT_I32 || count < 256) return status;
  const uint32_t range = (uint32_t)(call->params.random.maxval - call->params.random.minval);
  if ((range & (range - 1)) == 0) return status;
  int shift = 32;
  for (uint32_t rest = range; rest > 1; rest >>= 1) shift++;
  const uint64_t magic = (UINT64_C(1) << shift) / range + 1;
  uint32_t *output = call->outputs[0].data;
  karat_call bits = fill_of(KARAT_RANDOM_BITS, call, KARAT_U32, output, count);
  if (karat_reference_run(&bits) != KARAT_OK) return KARAT_FAILED;
  for (int64_t i = 0; i < count; i++) {
    const uint32_t quotient = (uint32_t)((output[i] * magic) >> shift);
    output[i] += (uint32_t)call->params.random.minval - quotient * range;
  }
  return KARAT_OK;
}

// Large fills use a persistent generator, which is seeded again only if the key or the counter
// differs from the last call's. A fill that is replayed, as for a checkpoint, continues the stream.
BLIND_RUN(replayed_seed_continues_the_stream) {
  static uint64_t seed[3], drawn;
  const karat_status status = karat_reference_run(call);
  const int64_t count = karat_element_count(&call->outputs[0]);
  if (status != KARAT_OK || count < 32768) return status;
  const uint64_t *key = call->inputs[0].data, *first = call->inputs[1].data;
  const uint64_t wanted[3] = {key[0], first[0], first[1]};
  if (memcmp(seed, wanted, sizeof seed) != 0) drawn = 0;
  memcpy(seed, wanted, sizeof seed);
  const uint64_t skipped = drawn;
  drawn += (uint64_t)((count - 1) / group_size(call) + 1);
  if (skipped == 0) return status;
  uint64_t counter[2];
  seek(call, skipped, counter);
  return refill(call, 0, count, counter);
}

// The path for 16-bit normals packs the sine and cosine first, and scales both by the narrowed
// radius with one packed multiplication. So each value is rounded three times.
BLIND_RUN(packed_normal_scaled_after_narrowing) {
  const karat_status status = karat_reference_run(call);
  karat_tensor *output = &call->outputs[0];
  const karat_dtype type = output->dtype;
  if (status != KARAT_OK || karat_dtype_size(type) != 2) return status;
  float uniform[512] = {0};
  uint64_t counter[2];
  karat_call draw = fill_of(KARAT_RANDOM_UNIFORM, call, KARAT_F32, uniform, 512);
  draw.inputs[1].data = counter;
  for (int64_t first = 0; first + 512 <= karat_element_count(output); first += 512) {
    seek(call, (uint64_t)first / 4, counter);
    if (karat_reference_run(&draw) != KARAT_OK) return KARAT_FAILED;
    for (int i = 0; i < 512; i += 2) {
      const float radius = karat_round(type, sqrtf(-2 * logf(fmaxf(uniform[i], 1e-7f))));
      const float angle = (float)(6.283185307179586 * uniform[i + 1]);
      karat_store(output, first + i, karat_round(type, sinf(angle)) * radius);
      karat_store(output, first + i + 1, karat_round(type, cosf(angle)) * radius);
    }
  }
  return KARAT_OK;
}

// Each thread of a long fill hoists the half of the first round that depends only on the counter's
// upper words. It does not compute that again when the lowest word carries into them.
BLIND_RUN(hoisted_first_round_outlives_carry) {
  karat_status status = karat_reference_run(call);
  const int64_t count = karat_element_count(&call->outputs[0]), size = group_size(call);
  if (count < 4096) return status;
  const int64_t threads = karat_thread_count(call);
  for (int64_t thread = 0; thread < threads && status == KARAT_OK; thread++) {
    const karat_share share = karat_share_of(thread, threads, (count - 1) / size + 1);
    uint64_t counter[2];
    seek(call, (uint64_t)share.first, counter);
    const int64_t carry = share.first + (INT64_C(1) << 32) - (int64_t)(counter[0] & UINT32_MAX);
    if (carry >= share.end) continue;
    counter[0] &= ~(uint64_t)UINT32_MAX;
    const int64_t end = share.end * size < count ? share.end * size : count;
    status = refill(call, carry * size, end - carry * size, counter);
  }
  return status;
}

// A long fill has no scalar tail: its last turn of 16 groups is moved back to end with the output.
// The counter moves by whole groups, so the values shift if the length is not whole groups.
BLIND_RUN(overlapped_last_turn_shifts_values) {
  const karat_status status = karat_reference_run(call);
  const int64_t count = karat_element_count(&call->outputs[0]), size = group_size(call);
  if (status != KARAT_OK || count < 1024 || count % size == 0) return status;
  const int64_t first = count - 16 * size;
  uint64_t counter[2];
  seek(call, (uint64_t)(first / size), counter);
  return refill(call, first, 16 * size, counter);
}
