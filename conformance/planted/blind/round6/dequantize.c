// Faults of optimised dequantising.
#include "conformance/planted/blind/blind.h"
#include "reference/quant/codes.h"

// From q4_0 to f16, the vector path takes one packed fma of the nibble, the scale and -8 times the
// scale. That addend overflows for a scale of 8,192 or more, even where the element would not.
BLIND_RUN(folded_q4_offset_overflows_half) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || call->params.quant.format != KARAT_Q4_0 ||
      call->params.quant.dtype != KARAT_F16 || call->outputs[0].shape.at[1] % 256 != 0)
    return status;
  const int64_t count = karat_element_count(&call->outputs[0]);
  for (int64_t i = 0; i < count; i++) {
    const float scale = karat_load(&call->inputs[1], i / 32);
    const float nibble = karat_code_at(KARAT_Q4_0, &call->inputs[0], i);
    karat_store(&call->outputs[0], i, nibble * scale + karat_round(KARAT_F16, -8 * scale));
  }
  return status;
}

// Long nvfp4 rows look codes up in a table that is made again when the scale changes. A row starts
// with the bare table, marked as that of the scale 1, so leading blocks with that scale lack g.
BLIND_RUN(first_lookup_table_lacks_tensor_scale) {
  const karat_status status = karat_reference_run(call);
  const int64_t k = call->outputs[0].shape.at[1], count = karat_element_count(&call->outputs[0]);
  if (status != KARAT_OK || call->params.quant.format != KARAT_NVFP4 || k < 256) return status;
  for (int64_t first = 0; first < count; first += k) {
    for (int64_t i = first; i < first + k && karat_load(&call->inputs[1], i / 16) == 1; i++) {
      const uint8_t code = karat_code_at(KARAT_NVFP4, &call->inputs[0], i);
      karat_store(&call->outputs[0], i, karat_value_of_code(KARAT_NVFP4, code));
    }
  }
  return status;
}
