// Lines of elements, to and from the types that kernels compute in. None touches a byte past its
// `count` elements.
#ifndef KARAT_ACCELERATED_CPU_QUANT_CONVERT_H_
#define KARAT_ACCELERATED_CPU_QUANT_CONVERT_H_

#include "accelerated/cpu/quant/codes.h"

#define widen_line ISA(karat_cpu_widen_line)
#define widen_integers ISA(karat_cpu_widen_integers)
#define narrow_line ISA(karat_cpu_narrow_line)

// From any type of codes.h.
void widen_line(karat_dtype type, const void *from, int64_t count, float *to);

// From i8 or u8 to the terms that stand for them, less a zero point.
void widen_integers(karat_dtype type, const void *from, int64_t count, int zero_point, term *to);

// To float or fp8, without saturating. For i32 and i8, the bits of each source are an i32.
void narrow_line(karat_dtype type, const float *from, int64_t count, void *to);

#endif  // KARAT_ACCELERATED_CPU_QUANT_CONVERT_H_
