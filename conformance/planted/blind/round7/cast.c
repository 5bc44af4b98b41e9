// Faults of optimised casts.
#include "conformance/planted/blind/blind.h"

// The standard library.
#include <math.h>

// A cast to a wider type cannot overflow, so its unrolled loop of 256 has no clamp. But an infinity
// counts as an overflow too, and with saturate only the scalar tail makes it the largest number.
BLIND_RUN(widening_loop_never_saturates) {
  const karat_status status = karat_reference_run(call);
  const karat_tensor *input = &call->inputs[0];
  if (status != KARAT_OK || !call->params.quant.saturate ||
      karat_dtype_size(call->params.quant.dtype) <= karat_dtype_size(input->dtype))
    return status;
  const int64_t body = karat_element_count(input) / 256 * 256;
  for (int64_t i = 0; i < body; i++) karat_store(&call->outputs[0], i, karat_load(input, i));
  return status;
}

// The vector path from f16 to e5m2 keeps the high byte, and rounds it unless it is of a NaN. It
// sets no quiet bit, so a NaN whose payload is all in the low byte comes out as an infinity.
BLIND_RUN(high_byte_of_nan_is_an_infinity) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || call->inputs[0].dtype != KARAT_F16 ||
      call->params.quant.dtype != KARAT_F8_E5M2)
    return status;
  const uint16_t *input = call->inputs[0].data;
  uint8_t *output = call->outputs[0].data;
  const int64_t body = karat_element_count(&call->inputs[0]) / 64 * 64;
  for (int64_t i = 0; i < body; i++) {
    if ((input[i] & 0x7fff) > 0x7c00) output[i] = (uint8_t)(input[i] >> 8);
  }
  return status;
}

// A large cast from f32 to 16 bits copies chunks of 8,192 into two buffers in turn. The tail is
// always converted from the first, which after an odd number of chunks holds the chunk before.
BLIND_RUN(tail_converted_from_the_other_buffer) {
  const karat_status status = karat_reference_run(call);
  const int64_t count = karat_element_count(&call->inputs[0]), chunks = count / 8192;
  if (status != KARAT_OK || call->inputs[0].dtype != KARAT_F32 ||
      karat_dtype_size(call->params.quant.dtype) != 2 || chunks < 64 || chunks % 2 == 0)
    return status;
  for (int64_t i = chunks * 8192; i < count; i++)
    karat_move(&call->outputs[0], i, &call->outputs[0], i - 8192);
  return status;
}
