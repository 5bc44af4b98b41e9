// K12: conditions in pairs, since a fast path has several and a fault may lie where they meet.
// Every type has them, because a port may offer only one.
#include "conformance/generator/pairs.h"

#include "conformance/families/slice/recipe.h"

typedef struct selection {
  karat_list shape, begin, end, strides;
} selection;

// `count` elements, with so many before the first of them in memory and after the last.
static void add_axis(selection *all, int64_t count, int64_t step, int64_t before, int64_t after) {
  const int64_t dim = all->shape.length, reach = (count - 1) * ABS(step) + 1,
                extent = before + reach + after;
  all->shape.length = all->begin.length = all->end.length = all->strides.length = dim + 1;
  all->shape.at[dim] = extent;
  all->begin.at[dim] = step > 0 ? before : before + reach - 1;
  all->end.at[dim] = step > 0 ? before + reach : before - 1 - extent;
  all->strides.at[dim] = step;
}

static void emit_row(karat_sink *sink, karat_op op, karat_dtype dtype, karat_row row) {
  const bool strided = op == KARAT_STRIDED_SLICE;
  const int64_t rank = KARAT_FACTOR(row, 0, 1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8);
  selection all = {0};
  for (int64_t dim = 0; dim < rank - 1; dim++) {
    // Whole, cut at either end, or of one element; forwards, backwards, or at a step of 2.
    const int64_t mode = karat_level_of(row, rank - 1 - dim, 11),
                  step = strided ? (const int64_t[]){1, -1, 1, 2}[mode / 3] : 1;
    const int64_t count = rank > 5 ? 2 : 2 + (dim + mode) % 3;
    add_axis(&all, mode == 7 ? 1 : count, step, mode % 3 == 1, mode % 3 == 2);
  }
  const int64_t length = KARAT_FACTOR(row, 8, 1, 2, 3, 4, 7, 8, 16, 21, 48, 67, 150 + row.number);
  const int64_t step = strided ? KARAT_FACTOR(row, 9, 1, 1, 1, -1, -1, 2, 2, -2, 3, 3, 4) : 1;
  // Before and after, as two digits.
  const int64_t margins = KARAT_FACTOR(row, 10, 0, 0, 1, 10, 11, 20, 3, 80, 8, 53);
  add_axis(&all, rank > 4 ? length % 9 + 1 : length, step, margins / 10, margins % 10);

  const karat_case slice = karat_slice_case(op, dtype, all.shape);
  for (int64_t dim = 0; dim < rank && !strided; dim++) all.end.at[dim] -= all.begin.at[dim];
  if (strided) {
    karat_emit_strided_slice(sink, slice, all.begin, all.end, all.strides);
  } else {
    karat_emit_slice(sink, slice, all.begin, all.end, 64);
  }
}

// Every set of masks on an entry, after an entry of each role.
static void list_masks(karat_sink *sink) {
  for (int64_t code = 0; code < 96; code++) {
    karat_case slice = karat_slice_case(KARAT_STRIDED_SLICE, KARAT_F32, KARAT_LIST(4, 5, 6));
    karat_set_masks(&slice.call.params.strided_slice, 0, 1 << code / 32);
    karat_set_masks(&slice.call.params.strided_slice, 1, code % 32);
    karat_emit_strided_slice(sink, slice, KARAT_LIST(2, 1, -4), KARAT_LIST(3, 3, -1),
                             KARAT_LIST(1, 1, 2));
  }
}

void karat_list_slice_pairs(karat_sink *sink) {
  const uint64_t common = KARAT_TYPE(KARAT_F32) | KARAT_TYPE(KARAT_F16) | KARAT_TYPE(KARAT_BF16) |
                          KARAT_TYPE(KARAT_F64) | KARAT_TYPE(KARAT_I8) | KARAT_TYPE(KARAT_U8) |
                          KARAT_TYPE(KARAT_I32) | KARAT_TYPE(KARAT_I64);
  for (karat_op op = KARAT_SLICE; op <= KARAT_STRIDED_SLICE; op++) {
    for (karat_dtype dtype = 0; dtype < KARAT_DTYPE_COUNT && karat_sink_wants_op(sink, op);
         dtype++) {
      // The other types have each value of each factor, but not each pair.
      for (int64_t number = 0;
           number < (common & KARAT_TYPE(dtype) ? KARAT_PAIR_ROWS : 2 * KARAT_PAIR_LEVELS);
           number++)
        emit_row(sink, op, dtype, (karat_row){number, (uint64_t)dtype});
    }
  }
  list_masks(sink);
}
