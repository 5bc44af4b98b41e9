// NVIDIA's tensor cores and AMD's matrix cores, as github.com/microsoft/MMA-Sim describes them.
#include <limits.h>
#include <stdbool.h>

#include "conformance/hardware/steps.h"

// A zero term has this exponent whatever its factors are, so it pushes no normal term out.
#define ZERO_EXPONENT KARAT_F32_MIN_EXPONENT

// Exact products that are not normalised: the exponent of each is the sum of its operands'.
typedef struct products {
  double at[KARAT_LONGEST_STEP];
  int count;
  int exponent;      // The largest.
  double plain_sum;  // Only of use if it is not finite, when it is what the unit gives.
} products;

static inline int larger(int x, int y) { return x > y ? x : y; }

static inline double power(int exponent) {
  return karat_f64_from_bits((uint64_t)(exponent + 1023) << 52);
}

// A subnormal counts with its format's minimum exponent.
static inline int exponent_of(float value, int min_exponent) {
  return larger((int)(karat_f32_bits(value) >> 23 & 0xff) - 127, min_exponent);
}

// Takes every `stride`th term of a step.
static inline void multiply(const karat_step_params *params, const float *a, const float *b,
                            int stride, products *terms) {
  const int count = params->length / stride, least = params->min_exponent;
  int largest = INT_MIN;
  double plain_sum = 0;
  for (int64_t i = 0; i < count; i++) {
    const float x = karat_f32_from_bits(karat_f32_bits(a[i * stride]) & params->operand_mask);
    const float y = karat_f32_from_bits(karat_f32_bits(b[i * stride]) & params->operand_mask);
    const double product = (double)x * y;
    const int exponent = exponent_of(x, least) + exponent_of(y, least);
    largest = larger(largest, karat_f64_bits(product) << 1 ? exponent : ZERO_EXPONENT);
    plain_sum += product;
    terms->at[i] = product;
  }
  terms->count = count;
  terms->exponent = largest;
  terms->plain_sum = plain_sum;
}

// Cuts c and each product toward zero, to a multiple of 2^last_bit, and adds them exactly.
static inline double truncated_sum(const products *terms, float c, int last_bit) {
  const double scale = power(-last_bit);
  int64_t sum = (int64_t)(c * scale);
  for (int i = 0; i < terms->count; i++) sum += (int64_t)(terms->at[i] * scale);
  return (double)sum * power(last_bit);
}

// NVIDIA. A result of zero is always positive.

static inline double nvidia_sum(const karat_step_params *params, const float *a, const float *b,
                                float c, int c_min_exponent) {
  products terms;
  multiply(params, a, b, 1, &terms);
  if (!isfinite(terms.plain_sum + c)) return terms.plain_sum + c;
  const int c_exponent = c == 0 ? ZERO_EXPONENT : exponent_of(c, c_min_exponent);
  return truncated_sum(&terms, c, larger(terms.exponent, c_exponent) - params->fraction_bits);
}

// Although the result is cut toward zero, it is an infinity from 2^128 on.
float karat_nvidia_step(const karat_step_params *params, const float *a, const float *b, float c) {
  const double sum = nvidia_sum(params, a, b, c, KARAT_F32_MIN_EXPONENT);
  const int kept = params->fraction_bits < 23 ? params->fraction_bits : 23;
  if (fabs(sum) < FLT_MIN) {
    const int last_bit = KARAT_F32_MIN_EXPONENT - kept;
    return (float)((double)(int64_t)(sum * power(-last_bit)) * power(last_bit));
  }
  return (float)karat_f64_from_bits(karat_f64_bits(sum) & UINT64_MAX << (52 - kept));
}

float karat_nvidia_half_step(const karat_step_params *params, const float *a, const float *b,
                             float c) {
  // Rounding to odd on the way leaves the rounding to f16 as if it were the only one.
  const float sum = karat_round_to_odd(nvidia_sum(params, a, b, c, params->min_exponent));
  return karat_f32_from_f16(karat_f16_from_f32(sum)) + 0.0f;
}

// MI200.

// The unit reads a subnormal, or a zero of either sign, as a positive zero.
static inline float mi200_input(float value, float smallest_normal) {
  return fabsf(value) < smallest_normal ? 0 : value;
}

// Four products, added as a tree in f32. The older bf16 instructions, of two, are not modelled.
float karat_mi200_step(const karat_step_params *params, const float *a, const float *b, float c) {
  const float smallest = karat_f32_power(params->min_exponent);
  float terms[4];
  for (int i = 0; i < 4; i++) {
    const double product = (double)mi200_input(a[i], smallest) * mi200_input(b[i], smallest);
    terms[i] = karat_flush((float)(product + 0.0));
  }
  const float sum = karat_flush(terms[0] + terms[1]) + karat_flush(terms[2] + terms[3]);
  return karat_flush(mi200_input(c, FLT_MIN) + karat_flush(sum));
}

// MI300.

// Rounds toward minus infinity, to a multiple of 2^last_bit.
static inline double round_down(double value, int last_bit) {
  const double scaled = value * power(-last_bit);
  const int64_t whole = (int64_t)scaled;
  return (double)(whole - ((double)whole > scaled)) * power(last_bit);
}

// The sum of the products keeps 31 fraction bits beside the accumulator, which keeps 24.
static inline float mi300_accumulate(double sum, int sum_exponent, float c) {
  const int exponent = larger(sum_exponent, exponent_of(c, KARAT_F32_MIN_EXPONENT));
  return (float)(round_down(sum, exponent - 31) + round_down(c, exponent - 24));
}

// The sum of the products that reach 2^128, which the unit takes as infinities. Zero without any.
static double overflowed_sum(const products *terms) {
  double sum = 0;
  for (int i = 0; i < terms->count; i++)
    if (fabs(terms->at[i]) >= 0x1p128) sum += terms->at[i] * INFINITY;
  return sum;
}

// The even and the odd terms are aligned and added apart.
static float mi300_fp8_step(const karat_step_params *params, const float *a, const float *b,
                            float c) {
  products even, odd;
  multiply(params, a, b, 2, &even);
  multiply(params, a + 1, b + 1, 2, &odd);
  const double plain_sum = even.plain_sum + odd.plain_sum + c;
  if (!isfinite(plain_sum)) return (float)plain_sum;
  const int bits = params->fraction_bits, exponent = larger(even.exponent, odd.exponent);
  const double sum = round_down(truncated_sum(&even, 0, even.exponent - bits), exponent - bits) +
                     round_down(truncated_sum(&odd, 0, odd.exponent - bits), exponent - bits);
  // An accumulator this far below the products is dropped, where it would otherwise round down.
  const bool dropped = exponent_of(c, KARAT_F32_MIN_EXPONENT) < exponent - 25;
  return mi300_accumulate(sum, exponent, dropped ? 0 : c);
}

float karat_mi300_step(const karat_step_params *params, const float *a, const float *b, float c) {
  if (params->length == 16) return mi300_fp8_step(params, a, b, c);  // No other type has 16.
  products terms;
  multiply(params, a, b, 1, &terms);
  if (!isfinite(terms.plain_sum + c)) return (float)(terms.plain_sum + c);
  const double overflowed = terms.exponent >= 127 ? overflowed_sum(&terms) : 0;
  if (overflowed != 0) return (float)overflowed;
  const double sum = truncated_sum(&terms, 0, terms.exponent - params->fraction_bits);
  return mi300_accumulate(sum, terms.exponent, c);
}
