// Pooling: vector kernels for the 2x2 maximum and the 4x4 average, in which each lane is one
// output. That keeps the spec's order of summation, which adding across a vector would not.
#include <arm_neon.h>

#include "accelerated/neon/neon.h"
#include "accelerated/neon/pool_general.h"

#define LANES INT64_C(4)

// Whether square windows of this side tile an f32 NCHW image, with none cut short. Rows and columns
// left over at the edges are fine. So is any address: AArch64 loads need no alignment.
static bool is_tiled(const karat_call *call, int64_t side) {
  const karat_pool_params *params = &call->params.pool;
  if (call->inputs[0].dtype != KARAT_F32 || params->layout != KARAT_NCHW) return false;
  for (int axis = 0; axis < 2; axis++) {
    if (params->kernel[axis] != side || params->stride[axis] != side || params->dilation[axis] != 1)
      return false;
    if (params->padding[axis] != 0) return false;
    // A pad after the image, or ceil mode, matters only if it adds a window.
    if (call->outputs[0].shape.at[2 + axis] > call->inputs[0].shape.at[2 + axis] / side)
      return false;
  }
  return true;
}

// Four outputs, from the windows that start at `input`. The loads deal each row out by column.

// FMAX is POOL-4's maximum, for NaNs and zeros too.
static inline float32x4_t max_2x2(const float *input, int64_t pitch) {
  const float32x4x2_t top = vld2q_f32(input), bottom = vld2q_f32(input + pitch);
  return vmaxq_f32(vmaxq_f32(top.val[0], top.val[1]), vmaxq_f32(bottom.val[0], bottom.val[1]));
}

static inline float32x4_t add_row(float32x4_t sum, const float *row) {
  const float32x4x4_t columns = vld4q_f32(row);
  return vaddq_f32(
      vaddq_f32(vaddq_f32(vaddq_f32(sum, columns.val[0]), columns.val[1]), columns.val[2]),
      columns.val[3]);
}

// POOL-6. 1/16 is exact, so multiplying by it rounds as dividing does.
static inline float32x4_t average_4x4(const float *input, int64_t pitch) {
  float32x4_t sum = add_row(vdupq_n_f32(0.0f), input);
  sum = add_row(sum, input + pitch);
  sum = add_row(sum, input + 2 * pitch);
  sum = add_row(sum, input + 3 * pitch);
  return vmulq_n_f32(sum, 0.0625f);
}

typedef float32x4_t (*four_outputs)(const float *input, int64_t pitch);

// One row of at least four outputs.
static inline __attribute__((always_inline)) void pool_row(four_outputs pool, int64_t side,
                                                           const float *input, int64_t pitch,
                                                           float *output, int64_t count) {
  int64_t x = 0;
  // Two at a time, since each sum is one long chain of additions.
  for (; x + 2 * LANES <= count; x += 2 * LANES) {
    const float32x4_t first = pool(input + side * x, pitch),
                      second = pool(input + side * (x + LANES), pitch);
    vst1q_f32(output + x, first);
    vst1q_f32(output + x + LANES, second);
  }
  // The last vector steps back to end with the row, and so writes some outputs twice.
  for (; x < count; x += LANES) {
    const int64_t start = x + LANES <= count ? x : count - LANES;
    vst1q_f32(output + start, pool(input + side * start, pitch));
  }
}

static inline __attribute__((always_inline)) void pool_tiled(four_outputs pool, int64_t side,
                                                             karat_call *call) {
  const int64_t *in = call->inputs[0].shape.at, *out = call->outputs[0].shape.at;
  const int64_t planes = in[0] * in[1], height = in[2], width = in[3], rows = out[2],
                columns = out[3];
  const float *input = call->inputs[0].data;
  float *output = call->outputs[0].data;
  for (int64_t plane = 0; plane < planes; plane++, input += height * width) {
    for (int64_t y = 0; y < rows; y++, output += columns)
      pool_row(pool, side, input + side * y * width, width, output, columns);
  }
}

karat_status karat_neon_pool(karat_call *call) {
  const bool fills_a_vector = call->outputs[0].shape.at[3] >= LANES;
  if (call->op == KARAT_MAX_POOL2D && fills_a_vector && !call->outputs[1].data &&
      is_tiled(call, 2)) {
    call->path = "2x2 vectors";
    pool_tiled(max_2x2, 2, call);
  } else if (call->op == KARAT_AVG_POOL2D && fills_a_vector && is_tiled(call, 4)) {
    call->path = "4x4 vectors";
    pool_tiled(average_4x4, 4, call);
  } else {
    call->path = "plain loop";
    karat_neon_pool_general(call);
  }
  return KARAT_OK;
}
