// The floating-point types, as numbers.
#ifndef KARAT_CONFORMANCE_CASES_FORMATS_H_
#define KARAT_CONFORMANCE_CASES_FORMATS_H_

#include <float.h>
#include <string.h>

#include "karat/ops.h"

typedef struct karat_format {
  int precision;    // Bits of the significand, the implied one included.
  double roundoff;  // The largest relative error of one rounding.
  double smallest_normal, largest;
} karat_format;

// Every floating-point type that has a sign.
static inline bool karat_is_real(karat_dtype dtype) {
  return dtype <= KARAT_F64 || karat_is_fp8(dtype);
}

static inline const karat_format *karat_format_of(karat_dtype real) {
  static const karat_format formats[] = {
      [KARAT_F32] = {24, 0x1p-24, FLT_MIN, FLT_MAX},
      [KARAT_F16] = {11, 0x1p-11, 0x1p-14, 65504},
      [KARAT_BF16] = {8, 0x1p-8, FLT_MIN, 0x1.fep127},
      [KARAT_F64] = {53, 0x1p-53, DBL_MIN, DBL_MAX},
      [KARAT_F8_E4M3] = {4, 0x1p-4, 0x1p-6, 448},
      [KARAT_F8_E5M2] = {3, 0x1p-3, 0x1p-14, 57344},
      [KARAT_F8_E8M0] = {1, 0.5, 0x1p-127, 0x1p127},
      [KARAT_F8_E4M3FNUZ] = {4, 0x1p-4, 0x1p-7, 240},
      [KARAT_F8_E5M2FNUZ] = {3, 0x1p-3, 0x1p-15, 57344},
  };
  return &formats[real];
}

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the driver needs a little-endian host; the worker runs on either kind"
#endif

// An element of any type, as an unsigned integer.
static inline uint64_t karat_bits_at(const karat_tensor *tensor, int64_t index) {
  const size_t size = karat_dtype_size(tensor->dtype);
  const char *element = (const char *)tensor->data + (size_t)index * size;
  // A copy into a variable of its own size is one load, and this is the judge's innermost step.
  if (size == 4) return *(uint32_t *)memcpy(&(uint32_t){0}, element, 4);
  if (size == 2) return *(uint16_t *)memcpy(&(uint16_t){0}, element, 2);
  return size == 1 ? (uint8_t)*element : *(uint64_t *)memcpy(&(uint64_t){0}, element, 8);
}

static inline void karat_set_bits(karat_tensor *tensor, int64_t index, uint64_t bits) {
  const size_t size = karat_dtype_size(tensor->dtype);
  memcpy((char *)tensor->data + (size_t)index * size, &bits, size);
}

#endif  // KARAT_CONFORMANCE_CASES_FORMATS_H_
