// K15: large cases of Winograd, and the kinds of data that they and a user's own calls get.
#include "conformance/cases/draw.h"
#include "conformance/families/winograd/recipe.h"
#include "conformance/generator/layers.h"

#define DRAWS 40
#define WHOLE_LAYERS 4  // The first so many are never cut down in f32.

// What a layer may cost in each precision, in the unit of cost_of(). Half is slow to emulate.
static const int64_t layer_costs[] = {400000, 130000, 70000};

enum { USUAL_KINDS = 6, KINDS = 10 };

static karat_convolution with_data(karat_convolution call, int64_t kind) {
  static const karat_pattern patterns[KINDS] = {
      [1] = KARAT_RELU, [3] = KARAT_OFFSET, [7] = KARAT_SUBNORMAL};
  const bool whole = call.op == KARAT_WINOGRAD_CONV2D;
  call.large = true;
  call.pattern = patterns[kind];
  if (kind == 2 && whole) call.live = KARAT_FEW_CHANNELS;
  if (kind == 3) call.positive_weights = whole && call.channels <= 256;
  if (kind == 4)
    call.pattern =
        call.channels <= 4 && call.op != KARAT_WINOGRAD_FILTER ? KARAT_PIXELS : KARAT_NEGATIVE;
  if (kind == 5 || kind == 9) call.exponent = kind == 5 ? 4 : -9;
  if (kind == 6 || kind == 8) {
    // In the middle of an image, or in its first corner, beside the padding.
    const int64_t middle =
        call.op == KARAT_WINOGRAD_FILTER ? 4 : call.height / 2 * call.width + call.width / 2;
    call.live = KARAT_ONE_PLACE;
    call.which = kind == 6 ? middle : 0;
    call.mark = kind == 6 ? KARAT_NAN : KARAT_PLUS_INFINITY;
  }
  return call;
}

static void emit(karat_sink *sink, karat_convolution call, int64_t kind) {
  karat_emit_convolution(sink, with_data(call, kind));
}

void karat_vary_winograd(karat_sink *sink, const karat_call *planned) {
  const karat_convolution usual = with_data(karat_convolution_of(planned), 0);
  for (int kind = 0; kind < KINDS; kind++) emit(sink, usual, kind);
  karat_convolution call = usual;
  for (call.pattern = 0; call.pattern < KARAT_COUNTING; call.pattern++)
    karat_emit_convolution(sink, call);
  call = usual;
  for (call.live = KARAT_ONE_CHANNEL; call.live <= KARAT_ONLY_BIAS; call.live++) {
    call.which = call.live == KARAT_ONE_CHANNEL ? MAX(call.channels - 1, 0) : 8;
    karat_emit_convolution(sink, call);
  }
}

// The reference's time, as the number of products of two tiles that would take as long.
static int64_t cost_of(const karat_convolution *call) {
  const int64_t tiles = call->images * ((call->height + 3) / 4) * ((call->width + 3) / 4),
                weights = call->channels * call->filters;
  if (call->op == KARAT_WINOGRAD_FILTER) return 6 * weights;
  if (call->op != KARAT_WINOGRAD_CONV2D) return 12 * tiles * call->channels;
  return tiles * (weights + 10 * (call->channels + call->filters)) + 3 * weights;
}

// A band of the layer's rows; and if that is still too much, fewer filters and then fewer columns.
static karat_convolution cut_down(karat_convolution call, int64_t cost) {
  const bool has_filters = call.op == KARAT_WINOGRAD_FILTER || call.op == KARAT_WINOGRAD_CONV2D;
  while (call.op != KARAT_WINOGRAD_FILTER && cost_of(&call) > cost && call.height >= 10)
    call.height -= 4;
  while (has_filters && cost_of(&call) > cost && call.filters >= 48) call.filters -= 16;
  while (cost_of(&call) > cost && call.width >= 10) call.width -= 4;
  return call;
}

static void list_layers(karat_sink *sink, karat_convolution variant) {
  size_t count;
  const karat_layer *layers = karat_layers_of(&karat_winograd_family, &count);
  const int64_t cost = layer_costs[variant.precision];
  for (int64_t i = 0; i < (int64_t)count; i++) {
    karat_convolution call = karat_convolution_of(&layers[i].call);
    call.op = variant.op;
    call.precision = variant.precision;
    if (call.op == KARAT_WINOGRAD_OUTPUT) call.channels = call.filters;
    const bool has_turn = karat_has_turn(call.precision, 3, i),
               whole = cost_of(&call) <= cost ||
                       i < (call.precision == KARAT_PRECISION_F32 ? WHOLE_LAYERS : 1);
    g_autofree char *name = g_strconcat(whole ? "" : "part_of_", layers[i].name, NULL);
    karat_sink_names_layer(sink, name);
    if (has_turn) emit(sink, whole ? call : cut_down(call, cost), call.channels <= 4 ? 4 : i % 3);

    call.images = 2;
    call.height += 1;
    call.width += 3;
    call.channels += call.channels > 4 ? 3 : 0;
    call.filters += 5;
    g_autofree char *near = g_strconcat("near_", layers[i].name, NULL);
    karat_sink_names_layer(sink, near);
    if (call.precision == KARAT_PRECISION_F32 || !has_turn)
      emit(sink, cut_down(call, cost / 4), (i + call.op) % USUAL_KINDS);
  }
  karat_sink_names_layer(sink, NULL);
}

