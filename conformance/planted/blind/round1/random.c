// Faults of optimised random fills.
#include "conformance/planted/blind/blind.h"

// The C library.
#include <math.h>
#include <stdlib.h>

static int64_t count_of(const karat_call *call) { return karat_element_count(&call->outputs[0]); }

static int64_t group_size(const karat_call *call) {
  return karat_dtype_size(call->outputs[0].dtype) == 8 ? 2 : 4;
}

static char *output_at(const karat_call *call, int64_t index) {
  return (char *)call->outputs[0].data + (size_t)index * karat_dtype_size(call->outputs[0].dtype);
}

// A flat fill with the same key, for fill_from().
static karat_call flat_fill(karat_op op, const karat_call *call, karat_dtype type) {
  karat_call part = *call;
  part.op = op;
  part.params.random.dtype = part.outputs[0].dtype = type;
  part.params.random.shape.length = part.outputs[0].shape.length = 1;
  part.outputs[1].data = NULL;
  return part;
}

// Writes `count` values of a flat fill, starting so many blocks after its counter.
static karat_status fill_from(karat_call *part, uint64_t blocks, void *to, int64_t count) {
  uint64_t *first = part->inputs[1].data;
  uint64_t counter[2] = {first[0] + blocks, first[1] + (first[0] + blocks < blocks)};
  part->inputs[1].data = counter;
  part->params.random.shape.at[0] = part->outputs[0].shape.at[0] = count;
  part->outputs[0].data = to;
  const karat_status status = karat_reference_run(part);
  part->inputs[1].data = first;
  return status;
}

// The batched path keeps the round keys from row to row, and looks only at a key's first word to
// see whether it has changed.
BLIND_RUN(round_keys_kept_on_first_word) {
  const int64_t rows = call->inputs[0].shape.at[0];
  if (rows < 64) return karat_reference_run(call);
  uint32_t *keys = malloc(karat_byte_count(&call->inputs[0]));
  if (!keys) return KARAT_FAILED;
  memcpy(keys, call->inputs[0].data, karat_byte_count(&call->inputs[0]));
  for (int64_t i = 1; i < rows; i++) {
    if (keys[2 * i] == keys[2 * i - 2]) keys[2 * i + 1] = keys[2 * i - 1];
  }
  karat_call changed = *call;
  changed.inputs[0].data = keys;
  const karat_status status = karat_reference_run(&changed);
  free(keys);
  return status;
}

// The main loop makes 64 blocks a turn. It carries between turns, but adds the lane's number to the
// counter's lowest word alone.
BLIND_RUN(unrolled_lanes_do_not_carry) {
  karat_status status = karat_reference_run(call);
  const int64_t group = group_size(call), turns = count_of(call) / (64 * group);
  if (status != KARAT_OK || count_of(call) < 4096) return status;
  const uint64_t *first = call->inputs[1].data;
  const uint64_t wrap = (UINT64_C(1) << 32) - (uint32_t)first[0];
  if (wrap % 64 == 0 || wrap / 64 >= (uint64_t)turns) return status;
  const uint64_t base = first[0] + wrap / 64 * 64;
  uint64_t counter[2] = {base >> 32 << 32, first[1] + (base < first[0])};
  karat_call part = flat_fill(call->op, call, call->outputs[0].dtype);
  part.inputs[1].data = counter;
  return fill_from(&part, 0, output_at(call, (int64_t)wrap * group),
                   (int64_t)(64 - wrap % 64) * group);
}

// Threads share out elements, at least 32,768 each. One whose share starts inside a group begins
// with that group's first value.
BLIND_RUN(thread_share_starts_inside_group) {
  karat_status status = karat_reference_run(call);
  const int64_t count = count_of(call), most = count / 32768;
  const int64_t threads = karat_thread_count(call) < most ? karat_thread_count(call) : most;
  karat_call part = flat_fill(call->op, call, call->outputs[0].dtype);
  for (int64_t thread = 1; thread < threads && status == KARAT_OK; thread++) {
    const karat_share share = karat_share_of(thread, threads, count);
    if (share.first % group_size(call) == 0) continue;
    status = fill_from(&part, (uint64_t)(share.first / group_size(call)),
                       output_at(call, share.first), share.end - share.first);
  }
  return status;
}

