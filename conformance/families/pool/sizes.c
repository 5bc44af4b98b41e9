// What only a vectorised or tiled pool gets wrong. The K numbers are those of docs/cases.md.
#include "conformance/families/pool/recipe.h"

// So many lanes along what the layout vectorises, and a little of everything else.
static karat_pooling with_lanes(karat_pooling call, karat_pool_axis y, karat_pool_axis x,
                                int64_t lanes, int64_t spare) {
  const bool planar = call.layout == KARAT_NCHW;
  call.images = planar ? 1 : 2;
  call.channels = planar ? 2 : lanes;
  call.y = karat_fitted(y, planar ? 3 : 2, spare);
  call.x = karat_fitted(x, planar ? lanes : 3, spare);
  return call;
}

// K12: the windows of well-known networks, any of which may have a path of its own. Each is run
// with whole vectors, and with a tail in each mode.
static void list_windows(karat_sink *sink, karat_pooling call) {
  static const karat_pool_axis axes[] = {
      {0, 1, 1, 1, 0, 0}, {0, 1, 2, 1, 0, 0}, {0, 2, 1, 1, 0, 1}, {0, 2, 2, 1, 0, 0},
      {0, 2, 2, 1, 1, 1}, {0, 3, 1, 1, 0, 0}, {0, 3, 1, 1, 1, 1}, {0, 3, 2, 1, 0, 0},
      {0, 3, 2, 1, 0, 1}, {0, 3, 2, 1, 1, 1}, {0, 3, 3, 1, 0, 0}, {0, 4, 2, 1, 1, 1},
      {0, 4, 4, 1, 0, 0}, {0, 5, 1, 1, 2, 2}, {0, 5, 2, 1, 2, 2}, {0, 5, 3, 1, 0, 0},
      {0, 7, 1, 1, 3, 3}, {0, 8, 8, 1, 0, 0}, {0, 9, 1, 1, 4, 4}, {0, 2, 1, 2, 0, 0},
      {0, 3, 1, 2, 2, 2}, {0, 3, 2, 3, 1, 2}};
  for (size_t i = 0; i < G_N_ELEMENTS(axes); i++) {
    for (int mode = 0; mode < 4; mode++) {
      call.ceil_mode = mode & 1;
      call.count_include_pad = mode >> 1;
      call.pattern =
          (const karat_pattern[]){KARAT_BELL, KARAT_NEGATIVE, KARAT_SPECIALS, KARAT_OFFSET}[mode];
      karat_emit_pooling(sink, with_lanes(call, axes[i], axes[i], mode ? 35 : 64, mode & 1));
    }
    // Along one axis only.
    call.pattern = KARAT_BELL;
    karat_emit_pooling(sink, with_lanes(call, axes[0], axes[i], 19, 0));
    karat_emit_pooling(sink, with_lanes(call, axes[i], axes[0], 19, 0));
  }
}

// K4: around the size of a tile or a block of threads, along each dimension.
static void list_tiles(karat_sink *sink, karat_pooling call) {
  const karat_pool_axis tiled = {0, 2, 2, 1, 0, 0}, sliding = {0, 3, 2, 1, 1, 1};
  KARAT_EACH(size, 16, 32, 64, 128, 256, 1024) {
    for (int64_t count = size - (size < 1024); count <= size + 1; count++) {
      const karat_pool_axis axis = count % 2 ? sliding : tiled;
      for (int dim = 0; dim < 4; dim++) {
        call.images = dim == 0 ? count : 1;
        call.channels = dim == 1 ? count : 2;
        call.y = karat_fitted(axis, dim == 2 ? count : 2, 0);
        call.x = karat_fitted(axis, dim == 3 ? count : 2, 0);
        karat_emit_pooling(sink, call);
      }
    }
  }
}

// K4: kernels that take nine taps or so at a time have a tail of taps.
static void list_taps(karat_sink *sink, karat_pooling call) {
  call.images = 1;
  call.channels = call.layout == KARAT_NCHW ? 3 : 19;
  for (int64_t taps = 5; taps <= 34; taps++) {
    const karat_pool_axis along = {taps + 1, taps, 1, 1, 0, 0}, across = {2, 1, 1, 1, 0, 0};
    call.y = taps % 2 ? along : across;
    call.x = taps % 2 ? across : along;
    // The last tap holds the maximum, and then the first.
    call.pattern = KARAT_RISING;
    karat_emit_pooling(sink, call);
    call.pattern = KARAT_FALLING;
    if (taps % 4 == 1) karat_emit_pooling(sink, call);
  }
}

