#include "accelerated/neon/pool_general.h"

#include <math.h>

#include "reference/plan.h"

typedef union f32_bits {
  float value;
  uint32_t bits;
} f32_bits;

static float load(const karat_tensor *tensor, int64_t index) {
  if (tensor->dtype == KARAT_F32) return ((const float *)tensor->data)[index];
  if (tensor->dtype == KARAT_F16) return ((const __fp16 *)tensor->data)[index];
  return (f32_bits){.bits = (uint32_t)((const uint16_t *)tensor->data)[index] << 16}.value;
}

static void store(karat_tensor *tensor, int64_t index, float value) {
  if (tensor->dtype == KARAT_F32) {
    ((float *)tensor->data)[index] = value;
  } else if (tensor->dtype == KARAT_F16) {
    ((__fp16 *)tensor->data)[index] = (__fp16)value;
  } else {
    // A NaN here came from bf16 or is the default one, so its low half is zero and cannot carry.
    const uint32_t bits = (f32_bits){.value = value}.bits;
    ((uint16_t *)tensor->data)[index] = (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
  }
}

// One output's taps along one axis (POOL-3 and POOL-7).
typedef struct span {
  int64_t first, step, count, padded_count;
} span;

static span span_of(const karat_pool_params *params, int axis, int64_t extent, int64_t output) {
  const int64_t origin = output * params->stride[axis] - params->padding[axis];
  const int64_t step = params->dilation[axis], kernel = params->kernel[axis];
  const int64_t skipped = origin < 0 ? karat_divide_up(-origin, step) : 0;
  const int64_t inside = origin < extent ? karat_divide_up(extent - origin, step) : 0;
  const int64_t padded = karat_divide_up(extent + params->padding[axis + 2] - origin, step);
  return (span){origin + skipped * step, step, (inside < kernel ? inside : kernel) - skipped,
                padded < kernel ? padded : kernel};
}

// A window in one plane, whose place y * width + x is the input's element base + pitch * place.
typedef struct window {
  span rows, columns;
  int64_t width, base, pitch;
} window;

static int64_t place_of(const window *taps, int64_t row, int64_t column) {
  return (taps->rows.first + row * taps->rows.step) * taps->width + taps->columns.first +
         column * taps->columns.step;
}

// POOL-4 as an order of integers: NaNs above all, and +0 above -0.
static int64_t rank_of(float value) {
  const uint32_t bits = (f32_bits){.value = value}.bits;
  if (isnan(value)) return INT64_MAX;
  return signbit(value) ? -1 - (int64_t)(bits & INT32_MAX) : bits;
}

static void maximum(karat_call *call, const window *taps, int64_t target) {
  int64_t best_rank = INT64_MIN, best_place = -1;
  float best = -INFINITY;
  for (int64_t row = 0; row < taps->rows.count && taps->columns.count > 0; row++) {
    for (int64_t column = 0; column < taps->columns.count; column++) {
      const int64_t place = place_of(taps, row, column);
      const float value = load(&call->inputs[0], taps->base + taps->pitch * place);
      if (rank_of(value) <= best_rank) continue;
      best_rank = rank_of(value);
      best_place = place;
      best = value;
    }
  }
  store(&call->outputs[0], target, best);
  if (call->outputs[1].data) ((int64_t *)call->outputs[1].data)[target] = best_place;
}

static void average(karat_call *call, const window *taps, int64_t target) {
  float sum = 0.0f;
  for (int64_t row = 0; row < taps->rows.count && taps->columns.count > 0; row++) {
    for (int64_t column = 0; column < taps->columns.count; column++) {
      sum += load(&call->inputs[0], taps->base + taps->pitch * place_of(taps, row, column));
    }
  }
  const int64_t divisor = call->params.pool.count_include_pad
                              ? taps->rows.padded_count * taps->columns.padded_count
                              : taps->rows.count * taps->columns.count;
  store(&call->outputs[0], target, divisor ? sum / (float)divisor : 0.0f);
}

void karat_neon_pool_general(karat_call *call) {
  if (karat_element_count(&call->outputs[0]) == 0) return;
  const karat_pool_params *params = &call->params.pool;
  const int64_t *shape = call->inputs[0].shape.at;
  // NCHW is NHWC with N * C images of one channel.
  const bool planar = params->layout == KARAT_NCHW;
  const int64_t images = planar ? shape[0] * shape[1] : shape[0], channels = planar ? 1 : shape[3];
  const int64_t *in = shape + 1 + planar, *out = call->outputs[0].shape.at + 1 + planar;

  window taps = {.width = in[1], .pitch = channels};
  int64_t target = 0;
  for (int64_t image = 0; image < images; image++) {
    for (int64_t y = 0; y < out[0]; y++) {
      taps.rows = span_of(params, 0, in[0], y);
      for (int64_t x = 0; x < out[1]; x++) {
        taps.columns = span_of(params, 1, in[1], x);
        for (int64_t channel = 0; channel < channels; channel++) {
          taps.base = image * in[0] * in[1] * channels + channel;
          (call->op == KARAT_MAX_POOL2D ? maximum : average)(call, &taps, target++);
        }
      }
    }
  }
}
