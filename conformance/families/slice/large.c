// K15: large slices, and the kinds of data that they and a user's own calls get.
#include "conformance/cases/draw.h"
#include "conformance/cases/landmarks.h"
#include "conformance/families/slice/recipe.h"
#include "conformance/generator/layers.h"
#include "reference/slice/selection.h"

#define MEDIUM_DRAWS 60
#define LARGE_DRAWS 9

static void fill_landmarks(const karat_case *self, karat_call *call, karat_rng *rng) {
  (void)self;
  karat_tensor period = karat_period_of(&call->inputs[0]);
  karat_fill_bits(&period, rng);
  karat_strew_landmarks(&period, rng);
  karat_repeat_period(&call->inputs[0]);
}

static karat_case case_of(const karat_call *call, int64_t dtype) {
  karat_case slice = karat_slice_case(call->op, dtype, call->inputs[0].shape);
  slice.call.params = call->params;
  return slice;
}

void karat_vary_slice(karat_sink *sink, const karat_call *planned) {
  karat_case slice = case_of(planned, planned->inputs[0].dtype);
  karat_emit(sink, &slice, "bits");
  slice.fill = fill_landmarks;
  slice.quick_fill = true;
  karat_emit(sink, &slice, "landmarks");
}

// The ranges of each dimension, through either operation. A plain slice takes only steps of 1.
static void emit(karat_sink *sink, karat_op op, int64_t dtype, karat_list shape,
                 const karat_range *ranges) {
  karat_list begin = shape, end = shape, size = shape, strides = shape;
  karat_case slice = karat_slice_case(op, dtype, shape);
  for (int64_t dim = 0; dim < shape.length; dim++) {
    const karat_range range = ranges[dim];
    if (op == KARAT_SLICE && range.step != 1) return;
    begin.at[dim] = range.start;
    size.at[dim] = range.count;
    strides.at[dim] = range.step;
    end.at[dim] = range.start + (range.count - 1) * range.step + (range.step > 0 ? 1 : -1);
    // Before the first element.
    if (end.at[dim] < 0) slice.call.params.strided_slice.end_mask |= INT64_C(1) << dim;
  }
  if (op == KARAT_SLICE) {
    karat_emit_slice(sink, slice, begin, size, 64);
  } else {
    karat_emit_strided_slice(sink, slice, begin, end, strides);
  }
}

// The types of each size take turns, the usual one most often.
static int64_t type_like(int64_t dtype, int64_t number) {
  const int64_t other = dtype == KARAT_U8    ? KARAT_I8
                        : dtype == KARAT_F16 ? KARAT_BF16
                        : dtype == KARAT_F32 ? KARAT_I32
                                             : KARAT_I64;
  return number % 4 == 3 ? other : dtype;
}

// Every long extent grows by an odd number, and the selection with it. The first is halved.
static void make_ragged(karat_list *shape, karat_range *ranges) {
  bool halved = false;
  for (int64_t dim = 0; dim < shape->length; dim++) {
    karat_range *range = &ranges[dim];
    if (shape->at[dim] <= 4) continue;
    const int64_t more = range->count == 1 ? 0 : (halved ? 1 : -(range->count / 2 | 1));
    halved |= more < 0;
    shape->at[dim] += more * ABS(range->step) + 2;
    range->count += more;
    range->start += range->step < 0 ? more * -range->step : dim == shape->length - 1;
  }
}

static void list_layers(karat_sink *sink, karat_op op) {
  size_t count;
  const karat_layer *layers = karat_layers_of(&karat_slice_family, &count);
  for (int64_t i = 0; i < (int64_t)count; i++) {
    karat_call call = layers[i].call;
    karat_selection selection;
    (void)karat_select(&call, &selection);
    karat_list shape = call.inputs[0].shape;
    const int64_t own = call.inputs[0].dtype, other = own == KARAT_F32 ? KARAT_F16 : KARAT_F32;
    karat_sink_names_layer(sink, layers[i].name);
    KARAT_EACH(dtype, own, other) {
      if (call.op == KARAT_STRIDED_SLICE && op == call.op) {
        const karat_strided_slice_params *params = &call.params.strided_slice;
        karat_emit_strided_slice(sink, case_of(&call, dtype), params->begin, params->end,
                                 params->strides);
      } else if (op == call.op || dtype == own) {
        emit(sink, op, dtype, shape, selection.ranges);
      }
    }
    make_ragged(&shape, selection.ranges);
    g_autofree char *name = g_strconcat("near_", layers[i].name, NULL);
    karat_sink_names_layer(sink, name);
    emit(sink, op, op == call.op ? own : other, shape, selection.ranges);
  }
  karat_sink_names_layer(sink, NULL);
}

