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
