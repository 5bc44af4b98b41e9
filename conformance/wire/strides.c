#include "conformance/wire/strides.h"

#include <string.h>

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

// A copy of a constant size is one load and one store.
static inline void move(uint8_t *to, const uint8_t *from, size_t size) {
  if (size == 4) {
    memcpy(to, from, 4);
  } else if (size == 2) {
    memcpy(to, from, 2);
  } else {
    memcpy(to, from, size);
  }
}

// In bytes, for a row along the last dimension.
static size_t start_of(const karat_tensor *tensor, const karat_strides *strides, int64_t row) {
  int64_t start = 0;
  for (int64_t dim = tensor->shape.length - 2; dim >= 0; row /= tensor->shape.at[dim--])
    start += row % tensor->shape.at[dim] * strides->of[dim];
  return (size_t)start * karat_dtype_size(tensor->dtype);
}

void karat_scatter(const karat_tensor *tensor, const karat_strides *strides, const void *dense,
                   void *strided) {
  const int64_t last = tensor->shape.length - 1, width = tensor->shape.at[last],
                rows = karat_element_count(tensor) / width;
  const size_t size = karat_dtype_size(tensor->dtype), step = size * (size_t)strides->of[last];
  const uint8_t *from = dense;
  for (int64_t row = 0; row < rows; row++) {
    uint8_t *start = (uint8_t *)strided + start_of(tensor, strides, row);
    for (int64_t i = 0; i < width; i++, from += size) move(start + (size_t)i * step, from, size);
  }
}

void karat_gather(const karat_tensor *tensor, const karat_strides *strides, void *strided,
                  uint8_t filler) {
  const int64_t last = tensor->shape.length - 1, width = tensor->shape.at[last],
                rows = karat_element_count(tensor) / width;
  const size_t size = karat_dtype_size(tensor->dtype), step = size * (size_t)strides->of[last];
  uint8_t *to = tensor->data, fillers[sizeof(uint64_t)];
  memset(fillers, filler, sizeof fillers);
  for (int64_t row = 0; row < rows; row++) {
    uint8_t *start = (uint8_t *)strided + start_of(tensor, strides, row);
    for (int64_t i = 0; i < width; i++, to += size) {
      move(to, start + (size_t)i * step, size);
      move(start + (size_t)i * step, fillers, size);
    }
  }
}
