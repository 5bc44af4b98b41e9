// The kinds of data for a product (docs/cases.md). One kind decides all of a call's inputs.
#include <math.h>

#include "conformance/cases/formats.h"
#include "conformance/families/product/operand.h"

#define IS(name) g_str_equal(kind, name)
#define CODES_PERIOD 10007
#define LARGE_BIAS (1 << 30)

const char *const *karat_product_kinds(const karat_call *call) {
  static const char *const dense[] = {"bell",
                                      "cancel",
                                      "integers",
                                      "positive",
                                      "cancel14",
                                      "sparse",
                                      "single",
                                      "wide",
                                      "constant",
                                      "thousands",
                                      "tiny",
                                      "subnormal",
                                      "subnormal_weights",
                                      "zero",
                                      NULL},
                           *const blocks[] = {"bell",     "cancel",    "integers",
                                              "positive", "cancel14",  "sparse",
                                              "wide",     "thousands", "subnormal_weights",
                                              "extremes", NULL},
                           *const integers[] = {"bits", "extremes", "positive", "integers", NULL},
                           *const requantised[] = {"bits", "ties",  "extremes", "positive",
                                                   "vast", "faint", NULL};
  if (call->op == KARAT_QUANTIZED_CONV2D) return requantised;
  if (call->op == KARAT_QUANTIZED_MATMUL) return blocks;
  return karat_has_integer_sums(call) ? integers : dense;
}

// Floating-point factors.

static const char *pattern_for(const char *kind, karat_side side) {
  static const char *const patterns[][3] = {{"positive", "relu", "offset_times2p-4"},
                                            {"wide", "wide", "bell"},
                                            {"thousands", "thousands", "offset"},
                                            {"small_scales", "thousands", "bell"},
                                            {"tiny", "tiny", "bell"},
                                            {"subnormal", "subnormal", "thousands"},
                                            {"subnormal_weights", "thousands", "subnormal"},
                                            {"zero", "both_zeros", "bell"}};
  for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
    if (IS(patterns[i][0])) return patterns[i][1 + side];
  }
  return "bell";
}

static void write_floats(const karat_operand *to, karat_side side, const char *kind,
                         karat_rng *rng) {
  karat_tensor *tensor = to->tensor;
  // The sums of bell data in fp8 are nearly exact.
  karat_write_data(tensor,
                   IS("mirrored") && karat_is_fp8(tensor->dtype) ? "wide" : pattern_for(kind, side),
                   rng);
  for (int64_t i = 1; IS("constant") && i < to->count; i++) karat_move(tensor, i, tensor, 0);
  // A sum of about one term shows every bit of its factors.
  for (int64_t i = 0; IS("single") && side == KARAT_ROW && i < to->count; i++) {
    if (!karat_one_in(rng, to->length * to->taps)) karat_store(tensor, i, 0);
  }
}

// Block formats.

static float draw_scale(karat_block_format format, const char *kind, karat_side side,
                        karat_rng *rng) {
  static const int usual[] = {[KARAT_MXFP8] = -9, -3, 0, -8, -4},
                   least[] = {[KARAT_MXFP8] = -127, -127, -9, -22, -22};
  const int reach = IS("wide") ? 5 : 1;
  int exponent = usual[format] + (int)karat_draw_between(rng, -reach, reach);
  if (IS("subnormal_weights") && side == KARAT_COLUMN)
    exponent = least[format] + (int)karat_rng_below(rng, 3);
  if (IS("small_scales") && side == KARAT_COLUMN) exponent = MAX(exponent - 13, least[format]);
  const float scale = ldexpf(1 + (float)karat_rng_below(rng, 1024) / 1024, exponent);
  return format == KARAT_Q4_0 && !IS("positive") && karat_one_in(rng, 2) ? -scale : scale;
}

// Over their whole range, as quantize gives them.
static void write_codes(const karat_operand *to, karat_side side, const char *kind,
                        karat_rng *rng) {
  static const float spread[] = {[KARAT_MXFP8] = 160, 2.5f, 2.5f, 50, 3.5f};
  const karat_blocks *blocks = karat_blocks_of(to->format);
  const bool one_sided = IS("one_sided"), positive = one_sided || IS("positive"),
             extremes = one_sided || IS("extremes");
  float value;
  for (int64_t i = 0; i < MIN(to->count, CODES_PERIOD * blocks->per_byte); i++) {
    karat_set_pattern(&(karat_tensor){KARAT_F32, .data = &value}, 0, KARAT_BELL, rng);
    if (positive) value = fabsf(value);
    karat_put_code(to, i, extremes ? copysignf(448, value) : spread[to->format] * value);
  }
  // No quantizer gives -128, but a tensor can hold it.
  for (int64_t i = 0;
       IS("lowest_code") && to->format == KARAT_Q8_0 && i < MIN(to->count, CODES_PERIOD); i++) {
    if (karat_one_in(rng, 16)) karat_set_bits(to->tensor, i, 0x80);
  }
  karat_repeat_period(to->tensor);
  for (int64_t i = 0; i < MIN(to->count / blocks->length, CODES_PERIOD); i++)
    karat_put_scale(to, i, draw_scale(to->format, kind, side, rng));
  karat_repeat_period(to->scales);
}

