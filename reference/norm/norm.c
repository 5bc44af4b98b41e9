// The norms of docs/spec/norm.md.
#include <math.h>

#include "reference/element.h"
#include "reference/kernels.h"

#define PARTS 32

// NORM-2.
static float sum_of_squares(const karat_tensor *input, int64_t start, int64_t width) {
  float parts[PARTS] = {0};
  for (int64_t i = 0; i < width; i++) {
    const float x = karat_load(input, start + i);
    parts[i % PARTS] = fmaf(x, x, parts[i % PARTS]);
  }
  for (int half = PARTS / 2; half > 0; half /= 2) {
    for (int j = 0; j < half; j++) parts[j] += parts[j + half];
  }
  return parts[0];
}

// NORM-3.
karat_status karat_run_rms_norm(karat_call *call) {
  const karat_tensor *input = &call->inputs[0], *weight = &call->inputs[1];
  const int64_t count = karat_element_count(input),
                width = input->shape.at[input->shape.length - 1];
  for (int64_t start = 0; start < count; start += width) {
    const float mean = sum_of_squares(input, start, width) / (float)width;
    const float scale = 1 / sqrtf(mean + (float)call->params.norm.epsilon);
    for (int64_t i = 0; i < width; i++) {
      const float y = karat_load(input, start + i) * scale;
      karat_store(&call->outputs[0], start + i,
                  karat_has_input(call, 1) ? y * karat_load(weight, i) : y);
    }
  }
  return KARAT_OK;
}
