// Pools with the mistakes of a first draft, as the variable MISTAKES says.
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "conformance/families/pool/window.h"
#include "karat/reference.h"

static bool has(const char *mistake) {
  const char *chosen = getenv("MISTAKES");
  return chosen && strstr(chosen, mistake);
}

static void spoil(const karat_call *call, int64_t element, float *value) {
  const karat_pool_params *params = &call->params.pool;
  const karat_window window = karat_window_of(call, element);
  const float *input = call->inputs[0].data;
  float sum = 0, largest = has("lowest") ? -FLT_MAX : -INFINITY;
  for (int64_t i = 0; i < window.size; i++) {
    sum += input[karat_window_index(&window, i)];
    largest = fmaxf(largest, input[karat_window_index(&window, i)]);
  }
  const int64_t area = params->kernel[0] * params->kernel[1];
  if (has("nan")) *value = largest;
  if (has("area") && params->count_include_pad) *value = sum / (float)area;
  if (has("one_more") && params->padding[0] > 0) *value = sum / (float)(window.divisor + 1);
}

static karat_status run(karat_call *call) {
  const karat_status status = karat_reference_run(call);
  float *output = call->outputs[0].data;
  const int64_t count = karat_element_count(call->outputs);
  for (int64_t i = 0; i < count; i++) spoil(call, i, &output[i]);
  const bool is_rare = call->inputs[0].shape.at[3] == 38 && call->params.pool.padding[0] == 0;
  if (has("rare") && is_rare && count > 0) output[count - 1] = 42;
  if (has("aligned") && (uintptr_t)output % 16 != 0 && count > 0) output[0] = 43;
  return status;
}

static const karat_kernel kernels[] = {
    {.op = KARAT_MAX_POOL2D, .types = KARAT_TYPE(KARAT_F32), .run = run},
    {.op = KARAT_AVG_POOL2D, .types = KARAT_TYPE(KARAT_F32), .run = run},
};
static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = "draft"};

const karat_port *karat_get_port(void) { return &port; }