// Of images, height, width, channels and filters.
static karat_convolution shaped(karat_convolution call, karat_list shape) {
  call.images = shape.at[0];
  call.height = shape.at[1];
  call.width = shape.at[2];
  call.channels = shape.at[3];
  call.filters = shape.at[4];
  return call;
}

static void draw(karat_sink *sink, karat_convolution call, int64_t cost, karat_rng *rng) {
  karat_list shape = KARAT_LIST(1, 4, 4, 1, 1);
  if (call.op == KARAT_WINOGRAD_FILTER) {
    const karat_list weights = karat_draw_large_shape(rng, KARAT_LIST(8, 8), cost / 6);
    shape.at[3] = weights.at[0];
    shape.at[4] = weights.at[1];
  } else if (call.op == KARAT_WINOGRAD_CONV2D) {
    // Deep products as often as wide images.
    const int64_t depth = KARAT_DRAW(rng, 8, 16, 32);
    shape = karat_draw_large_shape(rng, KARAT_LIST(1, 7, 7, depth, depth), cost * depth / 4);
  } else {
    shape = karat_draw_large_shape(rng, KARAT_LIST(1, 7, 7, 8), cost);
  }
  call = shaped(call, shape);
  const int64_t pads = KARAT_DRAW(rng, 1, 1, 1, 1, 0, 0, 2, -1, -1);
  for (int side = 0; side < 4; side++)
    call.padding[side] = pads < 0 ? karat_rng_below(rng, 3) : pads;
  emit(sink, call, karat_rng_below(rng, karat_one_in(rng, 2) ? 3 : KINDS));
}

void karat_draw_large_winograd(karat_sink *sink, karat_op op, karat_rng *rng) {
  const karat_convolution call = {.op = op, .precision = (karat_precision)karat_rng_below(rng, 3)};
  draw(sink, call, karat_draw_elements(rng, 14, call.precision == KARAT_PRECISION_F32 ? 20 : 18),
       rng);
}

// K1: each extent past 12 and 16 bits, and so the number of tiles; and images of more than 128 by
// 128, which are cut into blocks both ways.
static void list_long_extents(karat_sink *sink, karat_convolution call) {
  static const int64_t shapes[][5] = {
      {1, 131, 130, 8, 8},   {1, 4, 4, 4112, 8},  {1, 4, 4, 8, 4099},  {1, 3, 4101, 8, 8},
      {1, 4101, 3, 8, 8},    {67, 7, 7, 16, 16},  {4099, 2, 2, 4, 4},  {1, 2, 3, 65552, 1},
      {1, 2, 3, 1, 65539},   {1, 2, 65541, 2, 2}, {1, 65541, 2, 2, 2}, {65539, 1, 1, 1, 1},
      {1, 1027, 1025, 1, 1}, {1, 720, 1280, 1, 1}};
  for (int64_t i = 0; i < (int64_t)G_N_ELEMENTS(shapes); i++) {
    const int64_t *at = shapes[i];
    call = shaped(call, KARAT_LIST(at[0], at[1], at[2], at[3], at[4]));
    // A stage has only some of the extents.
    if (call.op == KARAT_WINOGRAD_FILTER ? at[3] * at[4] < 4096
                                         : call.op != KARAT_WINOGRAD_CONV2D && at[4] > 4096)
      continue;
    const int64_t cost = cost_of(&call);
    if (call.precision == KARAT_PRECISION_F32 || cost < 300000 ||
        (cost < 900000 && karat_has_turn(call.precision, 3, i + call.op)))
      emit(sink, call, call.channels > 4096 ? 2 : 0);
  }
}

// K3: an output of more than 1 MiB in half and 2 MiB in f32, which ends inside a cache line.
static void list_streamed(karat_sink *sink, karat_convolution call) {
  static const int64_t shapes[][5] = {
      {1, 57, 57, 67, 1}, {1, 4, 4, 131, 113}, {1, 89, 89, 67, 1}, {1, 89, 89, 3, 67}};
  const int64_t *at = shapes[call.op - KARAT_WINOGRAD_INPUT];
  karat_sink_streams(sink, true);
  emit(sink, shaped(call, KARAT_LIST(at[0], at[1], at[2], at[3], at[4])), 0);
  karat_sink_streams(sink, false);
}

// K1 and K3: tiles of more elements than f32 can count, which no cache holds either.
static void list_past_24_bits(karat_sink *sink, karat_convolution call) {
  if (call.precision == KARAT_PRECISION_F32 && call.op == KARAT_WINOGRAD_INPUT)
    emit(sink, shaped(call, KARAT_LIST(3, 195, 190, 67, 1)), 0);
}

void karat_list_large_winograd(karat_sink *sink) {
  for (int variant = 0; variant < 12; variant++) {
    const karat_convolution call = {.op = KARAT_WINOGRAD_INPUT + variant / 3,
                                    .precision = variant % 3,
                                    .padding = {1, 1, 1, 1}};
    if (!karat_sink_wants_op(sink, call.op)) continue;
    const int64_t cost = (call.op == KARAT_WINOGRAD_CONV2D ? 16384 : 8192) /
                         (call.precision == KARAT_PRECISION_F32 ? 1 : 2);
    for (int number = 0; number < DRAWS; number++) {
      karat_rng rng = karat_rng_for(call.op, call.precision, number);
      draw(sink, call, cost << number % 4, &rng);
    }
    list_layers(sink, call);
    list_long_extents(sink, call);
    list_streamed(sink, call);
    list_past_24_bits(sink, call);
  }
}
