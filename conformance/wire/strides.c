#include "conformance/wire/strides.h"

// What views of a larger tensor are: some of its columns, its transpose, or every other element.
enum { GAPS = 1, PERMUTED = 2, STEPPED = 4 };
static const int kinds[] = {GAPS, GAPS, GAPS, PERMUTED, PERMUTED, STEPPED, PERMUTED | GAPS, 0};

static int64_t draw_below(uint64_t *state, int64_t limit) {
  *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (int64_t)(*state >> 33) % limit;
}

bool karat_draw_strides(uint32_t seed, int number, const karat_tensor *tensor,
                        karat_strides *strides) {
  const int64_t rank = tensor->shape.length;
  uint64_t state = (seed + ((uint64_t)number << 32)) * UINT64_C(0x9e3779b97f4a7c15);
  const int kind = kinds[draw_below(&state, sizeof kinds / sizeof *kinds)];
  if (seed == 0 || kind == 0 || rank == 0 || karat_element_count(tensor) == 0) return false;

  int64_t outwards[KARAT_MAX_RANK];  // The dimensions, from the one whose elements lie closest.
  for (int64_t i = 0; i < rank; i++) outwards[i] = rank - 1 - i;
  for (int64_t i = 1; kind & PERMUTED && i < rank; i++) {
    const int64_t other = draw_below(&state, i), moved = outwards[i];
    outwards[i] = outwards[other];
    outwards[other] = moved;
  }

  // A gap of 1 to 3 elements misaligns what follows it, and one of 16 does not.
  const int64_t gap = draw_below(&state, 4),
                gap_after = rank > 1 ? draw_below(&state, rank - 1) : 0;
  int64_t pitch = kind & STEPPED || rank == 1 ? 2 : 1;
  strides->span = 1;
  for (int64_t i = 0; i < rank; i++) {
    const int64_t extent = tensor->shape.at[outwards[i]];
    strides->of[outwards[i]] = pitch;
    strides->span += (extent - 1) * pitch;
    pitch *= extent;
    if (kind & GAPS && i == gap_after) pitch += gap == 0 && pitch >= 16 ? 16 : gap % 3 + 1;
  }
  return true;
}
