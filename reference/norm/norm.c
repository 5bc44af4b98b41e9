// The norms of docs/spec/norm.md. An RMS norm is a layer norm whose mean is taken to be 0.
#include <math.h>

#include "reference/element.h"
#include "reference/kernels.h"
#include "reference/numerics/parts.h"

// NORM-5.
static float mean_of(const karat_tensor *input, int64_t start, int64_t width) {
  float parts[KARAT_PARTS_OF_SUM] = {0};
  for (int64_t i = 0; i < width; i++) parts[i % KARAT_PARTS_OF_SUM] += karat_load(input, start + i);
  return karat_add_parts(parts) / (float)width;
}

// NORM-2.
KARAT_WITH_FMA static float mean_square(const karat_tensor *input, int64_t start, int64_t width,
                                        float mean) {
  float parts[KARAT_PARTS_OF_SUM] = {0};
  for (int64_t i = 0; i < width; i++) {
    const float x = karat_load(input, start + i) - mean;
    parts[i % KARAT_PARTS_OF_SUM] = fmaf(x, x, parts[i % KARAT_PARTS_OF_SUM]);
  }
  return karat_add_parts(parts) / (float)width;
}

// NORM-3 and NORM-6.
KARAT_WITH_FMA karat_status karat_run_norm(karat_call *call) {
  const karat_tensor *input = &call->inputs[0], *weight = &call->inputs[1],
                     *bias = &call->inputs[2];
  const bool centred = call->op == KARAT_LAYER_NORM, biased = centred && karat_has_input(call, 2);
  const int64_t count = karat_element_count(input),
                width = input->shape.at[input->shape.length - 1];
  for (int64_t start = 0; start < count; start += width) {
    const float mean = centred ? mean_of(input, start, width) : 0;
    const float scale =
        1 / sqrtf(mean_square(input, start, width, mean) + (float)call->params.norm.epsilon);
    for (int64_t i = 0; i < width; i++) {
      const float y = (karat_load(input, start + i) - mean) * scale;
      const float w = karat_has_input(call, 1) ? karat_load(weight, i) : 1;
      karat_store(&call->outputs[0], start + i, biased ? fmaf(y, w, karat_load(bias, i)) : y * w);
    }
  }
  return KARAT_OK;
}
