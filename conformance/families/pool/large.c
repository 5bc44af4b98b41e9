// K15: large cases of pooling, and the kinds of data that they and a user's own calls get.
#include "conformance/cases/draw.h"
#include "conformance/families/pool/recipe.h"
#include "conformance/generator/layers.h"

#define MEDIUM_DRAWS 48
#define LARGE_DRAWS 6

// A pattern, and what is strewn in it if that is not KARAT_BELL. The usual kinds come first.
static const karat_pattern kinds[][2] = {{KARAT_BELL},
                                         {KARAT_NEGATIVE},
                                         {KARAT_RELU},
                                         {KARAT_OFFSET},
                                         {KARAT_BELL, KARAT_NAN},
                                         {KARAT_BELL, KARAT_THOUSANDS},
                                         {KARAT_THOUSANDS},
                                         {KARAT_TIES},
                                         {KARAT_MINUS_INFINITY, KARAT_LOWEST},
                                         {KARAT_SPECIALS},
                                         {KARAT_SUBNORMAL},
                                         {KARAT_WIDE},
                                         {KARAT_BELL, KARAT_PLUS_INFINITY},
                                         {KARAT_BOTH_ZEROS},
                                         {KARAT_PIXELS}};
#define USUAL_KINDS 8

static void emit(karat_sink *sink, karat_pooling call, int64_t kind) {
  call.large = true;
  call.pattern = kinds[kind][0];
  call.mark = kinds[kind][1];
  call.marked = call.mark != KARAT_BELL;
  karat_emit_pooling(sink, call);
}

void karat_vary_pool(karat_sink *sink, const karat_call *planned) {
  karat_pooling call = karat_pooling_of(planned);
  for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) emit(sink, call, (int64_t)kind);
  call.large = true;
  for (call.pattern = 0; call.pattern < KARAT_COUNTING; call.pattern++)
    karat_emit_pooling(sink, call);
}

static bool is_global(karat_pool_axis axis) { return axis.kernel == axis.extent && !axis.before; }

static karat_pool_axis resized(karat_pool_axis axis, int64_t extent) {
  if (is_global(axis)) axis.kernel = extent;
  axis.extent = extent;
  return axis;
}

// No extent is round, there are several images, and in all about so many elements.
static karat_pooling ragged(karat_pooling call, int64_t elements) {
  if (call.channels > 4) call.channels += 3;
  call.x = resized(call.x, call.x.extent + (call.x.extent > 1 ? 3 : 0));
  const int64_t row = call.x.extent * call.channels;
  const int64_t height = CLAMP(elements / 2 / row, MAX(call.y.kernel, 19), call.y.extent + 1);
  if (call.y.extent > 1) call.y = resized(call.y, MIN(height, call.y.extent + 1));
  call.images = CLAMP(elements / (row * call.y.extent), 1, 5);
  return call;
}

static void list_layers(karat_sink *sink, karat_pooling variant) {
  size_t count;
  const karat_layer *layers = karat_layers_of(&karat_pool_family, &count);
  for (int64_t i = 0; i < (int64_t)count; i++) {
    karat_pooling call = karat_pooling_of(&layers[i].call);
    if (call.op != variant.op) continue;
    call.dtype = variant.dtype;
    call.layout = variant.layout;
    const int64_t elements = karat_element_count(layers[i].call.inputs);
    const bool has_turn = karat_has_turn(call.dtype, 3, i + call.layout);
    karat_sink_names_layer(sink, layers[i].name);
    // Values of one sign make a wrong divisor show, and a maximum that starts from zero.
    const int64_t usual = call.op == KARAT_MAX_POOL2D ? i % 3 : (i % 3 == 1 ? 0 : 3);
    if (has_turn || elements < 1 << 18) emit(sink, call, usual);
    g_autofree char *name = g_strconcat("near_", layers[i].name, NULL);
    karat_sink_names_layer(sink, name);
    if (call.dtype == KARAT_F32 || !has_turn)
      emit(sink, ragged(call, MIN(3 * elements, 1 << 18)), (i + call.dtype) % USUAL_KINDS);
  }
  karat_sink_names_layer(sink, NULL);
}

