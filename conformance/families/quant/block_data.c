// The kinds of data for quantize and dequantize.
#include <math.h>

#include "conformance/families/quant/numbers.h"
#include "conformance/families/quant/quant.h"

// The blocks of a long input repeat with this period, which is a prime.
#define PERIOD 1021

typedef struct block {
  karat_tensor values;
  karat_block_format format;
  int64_t number, length;
  karat_rng *rng;
} block;

static void write_bell(block *each) {
  const float factor = ldexpf(1, (int)karat_draw_between(each->rng, -7, 3));
  karat_fill_pattern(&each->values, KARAT_BELL, each->rng);
  for (int64_t i = 0; i < each->length; i++)
    karat_store(&each->values, i, karat_load(&each->values, i) * factor);
}

// Each place in a block has its turn to hold by far the largest magnitude.
static void write_peak(block *each) {
  karat_fill_pattern(&each->values, KARAT_BELL, each->rng);
  const int64_t place = each->number % each->length;
  const double sign = karat_draw_sign(each->rng);
  karat_store_near(&each->values, place, sign * (12 + karat_load(&each->values, place)), 0);
}

static void write_zeros(block *each) {
  write_bell(each);
  const int64_t pattern = KARAT_DRAW(each->rng, KARAT_ZERO, KARAT_MINUS_ZERO, KARAT_BOTH_ZEROS);
  if (karat_one_in(each->rng, 3))
    karat_fill_pattern(&each->values, (karat_pattern)pattern, each->rng);
}

static void write_special(block *each) {
  write_bell(each);
  const int64_t place = karat_rng_below(each->rng, each->length);
  const int64_t pattern = KARAT_DRAW(each->rng, KARAT_NAN, KARAT_NAN, KARAT_PLUS_INFINITY,
                                     KARAT_MINUS_INFINITY, KARAT_SUBNORMAL);
  if (karat_one_in(each->rng, 3))
    karat_set_pattern(&each->values, place, (karat_pattern)pattern, each->rng);
}

static double draw_tie(karat_block_format format, karat_rng *rng) {
  static const double e2m1[] = {0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5};
  if (format == KARAT_MXFP8) return karat_midpoint_after(KARAT_F8_E4M3, karat_rng_below(rng, 0x7e));
  if (format <= KARAT_NVFP4) return e2m1[karat_rng_below(rng, G_N_ELEMENTS(e2m1))];
  return (double)karat_rng_below(rng, format == KARAT_Q8_0 ? 127 : 8) + 0.5;
}

// One element makes the scale a round number, and the others lie on ties or beside them.
static void write_ties(block *each) {
  static const double largest[] = {[KARAT_MXFP8] = 448, 6, 6, 127, 8};
  karat_rng *rng = each->rng;
  double scale = ldexp(1, (int)karat_draw_between(rng, -5, 3));
  if (each->format == KARAT_NVFP4 && karat_one_in(rng, 2))
    scale *= (double)karat_draw_between(rng, 8, 15) / 8;
  for (int64_t i = 0; i < each->length; i++) {
    const double tie = draw_tie(each->format, rng) * scale, sign = karat_draw_sign(rng);
    karat_store_near(&each->values, i, sign * tie, karat_draw_steps(each->values.dtype, rng));
    if (fabsf(karat_load(&each->values, i)) >= largest[each->format] * scale)
      karat_store_near(&each->values, i, sign * tie, 0);
  }
  const int64_t place = karat_rng_below(rng, each->length);
  karat_store_near(&each->values, place, karat_draw_sign(rng) * largest[each->format] * scale, 0);
}

// A largest magnitude at which the scale changes, anywhere in the range of the scale's type.
static double draw_edge(const block *each) {
  karat_rng *rng = each->rng;
  if (karat_is_mx(each->format)) {
    const bool half = each->values.dtype == KARAT_F16;
    const double significand = (double)KARAT_DRAW(rng, 16, 24, 28, 31) / 16;
    return ldexp(significand, (int)karat_draw_between(rng, half ? -16 : -117, half ? 15 : 127));
  }
  const karat_dtype type = karat_blocks_of(each->format)->scales;
  const double scale =
      karat_midpoint_after(type, karat_rng_below(rng, karat_count_of_numbers(type)));
  return scale * (each->format == KARAT_NVFP4 ? 6 : (each->format == KARAT_Q8_0 ? 127 : 8));
}

