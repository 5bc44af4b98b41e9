// docs/spec/softmax.md.
#include "reference/element.h"
#include "reference/kernels.h"
#include "reference/numerics/exponentials.h"
#include "reference/numerics/parts.h"

static inline float score_at(const karat_call *call, int64_t index) {
  return karat_load(&call->inputs[0], index) * (float)call->params.softmax.scale;
}

// SOFT-3 and SOFT-4.
KARAT_WITH_FMA static void run_row(karat_call *call, int64_t start, int64_t width) {
  float largest = -INFINITY, parts[KARAT_PARTS_OF_SUM] = {0};
  for (int64_t i = start; i < start + width; i++) {
    if (score_at(call, i) > largest) largest = score_at(call, i);
  }
  for (int64_t i = 0; i < width; i++)
    parts[i % KARAT_PARTS_OF_SUM] += karat_exp_f32(score_at(call, start + i) - largest);
  const float sum = karat_add_parts(parts), reciprocal = 1 / sum, log_sum = karat_log_of_sum(sum);
  for (int64_t i = start; i < start + width; i++) {
    const float below = score_at(call, i) - largest;
    karat_store(&call->outputs[0], i,
                call->params.softmax.log ? below - log_sum : karat_exp_f32(below) * reciprocal);
  }
}

karat_status karat_run_softmax(karat_call *call) {
  const karat_tensor *input = &call->inputs[0];
  const int64_t count = karat_element_count(input),
                width = input->shape.at[input->shape.length - 1];
  for (int64_t start = 0; start < count; start += width) run_row(call, start, width);
  return KARAT_OK;
}
