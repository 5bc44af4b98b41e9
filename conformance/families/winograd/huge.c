// Winograd on tensors near 2^31 and 2^32: a long batch, or one tall image.
#include "conformance/cases/huge.h"

#include "conformance/families/winograd/recipe.h"

#define CHANNELS INT64_C(16)
#define ACROSS INT64_C(7)       // Tiles in a row of a tall image,
#define PIECE_DOWN INT64_C(61)  // and rows of them in a piece.

static void emit(karat_sink *sink, karat_convolution call, const karat_huge_layout *layout) {
  karat_case stage = karat_winograd_case(&call);
  if (karat_case_make_huge(&stage, layout)) karat_emit_winograd_case(sink, &stage, "");
}

// The limit is met by the transformed tiles, and in a convolution by the image.
static void emit_batch(karat_sink *sink, karat_convolution call, karat_size_limit limit) {
  static const karat_huge_layout batch = {.inputs = {{.step = 509}}, .outputs = {{.step = 509}}};
  const bool whole = call.op == KARAT_WINOGRAD_CONV2D;
  call.height = call.width = whole ? 8 : 3;
  for (int side = 0; side < 4; side++) call.padding[side] = !whole;
  call.images = karat_rows_at(limit, (whole ? 100 : 36) * CHANNELS);
  call.filters = whole ? 2 : call.images;
  emit(sink, call, &batch);
}

static void set_height(karat_call *piece, int64_t start, int64_t length) {
  (void)start;
  if (piece->op == KARAT_WINOGRAD_OUTPUT) piece->params.winograd.size[0] = length;
}

static void emit_tall(karat_sink *sink, karat_convolution call, karat_size_limit limit) {
  const karat_cut image = {1, 4 * PIECE_DOWN, 2}, tiles = {2, PIECE_DOWN * ACROSS, 0},
                  rows = {1, 4 * PIECE_DOWN, 0};
  const karat_huge_layout layout = {.inputs = {call.op == KARAT_WINOGRAD_OUTPUT ? tiles : image},
                                    .outputs = {call.op == KARAT_WINOGRAD_INPUT ? tiles : rows},
                                    .adjust = set_height};
  const int64_t row_size =
      CHANNELS * (call.op == KARAT_WINOGRAD_CONV2D ? 4 * (4 * ACROSS + 2) : 36 * ACROSS);
  call.images = 1;
  call.filters = 2;
  call.height = 4 * karat_rows_at(limit, row_size);
  call.width = 4 * ACROSS;
  emit(sink, call, &layout);
}

void karat_list_huge_winograd(karat_sink *sink) {
  for (karat_op op = KARAT_WINOGRAD_INPUT; op <= KARAT_WINOGRAD_CONV2D; op++) {
    karat_convolution call = {.op = op, .precision = KARAT_PRECISION_F32, .channels = CHANNELS};
    karat_size_limit limits[8];
    for (int i = 0, count = karat_size_limits_of(KARAT_F32, limits); i < count; i++) {
      emit_batch(sink, call, limits[i]);
      if (limits[i].over && limits[i].limit >> 30 == 1 && op != KARAT_WINOGRAD_FILTER)
        emit_tall(sink, call, limits[i]);
    }
    // Half is slow in software, so it has the first limit, and only its quickest stage the last.
    call.precision = KARAT_PRECISION_F16;
    emit_batch(sink, call, (karat_size_limit){INT64_C(1) << 30, true});
    for (int over = 0; over <= 1 && op == KARAT_WINOGRAD_FILTER; over++)
      emit_batch(sink, call, (karat_size_limit){INT64_C(1) << 32, over});
  }
}
