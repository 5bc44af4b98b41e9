// Mistakes in optimised random fills.
#include <math.h>

#include "conformance/planted/blind/blind.h"

static int64_t fill_count(const karat_call *call) { return karat_element_count(&call->outputs[0]); }

static int64_t group_size(const karat_call *call) {
  return karat_dtype_size(call->outputs[0].dtype) == 8 ? 2 : 4;
}

static int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

static void advance(uint64_t counter[2], uint64_t blocks) {
  counter[0] += blocks;
  counter[1] += counter[0] < blocks;
}

// Fills a span of the output, starting so many blocks after the call's counter.
static karat_status refill(const karat_call *call, karat_share span, int64_t blocks) {
  uint64_t counter[2];
  memcpy(counter, call->inputs[1].data, sizeof counter);
  advance(counter, (uint64_t)blocks);
  karat_call part = *call;
  karat_tensor *output = &part.outputs[0];
  part.inputs[1].data = counter;
  part.params.random.shape = output->shape = KARAT_LIST(span.end - span.first);
  output->data = (char *)output->data + (size_t)span.first * karat_dtype_size(output->dtype);
  part.outputs[1].data = NULL;
  return karat_reference_run(&part);
}

// A thread finds its first block by dividing its first element by four, although a block gives only
// two 64-bit values.
BLIND_RUN(thread_seek_assumes_groups_of_four) {
  const int64_t count = fill_count(call), threads = karat_thread_count(call);
  karat_status status = karat_reference_run(call);
  if (group_size(call) == 4 || count < 32768) return status;
  for (int64_t thread = 1; thread < threads && status == KARAT_OK; thread++) {
    const karat_share fours = karat_share_of(thread, threads, (count + 3) / 4);
    const karat_share span = {4 * fours.first, smaller(4 * fours.end, count)};
    if (span.first < span.end) status = refill(call, span, fours.first);
  }
  return status;
}

// The vector path narrows its candidates before it tests them, so it rejects any that round to 2.
BLIND_RUN(truncated_half_tested_after_rounding) {
  karat_tensor *output = &call->outputs[0];
  const int64_t body = fill_count(call) / 64 * 64;
  karat_status status = karat_reference_run(call);
  if (karat_dtype_size(output->dtype) != 2) return status;
  for (int64_t i = 0; i < body && status == KARAT_OK; i++) {
    if (fabsf(karat_load(output, i)) < 2) continue;
    uint16_t candidates[64] = {0};
    karat_call draw = *call;
    draw.op = KARAT_RANDOM_NORMAL;
    draw.outputs[0].data = candidates;
    status = refill(&draw, (karat_share){0, 64}, i / 4 * 256);
    for (int64_t next = 0, kept = 0; next < 64 && kept < 4; next++) {
      const float value = karat_load(&draw.outputs[0], next);
      if (fabsf(value) < 2) karat_store(output, i / 4 * 4 + kept++, value);
    }
  }
  return status;
}

// A range that fits in 32 bits avoids the 64-bit division by folding the two words in 32-bit lanes.
// The product in the fold can overflow once the range is above 65,536.
BLIND_RUN(folded_modulo_overflows_32_bits) {
  const karat_random_params *params = &call->params.random;
  const uint64_t wide_range = (uint64_t)params->maxval - (uint64_t)params->minval;
  const int64_t body = fill_count(call) / 16 * 16;
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || params->dtype != KARAT_I64 || body == 0) return status;
  if (wide_range == 0 || wide_range > UINT32_MAX) return status;
  karat_call bits = *call;
  bits.op = KARAT_RANDOM_BITS;
  if (refill(&bits, (karat_share){0, body}, 0) != KARAT_OK) return KARAT_FAILED;
  const uint32_t range = (uint32_t)wide_range, weight = (uint32_t)((UINT64_C(1) << 32) % range);
  uint64_t *values = call->outputs[0].data;
  for (int64_t i = 0; i < body; i++) {
    const uint32_t high = (uint32_t)(values[i] >> 32) % range, low = (uint32_t)values[i] % range;
    values[i] = (uint64_t)params->minval + (high * weight + low) % range;
  }
  return KARAT_OK;
}

// In each turn of the grid-stride loop a thread moves its output on by the whole grid, but its
// counter by only one block.
BLIND_RUN(grid_stride_advances_one_block) {
  const int64_t count = fill_count(call), per_turn = group_size(call) * 1024 * 256;
  karat_status status = karat_reference_run(call);
  for (int64_t turn = 1; turn * per_turn < count && status == KARAT_OK; turn++) {
    const karat_share span = {turn * per_turn, smaller((turn + 1) * per_turn, count)};
    status = refill(call, span, turn);
  }
  return status;
}

// The vector logarithm reduces its argument to [1, 2). Its two terms cancel for a uniform just
// below 1, so the small normals lose most of their digits.
BLIND_RUN(vector_log_cancels_near_one) {
  const int64_t body = fill_count(call) / 64 * 64;
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || call->outputs[0].dtype != KARAT_F32 || body == 0) return status;
  karat_call uniform = *call;
  uniform.op = KARAT_RANDOM_UNIFORM;
  if (refill(&uniform, (karat_share){0, body}, 0) != KARAT_OK) return KARAT_FAILED;
  float *values = call->outputs[0].data;
  for (int64_t i = 0; i < body; i += 2) {
    int exponent;
    const double mantissa = 2 * frexpf(fmaxf(values[i], 1e-7f), &exponent);
    const float logarithm = (float)log(mantissa) + (float)(exponent - 1) * 0x1.62e43p-1f;
    const float radius = sqrtf(-2 * logarithm);
    const double angle = 0x1.921fb54442d18p+2 * values[i + 1];
    values[i] = (float)sin(angle) * radius;
    values[i + 1] = (float)cos(angle) * radius;
  }
  return KARAT_OK;
}

// The thread with the last share writes the next counter, from a copy that it has already moved on
// to the start of that share.
BLIND_RUN(next_counter_from_last_thread) {
  const int64_t count = fill_count(call), threads = karat_thread_count(call);
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || count < 65536 || !call->outputs[1].data) return status;
  const int64_t groups = (count + group_size(call) - 1) / group_size(call);
  advance(call->outputs[1].data, (uint64_t)karat_share_of(threads - 1, threads, groups).first);
  return KARAT_OK;
}

// The pipelined loop loads the next eight rows while it works on these eight, in its last turn too.
BLIND_RUN(pipelined_philox_loads_past_end) {
  const int64_t rows = call->inputs[0].shape.at[0], body = rows / 8 * 8;
  if (rows >= 128) {
    karat_touch((const uint32_t *)call->inputs[0].data + 2 * body, sizeof(uint32_t[8][2]));
    karat_touch((const uint32_t *)call->inputs[1].data + 4 * body, sizeof(uint32_t[8][4]));
  }
  return karat_reference_run(call);
}

// A 16-bit fill is made in f32, a buffer at a time. The counter moves on by one block for each 16
// bytes of output, which is half of what the buffer used.
BLIND_RUN(half_staging_advances_by_output_bytes) {
  const int64_t count = fill_count(call), buffer = 8192;
  karat_status status = karat_reference_run(call);
  if (karat_dtype_size(call->outputs[0].dtype) != 2) return status;
  for (int64_t first = buffer; first < count && status == KARAT_OK; first += buffer) {
    status = refill(call, (karat_share){first, smaller(first + buffer, count)}, first * 2 / 16);
  }
  return status;
}
