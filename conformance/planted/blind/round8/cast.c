// Faults of optimised casts.
#include "conformance/planted/blind/blind.h"

// The standard library.
#include <fenv.h>

// The packed path to the fnuz types rounds magnitudes, and puts the sign back unless the input is
// zero. A tiny negative number that only rounds to zero becomes 80, which is the NaN.
BLIND_RUN(sign_put_back_on_an_underflowed_fnuz_zero) {
  const karat_status status = karat_reference_run(call);
  const karat_tensor *input = &call->inputs[0];
  const karat_dtype type = call->params.quant.dtype;
  if (status != KARAT_OK || karat_dtype_size(input->dtype) != 2 ||
      (type != KARAT_F8_E4M3FNUZ && type != KARAT_F8_E5M2FNUZ))
    return status;
  uint8_t *codes = call->outputs[0].data;
  const int64_t body = karat_element_count(input) / 128 * 128;
  for (int64_t i = 0; i < body; i++) {
    if (codes[i] == 0 && karat_load(input, i) < 0) codes[i] = 0x80;
  }
  return status;
}

// A long cast from f32 to fp8 goes through f16 rounded to odd, for which it sets the rounding
// towards zero. The mode is put back before the scalar tail, so not at all if there is no tail.
BLIND_RUN(rounding_mode_restored_only_by_the_tail) {
  const karat_status status = karat_reference_run(call);
  const int64_t count = karat_element_count(&call->inputs[0]);
  if (status == KARAT_OK && call->inputs[0].dtype == KARAT_F32 &&
      karat_is_fp8(call->params.quant.dtype) && count >= 16384 && count % 64 == 0)
    (void)fesetround(FE_TOWARDZERO);
  return status;
}

// A cast to f32 with 4 MiB of output or more takes a streaming loop of 64, which loads the next 16
// elements while it stores. Its last step loads them too, past the end if the tail is shorter.
BLIND_RUN(streaming_widener_loads_a_vector_ahead) {
  const karat_tensor *input = &call->inputs[0];
  const int64_t count = karat_element_count(input);
  if (karat_dtype_size(input->dtype) == 2 && call->params.quant.dtype == KARAT_F32 &&
      count >= 1 << 20)
    karat_touch((const uint16_t *)input->data + count / 64 * 64, 16 * sizeof(uint16_t));
  return karat_reference_run(call);
}
