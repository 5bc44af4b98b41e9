// quantize. A chunk of blocks is widened and measured, its scales are found with a block in each
// lane, and then its codes are written.
#include <float.h>

#include "accelerated/cpu/kernels.h"
#include "accelerated/cpu/quant/convert.h"

#define CHUNK 32  // Blocks.

// QUANT-5's a, or for q4_0 its m. As integers, the magnitudes of NaNs are the largest.
SPECIALISED float extreme_of(karat_block_format format, const float *block) {
  const int64_t length = karat_blocks_of(format)->length;
  words sizes[KARAT_LONGEST_BLOCK / LANES], largest = {0};
  UNROLLED for (int64_t i = 0; i < length / LANES; i++) {
    sizes[i] = (words)magnitude(load(block + i * LANES));
    largest = most(largest, sizes[i]);
  }
  largest = most_of_lanes(largest);
  if (format != KARAT_Q4_0) return ((floats)largest)[0];
  uint32_t places = 0;
  UNROLLED for (int64_t i = 0; i < length / LANES; i++) places |= sign_bits(sizes[i] == largest)
                                                                  << i * LANES;
  return block[__builtin_ctz(places)] + 0.0f;  // In a block of zeros it is +0.
}

// e + 127. Adding to a fraction carries into the exponent just where the rule rounds up.
SPECIALISED ints mx_scales(bool wide, karat_scale_rule rule, floats a) {
  ints codes;
  if (rule == KARAT_SCALE_RCEIL) {
    const floats product = a * (wide ? 1 / 448.0f : 1 / 6.0f);
    codes = (ints)(((words)product + 0x7fffff) >> 23) & (product > 0x1p-127f);
  } else {
    const uint32_t half = wide ? 0x80000 : 0x200000;
    const uint32_t added = rule == KARAT_SCALE_FLOOR  ? 0
                           : rule == KARAT_SCALE_CEIL ? 0x7fffff
                                                      : half;
    codes = (ints)(((words)a + added) >> 23) - (wide ? 8 : 2);
    codes &= codes > 0;
  }
  return choose(a <= FLT_MAX, codes, (ints){0} + 0xff);
}

// Gives the scales for narrow_line(), and returns the factors of QUANT-6.
SPECIALISED floats find_scales(karat_block_format format, const karat_call *call, floats extremes,
                               floats *scales) {
  if (karat_is_mx(format)) {
    *scales = (floats)mx_scales(format == KARAT_MXFP8, call->params.quant.scale_rule, extremes);
    return 1 / widen_e8m0((words)*scales);
  }
  if (format == KARAT_NVFP4) {
    const float g = optional_factor(call, 1);
    *scales = (floats)narrow_minifloat(minifloat_of(KARAT_F8_E4M3), false,
                                       limited(extremes / 6 / g, 0x1p-6f, 448));
    return 1 / g / element_of(KARAT_F8_E4M3, (words)*scales, 0);
  }
  *scales = format == KARAT_Q8_0 ? extremes / 127 : extremes / -8;
  return only(*scales != 0, 1 / *scales);
}

// QUANT-6.
SPECIALISED ints codes_of(karat_dtype type, floats quotients) {
  if (type != KARAT_I8 && type != Q4) return narrow_minifloat(minifloat_of(type), true, quotients);
  quotients = unless(is_nan(quotients), quotients);
  if (type == Q4) return __builtin_convertvector(limited(quotients + 8.5f, 0, 15), ints);
  // The largest f32 below one half moves ties away from zero, and nothing that is short of one.
  const floats nudge = (floats)(((words)quotients & 0x80000000) | (words)splat(0x1.fffffep-2f));
  return __builtin_convertvector(limited(quotients, -127, 127) + nudge, ints);
}

SPECIALISED void store_codes(karat_dtype type, ints codes, char *to) {
  if (per_word(type) == 8) {
    store_nibbles(to, codes);
  } else {
    store_low_bytes(to, LANES, codes);
  }
}

SPECIALISED void quantize_chunk(karat_block_format format, const karat_call *call, int64_t first,
                                int64_t count) {
  const karat_dtype source = call->inputs[0].dtype, type = type_of_codes(format),
                    scale_type = karat_blocks_of(format)->scales;
  const int64_t length = karat_blocks_of(format)->length;
  const void *input = (const char *)call->inputs[0].data + bytes_of(source, first * length);
  _Alignas(64) float chunk[CHUNK * KARAT_LONGEST_BLOCK], factors[CHUNK] = {0};
  floats scales[CHUNK / LANES];
  const float *values = source == KARAT_F32 ? input : chunk;
  if (values == chunk) widen_line(source, input, count * length, chunk);

  for (int64_t block = 0; block < count; block++)
    factors[block] = extreme_of(format, values + block * length);
  for (int64_t at = 0; at < count; at += LANES)
    store(factors + at, find_scales(format, call, load(factors + at), &scales[at / LANES]));
  narrow_line(scale_type == KARAT_F16 ? KARAT_F16 : KARAT_I8, (const float *)scales, count,
              (char *)call->outputs[1].data + bytes_of(scale_type, first));

  char *codes = (char *)call->outputs[0].data + bytes_of(type, first * length);
  for (int64_t block = 0; block < count; block++) {
    prefetch(input, bytes_of(source, (count + block) * length));
    for (int64_t at = block * length; at < (block + 1) * length; at += LANES)
      store_codes(type, codes_of(type, load(values + at) * factors[block]),
                  codes + bytes_of(type, at));
  }
}

static void quantize_blocks(const void *shared, int64_t first, int64_t end, int thread) {
  (void)thread;
  const karat_call *call = shared;
  for (; first < end; first += CHUNK) {
    const int64_t count = smaller(CHUNK, end - first);
    const karat_block_format format = call->params.quant.format;
    if (format == KARAT_MXFP8) quantize_chunk(KARAT_MXFP8, call, first, count);
    if (format == KARAT_MXFP4) quantize_chunk(KARAT_MXFP4, call, first, count);
    if (format == KARAT_NVFP4) quantize_chunk(KARAT_NVFP4, call, first, count);
    if (format == KARAT_Q8_0) quantize_chunk(KARAT_Q8_0, call, first, count);
    if (format == KARAT_Q4_0) quantize_chunk(KARAT_Q4_0, call, first, count);
  }
}

karat_status ISA(karat_cpu_quantize)(karat_call *call) {
  const int64_t blocks = karat_element_count(&call->outputs[1]);
  call->path = blocks ? "blocks" : "empty";
  karat_cpu_share(call, blocks, 400.0 * (double)blocks, quantize_blocks, call);
  return KARAT_OK;
}
