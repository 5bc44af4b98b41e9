// A fault in a tuned kernel often needs several things at once: say a ragged last tile of rows, a
// round k and a scale. In these cases each size and each option is drawn by itself, from the values
// at which libraries change their path.
#include "conformance/cases/crop.h"
#include "conformance/families/product/variants.h"

#define MATRIX_CASES 56  // For a variant that takes every turn.
#define CONVOLUTION_CASES 144
#define USUAL_CASES 48
#define FIRST_NUMBER (INT64_C(1) << 20)  // Apart from those of the other lists.
#define LARGER_ONE_IN 14                 // These may be four times as large as the limits below.
#define MOST_ELEMENTS 0x1.4p20
#define MOST_OUTPUTS 0x1.4p17
#define LEAST_TERMS 0x1p15
#define MOST_TERMS 0x1.2p23
#define MOST_FACTORS 0x1p20  // That the rows of a convolution have, which the reference gathers.

// 0 for a call that is malformed, or would take too long.
static double terms_if_affordable(const karat_call *call, double budget) {
  karat_call planned = *call;
  if (karat_plan(&planned) != KARAT_OK) return 0;
  const karat_product product = karat_product_of(&planned);
  const double outputs = (double)karat_element_count(planned.outputs),
               terms = outputs * (double)product.depth;
  const bool affordable = karat_elements_of(call) <= budget * MOST_ELEMENTS &&
                          outputs <= budget * MOST_OUTPUTS && terms <= budget * MOST_TERMS &&
                          terms / (double)product.lines[KARAT_COLUMN] <= budget * MOST_FACTORS;
  return affordable ? terms : 0;
}

// Some tiles: whole, with a vector or a few elements over, with a few missing, or with any part.
static int64_t draw_tiles(karat_rng *rng, int64_t tile, int64_t most_tiles) {
  const int64_t whole = tile * karat_draw_between(rng, 1, most_tiles),
                few = karat_draw_between(rng, 1, 7), vectors = KARAT_DRAW(rng, 8, 16, 32),
                any = karat_rng_below(rng, tile);
  return whole + KARAT_DRAW(rng, 0, 0, 0, 0, vectors, vectors, few, -few, any);
}

static int64_t draw_extent(karat_rng *rng, int64_t small_in_16) {
  if (karat_rng_below(rng, 16) < small_in_16) {
    const int64_t any = karat_draw_between(rng, 2, 16);
    return KARAT_DRAW(rng, 1, 1, 4, 8, any, any, any);
  }
  const int64_t tile = KARAT_DRAW(rng, 16, 16, 32, 32, 64, 64, 128, 128, 256, 1024, 1024, 4096);
  return draw_tiles(rng, tile, tile == 128 || tile == 64 ? 2 : 4);
}

static karat_call draw_matrices(const karat_variant *variant, karat_rng *rng) {
  karat_sizes sizes = {draw_extent(rng, 6), .depth = 0};
  sizes.columns = draw_extent(rng, 1);
  sizes.depth = draw_extent(rng, 1);
  if (karat_one_in(rng, 12)) sizes.columns = sizes.rows;
  const int64_t extras = KARAT_DRAW(rng, KARAT_BARE, KARAT_DRAWN, KARAT_DRAWN, KARAT_BATCHED,
                                    KARAT_BATCHED, KARAT_FULL_SET, KARAT_FULL_SET);
  return karat_call_for(variant, sizes, (karat_extras)extras, rng);
}

static int64_t draw_channels(karat_rng *rng) {
  const int64_t tile = KARAT_DRAW(rng, 0, 8, 16, 16, 16, 32, 32, 64, 64, 128, 256);
  return tile ? draw_tiles(rng, tile, 2) : KARAT_DRAW(rng, 1, 3, 3, 4, 6);
}

static void draw_axis(karat_layer_sizes *layer, int axis, bool pointwise, karat_rng *rng) {
  const int64_t kernel =
                    pointwise ? 1 : KARAT_DRAW(rng, 3, 3, 3, 3, 3, 3, 3, 5, 5, 7, 7, 2, 4, 11, 31),
                stride = KARAT_DRAW(rng, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, kernel),
                far = KARAT_DRAW(rng, 2, 2, 3, 4, 6, 12),
                dilation = kernel > 1 && karat_one_in(rng, 5) ? far : 1,
                span = (kernel - 1) * dilation, same = MAX(span + 1 - stride, 0);
  layer->kernel[axis] = kernel, layer->stride[axis] = stride, layer->dilation[axis] = dilation;
  // Centred, none, TensorFlow's SAME, and causal.
  const int64_t pads[][2] = {
      {span / 2, span / 2}, {0, 0}, {same / 2, same - same / 2}, {span, 0}, {span / 2 + 1, span}};
  const int64_t *pad = pads[KARAT_DRAW(rng, 0, 0, 0, 0, 0, 1, 1, 2, 2, 3, 4)];
  layer->padding[axis] = pad[0], layer->padding[axis + 2] = pad[1];
}

// Most layers treat both axes alike. A signal has one row.
static void draw_window(karat_layer_sizes *layer, bool pointwise, bool signal, karat_rng *rng) {
  karat_rng same = *rng;
  draw_axis(layer, 1, pointwise, rng);
  draw_axis(layer, 0, pointwise, karat_one_in(rng, 5) ? rng : &same);
  if (signal || karat_one_in(rng, 12)) {
    layer->kernel[0] = layer->stride[0] = layer->dilation[0] = 1;
    layer->padding[0] = layer->padding[2] = 0;
  }
}