static void write_edge(block *each) {
  karat_rng *rng = each->rng;
  const double edge = fmin(draw_edge(each), karat_format_of(each->values.dtype)->largest);
  for (int64_t i = 0; i < each->length; i++)
    karat_store_near(&each->values, i, edge * (double)karat_draw_between(rng, -500, 500) / 1024, 0);
  const int64_t place = karat_rng_below(rng, each->length),
                steps = karat_draw_steps(each->values.dtype, rng);
  karat_store_near(&each->values, place, karat_draw_sign(rng) * edge, steps);
}

// Each block has a kind of its own, and some repeat the one before.
static void write_patchwork(block *each) {
  static void (*const writers[])(block * each) = {
      write_bell, write_bell, write_peak, write_zeros, write_special, write_ties, write_edge};
  karat_tensor *values = &each->values;
  const int64_t choice = karat_rng_below(each->rng, G_N_ELEMENTS(writers) + 3);
  if (choice < (int64_t)G_N_ELEMENTS(writers)) {
    writers[choice](each);
    return;
  }
  const int64_t pattern = KARAT_DRAW(
      each->rng, KARAT_NEGATIVE, KARAT_OFFSET, KARAT_TIES, KARAT_ONES, KARAT_SUBNORMAL, KARAT_TINY,
      KARAT_NEAR_MAX, KARAT_WIDE, KARAT_CANCEL, KARAT_RELU, KARAT_THOUSANDS, KARAT_LOWEST);
  karat_fill_pattern(values, (karat_pattern)pattern, each->rng);
  const size_t bytes = karat_byte_count(values);
  if (each->number > 0 && karat_one_in(each->rng, 4))
    memcpy(values->data, (char *)values->data - bytes, bytes);
}

static void write_blocks(karat_call *call, void (*write)(block *each), karat_rng *rng) {
  const karat_block_format format = call->params.quant.format;
  const karat_tensor *input = &call->inputs[0];
  const int64_t length = karat_blocks_of(format)->length;
  const size_t bytes = (size_t)length * karat_dtype_size(input->dtype);
  block each = {{input->dtype, .shape = KARAT_LIST(length)}, format, .length = length, .rng = rng};
  for (; each.number < karat_element_count(input) / length; each.number++) {
    char *start = (char *)input->data + (size_t)each.number * bytes;
    each.values.data = start;
    if (each.number < PERIOD) {
      write(&each);
    } else {
      memcpy(start, start - PERIOD * bytes, bytes);
    }
  }
}

// As users choose it: the largest magnitude gets the largest scale and the largest code.
static float fitted_tensor_scale(const karat_tensor *input) {
  const int64_t count = karat_element_count(input);
  float largest = 0;
  for (int64_t i = 0; i < count; i++) {
    const float x = fabsf(karat_load(input, i));
    if (isfinite(x) && x > largest) largest = x;
  }
  return CLAMP(largest / (448 * 6), 0x1p-100f, 0x1p100f);
}

bool karat_fill_quantize(karat_call *call, int input, const char *kind, karat_rng *rng) {
  static const struct {
    const char *name;
    void (*write)(block *each);
  } kinds[] = {{"bell_by_block", write_bell}, {"peaks", write_peak},
               {"zero_blocks", write_zeros},  {"special_blocks", write_special},
               {"ties", write_ties},          {"edges", write_edge},
               {"patchwork", write_patchwork}};
  if (g_str_equal(kind, "fitted")) {
    karat_store(karat_input(call, input), 0, fitted_tensor_scale(call->inputs));
    return true;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
    if (!g_str_equal(kind, kinds[i].name)) continue;
    write_blocks(call, kinds[i].write, rng);
    return true;
  }
  return false;
}

// What quantize gives for the weights of a model.
static uint64_t draw_usual_scale(karat_block_format format, karat_rng *rng) {
  if (karat_is_mx(format)) return (uint64_t)karat_draw_between(rng, 127 - 14, 127 + 3);
  if (format == KARAT_NVFP4) return (uint64_t)karat_draw_between(rng, 0x08, 0x7e);
  const uint64_t magnitude = (uint64_t)karat_draw_between(rng, 0x0400, 0x4400);
  return format == KARAT_Q4_0 && karat_one_in(rng, 2) ? magnitude | 0x8000 : magnitude;
}

