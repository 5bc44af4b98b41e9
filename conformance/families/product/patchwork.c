// Data in which each row, column, scale and bias has a trait of its own. An output depends on one
// of each, so a single call of any size meets most pairs of traits. Half of each stay ordinary.
#include <math.h>

#include "conformance/cases/formats.h"
#include "conformance/families/product/operand.h"

#define BANDS 8  // Of pixels, in an image.
#define BEYOND_F16 0x1p18f
#define FEW_TERMS 32

typedef enum trait {
  ZEROS,
  POSITIVE,
  NEGATIVE,
  CONSTANT,
  HIGHEST,
  LOWEST,
  LARGE,
  SMALL,
  SUBNORMAL,
  SINGLE,
  ZERO_BLOCKS,
  TWO_OF_FOUR,
  REPEATED,  // The line before.
  OUTLIER,
  ONE_NAN,
  ONE_INFINITY,
  TRAIT_COUNT
} trait;

typedef struct line {
  const karat_operand *side;
  const int64_t *places;
  int64_t count;
  int64_t back;  // From an element to that of the line before, or 0.
} line;

static bool holds_bytes(const karat_operand *side) {
  return side->tensor->dtype == KARAT_I8 || (side->tensor->dtype == KARAT_U8 && !side->scales);
}

static float factor_at(const karat_operand *side, int64_t place) {
  const karat_tensor *tensor = side->tensor;
  if (tensor->dtype == KARAT_I8)
    return (float)(((const int8_t *)tensor->data)[place] - side->zero_point);
  if (side->scales)
    return karat_value_of_code(side->format, karat_code_at(side->format, tensor, place));
  return holds_bytes(side) ? (float)karat_bits_at(tensor, place) : karat_load(tensor, place);
}

// The largest factor that a trait gives.
static float top_of(const karat_operand *side) {
  if (holds_bytes(side)) return 255;
  if (side->tensor->dtype == KARAT_U8) return 8;
  return (float)fmin(karat_format_of(side->tensor->dtype)->largest, BEYOND_F16);
}

static void put_factor(const karat_operand *side, int64_t place, float value) {
  const float top = top_of(side);
  if (holds_bytes(side)) {
    const int whole = isfinite(value) ? (int)CLAMP(value, -top, top) + side->zero_point : 0,
              least = side->tensor->dtype == KARAT_I8 ? INT8_MIN : 0;
    karat_set_bits(side->tensor, place, (uint64_t)CLAMP(whole, least, least + UINT8_MAX));
  } else if (side->scales) {
    karat_put_code(side, place, value);
  } else {
    karat_store(side->tensor, place, isfinite(value) ? CLAMP(value, -top, top) : value);
  }
}

// What makes a usual factor small: below the normal range of f16 and fp8, or a code of few bits.
static float shrinkage_of(const karat_operand *side) {
  if (holds_bytes(side)) return 0x1p-5f;
  if (side->scales) return side->format == KARAT_MXFP8 ? 0x1p-14f : 0x1p-2f;
  return (float)fmax(karat_format_of(side->tensor->dtype)->smallest_normal / 2, 0x1p-20);
}

// `spot` is the term that the trait singles out.
static float factor_with(trait kind, const line *of, int64_t term, int64_t spot) {
  const karat_operand *side = of->side;
  const float x = factor_at(side, of->places[term]);
  switch (kind) {
    case ZEROS:
      return 0 * x;
    case POSITIVE:
    case NEGATIVE:
      return kind == POSITIVE ? fabsf(x) : -fabsf(x);
    case CONSTANT:
      return factor_at(side, of->places[spot]);
    case HIGHEST:
    case LOWEST:
      return kind == HIGHEST ? top_of(side) : -top_of(side);
    case LARGE:
      return x * top_of(side) / 4;
    case SMALL:
      return x * shrinkage_of(side);
    case SUBNORMAL:  // A processor is slow on these, so there are few.
      if (term / FEW_TERMS != spot / FEW_TERMS) return 0;
      return side->scales || holds_bytes(side)
                 ? x
                 : x * (float)karat_format_of(side->tensor->dtype)->smallest_normal / 4;
    case SINGLE:
      return term == spot ? x : 0;
    case ZERO_BLOCKS:
      return (term / 32 + spot) % 3 ? 0 : x;
    case TWO_OF_FOUR:
      return (term + spot) % 4 < 2 ? 0 : x;
    default:
      return factor_at(side, of->places[term] - of->back);
  }
}

