#include "conformance/cases/draw.h"

int64_t karat_draw_size(karat_rng *rng, int64_t most) {
  const int64_t bits = karat_draw_between(rng, 1, g_bit_storage((gulong)most));
  int64_t size =
      karat_draw_between(rng, INT64_C(1) << (bits - 1), MIN((INT64_C(1) << bits) - 1, most));
  if (bits > 2 && karat_one_in(rng, 2)) {
    size &= -(INT64_C(1) << karat_draw_between(rng, 2, bits - 1));
    size += KARAT_DRAW(rng, -1, 0, 0, 1);
  }
  return MIN(size, most);
}

int64_t karat_draw_extent(karat_rng *rng, int64_t *budget) {
  const int64_t size = karat_draw_size(rng, *budget);
  *budget /= size;
  return karat_one_in(rng, 100) ? 0 : size;
}

int64_t karat_draw_column(int64_t width, karat_rng *rng) {
  const int64_t any = karat_rng_below(rng, width), tile = INT64_C(4) << karat_rng_below(rng, 12);
  return KARAT_DRAW(rng, 0, width - 1, width - 1, (width - 1) / tile * tile, any / tile * tile,
                    MIN(any | (tile - 1), width - 1), any, any);
}

karat_list karat_draw_shape(karat_rng *rng, int64_t rank, int64_t most) {
  karat_list shape = {.length = rank};
  // Each extent is at least this, so that high ranks do not end up as ones.
  const int64_t least = rank > 3 && most >> rank > 0 && karat_one_in(rng, 2) ? 2 : 1;
  int64_t budget = least == 2 ? most >> rank : most;
  for (int64_t dim = 0; dim < rank; dim++) {
    const int64_t other = karat_rng_below(rng, dim + 1);
    shape.at[dim] = shape.at[other];
    shape.at[other] = karat_draw_extent(rng, &budget) + least - 1;
  }
  return shape;
}

int64_t karat_draw_far(karat_rng *rng) {
  const int64_t step = karat_draw_between(rng, 0, 3);
  return KARAT_DRAW(rng, INT32_MAX - 1 + step, INT32_MIN + 1 - step, UINT32_MAX + step,
                    step - (INT64_C(1) << 32), INT64_MAX - step, INT64_MIN + step);
}

karat_list karat_draw_large_shape(karat_rng *rng, karat_list least, int64_t elements) {
  // Weights that differ make some shapes long, and others large in several dimensions at once.
  karat_list shape = least, weights = least;
  int64_t total = 0;
  for (int64_t dim = 0; dim < shape.length; dim++)
    weights.at[dim] = total += KARAT_DRAW(rng, 0, 1, 2, 2, 4) + (dim == shape.length - 1);
  for (int64_t size = karat_element_count(&(karat_tensor){.shape = least}); size < elements;
       size *= 2) {
    const int64_t lot = karat_rng_below(rng, total);
    int64_t dim = 0;
    while (weights.at[dim] <= lot) dim++;
    shape.at[dim] *= 2;
  }
  const int64_t ragged_of_two = KARAT_DRAW(rng, 0, 1, 1, 2);
  for (int64_t dim = 0; dim < shape.length; dim++) {
    const bool ragged = karat_rng_below(rng, 2) < ragged_of_two;
    const int64_t size = shape.at[dim], any = size - size / 4 + karat_rng_below(rng, size / 2 + 1);
    const int64_t extent =
        ragged ? KARAT_DRAW(rng, size, size + 1, size - 1, any, any, size + size / 2 - 1)
               : KARAT_DRAW(rng, size, size, size - size / 8, size - size / 4, size + size / 4);
    shape.at[dim] = MAX(extent, least.at[dim]);
  }
  return shape;
}

karat_rng karat_rng_for(karat_op op, int64_t variant, int64_t number) {
  g_autofree char *name =
      g_strdup_printf("%s %" PRId64 " %" PRId64, karat_ops[op].name, variant, number);
  return karat_rng_from(name);
}