// K6 and K12: global pooling has its own kernel, with its own first value and order.
static void list_global(karat_sink *sink, karat_pooling call) {
  call.images = 2;
  KARAT_EACH(side, 7, 8, 14) {
    call.y = call.x = (karat_pool_axis){side, side, 1, 1, 0, 0};
    call.channels = side == 7 ? 131 : 16;
    KARAT_EACH(pattern, KARAT_BELL, KARAT_NEGATIVE, KARAT_MINUS_INFINITY, KARAT_SUBNORMAL) {
      call.pattern = (karat_pattern)pattern;
      karat_emit_pooling(sink, call);
    }
  }
  // More channels than one block of accumulators holds.
  call.images = 1;
  call.y = call.x = (karat_pool_axis){4, 4, 1, 1, 0, 0};
  call.pattern = KARAT_BELL;
  KARAT_EACH(channels, 257, 1031) {
    call.channels = channels;
    karat_emit_pooling(sink, call);
  }
  call.images = 2;
  // Long ones are summed in blocks, and then the blocks are.
  call.channels = 3;
  KARAT_EACH(side, 19, 33, 56) {
    call.y = call.x = (karat_pool_axis){side, side, 1, 1, 0, 0};
    call.pattern = KARAT_RISING;
    karat_emit_pooling(sink, call);
  }
  // Its test of eligibility must look at the pads and the dilation too.
  call.channels = 5;
  call.pattern = KARAT_BELL;
  const karat_pool_axis whole = {5, 5, 1, 1, 0, 0};
  const karat_pool_axis near[] = {{5, 5, 5, 1, 1, 0},
                                  {5, 5, 5, 1, 0, 2},
                                  {5, 5, 9, 2, 2, 2},
                                  {6, 5, 2, 1, 0, 0},
                                  {4, 5, 1, 1, 0, 1}};
  for (size_t i = 0; i < 4 * G_N_ELEMENTS(near); i++) {
    call.y = i & 1 ? near[i / 4] : whole;
    call.x = i & 1 ? whole : near[i / 4];
    call.count_include_pad = i & 2;
    karat_emit_pooling(sink, call);
  }
  call.count_include_pad = false;
  call.y = call.x = (karat_pool_axis){7, 7, 1, 1, 0, 0};
  call.images = 49;
  call.channels = call.layout == KARAT_NCHW ? 1 : 17;
  call.marked = true;
  call.mark = KARAT_NAN;
  karat_emit_pooling(sink, call);
}

// K7: divisors that bf16, and then f16, cannot hold.
static void list_divisors(karat_sink *sink, karat_pooling call) {
  call.images = 1;
  call.channels = 9;
  call.pattern = KARAT_OFFSET;
  KARAT_EACH(side, 17, 47) {
    call.y = (karat_pool_axis){side, side, 1, 1, 0, 0};
    call.x = (karat_pool_axis){side + 3, side, 1, 1, 0, 0};
    karat_emit_pooling(sink, call);
  }
}

// K1: indices past 16 bits, in lanes as narrow as the elements.
static void list_wide_plane(karat_sink *sink, karat_pooling call) {
  call.images = 1;
  call.channels = 8;
  call.y = (karat_pool_axis){258, 2, 128, 1, 0, 0};
  call.x = (karat_pool_axis){258, 2, 2, 1, 0, 0};
  call.pattern = KARAT_BITS;
  if (call.op == KARAT_MAX_POOL2D && call.layout == KARAT_NHWC) karat_emit_pooling(sink, call);
}

void karat_list_pool_sizes(karat_sink *sink) {
  for (int variant = 0; variant < 12; variant++) {
    const karat_pooling call = {
        .op = KARAT_MAX_POOL2D + variant / 6, .dtype = variant / 2 % 3, .layout = variant % 2};
    if (!karat_sink_wants_op(sink, call.op)) continue;
    list_windows(sink, call);
    list_tiles(sink, call);
    list_taps(sink, call);
    list_global(sink, call);
    list_divisors(sink, call);
    list_wide_plane(sink, call);
  }
}
