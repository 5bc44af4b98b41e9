// docs/spec/activation.md.
#include "reference/element.h"
#include "reference/kernels.h"
#include "reference/numerics/exponentials.h"

// ACT-2.
static inline float gelu(float x) {
  const float tail = karat_normal_tail_f32(fabsf(x));
  return x * (x < 0 ? tail : 1 - tail);
}

// ACT-3: x / (1 + 2^-t), where t has the sign of x.
static inline float times_sigmoid(float x, float t) {
  const float e = karat_exp2_f32(-fabsf(t));
  return (x < 0 ? x * e : x) / (1 + e);
}

// ACT-4.
KARAT_WITH_FMA karat_status karat_run_activation(karat_call *call) {
  const karat_function function = call->params.activation.function;
  const int64_t count = karat_element_count(&call->inputs[0]);
  for (int64_t i = 0; i < count; i++) {
    const float x = karat_load(&call->inputs[0], i);
    const float slope =
        function == KARAT_SILU ? KARAT_LOG2E : KARAT_POLYNOMIAL(karat_cubic_f32_terms, x * x);
    const float y = function == KARAT_GELU ? gelu(x) : times_sigmoid(x, x * slope);
    karat_store(&call->outputs[0], i,
                karat_has_input(call, 1) ? y * karat_load(&call->inputs[1], i) : y);
  }
  return KARAT_OK;
}
