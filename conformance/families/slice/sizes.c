// What only a vectorised or tiled copy gets wrong. The K numbers are those of docs/cases.md.
#include "conformance/cases/landmarks.h"
#include "conformance/families/slice/recipe.h"

// The same block through both operations, since each has its own path for steps of 1.
static void emit_block(karat_sink *sink, karat_case slice, karat_list begin, karat_list size) {
  if (karat_sink_wants_op(sink, KARAT_SLICE)) karat_emit_slice(sink, slice, begin, size, 64);
  if (!karat_sink_wants_op(sink, KARAT_STRIDED_SLICE)) return;
  karat_list end = begin;
  for (int64_t dim = 0; dim < end.length; dim++) end.at[dim] += size.at[dim];
  const karat_tensor *input = &slice.call.inputs[0];
  karat_emit_strided_slice(sink, karat_slice_case(KARAT_STRIDED_SLICE, input->dtype, input->shape),
                           begin, end, karat_repeated(end.length, 1));
}

static karat_case input_of(int64_t dtype, karat_list shape) {
  return karat_slice_case(KARAT_SLICE, dtype, shape);
}

// Whole dimensions, each at its step.
static void emit_steps(karat_sink *sink, int64_t dtype, karat_list shape, karat_list strides) {
  if (!karat_sink_wants_op(sink, KARAT_STRIDED_SLICE)) return;
  karat_case slice = karat_slice_case(KARAT_STRIDED_SLICE, dtype, shape);
  slice.call.params.strided_slice.begin_mask = slice.call.params.strided_slice.end_mask = 255;
  karat_emit_strided_slice(sink, slice, karat_repeated(shape.length, 0),
                           karat_repeated(shape.length, 0), strides);
}

// K4: short rows are vectorised across rows, and one row has a path of its own.
static void list_short(karat_sink *sink, int64_t dtype) {
  for (int64_t count = 1; count <= 35; count++) {
    const int64_t width = (count - 1) % 4 + 1;
    emit_block(sink, input_of(dtype, KARAT_LIST(count, 3)), KARAT_LIST(0, 2), KARAT_LIST(count, 1));
    emit_block(sink, input_of(dtype, KARAT_LIST(count + 1, width + 2)), KARAT_LIST(1, 1),
               KARAT_LIST(count, width + 1));
    emit_block(sink, input_of(dtype, KARAT_LIST(count + 3)), KARAT_LIST(3), KARAT_LIST(count));
    emit_steps(sink, dtype, KARAT_LIST(count), KARAT_LIST(-1));
    emit_steps(sink, dtype, KARAT_LIST(3, count), KARAT_LIST(2, 1));
  }
  // Each of two, three or four interleaved channels.
  for (int64_t step = 2; step <= 4 && karat_sink_wants_op(sink, KARAT_STRIDED_SLICE); step++) {
    for (int64_t channel = 0; channel < step; channel++) {
      const karat_case pixels =
          karat_slice_case(KARAT_STRIDED_SLICE, dtype, KARAT_LIST(2, 67 * step));
      karat_emit_strided_slice(sink, pixels, KARAT_LIST(0, channel), KARAT_LIST(2, 67 * step),
                               KARAT_LIST(1, step));
    }
  }
  // Three channels of four, and the like.
  for (int64_t width = 1; width <= 8; width++)
    emit_block(sink, input_of(dtype, KARAT_LIST(67, width + 1)), KARAT_LIST(0, width % 2),
               KARAT_LIST(67, width));
}

// K4: around each length at which a copy may change its method or its tile.
static void list_long(karat_sink *sink, int64_t dtype) {
  KARAT_EACH(length, 64, 128, 192, 512, 1024, 2048, 16384) {
    for (int64_t count = length - 1; count <= length + 1; count++) {
      emit_block(sink, input_of(dtype, KARAT_LIST(2, count + 5)), KARAT_LIST(0, 5),
                 KARAT_LIST(2, count));
      if (length > 1024) continue;
      emit_block(sink, input_of(dtype, KARAT_LIST(count, 6)), KARAT_LIST(0, 1),
                 KARAT_LIST(count, 5));
      KARAT_EACH(stride, -1, 2)
      emit_steps(sink, dtype, KARAT_LIST(2, (count - 1) * ABS(stride) + 1), KARAT_LIST(1, stride));
    }
  }
  KARAT_EACH(stride, -17, -4, -3, 4, 5, 7, 8, 16, 33, 257) {
    KARAT_EACH(count, 16, 67)
    emit_steps(sink, dtype, KARAT_LIST(2, (count - 1) * ABS(stride) + 1), KARAT_LIST(1, stride));
  }
}

