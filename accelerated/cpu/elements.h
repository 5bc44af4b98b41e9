// Vectors of f32, from and to tensors of f32, f16 or bf16.
#ifndef KARAT_ACCELERATED_CPU_ELEMENTS_H_
#define KARAT_ACCELERATED_CPU_ELEMENTS_H_

#include "accelerated/cpu/vector.h"

static inline int64_t size_of(karat_dtype dtype) { return dtype == KARAT_F32 ? 4 : 2; }

SPECIALISED floats widen(karat_dtype dtype, halves bits) {
  if (dtype == KARAT_F16) return from_f16(bits);
  return (floats)(extend_halves(bits) << 16);
}

// The high half of each lane is the bf16.
static inline words round_to_bf16(floats lanes) {
  const words bits = (words)lanes;
  return (bits + 0x7fff + (bits >> 16 & 1)) | (words)is_nan(lanes);
}

SPECIALISED halves narrow(karat_dtype dtype, floats lanes) {
  if (dtype == KARAT_F16) return to_f16(lanes);
  return __builtin_convertvector(round_to_bf16(lanes) >> 16, halves);
}

SPECIALISED floats load_as(karat_dtype dtype, const void *from) {
  if (dtype == KARAT_F32) return load(from);
  halves bits;
  memcpy(&bits, from, sizeof bits);
  return widen(dtype, bits);
}

SPECIALISED void store_as(karat_dtype dtype, void *to, floats lanes) {
  if (dtype == KARAT_F32) {
    store(to, lanes);
  } else {
    const halves bits = narrow(dtype, lanes);
    memcpy(to, &bits, sizeof bits);
  }
}

// Of `count` elements, or of a whole vector if there are more.
SPECIALISED floats load_some(karat_dtype dtype, const void *from, int64_t count) {
  if (count >= LANES) return load_as(dtype, from);
  const words bits = load_bytes(from, count * size_of(dtype));
  return dtype == KARAT_F32 ? (floats)bits : widen(dtype, low_half(bits));
}

SPECIALISED void store_some(karat_dtype dtype, void *to, int64_t count, floats lanes) {
  if (count >= LANES) {
    store_as(dtype, to, lanes);
  } else {
    store_bytes(to, count * size_of(dtype),
                dtype == KARAT_F32 ? (words)lanes : join_halves(narrow(dtype, lanes), (halves){0}));
  }
}

// Calls a SPECIALISED function with a float type as its first argument, and as a constant.
#define WITH_FLOAT_TYPE(dtype, function, ...)                \
  ((dtype) == KARAT_F32   ? function(KARAT_F32, __VA_ARGS__) \
   : (dtype) == KARAT_F16 ? function(KARAT_F16, __VA_ARGS__) \
                          : function(KARAT_BF16, __VA_ARGS__))

#endif  // KARAT_ACCELERATED_CPU_ELEMENTS_H_
