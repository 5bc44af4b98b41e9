// The block formats, as the kernels take them.
#ifndef KARAT_ACCELERATED_OPENCL_CODES_H_
#define KARAT_ACCELERATED_OPENCL_CODES_H_

#include "accelerated/opencl/kernels/layer_arguments.h"
#include "reference/quant/blocks.h"

static inline int64_t karat_type_of_codes(karat_block_format format) {
  const karat_blocks *blocks = karat_blocks_of(format);
  if (blocks->per_byte == 1) return blocks->codes;
  return format == KARAT_Q4_0 ? KARAT_Q4 : KARAT_E2M1;
}

#endif  // KARAT_ACCELERATED_OPENCL_CODES_H_