// K3 and K4: rows that start aligned, with every number of vectors and with a tail after them.
static void list_aligned(karat_sink *sink, int64_t dtype) {
  const int64_t lanes = 16 / (int64_t)karat_dtype_size((karat_dtype)dtype);
  KARAT_EACH(vectors, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 15, 16, 17, 20, 31, 33, 36, 65, 257) {
    const int64_t pitch = (vectors / 4 + 2) * 4 * lanes;
    // Only one row of the output stays aligned when there is a tail.
    emit_block(sink, input_of(dtype, KARAT_LIST(3, pitch)), KARAT_LIST(1, 4 * lanes),
               KARAT_LIST(2, vectors * lanes));
    emit_block(sink, input_of(dtype, KARAT_LIST(2, pitch)), KARAT_LIST(0, 0),
               KARAT_LIST(2, vectors * lanes + 1));
  }
  // Each of the start, the pitch and the length alone is half a vector off, at each width.
  KARAT_EACH(half, MAX(lanes / 4, 1), lanes / 2, lanes, 2 * lanes) {
    for (int off = 0; off < 3; off++) {
      emit_block(sink, input_of(dtype, KARAT_LIST(4, 16 * lanes + (off == 0) * half)),
                 KARAT_LIST(0, 4 * lanes + (off == 1) * half),
                 KARAT_LIST(3, 8 * lanes + (off == 2) * half));
    }
  }
}

// K1 and K9: a division by a reciprocal goes wrong only for a large index; and images, cut as
// usual.
static void list_deep(karat_sink *sink, int64_t dtype) {
  emit_block(sink, input_of(dtype, KARAT_LIST(4, 38, 42, 24)), KARAT_LIST(1, 1, 0, 1),
             KARAT_LIST(3, 37, 41, 23));
  emit_block(sink, input_of(dtype, KARAT_LIST(2, 9, 10, 64)), KARAT_LIST(0, 1, 2, 0),
             KARAT_LIST(2, 7, 7, 64));
  emit_block(sink, input_of(dtype, KARAT_LIST(2, 3, 4, 5, 96)), KARAT_LIST(0, 1, 0, 1, 32),
             KARAT_LIST(2, 2, 4, 3, 64));
  KARAT_EACH(stride, 33, -1021)
  emit_steps(sink, dtype, KARAT_LIST(2, 70001), KARAT_LIST(1, stride));
  emit_steps(sink, dtype, KARAT_LIST(5, 37, 41, 23), KARAT_LIST(2, -1, 1, -1));
  emit_steps(sink, dtype, KARAT_LIST(2, 10, 12, 32), KARAT_LIST(1, 2, 2, 1));
  emit_steps(sink, dtype, KARAT_LIST(2, 3, 10, 70), KARAT_LIST(1, 1, 2, 2));
  emit_steps(sink, dtype, KARAT_LIST(2, 7, 19, 3), KARAT_LIST(1, 1, 1, -1));
}

static void fill_landmarks(const karat_case *self, karat_call *call, karat_rng *rng) {
  (void)self;
  karat_strew_landmarks(&call->inputs[0], rng);
}

// K6.
static void list_landmarks(karat_sink *sink, karat_dtype dtype) {
  const karat_list shape = KARAT_LIST(9, 71);
  karat_case slice = input_of(dtype, shape);
  slice.fill = fill_landmarks;
  slice.call.params.slice.begin = KARAT_LIST(0, 1);
  slice.call.params.slice.size = KARAT_LIST(9, 70);
  karat_emit(sink, &slice, "%s/9x71/begin0,1/size9,70/landmarks", karat_dtype_names[dtype]);
  slice = karat_slice_case(KARAT_STRIDED_SLICE, dtype, shape);
  slice.fill = fill_landmarks;
  KARAT_EACH(stride, -1, 2) {
    slice.call.params.strided_slice =
        (karat_strided_slice_params){KARAT_LIST(0, 0), KARAT_LIST(0, 0), KARAT_LIST(1, stride),
                                     .begin_mask = 3,  .end_mask = 3,    .alignment = 64};
    karat_emit(sink, &slice, "%s/9x71/by1,%" PRId64 "/landmarks", karat_dtype_names[dtype], stride);
  }
}

void karat_list_slice_sizes(karat_sink *sink) {
  KARAT_EACH(dtype, KARAT_SIZED_TYPES) {
    list_short(sink, dtype);
    list_long(sink, dtype);
    list_aligned(sink, dtype);
    list_deep(sink, dtype);
  }
  for (karat_dtype dtype = 0; dtype < KARAT_DTYPE_COUNT; dtype++) list_landmarks(sink, dtype);
}