// The second half of each sum undoes the first. What is left is the rounding, which tells one order
// of summation from another even in a narrow output.
static void mirror(const karat_operand *side, bool negated) {
  const int64_t half = side->length / side->block / 2 * side->block * side->pitch,
                run = side->length * side->pitch;
  for (int64_t start = 0; start < side->count; start += run) {
    for (int64_t i = start; i < start + half; i++) {
      const float value =
          side->scales
              ? karat_value_of_code(side->format, karat_code_at(side->format, side->tensor, i))
              : karat_load(side->tensor, i);
      if (!side->scales) {
        karat_store(side->tensor, i + half, negated ? -value : value);
        continue;
      }
      karat_put_code(side, i + half, negated ? -value : value);
      karat_move(side->scales, (i + half) / side->block, side->scales, i / side->block);
    }
  }
}

// Integers.

static void write_bytes(const karat_operand *to, const char *kind, karat_rng *rng) {
  karat_fill_bits(to->tensor, rng);
  uint8_t *bytes = to->tensor->data;
  const uint8_t sign = to->tensor->dtype == KARAT_I8 ? 0x80 : 0;
  const bool extremes = IS("extremes"), positive = IS("positive");
  for (int64_t i = 0; (extremes || positive) && i < to->count; i++)
    bytes[i] = (uint8_t)((positive ? bytes[i] | 0xc0 : (bytes[i] & 1) * 0xff) ^ sign);
  // The largest products: -128 by -128, or 255 by -128.
  if (IS("one_sided")) memset(bytes, sign ? sign : 0xff, (size_t)to->count);
}

// The size of a typical sum.
static float size_of_sums(const karat_product *product, const char *kind) {
  const float depth = (float)MAX(product->depth, 1),
              offset = (float)product->call->params.conv.input_zero_point;
  if (IS("positive")) return depth * 96 * (fabsf(96 - offset) + 8);
  if (IS("one_sided")) return depth * 128 * (fabsf(128 + offset) + 8);
  return sqrtf(depth * (74 * 74 + offset * offset)) * (IS("extremes") ? 200.0f : 74.0f);
}

// Where it can, a multiplier spreads the outputs over their range.
static void write_requantisation(const karat_product *product, const char *kind, karat_rng *rng) {
  const karat_call *call = product->call;
  const float size = size_of_sums(product, kind);
  for (int64_t i = 0; i < product->filters.count; i++) {
    const float fraction = 1 + (float)karat_rng_below(rng, 1 << 23) * 0x1p-23f;
    float multiplier = 36 / size * fraction;
    int64_t reach = (int64_t)fminf(size, 0x1p22f);
    if (IS("ties")) {
      multiplier = (float)KARAT_DRAW(rng, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 40) / 16;
      reach = 40;
    } else if (IS("tenths")) {
      // Many products are then just beside a tie.
      multiplier = (float)KARAT_DRAW(rng, 1, 1, 3) / 10;
      reach = 400;
    } else if (IS("vast")) {
      // Past 32 bits. In fixed point, libraries need the shifted sum to fit those.
      multiplier =
          ldexpf(fraction, call->params.conv.rounding == KARAT_ROUNDING_FLOAT ? 26 : (int)(i % 3));
      reach = 40;
    } else if (IS("large_bias")) {
      // A fixed-point multiplier of 1 or more shifts such a sum past 32 bits.
      multiplier = ldexpf(fraction, i % 2 ? -25 : (int)(i % 3));
      reach = LARGE_BIAS;
    } else if (IS("faint")) {
      multiplier = ldexpf(fraction, -24 - (int)(i % 16));
      reach = LARGE_BIAS;
    }
    karat_store(karat_input(call, 2), i, multiplier);
    if (product->bias >= 0)
      karat_set_bits(karat_input(call, 3), i, (uint64_t)karat_draw_between(rng, -reach, reach));
  }
}

// Scales and biases.