// Sets the range that has so many elements, and returns the extent that it is cut from.
static int64_t draw_range(karat_range *range, bool cut, bool stepped, karat_rng *rng) {
  const int64_t count = range->count, any = karat_draw_between(rng, 3, 8);
  range->step = stepped ? KARAT_DRAW(rng, -1, -1, -1, 2, 2, 2, 2, 3, 4, -2, any) : 1;
  const int64_t span = (count - 1) * ABS(range->step) + 1;
  int64_t before = 0, after = KARAT_DRAW(rng, 0, ABS(range->step) - 1);
  if (cut) {
    // A part of a split, a round margin, or a ragged one.
    const int64_t few = karat_draw_between(rng, 1, 7);
    const int64_t margin = count < 16 ? few : KARAT_DRAW(rng, count, 16, 64, 1, few, few);
    const int64_t sides = karat_draw_between(rng, 1, 3);
    before = sides & 1 ? margin : 0;
    after = sides & 2 ? margin : 0;
  }
  range->start = range->step > 0 ? before : before + span - 1;
  return before + span + after;
}

static void draw(karat_sink *sink, karat_op op, int64_t dtype, int64_t elements, karat_rng *rng) {
  const int64_t rank = KARAT_DRAW(rng, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5);
  karat_list least = karat_repeated(rank, 2);
  least.at[rank - 1] = KARAT_DRAW(rng, 2, 8, 16, 64);
  karat_list shape = karat_draw_large_shape(rng, least, elements);
  // Pixels and columns, whose rows are too short for a vector.
  if (rank > 1 && karat_one_in(rng, 6)) {
    shape.at[rank - 2] *= MAX(shape.at[rank - 1] / 4, 1);
    shape.at[rank - 1] = karat_draw_between(rng, 1, 4);
  }
  const int64_t surely_cut = karat_draw_between(rng, rank > 1, rank - 1),
                surely_stepped = KARAT_DRAW(rng, rank - 1, rank - 1, MAX(rank - 2, 0), 0, -1);
  karat_range ranges[KARAT_SLICE_MAX_RANK];
  int64_t growth = 1;
  for (int64_t dim = rank - 1; dim >= 0; dim--) {
    const bool has_room = growth < 3,
               stepped = op == KARAT_STRIDED_SLICE &&
                         (dim == surely_stepped || (has_room && karat_one_in(rng, 5)));
    const bool cut = (dim == surely_cut && !stepped) || (has_room && karat_one_in(rng, 4));
    ranges[dim].count = shape.at[dim];
    shape.at[dim] = draw_range(&ranges[dim], cut, stepped, rng);
    growth *= shape.at[dim] / ranges[dim].count;
  }
  emit(sink, op, dtype, shape, ranges);
}

void karat_draw_large_slice(karat_sink *sink, karat_op op, karat_rng *rng) {
  const int64_t dtype = KARAT_DRAW(rng, KARAT_SIZED_TYPES), number = karat_rng_below(rng, 4);
  draw(sink, op, type_like(dtype, number), karat_draw_elements(rng, 14, 20), rng);
}

static void emit_rows(karat_sink *sink, karat_op op, int64_t dtype, int64_t rows, int64_t width,
                      int64_t step) {
  const int64_t span = (width - 1) * ABS(step) + 1, margin = width % 16 ? 1 : 16;
  emit(sink, op, dtype, KARAT_LIST(rows, span + margin),
       (const karat_range[]){{0, 1, rows}, {step > 0 ? margin : span - 1, step, width}});
}

