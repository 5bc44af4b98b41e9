// The planted casts and block formats.
#ifndef KARAT_CONFORMANCE_FAMILIES_QUANT_PLANTED_KERNELS_H_
#define KARAT_CONFORMANCE_FAMILIES_QUANT_PLANTED_KERNELS_H_

#include <math.h>

#include "conformance/planted/machine.h"
#include "conformance/planted/planted.h"
#include "reference/quant/codes.h"

// Each does one thread's share, of the elements or of the blocks.
void karat_planted_cast(karat_call *call, karat_share share);
void karat_planted_quantize(karat_call *call, karat_share share);
void karat_planted_dequantize(karat_call *call, karat_share share);

static inline float karat_planted_load(const karat_call *call, int input, int64_t element) {
  const karat_tensor *tensor = karat_input(call, input);
  return karat_load(tensor, karat_strided(tensor, call->input_strides[input], element));
}

#endif  // KARAT_CONFORMANCE_FAMILIES_QUANT_PLANTED_KERNELS_H_
