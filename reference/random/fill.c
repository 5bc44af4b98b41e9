// The five fills: how a block becomes a group of values, and how groups make up the output.
#include <math.h>

#include "reference/element.h"
#include "reference/kernels.h"
#include "reference/numerics/elementary.h"
#include "reference/random/constants.h"
#include "reference/random/philox.h"

// RAND-3: the output, as its groups are appended. Surplus values are dropped.
typedef struct writer {
  karat_tensor *tensor;
  int64_t next, count;
} writer;

static void append_integer(writer *out, uint64_t value) {
  if (out->next == out->count) return;
  if (karat_dtype_size(out->tensor->dtype) == 8) {
    ((uint64_t *)out->tensor->data)[out->next++] = value;
  } else {
    ((uint32_t *)out->tensor->data)[out->next++] = (uint32_t)value;
  }
}

// Values for the narrower types were computed in f32, so this rounds at most once.
static void append_real(writer *out, double value) {
  if (out->next == out->count) return;
  if (out->tensor->dtype == KARAT_F64) {
    ((double *)out->tensor->data)[out->next++] = value;
  } else {
    karat_store(out->tensor, out->next++, (float)value);
  }
}

// RAND-4.
static uint64_t bits(karat_dtype dtype, const karat_block *block, size_t position) {
  if (karat_dtype_size(dtype) == 4) return block->word[position];
  return block->word[2 * position] | (uint64_t)block->word[2 * position + 1] << 32;
}

// RAND-7.
static void normal_pair_f32(float first, float second, double pair[2]) {
  const float radius = sqrtf(-2.0f * karat_log_f32(first < 1e-7f ? 1e-7f : first));
  float sine, cosine;
  karat_sincos_f32(fmaf(second, 0x1.921fb6p+2f, second * -0x1.777a5cp-23f), &sine, &cosine);
  pair[0] = sine * radius;
  pair[1] = cosine * radius;
}

static void normal_pair_f64(double first, double second, double pair[2]) {
  const double radius = sqrt(-2.0 * karat_log_f64(first < 1e-7 ? 1e-7 : first));
  double sine, cosine;
  karat_sincos_f64(0x1.921fb54442d18p+2 * second, &sine, &cosine);
  pair[0] = sine * radius;
  pair[1] = cosine * radius;
}

// Appends one group of normals whose magnitudes are below the limit: RAND-10, or with no limit
// RAND-7.
static void append_normals(writer *out, karat_stream stream, double limit) {
  const karat_dtype dtype = out->tensor->dtype;
  int missing = karat_group_size(dtype);
  while (missing > 0) {
    const karat_block block = karat_stream_next(&stream);
    for (int i = 0; i < karat_group_size(dtype); i += 2) {
      double pair[2];
      if (dtype == KARAT_F64) {
        normal_pair_f64(karat_uniform(KARAT_F64, &block, i),
                        karat_uniform(KARAT_F64, &block, i + 1), pair);
      } else {
        normal_pair_f32((float)karat_uniform(KARAT_F32, &block, i),
                        (float)karat_uniform(KARAT_F32, &block, i + 1), pair);
      }
      for (int j = 0; j < 2 && missing > 0; j++) {
        if (fabs(pair[j]) >= limit) continue;
        append_real(out, pair[j]);
        missing--;
      }
    }
  }
}

static void append_block(writer *out, const karat_call *call, karat_stream stream) {
  const karat_random_params *params = &call->params.random;
  const karat_block block = karat_stream_next(&stream);
  for (int i = 0; i < karat_group_size(params->dtype); i++) {
    if (call->op == KARAT_RANDOM_UNIFORM) {
      append_real(out, karat_uniform(params->dtype, &block, i));
    } else if (call->op == KARAT_RANDOM_BITS) {
      append_integer(out, bits(params->dtype, &block, i));
    } else {  // RAND-5.
      const uint64_t range = (uint64_t)params->maxval - (uint64_t)params->minval;
      append_integer(out, (uint64_t)params->minval + bits(params->dtype, &block, i) % range);
    }
  }
}

karat_status karat_run_fill(karat_call *call) {
  const karat_stream start = karat_stream_of(call);
  writer out = {&call->outputs[0], 0, karat_element_count(&call->outputs[0])};

  for (uint64_t group = 0; out.next < out.count; group++) {
    const karat_stream stream = karat_stream_skip(start, group, karat_group_spacing(call));
    if (call->op == KARAT_RANDOM_TRUNCATED_NORMAL) {
      append_normals(&out, stream, 2);
    } else if (call->op == KARAT_RANDOM_NORMAL) {
      append_normals(&out, stream, INFINITY);
    } else {
      append_block(&out, call, stream);
    }
  }

  uint64_t *counter = call->outputs[1].data;
  if (counter) {  // RAND-11.
    const karat_stream end =
        karat_stream_skip(start, (uint64_t)out.count, KARAT_RESERVED_PER_VALUE);
    counter[0] = end.low;
    counter[1] = end.high;
  }
  return KARAT_OK;
}