static void vary_line(const line *of, karat_rng *rng) {
  if (of->count == 0 || karat_one_in(rng, 2)) return;
  const trait kind = (trait)karat_rng_below(rng, TRAIT_COUNT);
  const int64_t any = karat_rng_below(rng, of->count),
                spot = KARAT_DRAW(rng, 0, of->count - 1, any, any);
  if (kind >= OUTLIER) {
    const float value = kind == OUTLIER ? top_of(of->side) : (kind == ONE_NAN ? NAN : INFINITY);
    put_factor(of->side, of->places[spot], karat_one_in(rng, 2) ? value : -value);
    return;
  }
  for (int64_t i = 0; i < of->count; i++)
    put_factor(of->side, of->places[i], factor_with(kind, of, i, spot));
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer does not know g_autofree.
// The rows or the columns of matrices, or filters.
static void vary_lines(const karat_operand *side, int64_t length, int64_t pitch, karat_rng *rng) {
  g_autofree int64_t *places = g_new(int64_t, length);
  for (int64_t number = 0; number < side->count / length; number++) {
    for (int64_t i = 0; i < length; i++)
      places[i] = (number / pitch * length + i) * pitch + number % pitch;
    const int64_t back = pitch > 1 ? number % pitch > 0 : (number > 0) * length;
    vary_line(&(line){side, places, length, back}, rng);
  }
}

// Windows overlap, so in an image a band of pixels shares a trait.
static void vary_bands(const karat_product *product, const karat_operand *side, karat_rng *rng) {
  const karat_images *images = &product->input;
  const int64_t area = images->size[0] * images->size[1], band = area / BANDS + 1;
  g_autofree int64_t *places = g_new(int64_t, band * images->channels);
  for (int64_t image = 0; image < images->count; image++) {
    for (int64_t first = 0; first < area; first += band) {
      line pixels = {side, places, .back = image > 0 ? area * images->channels : 0};
      for (int64_t pixel = first; pixel < MIN(first + band, area); pixel++) {
        for (int64_t channel = 0; channel < images->channels; channel++)
          places[pixels.count++] =
              karat_pixel_place(product->call->params.conv.layout, images, image, channel, pixel);
      }
      vary_line(&pixels, rng);
    }
  }
}
// NOLINTEND(clang-analyzer-unix.Malloc)

// The scales of a line's blocks: all alike, 1, large, tiny, and now and then zero, negative or NaN.
static void vary_block_scales(const karat_operand *side, int64_t first, int64_t count,
                              karat_rng *rng) {
  karat_tensor *scales = side->scales;
  const bool mx = scales->dtype == KARAT_F8_E8M0, is_signed = scales->dtype == KARAT_F16;
  const int64_t kind = karat_rng_below(rng, 16);
  if (kind == 0) {
    const int64_t block = first + karat_rng_below(rng, count);
    karat_set_bits(scales, block, is_signed ? 0x7e00 : (mx ? 0xff : 0x7f));  // A NaN.
  }
  for (int64_t i = first; kind > 0 && kind < 8 && i < first + count; i++) {
    const float x = karat_load(scales, i);
    const bool odd = karat_one_in(rng, 4);
    const float choices[] = {karat_load(scales, first),
                             1,
                             fminf(x * 64, 448),
                             x * (scales->dtype == KARAT_F8_E4M3 ? 0x1p-7f : 0x1p-13f),
                             odd ? (mx ? 0x1p-127f : 0) : x,
                             odd && is_signed ? -x : x,
                             karat_load(scales, i - (i - first) % 2)};
    karat_put_scale(side, i, choices[kind - 1]);
  }
}

static void vary_scales(karat_tensor *scales, bool may_be_negative, karat_rng *rng) {
  const int64_t count = karat_element_count(scales);
  for (int64_t i = 0; i < count; i++) {
    const float x = karat_load(scales, i), choices[] = {1,
                                                        0.125f,
                                                        x * 0x1p-20f,
                                                        x * 0x1p10f,
                                                        karat_load(scales, MAX(i - 1, 0)),
                                                        may_be_negative ? -x : x,
                                                        count > 1 ? 0 : x};
    const int64_t kind = karat_rng_below(rng, 2 * G_N_ELEMENTS(choices));
    if (kind < (int64_t)G_N_ELEMENTS(choices)) karat_store(scales, i, choices[kind]);
  }
}

// Minus infinity is how a model masks a column.
static void vary_bias(karat_tensor *bias, karat_rng *rng) {
  for (int64_t i = 0; i < karat_element_count(bias); i++) {
    if (bias->dtype == KARAT_I32) {
      const int64_t reach = KARAT_DRAW(rng, 0, 100, 1 << 22, 1 << 22, 1 << 29);
      karat_set_bits(bias, i, (uint64_t)karat_draw_between(rng, -reach, reach));
      continue;
    }
    const float x = karat_load(bias, i),
                choices[] = {0, -0.0f, x * 0x1p13f, x * 0x1p17f, x * 0x1p-17f, -INFINITY, NAN};
    const int64_t kind = karat_rng_below(rng, 3 * G_N_ELEMENTS(choices));
    if (kind < (int64_t)G_N_ELEMENTS(choices)) karat_store(bias, i, choices[kind]);
  }
}

// The size of a filter's usual sum.
static float size_of_filter(const karat_product *product, const karat_operand *weights,
                            int64_t filter) {
  const float offset = (float)product->call->params.conv.input_zero_point;
  float sum = 0, squares = 1;
  for (int64_t i = filter * product->depth; i < (filter + 1) * product->depth; i++) {
    const float w = factor_at(weights, i);
    sum += w, squares += w * w;
  }
  return sqrtf(squares) * 74 + fabsf(sum * offset);
}

// Most multipliers spread their own filter's outputs. Those with few bits give ties.
static void vary_requantisation(const karat_product *product, const karat_operand *weights,
                                karat_rng *rng) {
  karat_tensor *multipliers = karat_input(product->call, 2);
  for (int64_t i = 0; i < product->filters.count; i++) {
    const float size = size_of_filter(product, weights, i),
                fraction = 1 + (float)karat_rng_below(rng, 1 << 23) * 0x1p-23f,
                fitted = 36 / size * fraction, power = ldexpf(1, ilogbf(fitted)),
                choices[] = {fraction * 0x1p-25f,
                             power,
                             power * 1.5f,
                             power * (2 - 0x1p-23f),
                             fitted * 8,
                             fraction * 0x1p-34f,
                             0,
                             karat_load(multipliers, MAX(i - 1, 0))};
    const int64_t kind = karat_rng_below(rng, 2 * G_N_ELEMENTS(choices)),
                  reach = kind == 0 ? 1 << 30 : (int64_t)fminf(size, 0x1p22f);
    karat_store(multipliers, i, kind < (int64_t)G_N_ELEMENTS(choices) ? choices[kind] : fitted);
    if (product->bias >= 0)
      karat_set_bits(karat_input(product->call, product->bias), i,
                     karat_one_in(rng, 8) ? 0 : (uint64_t)karat_draw_between(rng, -reach, reach));
  }
}

// As sparse matrix units take weights. Some fours keep only one, or none.
void karat_prune_two_of_four(const karat_product *product, const karat_operand *weights,
                             karat_rng *rng) {
  const int64_t pitch = weights->pitch;
  for (int64_t i = 0; product->depth > 0 && i < weights->count; i++) {
    const int64_t term = i / pitch % weights->length;
    if (term % 4 != 0) continue;
    const int64_t first = karat_rng_below(rng, 5), second = karat_rng_below(rng, 5);
    for (int64_t j = 0; j < MIN(4, weights->length - term); j++) {
      if (j != first && j != second) put_factor(weights, i + j * pitch, 0);
    }
  }
}

// As a ReLU or pruning leaves them: runs of 32 zeros, whose scales are zero too.
void karat_kill_blocks(const karat_operand *side, karat_rng *rng) {
  for (int64_t first = 0; first + 32 <= side->count; first += 32) {
    if (!karat_one_in(rng, 4)) continue;
    for (int64_t i = first; i < first + 32; i++) {
      put_factor(side, i, 0);
      if (side->scales) karat_set_bits(side->scales, i / side->block, 0);
    }
  }
}

void karat_make_patchwork(const karat_product *product, const karat_operand sides[2],
                          karat_rng *rng) {
  const karat_call *call = product->call;
  const bool convolves = karat_is_convolution(call->op);
  for (karat_side side = KARAT_ROW; product->depth > 0 && side <= KARAT_COLUMN; side++) {
    const karat_operand *each = &sides[side];
    if (convolves && side == KARAT_ROW) {
      vary_bands(product, each, rng);
    } else {
      vary_lines(each, product->depth, convolves ? 1 : each->pitch, rng);
    }
    const int64_t blocks = product->depth / each->block;
    for (int64_t i = 0; each->scales && i < product->lines[side]; i++)
      vary_block_scales(each, i * blocks, blocks, rng);
  }
  if (call->op == KARAT_QUANTIZED_CONV2D) {
    vary_requantisation(product, &sides[KARAT_COLUMN], rng);
    return;
  }
  for (int input = 3; !convolves && input <= 3 + (call->op == KARAT_MATMUL); input++)
    vary_scales(karat_input(call, input), call->op == KARAT_MATMUL, rng);
  if (product->bias >= 0) vary_bias(karat_input(call, product->bias), rng);
}
