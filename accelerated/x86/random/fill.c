// The five fills. Bits and f32 uniforms go straight to the output. The rest are made a chunk at a
// time, in passes.
#include "accelerated/x86/elements.h"
#include "accelerated/x86/kernels.h"
#include "accelerated/x86/random/distributions.h"

// Whole batches of blocks, or of their f32 uniforms.
SPECIALISED void write_batches(const fill *job, int64_t first, int64_t batches, bool uniform,
                               char *to) {
  for (counter base = job->start + (counter)first; batches > 0;) {
    // A batch in which the first word wraps goes by itself.
    const int64_t clear = smaller(batches, ((INT64_C(1) << 32) - (uint32_t)base) / LANES);
    words offsets = lane_order();
    for (int64_t i = 0; i < clear; i++, offsets += LANES, to += 4 * VECTOR) {
      batch blocks = encrypt(&job->rounds, counters_at(base, offsets, false));
      UNROLLED for (int j = 0; uniform && j < 4; j++) blocks.word[j] =
          (words)uniform_f32(blocks.word[j], 23);
      put_blocks(blocks, to);
    }
    if (clear == 0) {
      put_blocks(encrypt(&job->rounds, counters_at(base, offsets, true)), to);
      for (int j = 0; j < 4; j++, to += VECTOR) {
        if (uniform) store(to, uniform_f32((words)load(to), 23));
      }
    }
    base += (counter)(clear ? clear : 1) * LANES;
    batches -= clear ? clear : 1;
  }
}

static void write_blocks(const fill *job, int64_t first, int64_t batches, char *to) {
  write_batches(job, first, batches, false, to);
}

// RAND-5. The quotient from a rounded-down reciprocal is at most 1 too small.
static void reduce_words(const karat_random_params *params, floats *vectors, int64_t count) {
  const uint32_t range = (uint32_t)(params->maxval - params->minval);
  const words reciprocal = splat_word(UINT32_MAX / range);
  for (int64_t i = 0; i < count; i++) {
    const words bits = (words)vectors[i];
    const longs even = multiply_even(bits, reciprocal),
                odd = multiply_even((words)((longs)bits >> 32), reciprocal);
    const words rest = bits - (words)(even >> 32 | (odd & ~(uint64_t)UINT32_MAX)) * range;
    vectors[i] = (floats)(least(rest, rest - range) + (uint32_t)params->minval);
  }
}

static void reduce_longs(const karat_random_params *params, floats *vectors, int64_t count) {
  const uint64_t range = (uint64_t)params->maxval - (uint64_t)params->minval,
                 reciprocal = UINT64_MAX / range;
  for (char *at = (char *)vectors; at < (char *)(vectors + count); at += sizeof range) {
    uint64_t value;
    memcpy(&value, at, sizeof value);
    value -= (uint64_t)((counter)value * reciprocal >> 64) * range;
    value = (value < range ? value : value - range) + (uint64_t)params->minval;
    memcpy(at, &value, sizeof value);
  }
}

static void make_chunk(const fill *job, int64_t first, int64_t groups, chunk *values) {
  const karat_op op = job->call->op;
  if (op == KARAT_RANDOM_TRUNCATED_NORMAL) {
    ISA(karat_x86_truncated_normals)(job, first, groups, values);
    return;
  }
  const int64_t batches = (groups + LANES - 1) / LANES, count = 4 * batches;
  floats *vectors = values->vectors;
  write_blocks(job, first, batches, (char *)vectors);
  if (op == KARAT_RANDOM_NORMAL) make_normals(job->dtype, vectors, count);
  if (op == KARAT_RANDOM_INT)
    (job->dtype == KARAT_I32 ? reduce_words : reduce_longs)(&job->call->params.random, vectors,
                                                            count);
  const int bits = job->dtype == KARAT_F16 ? 10 : job->dtype == KARAT_BF16 ? 7 : 23;
  for (int64_t i = 0; op == KARAT_RANDOM_UNIFORM && i < count; i++) {
    vectors[i] = job->dtype == KARAT_F64 ? (floats)uniform_f64(vectors[i])
                                         : uniform_f32((words)vectors[i], bits);
  }
}

static bool goes_straight(const karat_call *call) {
  return call->op == KARAT_RANDOM_BITS ||
         (call->op == KARAT_RANDOM_UNIFORM && call->params.random.dtype == KARAT_F32);
}

static int64_t bytes_of_group(karat_dtype dtype) {
  return karat_dtype_size(dtype) == 2 ? GROUP / 2 : GROUP;
}

static void fill_groups(const void *shared, int64_t first, int64_t end, int thread) {
  (void)thread;
  const fill *job = shared;
  const karat_tensor *tensor = &job->call->outputs[0];
  const int64_t pitch = bytes_of_group(job->dtype),
                limit = smaller((int64_t)karat_byte_count(tensor), end * pitch);
  char *output = tensor->data;
  if (goes_straight(job->call)) {
    const int64_t batches = (limit / GROUP - first) / LANES;
    if (job->dtype == KARAT_F32) {
      write_batches(job, first, batches, true, output + first * GROUP);
    } else {
      write_blocks(job, first, batches, output + first * GROUP);
    }
    first += batches * LANES;
  }
  for (; first < end; first += CHUNK) {
    chunk values;
    const int64_t groups = smaller(CHUNK, end - first);
    make_chunk(job, first, groups, &values);
    for (int64_t i = 0; pitch < GROUP && i * QUADS < groups; i++)
      store_as(job->dtype, (char *)&values + i * VECTOR / 2, values.vectors[i]);
    memcpy(output + first * pitch, &values, (size_t)smaller(groups * pitch, limit - first * pitch));
  }
}

karat_status ISA(karat_x86_fill)(karat_call *call) {
  fill job = {schedule_of(*(const uint64_t *)call->inputs[0].data), 0, call,
              call->params.random.dtype};
  memcpy(&job.start, call->inputs[1].data, sizeof job.start);
  const int64_t pitch = bytes_of_group(job.dtype);
  const int64_t groups = ((int64_t)karat_byte_count(&call->outputs[0]) + pitch - 1) / pitch;
  call->path = goes_straight(call) ? "straight" : "in chunks";
  karat_cpu_share(call, groups, 100.0 * (double)groups, fill_groups, &job);

  // RAND-11.
  const counter next =
      job.start + (counter)karat_element_count(&call->outputs[0]) * KARAT_RESERVED_PER_VALUE;
  if (call->outputs[1].data) memcpy(call->outputs[1].data, &next, sizeof next);
  return KARAT_OK;
}