static karat_pool_axis draw_window(karat_rng *rng) {
  static const karat_pool_axis usual[] = {
      {0, 2, 2, 1, 0, 0}, {0, 2, 2, 1, 0, 0}, {0, 3, 2, 1, 1, 1}, {0, 3, 2, 1, 1, 1},
      {0, 3, 2, 1, 0, 0}, {0, 3, 2, 1, 0, 1}, {0, 3, 1, 1, 1, 1}, {0, 3, 1, 1, 1, 1},
      {0, 2, 1, 1, 0, 1}, {0, 5, 1, 1, 2, 2}, {0, 3, 1, 1, 0, 0}, {0, 4, 4, 1, 0, 0}};
  if (!karat_one_in(rng, 3)) return usual[karat_rng_below(rng, G_N_ELEMENTS(usual))];
  karat_pool_axis axis = {.kernel = karat_draw_between(rng, 1, 13)};
  axis.stride = KARAT_DRAW(rng, 1, 2, 3, axis.kernel, axis.kernel);
  axis.dilation = KARAT_DRAW(rng, 1, 1, 1, 2);
  const int64_t half = axis.dilation * (axis.kernel - 1) / 2;
  axis.before = KARAT_DRAW(rng, 0, half, half);
  axis.after = KARAT_DRAW(rng, axis.before, axis.before, axis.before, half);
  return axis;
}

static void draw(karat_sink *sink, karat_pooling call, int64_t elements, karat_rng *rng) {
  call.ceil_mode = karat_one_in(rng, 3);
  call.count_include_pad = karat_one_in(rng, 2);
  call.y = draw_window(rng);
  call.x = karat_one_in(rng, 6) ? draw_window(rng) : call.y;
  const bool global = karat_one_in(rng, 6), planar = call.layout == KARAT_NCHW;
  const int64_t overlap = call.y.kernel * call.x.kernel / (call.y.stride * call.x.stride);
  // Images, channels, height and width.
  const karat_list least = global ? KARAT_LIST(1, 16, 7, 7)
                                  : KARAT_LIST(1, planar ? 2 : 8, MAX(2 * call.y.kernel, 8),
                                               MAX(2 * call.x.kernel, planar ? 16 : 8));
  const karat_list shape = karat_draw_large_shape(
      rng, least, global || overlap <= 9 ? elements : elements * 9 / overlap);
  call.images = shape.at[0];
  call.channels = shape.at[1];
  call.y.extent = shape.at[2];
  call.x.extent = shape.at[3];
  if (global) {
    call.y = (karat_pool_axis){shape.at[2], shape.at[2], 1, 1, 0, 0};
    call.x = (karat_pool_axis){shape.at[3], shape.at[3], 1, 1, 0, 0};
  }
  emit(sink, call, karat_rng_below(rng, karat_one_in(rng, 2) ? USUAL_KINDS : G_N_ELEMENTS(kinds)));
}

void karat_draw_large_pool(karat_sink *sink, karat_op op, karat_rng *rng) {
  karat_pooling call = {.op = op, .dtype = (karat_dtype)karat_rng_below(rng, 3)};
  call.layout = (karat_layout)karat_rng_below(rng, 2);
  draw(sink, call, karat_draw_elements(rng, 15, 21), rng);
}

static const karat_pool_axis tiled = {0, 2, 2, 1, 0, 0}, halving = {0, 3, 2, 1, 1, 1},
                             sliding = {0, 3, 1, 1, 1, 1};

// Of images, channels, height and width, where the last two are the output's.
static karat_pooling shaped(karat_pooling call, karat_pool_axis window, karat_list shape) {
  call.images = shape.at[0];
  call.channels = shape.at[1];
  call.y = karat_fitted(window, shape.at[2], 0);
  call.x = karat_fitted(window, shape.at[3], 0);
  return call;
}

