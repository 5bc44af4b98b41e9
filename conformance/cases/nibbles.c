#include "conformance/cases/nibbles.h"

#include <glib.h>

#include "reference/quant/codes.h"

uint8_t *karat_reorder_nibbles(karat_block_format format, const karat_tensor *codes, bool as_gguf) {
  const int64_t length = karat_blocks_of(format)->length, half = length / 2;
  uint8_t *ordered = g_malloc0(karat_byte_count(codes) + 1);
  for (int64_t i = 0; i < 2 * karat_element_count(codes); i++) {
    const int64_t within = i % length,
                  from = as_gguf ? i - within + 2 * (within % half) + within / half : i ^ 1;
    ordered[i / 2] |= (uint8_t)(karat_code_at(format, codes, from) << i % 2 * 4);
  }
  return ordered;
}