// K1: each extent past 12 and 16 bits, with rows of more than a vector.
static void list_long_extents(karat_sink *sink, karat_op op, int64_t dtype) {
  const int64_t size = (int64_t)karat_dtype_size((karat_dtype)dtype), lanes = 32 / size;
  KARAT_EACH(length, 4099, 65539) {
    KARAT_EACH(step, 1, -1, 2) {
      emit_rows(sink, op, dtype, length, step == 1 ? 33 : lanes + 1, step);
      emit_rows(sink, op, dtype, length < 65536 ? 67 : 5, length + (step == 1 ? 13 : 0), step);
    }
    emit_rows(sink, op, dtype, length + 1, 2 * lanes, 1);
    for (int64_t dim = 0; dim < 2; dim++) {
      karat_range ranges[] = {{0, 1, 2}, {1, 1, 2}, {0, 1, lanes / 2}};
      ranges[dim].count = length;
      emit(sink, op, dtype, KARAT_LIST(ranges[0].count, ranges[1].count + 1, lanes / 2 + dim),
           ranges);
    }
  }
  karat_sink_streams(sink, true);
  // K3: an output of 2, 4 or 8 MiB is written past the cache. These end inside a line.
  emit_rows(sink, op, dtype, size == 4 ? 2051 : 1025, 4096 / size + 3,
            op == KARAT_SLICE || size % 3 == 1 ? 1 : (size == 2 ? 2 : -1));
  const int64_t length = 40 / size * KARAT_EVEN_SHARES + 1;
  emit(sink, op, dtype, KARAT_LIST(length + 11), (const karat_range[]){{3, 1, length}});
  karat_sink_streams(sink, false);
  emit_rows(sink, op, dtype, 2, 8 / size * KARAT_EVEN_SHARES + 1, op == KARAT_SLICE ? 1 : -1);
}

// K12: a crop of an image, with each way of turning it, subsampling it and ordering its channels.
static void list_images(karat_sink *sink, karat_op op, int64_t dtype) {
  for (int64_t code = 0; code < 64; code++) {
    // Two, three or four channels, or three of four.
    const int64_t channels = MIN(code / 16 + 2, 4), taken = code < 48 ? channels : 3,
                  step = code & 8 ? 2 : 1;
    const karat_range ranges[] = {{code & 1 ? 5 + 32 * step : 5, code & 1 ? -step : step, 33},
                                  {code & 2 ? 7 + 66 * step : 7, code & 2 ? -step : step, 67},
                                  {code & 4 ? taken - 1 : 0, code & 4 ? -1 : 1, taken}};
    emit(sink, op, dtype, KARAT_LIST(40 * step, 80 * step, channels), ranges);
  }
}

// K1: rows that lie more than 2^22 or 2^24 bytes apart, as the last token of each sequence does.
static void list_far_rows(karat_sink *sink, karat_op op, int64_t dtype) {
  const int64_t width = 4096 / (int64_t)karat_dtype_size((karat_dtype)dtype);
  const int64_t tokens = dtype == (op == KARAT_SLICE ? KARAT_F32 : KARAT_U8) ? 4102 : 1030;
  emit(sink, op, dtype, KARAT_LIST(2, tokens, width),
       (const karat_range[]){{0, 1, 2}, {tokens - 1, 1, 1}, {0, 1, width}});
}

// K1: more elements than f32 can count, in the output or only in the input.
static void list_past_24_bits(karat_sink *sink, karat_op op, int64_t dtype) {
  // Short rows are found by a division for each element, and long ones are streamed.
  if (dtype == KARAT_U8) {
    emit_rows(sink, op, dtype, op == KARAT_SLICE ? 4099 : 409301, op == KARAT_SLICE ? 4097 : 41, 1);
  } else if (dtype == KARAT_F32 && op == KARAT_SLICE) {
    emit_rows(sink, op, dtype, 409301, 41, 1);
  } else if (dtype == KARAT_F16 && op == KARAT_STRIDED_SLICE) {
    emit(sink, op, dtype, KARAT_LIST(8, 513, 4099),
         (const karat_range[]){{0, 1, 8}, {500, 1, 13}, {3, 1, 4096}});
  }
}

void karat_list_large_slice(karat_sink *sink) {
  for (karat_op op = KARAT_SLICE; op <= KARAT_STRIDED_SLICE; op++) {
    if (!karat_sink_wants_op(sink, op)) continue;
    KARAT_EACH(dtype, KARAT_SIZED_TYPES) {
      for (int number = 0; number < MEDIUM_DRAWS + LARGE_DRAWS; number++) {
        karat_rng rng = karat_rng_for(op, dtype, number);
        const int64_t bytes = (number < MEDIUM_DRAWS ? 1 << 15 : 1 << 18) << number % 3;
        draw(sink, op, type_like(dtype, number),
             bytes / MAX((int64_t)karat_dtype_size((karat_dtype)dtype), 2), &rng);
      }
    }
    list_layers(sink, op);
    KARAT_EACH(dtype, KARAT_SIZED_TYPES) {
      list_long_extents(sink, op, dtype);
      list_images(sink, op, dtype);
      list_far_rows(sink, op, dtype);
      list_past_24_bits(sink, op, dtype);
    }
  }
}
