// The elements of a tensor in a block format.
#ifndef KARAT_REFERENCE_QUANT_CODES_H_
#define KARAT_REFERENCE_QUANT_CODES_H_

#include "reference/element.h"
#include "reference/quant/blocks.h"

// QUANT-4.
static inline uint8_t karat_code_at(karat_block_format format, const karat_tensor *codes,
                                    int64_t element) {
  const uint8_t *bytes = codes->data;
  if (karat_blocks_of(format)->per_byte == 1) return bytes[element];
  return element % 2 ? bytes[element / 2] >> 4 : bytes[element / 2] & 15;
}

// The number that a block's scale multiplies (QUANT-7).
static inline float karat_value_of_code(karat_block_format format, uint8_t code) {
  switch (format) {
    case KARAT_MXFP8:
      return karat_f32_from_minifloat(karat_minifloat_of(KARAT_F8_E4M3), code);
    case KARAT_Q8_0:
      return (float)(code < 128 ? code : code - 256);
    case KARAT_Q4_0:
      return (float)(code - 8);
    default:
      return karat_f32_from_minifloat(&karat_e2m1, code);
  }
}

// An optional input that holds one factor.
static inline float karat_tensor_scale(const karat_call *call, int input) {
  return karat_has_input(call, input) ? karat_load(karat_input(call, input), 0) : 1;
}

// QUANT-6: the code for an element that has been divided by its scale.
uint8_t karat_code_of_quotient(karat_block_format format, float quotient);

#endif  // KARAT_REFERENCE_QUANT_CODES_H_
