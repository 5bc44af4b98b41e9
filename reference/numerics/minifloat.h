// The signed floating-point types of 8 bits and of 4 (QUANT-1), and conversions to and from f32.
#ifndef KARAT_REFERENCE_NUMERICS_MINIFLOAT_H_
#define KARAT_REFERENCE_NUMERICS_MINIFLOAT_H_

#include "karat/port.h"

typedef struct karat_minifloat {
  int fraction_bits, bias;
  uint8_t sign;     // Its bit.
  uint8_t largest;  // The code of the largest number.
  uint8_t nan;      // The code that a NaN gets. If that is `sign`, there is no -0.
  bool has_infinity;
} karat_minifloat;

extern const karat_minifloat karat_e2m1;

// A loop that might call one of these need not read its tensors' types and addresses again.
#ifdef __GNUC__
#define KARAT_PURE __attribute__((pure))
#else
#define KARAT_PURE
#endif

// One of the four signed types of 8 bits.
KARAT_PURE const karat_minifloat *karat_minifloat_of(karat_dtype dtype);

KARAT_PURE float karat_f32_from_minifloat(const karat_minifloat *type, uint8_t code);
KARAT_PURE uint8_t karat_minifloat_from_f32(const karat_minifloat *type, float value,
                                            bool saturate);

// An element of one of those types, or of f8_e8m0.
KARAT_PURE float karat_load_8_bits(const karat_tensor *tensor, int64_t index);

#endif  // KARAT_REFERENCE_NUMERICS_MINIFLOAT_H_
