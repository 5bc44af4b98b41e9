// How each block format lies in memory (QUANT-4).
#ifndef KARAT_REFERENCE_QUANT_BLOCKS_H_
#define KARAT_REFERENCE_QUANT_BLOCKS_H_

#include "karat/port.h"

#define KARAT_LONGEST_BLOCK 32

typedef struct karat_blocks {
  int64_t length;    // In elements.
  int64_t per_byte;  // Codes.
  karat_dtype codes, scales;
} karat_blocks;

static inline const karat_blocks *karat_blocks_of(karat_block_format format) {
  static const karat_blocks formats[] = {
      [KARAT_MXFP8] = {32, 1, KARAT_F8_E4M3, KARAT_F8_E8M0},
      [KARAT_MXFP4] = {32, 2, KARAT_U8, KARAT_F8_E8M0},
      [KARAT_NVFP4] = {16, 2, KARAT_U8, KARAT_F8_E4M3},
      [KARAT_Q8_0] = {32, 1, KARAT_I8, KARAT_F16},
      [KARAT_Q4_0] = {32, 2, KARAT_U8, KARAT_F16},
  };
  return &formats[format];
}

static inline bool karat_is_mx(karat_block_format format) { return format <= KARAT_MXFP4; }

// PROD-5: that of the first input of quantized_matmul, where it holds codes.
static inline karat_block_format karat_format_of_a(const karat_call *call) {
  const karat_block_format format = call->params.matmul.format;
  return format == KARAT_Q4_0 && call->inputs[0].dtype == KARAT_I8 ? KARAT_Q8_0 : format;
}

#endif  // KARAT_REFERENCE_QUANT_BLOCKS_H_
