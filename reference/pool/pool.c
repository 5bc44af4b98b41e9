#include <math.h>

#include "reference/element.h"
#include "reference/kernels.h"
#include "reference/pool/window.h"

// POOL-4. Equal values do not beat each other, so the first place keeps the index (POOL-5).
static bool beats(float value, float best) {
  if (isnan(best)) return false;
  if (value == best) return signbit(best) && !signbit(value);
  return isnan(value) || value > best;
}

static void take_maximum(karat_call *call, const karat_window *window, int64_t output) {
  float best = -INFINITY;  // POOL-8.
  int64_t best_place = -1;
  for (int64_t row = 0; row < window->rows.count; row++) {
    for (int64_t column = 0; column < window->columns.count; column++) {
      const int64_t place = karat_tap_place(window, row, column);
      const float value = karat_load(&call->inputs[0], karat_place_index(window, place));
      if (best_place < 0 || beats(value, best)) {
        best = value;
        best_place = place;
      }
    }
  }
  karat_store(&call->outputs[0], output, best);
  int64_t *indices = call->outputs[1].data;
  if (indices) indices[output] = best_place;
}

// POOL-6.
static void take_average(karat_call *call, const karat_window *window, int64_t output) {
  float sum = 0.0f;
  for (int64_t row = 0; row < window->rows.count; row++) {
    for (int64_t column = 0; column < window->columns.count; column++) {
      const int64_t place = karat_tap_place(window, row, column);
      sum += karat_load(&call->inputs[0], karat_place_index(window, place));
    }
  }
  const float average = window->size == 0 ? 0.0f : sum / (float)window->divisor;  // POOL-8.
  karat_store(&call->outputs[0], output, average);
}

// POOL-1: every plane has the windows of the first.
static karat_status pool(karat_call *call,
                         void (*take)(karat_call *call, const karat_window *, int64_t output)) {
  const karat_pool_params *params = &call->params.pool;
  const int64_t *in = call->inputs[0].shape.at + karat_pool_dim(params, 0);
  const int64_t *out = call->outputs[0].shape.at + karat_pool_dim(params, 0);
  const int64_t channels = karat_pool_pitch(call);
  const int64_t per_image = out[0] * out[1] * channels;
  const int64_t images = karat_element_count(&call->outputs[0]) / per_image;
  for (int64_t pixel = 0; pixel < out[0] * out[1]; pixel++) {
    karat_window window = karat_window_at(call, pixel / out[1], pixel % out[1]);
    for (int64_t image = 0; image < images; image++) {
      for (int64_t channel = 0; channel < channels; channel++) {
        window.plane = image * in[0] * in[1] * channels + channel;
        take(call, &window, image * per_image + pixel * channels + channel);
      }
    }
  }
  return KARAT_OK;
}

karat_status karat_run_max_pool(karat_call *call) { return pool(call, take_maximum); }

karat_status karat_run_avg_pool(karat_call *call) { return pool(call, take_average); }
