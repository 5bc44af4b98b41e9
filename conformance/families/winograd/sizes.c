// What only a vectorised or blocked convolution gets wrong. The K numbers are those of
// docs/cases.md.
#include <string.h>

#include "conformance/families/winograd/recipe.h"

static karat_convolution shaped(karat_convolution call, int64_t height, int64_t width,
                                int64_t channels, int64_t filters) {
  call.height = height;
  call.width = width;
  call.channels = channels;
  call.filters = filters;
  return call;
}

// K4 and K12: edges, pads and special values, with channels enough for a whole vector.
static void list_packed(karat_sink *sink, karat_convolution call) {
  for (int64_t code = 0; code < 8; code++) {
    karat_convolution edged = shaped(call, 4 + code % 4, 8 - code / 2, 16, code % 2 ? 8 : 4);
    for (int side = 0; side < 4; side++)
      edged.padding[side] = (code >> side % 3 & 1) + (side == code);
    karat_emit_convolution(sink, edged);
  }
  // K2: each tail after a whole vector, with no pad to keep the last tile from the input's end.
  for (int64_t count = 17; count < 32; count++) {
    karat_convolution bare = shaped(call, 4, 4, count, 48 - count);
    memset(bare.padding, 0, sizeof bare.padding);
    karat_emit_convolution(sink, bare);
  }
  KARAT_EACH(pattern, KARAT_SUBNORMAL, KARAT_TINY, KARAT_OFFSET) {
    call.pattern = (karat_pattern)pattern;
    karat_emit_convolution(sink, shaped(call, 4, 5, 16, 4));
  }
  // An infinity in the first row, which padding by a product with zero would spread.
  call = shaped(call, 9, 5, 16, 2);
  call.pattern = KARAT_BELL;
  call.live = KARAT_ONE_PLACE;
  call.mark = KARAT_PLUS_INFINITY;
  karat_emit_convolution(sink, call);
}

// K4: around the size of a block of tiles, of channels and of filters.
static void list_blocks(karat_sink *sink, karat_convolution call) {
  KARAT_EACH(tiles, 24, 32, 33, 64, 65) {
    karat_emit_convolution(sink, shaped(call, 3, 4 * tiles, 1, 1));
    karat_emit_convolution(sink, shaped(call, 4 * tiles, 3, 1, 1));
  }
  KARAT_EACH(count, 96, 128, 129, 256, 513) {
    karat_emit_convolution(sink, shaped(call, 4, 3, count, 1));
    karat_emit_convolution(sink, shaped(call, 4, 3, 1, count));
  }
  KARAT_EACH(images, 8, 17) {
    call.images = images;
    karat_emit_convolution(sink, shaped(call, 3, 5, 2, 2));
  }
}

// K12: the layers of well-known networks, where all three sizes of the product are blocked.
static void list_layers(karat_sink *sink, karat_convolution call) {
  const int64_t layers[][3] = {{7, 32, 32}, {4, 64, 64}, {5, 33, 35},
                               {14, 8, 16}, {28, 4, 4},  {56, 1, 1}};
  for (size_t i = 0; i < G_N_ELEMENTS(layers); i++)
    karat_emit_convolution(sink,
                           shaped(call, layers[i][0], layers[i][0], layers[i][1], layers[i][2]));
}

void karat_list_winograd_sizes(karat_sink *sink) {
  for (int variant = 0; variant < 12; variant++) {
    const karat_convolution call = {.op = KARAT_WINOGRAD_INPUT + variant / 3,
                                    .precision = variant % 3,
                                    .images = 1,
                                    .padding = {1, 1, 1, 1}};
    if (!karat_sink_wants_op(sink, call.op)) continue;
    list_packed(sink, call);
    list_blocks(sink, call);
    list_layers(sink, call);
  }
}
