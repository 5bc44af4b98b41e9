// dequantize (QUANT-7).
#include "accelerated/cpu/kernels.h"
#include "accelerated/cpu/quant/convert.h"

#define CHUNK 16  // Blocks.

SPECIALISED void scale_blocks(karat_dtype type, const karat_call *call, int64_t first,
                              int64_t count, float *to) {
  const karat_block_format format = call->params.quant.format;
  const int64_t length = karat_blocks_of(format)->length;
  const karat_tensor *scales = &call->inputs[1];
  const char *codes = (const char *)call->inputs[0].data + bytes_of(type, first * length);
  const float g = optional_factor(call, 2);
  float factors[CHUNK];
  widen_line(scales->dtype, (const char *)scales->data + bytes_of(scales->dtype, first), count,
             factors);
  for (int64_t block = 0; block < count; block++) {
    const floats scale = splat(factors[block]);
    for (int64_t at = block * length; at < (block + 1) * length; at += LANES)
      store(to + at, load_elements(type, codes + bytes_of(type, at), LANES) * scale * g);
  }
}

static void dequantize_blocks(const void *shared, int64_t first, int64_t end, int thread) {
  (void)thread;
  const karat_call *call = shared;
  const karat_dtype type = type_of_codes(call->params.quant.format),
                    target = call->outputs[0].dtype;
  const int64_t length = karat_blocks_of(call->params.quant.format)->length;
  _Alignas(64) float chunk[CHUNK * KARAT_LONGEST_BLOCK];
  for (; first < end; first += CHUNK) {
    const int64_t count = smaller(CHUNK, end - first);
    void *output = (char *)call->outputs[0].data + bytes_of(target, first * length);
    float *to = target == KARAT_F32 ? output : chunk;
    if (type == KARAT_F8_E4M3) scale_blocks(KARAT_F8_E4M3, call, first, count, to);
    if (type == KARAT_I8) scale_blocks(KARAT_I8, call, first, count, to);
    if (type == E2M1) scale_blocks(E2M1, call, first, count, to);
    if (type == Q4) scale_blocks(Q4, call, first, count, to);
    if (to == chunk) narrow_line(target, chunk, count * length, output);
  }
}

karat_status ISA(karat_cpu_dequantize)(karat_call *call) {
  const int64_t blocks = karat_element_count(&call->inputs[1]);
  call->path = blocks ? "blocks" : "empty";
  karat_cpu_share(call, blocks, 150.0 * (double)blocks, dequantize_blocks, call);
  return KARAT_OK;
}
