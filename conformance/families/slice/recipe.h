// What the cases of both slices share.
#ifndef KARAT_CONFORMANCE_FAMILIES_SLICE_RECIPE_H_
#define KARAT_CONFORMANCE_FAMILIES_SLICE_RECIPE_H_

#include "conformance/families/slice/family.h"

// K1 and K5: the ends of 64 bits, and numbers that look valid once cut to 32.
#define KARAT_FAR_NUMBERS INT64_MIN, -((int64_t)1 << 32), ((int64_t)1 << 32) + 1, INT64_MAX

static inline karat_list karat_repeated(int64_t length, int64_t value) {
  karat_list list = {.length = length};
  for (int64_t i = 0; i < length; i++) list.at[i] = value;
  return list;
}

karat_case karat_slice_case(karat_op op, int64_t dtype, karat_list shape);

void karat_emit_slice(karat_sink *sink, karat_case slice, karat_list begin, karat_list size,
                      int64_t alignment);

// The masks and the alignment are those of the case.
void karat_emit_strided_slice(karat_sink *sink, karat_case slice, karat_list begin, karat_list end,
                              karat_list strides);

// Sets an entry's bit in each mask that a bit of `masks` picks: from bit 0 up, the ellipsis, new
// axis, shrink, begin and end masks.
void karat_set_masks(karat_strided_slice_params *params, int64_t entry, int64_t masks);

#endif  // KARAT_CONFORMANCE_FAMILIES_SLICE_RECIPE_H_
