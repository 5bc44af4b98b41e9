// Fresh cases of the slices.
#include "conformance/cases/draw.h"
#include "conformance/families/slice/recipe.h"

static void draw_block(karat_sink *sink, karat_case slice, int64_t alignment, karat_rng *rng) {
  const karat_list *shape = &slice.call.inputs[0].shape;
  karat_list begin = karat_repeated(shape->length, 0), size = *shape;
  for (int64_t dim = 0; dim < shape->length; dim++) {
    const int64_t extent = shape->at[dim];
    if (extent == 0 || karat_one_in(rng, 2)) continue;
    begin.at[dim] = karat_draw_size(rng, extent) - 1;
    size.at[dim] = karat_one_in(rng, 4) ? -1 : karat_draw_size(rng, extent - begin.at[dim]);
  }
  if (shape->length > 0 && karat_one_in(rng, 6)) {
    const int64_t dim = karat_rng_below(rng, shape->length), far = karat_draw_far(rng);
    karat_list *spoiled = karat_one_in(rng, 2) ? &begin : &size;
    spoiled->at[dim] = KARAT_DRAW(rng, -2, -1, 0, shape->at[dim], shape->at[dim] + 1, far);
    if (karat_one_in(rng, 10)) spoiled->length--;
  }
  karat_emit_slice(sink, slice, begin, size, alignment);
}

// Mostly one that selects something, written in any of the ways that give it.
static void draw_range(int64_t extent, int64_t *begin, int64_t *end, int64_t *stride,
                       karat_rng *rng) {
  const int64_t wide = karat_draw_size(rng, extent + 1);
  *stride = KARAT_DRAW(rng, 1, 1, 1, 1, -1, -1, 2, -2, 3, wide, -wide);
  const int64_t low = karat_draw_size(rng, extent + 1) - 1;
  const int64_t high = extent + 1 - karat_draw_size(rng, extent + 1);
  const bool rising = (*stride > 0) != karat_one_in(rng, 20);
  *begin = rising ? MIN(low, high) : MAX(low, high);
  *end = rising ? MAX(low, high) : MIN(low, high);
  if (karat_one_in(rng, 4)) *begin -= extent;
  if (karat_one_in(rng, 4)) *end += KARAT_DRAW(rng, -extent, -extent - 1, 2);
}

static void draw_strided(karat_sink *sink, karat_case slice, karat_rng *rng) {
  karat_strided_slice_params *params = &slice.call.params.strided_slice;
  const karat_list *shape = &slice.call.inputs[0].shape;
  karat_list begin = {0}, end = {0}, strides = {0};
  int64_t count = 0;
  for (int64_t dim = 0; dim < shape->length && count < 9 && !karat_one_in(rng, 16); count++) {
    // An ellipsis, a new axis, a shrink or a range, as karat_set_masks() counts them.
    const int64_t role = KARAT_DRAW(rng, params->ellipsis_mask ? 0 : 1, 2, 4, 0, 0, 0, 0, 0, 0, 0);
    karat_set_masks(params, count, role | KARAT_DRAW(rng, 0, 0, 0, 8, 16, 24));
    draw_range(shape->at[dim], &begin.at[count], &end.at[count], &strides.at[count], rng);
    if (role == 4 && !karat_one_in(rng, 8)) strides.at[count] = 1;
    dim += role == 1 ? karat_rng_below(rng, shape->length - dim) : role != 2;
  }
  begin.length = end.length = strides.length = count;
  if (count > 0 && karat_one_in(rng, 5)) {
    karat_list *spoiled = (karat_list *[]){&begin, &end, &strides}[karat_rng_below(rng, 3)];
    const int64_t entry = karat_rng_below(rng, count), kind = karat_rng_below(rng, 8);
    spoiled->at[entry] = kind < 3 ? 0 : karat_draw_far(rng);
    if (kind == 0) spoiled->length--;
    if (kind == 1) karat_set_masks(params, entry, karat_rng_below(rng, 8));
  }
  karat_emit_strided_slice(sink, slice, begin, end, strides);
}

void karat_draw_slice(karat_sink *sink, karat_op op, karat_rng *rng) {
  const int64_t any = karat_rng_below(rng, KARAT_BOOL + 2);
  const int64_t dtype = KARAT_DRAW(rng, KARAT_SIZED_TYPES, any);
  const int64_t rank = KARAT_DRAW(rng, 0, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8);
  const karat_list shape = karat_draw_shape(rng, rank, karat_one_in(rng, 50) ? 1 << 20 : 1 << 15);
  const int64_t alignment = KARAT_DRAW(rng, 64, 64, 64, 64, 16, 4, 0, 128);
  karat_case slice = karat_slice_case(op, dtype, shape);
  if (op == KARAT_SLICE) {
    draw_block(sink, slice, alignment, rng);
  } else {
    slice.call.params.strided_slice.alignment = alignment;
    draw_strided(sink, slice, rng);
  }
}
