// Faults of optimised casts.
#include "conformance/planted/blind/blind.h"

// The standard library.
#include <math.h>

// The vector path from f32 to f16 shifts a subnormal result into place, and then rounds as usual.
// The bits that the shift drops are not kept as a sticky bit, so a number just above a tie is one.
BLIND_RUN(denormalising_shift_has_no_sticky_bit) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || call->inputs[0].dtype != KARAT_F32 ||
      call->params.quant.dtype != KARAT_F16)
    return status;
  const float *input = call->inputs[0].data;
  uint16_t *output = call->outputs[0].data;
  const int64_t body = karat_element_count(&call->inputs[0]) / 32 * 32;
  for (int64_t i = 0; i < body; i++) {
    const uint32_t bits = karat_f32_bits(input[i]);
    const int shift = 113 - (int)(bits >> 23 & 0xff);
    if (shift < 1 || shift > 24) continue;
    const uint32_t shifted = (0x800000 | (bits & 0x7fffff)) >> shift;
    output[i] = (uint16_t)((bits >> 16 & 0x8000) | karat_shift_rounding(shifted, 13));
  }
  return status;
}

// A saturating cast to fp8 clamps a chunk of 256 only if its maximum is out of range. That maximum
// is of the numbers and not of their magnitudes, so a negative outlier by itself overflows.
BLIND_RUN(overflow_screen_sees_no_negative_outlier) {
  const karat_status status = karat_reference_run(call);
  const karat_quant_params *p = &call->params.quant;
  if (status != KARAT_OK || !p->saturate || !karat_is_float(call->inputs[0].dtype) ||
      !karat_is_fp8(p->dtype))
    return status;
  const karat_minifloat *type = karat_minifloat_of(p->dtype);
  const float largest = karat_f32_from_minifloat(type, type->largest);
  const int64_t count = karat_element_count(&call->inputs[0]);
  for (int64_t first = 0; first + 256 <= count; first += 256) {
    float most = 0;
    for (int64_t i = first; i < first + 256; i++)
      most = fmaxf(most, karat_load(&call->inputs[0], i));
    for (int64_t i = first; most <= largest && i < first + 256; i++)
      karat_store(&call->outputs[0], i, karat_load(&call->inputs[0], i));
  }
  return status;
}

// Each thread takes the count over the threads, rounded up to 16 elements. The division rounds
// down, so where its quotient is a multiple of 16 already, nobody takes the remainder.
BLIND_RUN(aligned_shares_fall_short_of_the_count) {
  const int64_t count = karat_element_count(&call->inputs[0]), threads = karat_thread_count(call);
  if (count < 32768) return karat_reference_run(call);
  const int64_t reach = (count / threads + 15) / 16 * 16 * threads;
  if (reach >= count) return karat_reference_run(call);
  karat_call part = *call;
  part.inputs[0].shape = part.outputs[0].shape = KARAT_LIST(reach);
  return karat_reference_run(&part);
}
