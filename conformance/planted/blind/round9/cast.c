// Faults of optimised casts.
#include "conformance/planted/blind/blind.h"

// The standard library.
#include <math.h>

// A large cast from fp8 to 16 bits looks up two codes at once, in a table of 65,536 pairs that only
// pays off for four times as many elements. Nothing converts the last element of an odd count.
BLIND_RUN(table_of_pairs_leaves_the_odd_element) {
  const int64_t count = karat_element_count(&call->inputs[0]);
  if (!karat_is_fp8(call->inputs[0].dtype) || karat_dtype_size(call->params.quant.dtype) != 2 ||
      count < INT64_C(4) * 65536)
    return karat_reference_run(call);
  karat_call pairs = *call;
  pairs.inputs[0].shape = pairs.outputs[0].shape = KARAT_LIST(count / 2 * 2);
  return karat_reference_run(&pairs);
}

// Weights go from e5m2 to e5m2fnuz by adding 1 to the exponent in each byte of a vector, with zeros
// and special codes blended in. A subnormal needs its fraction doubled instead, and comes out too
// large.
BLIND_RUN(rebiased_bytes_make_subnormals_normal) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || call->inputs[0].dtype != KARAT_F8_E5M2 ||
      call->params.quant.dtype != KARAT_F8_E5M2FNUZ)
    return status;
  const uint8_t *from = call->inputs[0].data;
  uint8_t *to = call->outputs[0].data;
  const int64_t body = karat_element_count(&call->inputs[0]) / 64 * 64;
  for (int64_t i = 0; i < body; i++) {
    if ((from[i] & 0x7c) == 0 && (from[i] & 3) != 0) to[i] = (uint8_t)(from[i] + 4);
  }
  return status;
}

// The unrolled loop from bf16 to f16 has no rounding step, since f16 has the longer fraction. Small
// numbers are shifted right into subnormals, and are cut off there.
BLIND_RUN(longer_fraction_taken_to_need_no_rounding) {
  const karat_status status = karat_reference_run(call);
  const karat_tensor *input = &call->inputs[0];
  if (status != KARAT_OK || input->dtype != KARAT_BF16 || call->params.quant.dtype != KARAT_F16)
    return status;
  const int64_t body = karat_element_count(input) / 256 * 256;
  for (int64_t i = 0; i < body; i++) {
    const float x = karat_load(input, i);
    if (fabsf(x) < 0x1p-14f) karat_store(&call->outputs[0], i, truncf(x * 0x1p24f) * 0x1p-24f);
  }
  return status;
}