static karat_call draw_convolution(const karat_variant *variant, double budget, karat_rng *rng) {
  karat_layer_sizes layer = {KARAT_DRAW(rng, 1, 1, 1, 1, 1, 2, 2, 3, 4, 8, 19), .groups = 1};
  layer.channels = draw_channels(rng);
  layer.filters = draw_channels(rng);
  if (variant->filters == KARAT_DENSE && karat_one_in(rng, 8)) layer.channels = 3;
  if (variant->filters == KARAT_GROUPED) layer.groups = KARAT_DRAW(rng, 2, 2, 3, 4, 8, 32);
  if (variant->filters == KARAT_DEPTHWISE) {
    layer.groups = layer.channels, layer.channels = 1;
    layer.filters = KARAT_DRAW(rng, 1, 1, 1, 1, 1, 2, 4);
  }
  const int64_t ragged = karat_draw_between(rng, 3, 40), wide = karat_draw_between(rng, 65, 700),
                strip = karat_draw_between(rng, 3, 12);
  layer.size[1] =
      KARAT_DRAW(rng, 4, 7, 8, 14, 16, 28, 32, 56, 64, ragged, ragged, wide, wide, wide);
  layer.size[0] = KARAT_DRAW(rng, layer.size[1], layer.size[1], layer.size[1], strip, strip, 1);
  draw_window(&layer, variant->filters == KARAT_POINTWISE, layer.size[0] == 1, rng);
  const karat_extras extras = karat_one_in(rng, 4) ? KARAT_BARE : KARAT_FULL_SET;
  // A band of rows keeps the path that the whole image takes.
  for (;; layer.size[0] = layer.size[0] * 2 / 3) {
    const karat_call call = karat_call_of_layer(variant, &layer, extras, rng);
    if (layer.size[0] <= 4 * layer.stride[0] || terms_if_affordable(&call, budget) > 0) return call;
  }
}

// What most networks are made of: a square window with centred padding, on a square map.
static karat_call draw_usual_convolution(const karat_variant *variant, karat_rng *rng) {
  const bool depthwise = variant->filters == KARAT_DEPTHWISE;
  const int64_t map = KARAT_DRAW(rng, 7, 7, 8, 13, 14, 14, 16, 19, 28, 32, 56),
                k = variant->filters == KARAT_POINTWISE ? 1 : KARAT_DRAW(rng, 3, 3, 3, 3, 5, 7),
                stride = KARAT_DRAW(rng, 1, 1, 2), images = KARAT_DRAW(rng, 1, 1, 2, 3),
                channels = 8 * karat_draw_between(rng, 1, 12),
                filters = 8 * karat_draw_between(rng, 1, 12);
  karat_layer_sizes layer = {images,           {map, map}, channels,
                             filters,          1,          {k, k},
                             {stride, stride}, {1, 1},     {k / 2, k / 2, k / 2, k / 2}};
  if (variant->filters == KARAT_GROUPED)
    layer.groups = karat_draw_between(rng, 2, 4), layer.filters = channels;
  if (depthwise) layer.groups = channels + filters, layer.channels = layer.filters = 1;
  return karat_call_of_layer(variant, &layer, karat_one_in(rng, 3) ? KARAT_BARE : KARAT_FULL_SET,
                             rng);
}

// Exact sums show one lost term, which a patchwork may hide in a narrow output.
static const char *draw_kind(const karat_call *call, karat_rng *rng) {
  const char *const *kinds = karat_product_kinds(call);
  if (!karat_one_in(rng, 3)) return KARAT_PATCHWORK;
  const int64_t any = karat_rng_below(rng, g_strv_length((char **)kinds));
  return kinds[KARAT_DRAW(rng, 0, 1, 1, 2, any)];
}

static void emit_combination(karat_sink *sink, const karat_variant *variant, bool larger,
                             karat_rng *rng) {
  const double budget = larger ? 4 : 1;
  karat_case made = {0};
  do {
    made.call = karat_is_convolution(variant->op) ? draw_convolution(variant, budget, rng)
                                                  : draw_matrices(variant, rng);
  } while (terms_if_affordable(&made.call, budget) < LEAST_TERMS ||
           (larger && terms_if_affordable(&made.call, 1) > 0));
  karat_emit_product(sink, made, draw_kind(&made.call, rng), -1, 0);
}

void karat_list_combinations(karat_sink *sink, const karat_variant *variant, int index) {
  const int count = karat_is_convolution(variant->op) ? CONVOLUTION_CASES : MATRIX_CASES;
  for (int i = 0; i < count / variant->share; i++) {
    karat_rng rng = karat_rng_for(variant->op, index, FIRST_NUMBER + i);
    emit_combination(sink, variant, i % LARGER_ONE_IN == 5, &rng);
  }
  for (int i = 0; karat_is_convolution(variant->op) && i < USUAL_CASES / variant->share; i++) {
    karat_rng rng = karat_rng_for(variant->op, index, 2 * FIRST_NUMBER + i);
    karat_case made = {0};
    do made.call = draw_usual_convolution(variant, &rng);
    while (terms_if_affordable(&made.call, 1) == 0);
    karat_emit_product(sink, made, draw_kind(&made.call, &rng), -1, 0);
  }
}