static void write_epilogue(const karat_product *product, const char *kind, bool whole, int unit,
                           karat_rng *rng) {
  const karat_call *call = product->call;
  const bool large = karat_has_integer_sums(call) && !whole;
  for (int input = 3; input <= (call->op == KARAT_MATMUL ? 4 : 3) && call->op != KARAT_CONV2D;
       input++) {
    karat_tensor *scale = karat_input(call, input);
    karat_write_data(scale, large ? "offset_times2p-9" : "offset_times2p-3", rng);
    for (int64_t i = 0; whole && i < karat_element_count(scale); i++)
      karat_store(scale, i, karat_one_in(rng, 2) ? 1 : 0.5f);
  }
  if (product->bias < 0) return;
  karat_tensor *bias = karat_input(call, product->bias);
  const int64_t reach = IS("large_bias") ? LARGE_BIAS : 1 << 22;
  karat_write_data(bias, "bell", rng);
  for (int64_t i = 0; i < karat_element_count(bias); i++) {
    if (bias->dtype == KARAT_I32) {
      karat_set_bits(bias, i, (uint64_t)karat_draw_between(rng, -reach, reach));
    } else if (whole) {
      karat_store(bias, i, ldexpf((float)karat_draw_between(rng, -20, 20), unit));
    }
  }
}

// False unless the kind is of whole numbers.
static bool write_whole(const karat_operand sides[2], const char *kind, karat_rng *rng) {
  if (IS("cancel") || IS("cancel14")) {
    karat_write_cancelling(sides, IS("cancel") ? 21 : 12, rng);
  } else if (IS("sparse") || IS("ties") || IS("tenths") || IS("vast") || IS("faint") ||
             IS("odd_multipliers") || IS("plain_epilogue")) {
    karat_write_sparse(sides, rng);
  } else if (IS("integers")) {
    karat_write_integers(sides, rng);
  } else {
    return false;
  }
  return true;
}

static void write_all(const karat_call *call, const char *kind, karat_rng *rng) {
  karat_call planned = *call;
  (void)karat_plan(&planned);
  const karat_product product = karat_product_of(&planned);
  const karat_operand sides[] = {karat_operand_of(&product, KARAT_ROW),
                                 karat_operand_of(&product, KARAT_COLUMN)};
  for (int i = 0; i < 2; i++) {
    if (sides[i].scales) memset(sides[i].tensor->data, 0, karat_byte_count(sides[i].tensor));
  }
  const bool whole = product.depth > 0 && write_whole(sides, kind, rng);
  for (karat_side side = KARAT_ROW; !whole && side <= KARAT_COLUMN; side++) {
    if (karat_has_integer_sums(call)) {
      write_bytes(&sides[side], kind, rng);
    } else {
      (sides[side].scales ? write_codes : write_floats)(&sides[side], side, kind, rng);
      if (IS("mirrored")) mirror(&sides[side], side == KARAT_ROW);
    }
  }
  if (IS("itself"))
    memcpy(call->inputs[1].data, call->inputs[0].data, karat_byte_count(call->inputs));
  if (call->op == KARAT_QUANTIZED_CONV2D) {
    write_requantisation(&product, kind, rng);
  } else {
    write_epilogue(&product, kind, whole, sides[0].least + sides[1].least, rng);
  }
  if (IS(KARAT_PATCHWORK)) karat_make_patchwork(&product, sides, rng);
  if (IS("masked")) karat_mask_rows(&product);
  if (IS("two_of_four")) karat_prune_two_of_four(&product, &sides[KARAT_COLUMN], rng);
  for (int i = 0; IS("dead_blocks") && i < 2; i++) karat_kill_blocks(&sides[i], rng);
  if (IS("plain_epilogue")) karat_make_epilogue_plain(&product);
  if (IS("pruned")) karat_prune(&product);
  if (IS("odd_scales")) karat_write_odd_scales(&product, rng);
  if (IS("odd_multipliers")) karat_write_odd_multipliers(&product);
  if (IS("wrapping")) karat_write_wrapping_bias(&product, rng);
}

// An input that is empty is never asked for, so the first that is not writes all.
bool karat_fill_product(karat_call *call, int input, const char *kind, karat_rng *rng) {
  int first = 0;
  while (karat_element_count(karat_input(call, first)) == 0) first++;
  if (input == first) write_all(call, kind, rng);
  return true;
}

void karat_emit_product(karat_sink *sink, karat_case made, const char *kind, int special,
                        int input) {
  const char *data[KARAT_MAX_INPUTS] = {kind, KARAT_SAME, KARAT_SAME, KARAT_SAME, KARAT_SAME};
  const karat_call *call = &made.call;
  // Multipliers and the scales of blocks get their special values from kinds of their own.
  if (special >= 0 && !karat_has_integer_sums(call) && karat_has_input(call, input) &&
      karat_is_real(karat_input(call, input)->dtype) &&
      (input < 2 || call->op != KARAT_QUANTIZED_MATMUL))
    data[input] = karat_with_special(data[input], special);
  karat_case_tests(&made, karat_has_integer_sums(call) ? "PROD-3" : "PROD-2");
  if (call->op != KARAT_MATMUL || call->params.matmul.dtype != KARAT_I32)
    karat_case_tests(&made, call->op == KARAT_QUANTIZED_CONV2D ? "PROD-9" : "PROD-4");
  karat_emit_case(sink, made, data);
}
