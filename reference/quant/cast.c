// The cast of docs/spec/quant.md.
#include "reference/element.h"
#include "reference/kernels.h"

// QUANT-3. Whatever is above the largest number would round to it, or overflow.
static float saturated(karat_dtype dtype, float value) {
  static const float largest[KARAT_DTYPE_COUNT] = {
      [KARAT_F32] = FLT_MAX,      [KARAT_F16] = 65504,     [KARAT_BF16] = 0x1.fep127f,
      [KARAT_F8_E4M3] = 448,      [KARAT_F8_E5M2] = 57344, [KARAT_F8_E4M3FNUZ] = 240,
      [KARAT_F8_E5M2FNUZ] = 57344};
  if (value > largest[dtype]) return largest[dtype];
  return value < -largest[dtype] ? -largest[dtype] : value;
}

// QUANT-2. Widening to f32 is exact, so the store is the one rounding.
karat_status karat_run_cast(karat_call *call) {
  const karat_quant_params *params = &call->params.quant;
  const int64_t count = karat_element_count(&call->inputs[0]);
  for (int64_t i = 0; i < count; i++) {
    const float x = karat_load(&call->inputs[0], i);
    karat_store(&call->outputs[0], i, params->saturate ? saturated(params->dtype, x) : x);
  }
  return KARAT_OK;
}