// Zeros, subnormals, the largest numbers and NaNs, and where f16 can no longer hold a scale.
static uint64_t draw_extreme_scale(karat_block_format format, karat_rng *rng) {
  if (karat_is_mx(format))
    return (uint64_t)KARAT_DRAW(rng, 0, 1, 2, 127 - 28, 127 - 25, 127 + 16, 127 + 17, 253, 254,
                                255);
  if (format == KARAT_NVFP4)
    return (uint64_t)KARAT_DRAW(rng, 0, 1, 5, 7, 8, 0x77, 0x78, 0x7e, 0x7f);
  return (uint64_t)KARAT_DRAW(rng, 0, 0x8000, 1, 0x8155, 0x3ff, 0x400, 0x7bff, 0xfbff, 0x7c00,
                              0x7e00);
}

// Going down a column of scales meets every code of theirs, and going along a row every byte.
static void write_all_codes(karat_tensor *tensor, bool are_scales) {
  const int64_t width = tensor->shape.at[1];
  for (int64_t i = 0; i < karat_element_count(tensor); i++)
    karat_set_bits(tensor, i, (uint64_t)(are_scales ? i / width + 37 * (i % width) : i));
}

static void write_finite_codes(karat_tensor *codes, karat_rng *rng) {
  karat_fill_bits(codes, rng);
  uint8_t *bytes = codes->data;
  const size_t count = codes->dtype == KARAT_F8_E4M3 ? karat_byte_count(codes) : 0;
  for (size_t i = 0; i < count; i++) bytes[i] -= (bytes[i] & 0x7f) == 0x7f;
  // Pruned weights have whole blocks of zero bytes.
  for (size_t i = 96; i + 32 <= karat_byte_count(codes); i += (size_t)13 * 32)
    memset(bytes + i, 0, 32);
}

// Among usual blocks, some have one byte throughout.
static void write_patchwork_codes(karat_tensor *codes, size_t bytes, karat_rng *rng) {
  write_finite_codes(codes, rng);
  for (size_t start = 0; start < karat_byte_count(codes); start += bytes) {
    const int64_t byte = KARAT_DRAW(rng, 0, 0x88, 0x80, 0xff, 0x77, 0x7e);
    if (karat_one_in(rng, 6)) memset((char *)codes->data + start, (int)byte, bytes);
  }
}

// Among usual scales, some are extreme, and some are those of the block before.
static void write_patchwork_scales(karat_tensor *scales, karat_block_format format,
                                   karat_rng *rng) {
  for (int64_t i = 0; i < karat_element_count(scales); i++) {
    const int64_t choice = karat_rng_below(rng, 8);
    karat_set_bits(scales, i, (choice == 0 ? draw_extreme_scale : draw_usual_scale)(format, rng));
    if (choice == 1 && i > 0) karat_move(scales, i, scales, i - 1);
  }
}

bool karat_fill_dequantize(karat_call *call, int input, const char *kind, karat_rng *rng) {
  karat_tensor *tensor = karat_input(call, input);
  const karat_blocks *blocks = karat_blocks_of(call->params.quant.format);
  const bool usual = g_str_equal(kind, "usual"), patchwork = g_str_equal(kind, "patchwork");
  if (patchwork && input == 0) {
    write_patchwork_codes(tensor, (size_t)(blocks->length / blocks->per_byte), rng);
  } else if (patchwork) {
    write_patchwork_scales(tensor, call->params.quant.format, rng);
  } else if (usual || g_str_equal(kind, "extremes")) {
    for (int64_t i = 0; i < karat_element_count(tensor); i++)
      karat_set_bits(
          tensor, i,
          (usual ? draw_usual_scale : draw_extreme_scale)(call->params.quant.format, rng));
  } else if (g_str_equal(kind, "codes")) {
    write_finite_codes(tensor, rng);
  } else if (g_str_equal(kind, "all_codes")) {
    write_all_codes(tensor, input == 1);
  } else {
    return false;
  }
  return true;
}
