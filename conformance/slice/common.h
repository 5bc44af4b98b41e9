// What the cases of both slices share.
#ifndef KARAT_CONFORMANCE_SLICE_COMMON_H_
#define KARAT_CONFORMANCE_SLICE_COMMON_H_

#include "conformance/cases/family.h"

// A type of each element size, for KARAT_EACH. Random bits in the float types hold signalling NaNs.
#define KARAT_SIZED_TYPES KARAT_U8, KARAT_F16, KARAT_F32, KARAT_F64

// K1 and K5: the ends of 64 bits, and numbers that look valid once cut to 32.
#define KARAT_FAR_NUMBERS INT64_MIN, -((int64_t)1 << 32), ((int64_t)1 << 32) + 1, INT64_MAX

static inline karat_case karat_slice_case(karat_op op, int64_t dtype, karat_list shape) {
  karat_case slice;
  karat_case_init(&slice, op);
  karat_case_input(&slice, 0, (karat_dtype)dtype, shape);
  karat_case_tests(&slice, "GEN-2");
  return slice;
}

static inline karat_list karat_repeated(int64_t length, int64_t value) {
  karat_list list = {.length = length};
  for (int64_t i = 0; i < length; i++) list.at[i] = value;
  return list;
}

#endif  // KARAT_CONFORMANCE_SLICE_COMMON_H_
