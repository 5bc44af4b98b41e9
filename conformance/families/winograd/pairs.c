// K12: conditions in pairs, since a fast path has several and a fault may lie where they meet.
#include "conformance/generator/pairs.h"

#include "conformance/families/winograd/recipe.h"

#define MOST_PRODUCTS 3000  // Tiles times channels times filters.

static int64_t cost_of(const karat_convolution *call) {
  // A transform of one tile costs as much as its products with a few filters.
  const int64_t filters = call->op == KARAT_WINOGRAD_CONV2D ? call->filters + 3 : 10;
  return call->images * ((call->height + 3) / 4) * ((call->width + 3) / 4) * call->channels *
         filters;
}

static void emit_row(karat_sink *sink, karat_convolution call, karat_row row) {
  call.channels = KARAT_FACTOR(row, 0, 1, 3, 4, 6, 8, 12, 16, 19, 24, 32, 37);
  call.filters = KARAT_FACTOR(row, 1, 1, 2, 3, 4, 5, 8, 9, 12, 16, 19, 33);
  call.height = KARAT_FACTOR(row, 2, 1, 2, 3, 4, 5, 7, 8, 10);
  call.width = KARAT_FACTOR(row, 3, 1, 2, 3, 4, 6, 7, 8, 9, 13, 16);
  call.images = KARAT_FACTOR(row, 4, 1, 1, 2, 3);
  // Whole tiles go, so that the remainders stay.
  for (int i = 0; i < 9 && cost_of(&call) > MOST_PRODUCTS; i++) {
    int64_t *extent = (int64_t *[]){&call.images, &call.height, &call.width}[(i + row.number) % 3];
    const int64_t step = extent == &call.images ? 1 : 4;
    if (*extent > step) *extent -= step;
  }
  // The pads before and after, as two digits.
  const int64_t pads[] = {KARAT_FACTOR(row, 5, 0, 11, 0, 11, 1, 10, 2, 20, 22, 51, 15),
                          KARAT_FACTOR(row, 6, 0, 11, 0, 11, 1, 10, 2, 20, 22, 51, 15)};
  for (int axis = 0; axis < 2; axis++) {
    const int64_t room = (axis ? call.width : call.height) + 1;
    call.padding[axis] = MIN(pads[axis] / 10, room);
    call.padding[axis + 2] = MIN(pads[axis] % 10, room - call.padding[axis]);
  }
  call.sparse_bias = karat_level_of(row, 7, 5) == 0;
  const int64_t data = karat_level_of(row, 8, 11);
  if (data == 0) call.pattern = KARAT_OFFSET;
  if (data == 1) call.pattern = KARAT_SUBNORMAL;
  if (data == 2) call.live = KARAT_ONE_CHANNEL, call.which = call.channels - 1;
  if (data == 3 || data == 4)
    call.live = KARAT_ONE_PLACE, call.mark = data == 3 ? KARAT_NAN : KARAT_PLUS_INFINITY;
  karat_emit_convolution(sink, call);
}

// Two or three of the sizes that a blocked product has, each past its block and with a tail.
static void list_corners(karat_sink *sink, karat_convolution call) {
  // Images, height, width, channels, filters.
  static const int64_t shapes[][5] = {{1, 10, 18, 17, 19}, {3, 18, 19, 8, 2},  {2, 3, 6, 139, 9},
                                      {1, 4, 3, 9, 139},   {1, 4, 4, 272, 17}, {1, 2, 1031, 1, 1},
                                      {1, 1031, 2, 1, 1},  {1, 4, 4, 512, 32}};
  // Only f32_f16 promises more than its type shows, which takes the longest sum to tell.
  const size_t count = G_N_ELEMENTS(shapes) - (call.op != KARAT_WINOGRAD_CONV2D ||
                                               call.precision != KARAT_PRECISION_F32_F16);
  for (size_t i = 0; i < count; i++) {
    const int64_t *shape = shapes[i];
    karat_emit_convolution(
        sink, (karat_convolution){call.op, call.precision, shape[0], shape[1], shape[2], shape[3],
                                  shape[4], .padding = {1, 1, 1, 1}});
  }
}

void karat_list_winograd_pairs(karat_sink *sink) {
  for (int variant = 0; variant < 12; variant++) {
    const karat_convolution call = {.op = KARAT_WINOGRAD_INPUT + variant / 3,
                                    .precision = variant % 3};
    if (!karat_sink_wants_op(sink, call.op)) continue;
    for (int64_t number = 0; number < KARAT_PAIR_ROWS; number++)
      emit_row(sink, call, (karat_row){number, (uint64_t)variant});
    list_corners(sink, call);
  }
}