// The vector path takes the quotient from a reciprocal in double and never corrects it. For some
// ranges an exact multiple comes out one short, and the value is maxval.
BLIND_RUN(reciprocal_modulo_reaches_maxval) {
  karat_status status = karat_reference_run(call);
  const int64_t count = count_of(call) / 8 * 8, low = call->params.random.minval;
  if (status != KARAT_OK || call->outputs[0].dtype != KARAT_I32 || count < 1024) return status;
  uint32_t *words = call->outputs[0].data;
  karat_call bits = flat_fill(KARAT_RANDOM_BITS, call, KARAT_U32);
  status = fill_from(&bits, 0, words, count);
  const uint32_t range = (uint32_t)(call->params.random.maxval - low);
  const double reciprocal = 1.0 / range;
  for (int64_t i = 0; i < count; i++) {
    words[i] = (uint32_t)low + words[i] - (uint32_t)(words[i] * reciprocal) * range;
  }
  return status;
}

// The vector path keeps the logarithm finite with FLT_MIN instead of 1e-7, so a uniform of zero
// gives a radius of 13.2 instead of 5.7.
BLIND_RUN(vector_normal_clamps_to_flt_min) {
  karat_status status = karat_reference_run(call);
  const int64_t count = count_of(call) / 64 * 64;
  if (call->outputs[0].dtype == KARAT_F64 || count < 1024) return status;
  karat_call uniforms = flat_fill(KARAT_RANDOM_UNIFORM, call, KARAT_F32);
  const float radius = sqrtf(-2 * logf(FLT_MIN));
  for (int64_t first = 0; first < count && status == KARAT_OK; first += 64) {
    float u[64] = {0};
    status = fill_from(&uniforms, (uint64_t)first / 4, u, 64);
    for (int i = 0; i < 64; i += 2) {
      if (u[i] != 0) continue;
      const float angle = 0x1.921fb6p+2f * u[i + 1];
      karat_store(&call->outputs[0], first + i, sinf(angle) * radius);
      karat_store(&call->outputs[0], first + i + 1, cosf(angle) * radius);
    }
  }
  return status;
}

// The branch-free path draws two blocks for each group and compacts them. Where fewer than four of
// the eight candidates are kept, the remaining lanes stay zero.
BLIND_RUN(truncated_normal_stops_at_two_blocks) {
  karat_status status = karat_reference_run(call);
  if (call->outputs[0].dtype == KARAT_F64 || count_of(call) < 4096) return status;
  karat_call normals = flat_fill(KARAT_RANDOM_NORMAL, call, KARAT_F32);
  for (int64_t group = 0; group < count_of(call) / 4 && status == KARAT_OK; group++) {
    float candidates[8] = {0};
    status = fill_from(&normals, (uint64_t)group * 256, candidates, 8);
    int kept = 0;
    for (int i = 0; i < 8; i++) kept += fabsf(candidates[i]) < 2;
    for (; kept < 4; kept++) karat_store(&call->outputs[0], 4 * group + kept, 0);
  }
  return status;
}

// Fills of 4 MiB or more write a scalar head up to a 32-byte boundary and stream the rest. The
// streamed part starts on a new block, and drops what the head left of its last one.
BLIND_RUN(streamed_fill_restarts_after_head) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || karat_byte_count(&call->outputs[0]) < (size_t)4 << 20) return status;
  const size_t head_bytes = (32 - (uintptr_t)call->outputs[0].data % 32) % 32;
  const int64_t head = (int64_t)(head_bytes / karat_dtype_size(call->outputs[0].dtype));
  if (head % group_size(call) == 0) return status;
  karat_call part = flat_fill(call->op, call, call->outputs[0].dtype);
  return fill_from(&part, (uint64_t)(head / group_size(call)) + 1, output_at(call, head),
                   count_of(call) - head);
}

// The counter's advance is computed in 32 bits, so it wraps from 2^24 elements on.
BLIND_RUN(counter_advance_wraps_at_32_bits) {
  const karat_status status = karat_reference_run(call);
  uint64_t *next = call->outputs[1].data;
  if (status != KARAT_OK || !next) return status;
  const uint64_t *first = call->inputs[1].data;
  const uint32_t advance = (uint32_t)count_of(call) * 256u;
  next[0] = first[0] + advance;
  next[1] = first[1] + (next[0] < advance);
  return status;
}
