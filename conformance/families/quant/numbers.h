// Numbers on which a rounding turns. Each tensor here is f32, f16, bf16 or fp8.
#ifndef KARAT_CONFORMANCE_FAMILIES_QUANT_NUMBERS_H_
#define KARAT_CONFORMANCE_FAMILIES_QUANT_NUMBERS_H_

#include "conformance/cases/draw.h"
#include "conformance/cases/formats.h"

// The numbers of a type of 8 or 16 bits that are finite and not negative have the codes from 0 up
// to this many. The code after them stands here for the next number that the type would have.
int64_t karat_count_of_numbers(karat_dtype dtype);
double karat_number_of(karat_dtype dtype, int64_t code);
double karat_midpoint_after(karat_dtype dtype, int64_t code);

// Stores the nearest number, or the one so many steps further from zero. It stays finite.
void karat_store_near(karat_tensor *tensor, int64_t index, double value, int64_t steps);

// 0 or 1, or else a power of two that a significand holds; of either sign.
int64_t karat_draw_steps(karat_dtype dtype, karat_rng *rng);

static inline double karat_draw_sign(karat_rng *rng) { return karat_one_in(rng, 2) ? -1 : 1; }

#endif  // KARAT_CONFORMANCE_FAMILIES_QUANT_NUMBERS_H_