// K1: each extent past 12 and 16 bits, with whole vectors along what the layout vectorises.
static void list_long_extents(karat_sink *sink, karat_pooling call) {
  const bool planar = call.layout == KARAT_NCHW;
  for (int64_t dim = 0; dim < 4; dim++) {
    karat_list shape = KARAT_LIST(1, planar ? 2 : 8, 2, planar ? 9 : 2);
    shape.at[dim] = 4096 + (dim % 2 ? 16 : 3);
    emit(sink, shaped(call, dim == call.layout ? sliding : halving, shape), dim);
    if (!karat_has_turn(call.dtype, 3, dim + call.layout)) continue;
    shape = KARAT_LIST(1, planar ? 1 : 8, 1, planar ? 8 : 1);
    shape.at[dim] = 65536 + (dim % 2 ? 16 : 3);
    emit(sink, shaped(call, tiled, shape), 0);
  }
  // And a window, whose places and count need as many bits.
  call.images = 1;
  KARAT_EACH(side, 65, 259) {
    call.channels = side == 65 ? 67 : planar ? 3 : 8;
    call.y = (karat_pool_axis){side, side, 1, 1, 0, 0};
    call.x = (karat_pool_axis){side + 2, side + 2, 1, 1, 0, 0};
    emit(sink, call, call.op == KARAT_MAX_POOL2D ? 5 : 3);
  }
}

// K12: one output a plane and many channels, but each condition of a global pool broken alone.
static void list_nearly_global(karat_sink *sink, karat_pooling call) {
  const karat_pool_axis whole = {7, 7, 1, 1, 0, 0};
  const karat_pool_axis near[] = {{9, 7, 7, 1, 0, 0}, {7, 7, 7, 1, 1, 0}, {5, 7, 1, 1, 1, 1},
                                  {7, 4, 1, 2, 0, 0}, {8, 7, 1, 1, 0, 0}, {6, 7, 7, 1, 0, 0}};
  call.images = 1;
  call.channels = 512;
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(near); i++) {
    call.y = i % 2 && i % 4 != 3 ? whole : near[i / 2];
    call.x = i % 4 == 3 ? whole : near[i / 2];
    call.ceil_mode = near[i / 2].extent == 6;
    call.count_include_pad = i % 2 == 0;
    emit(sink, call, 1);
  }
}

// K3: outputs too large for a cache, which are written past it. They end inside a line.
static void list_streamed(karat_sink *sink, karat_pooling call) {
  const bool planar = call.layout == KARAT_NCHW;
  const int64_t scale = call.dtype == KARAT_F32 ? 1 : 2;
  emit(sink,
       shaped(call, tiled,
              planar ? KARAT_LIST(1, 1, 513 * scale + 1 - scale, 513)
                     : KARAT_LIST(1, 36, 85 * scale + 1 - scale, 87)),
       0);
}

// K1: more elements than f32 can count.
static void list_past_24_bits(karat_sink *sink, karat_pooling call) {
  const bool planar = call.layout == KARAT_NCHW;
  if (call.dtype != KARAT_F32 || planar != (call.op == KARAT_MAX_POOL2D)) return;
  emit(sink,
       shaped(call, tiled, planar ? KARAT_LIST(1, 1, 2053, 2051) : KARAT_LIST(21, 64, 56, 56)), 0);
}

void karat_list_large_pool(karat_sink *sink) {
  for (int variant = 0; variant < 12; variant++) {
    const karat_pooling call = {
        .op = KARAT_MAX_POOL2D + variant / 6, .dtype = variant / 2 % 3, .layout = variant % 2};
    if (!karat_sink_wants_op(sink, call.op)) continue;
    for (int number = 0; number < MEDIUM_DRAWS + LARGE_DRAWS; number++) {
      karat_rng rng = karat_rng_for(call.op, variant, number);
      draw(sink, call, number < MEDIUM_DRAWS ? 1 << (14 + number % 3) : 1 << (17 + number % 3),
           &rng);
    }
    list_layers(sink, call);
    list_long_extents(sink, call);
    list_nearly_global(sink, call);
    karat_sink_streams(sink, true);
    list_streamed(sink, call);
    karat_sink_streams(sink, false);
    list_past_24_bits(sink, call);
  }
}
