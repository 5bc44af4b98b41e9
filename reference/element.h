// One element of a tensor, whatever its type.
#ifndef KARAT_REFERENCE_ELEMENT_H_
#define KARAT_REFERENCE_ELEMENT_H_

#include "karat/port.h"
#include "reference/numerics/float.h"
#include "reference/numerics/minifloat.h"

// These three take f32, f16, bf16 and the signed types of 8 bits, and the first f8_e8m0 too.

static inline float karat_load(const karat_tensor *tensor, int64_t index) {
  if (tensor->dtype == KARAT_F32) return ((const float *)tensor->data)[index];
  if (tensor->dtype > KARAT_BF16) return karat_load_8_bits(tensor, index);
  const uint16_t bits = ((const uint16_t *)tensor->data)[index];
  return tensor->dtype == KARAT_F16 ? karat_f32_from_f16(bits) : karat_f32_from_bf16(bits);
}

static inline void karat_store(karat_tensor *tensor, int64_t index, float value) {
  if (tensor->dtype == KARAT_F32) {
    ((float *)tensor->data)[index] = value;
  } else if (tensor->dtype > KARAT_BF16) {
    ((uint8_t *)tensor->data)[index] =
        karat_minifloat_from_f32(karat_minifloat_of(tensor->dtype), value, false);
  } else {
    ((uint16_t *)tensor->data)[index] =
        tensor->dtype == KARAT_F16 ? karat_f16_from_f32(value) : karat_bf16_from_f32(value);
  }
}

static inline float karat_round(karat_dtype dtype, float value) {
  if (dtype == KARAT_F32) return value;
  if (dtype > KARAT_BF16) {
    const karat_minifloat *type = karat_minifloat_of(dtype);
    return karat_f32_from_minifloat(type, karat_minifloat_from_f32(type, value, false));
  }
  return dtype == KARAT_F16 ? karat_f32_from_f16(karat_f16_from_f32(value))
                            : karat_f32_from_bf16(karat_bf16_from_f32(value));
}

// GEN-2: moved as bytes, since a floating-point load may quieten a NaN.
static inline void karat_move(karat_tensor *to, int64_t to_index, const karat_tensor *from,
                              int64_t from_index) {
  const size_t size = karat_dtype_size(to->dtype);
  memcpy((char *)to->data + (size_t)to_index * size,
         (const char *)from->data + (size_t)from_index * size, size);
}

#endif  // KARAT_REFERENCE_ELEMENT_H_
