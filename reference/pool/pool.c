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

karat_status karat_run_max_pool(karat_call *call) {
  int64_t *indices = call->outputs[1].data;
  const int64_t count = karat_element_count(&call->outputs[0]);
  for (int64_t output = 0; output < count; output++) {
    const karat_window window = karat_window_of(call, output);
    float best = -INFINITY;  // POOL-8.
    int64_t place = -1;
    for (int64_t i = 0; i < window.size; i++) {
      const float value = karat_load(&call->inputs[0], karat_window_index(&window, i));
      if (i == 0 || beats(value, best)) {
        best = value;
        place = karat_window_place(&window, i);
      }
    }
    karat_store(&call->outputs[0], output, best);
    if (indices) indices[output] = place;
  }
  return KARAT_OK;
}

// POOL-6.
karat_status karat_run_avg_pool(karat_call *call) {
  const int64_t count = karat_element_count(&call->outputs[0]);
  for (int64_t output = 0; output < count; output++) {
    const karat_window window = karat_window_of(call, output);
    float sum = 0.0f;
    for (int64_t i = 0; i < window.size; i++) {
      sum += karat_load(&call->inputs[0], karat_window_index(&window, i));
    }
    const float average = window.size == 0 ? 0.0f : sum / (float)window.divisor;  // POOL-8.
    karat_store(&call->outputs[0], output, average);
  }
  return KARAT_OK;
}
