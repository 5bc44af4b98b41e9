#include "conformance/families/quant/numbers.h"

#include <math.h>

#include "reference/element.h"

int64_t karat_count_of_numbers(karat_dtype dtype) {
  if (karat_is_fp8(dtype)) return karat_minifloat_of(dtype)->largest + 1;
  return dtype == KARAT_F16 ? 0x7c00 : 0x7f80;
}

double karat_number_of(karat_dtype dtype, int64_t code) {
  const karat_format *format = karat_format_of(dtype);
  const int64_t one = INT64_C(1) << (format->precision - 1), exponent = code / one;
  return ldexp((double)(exponent ? one + code % one : code) * format->smallest_normal,
               (int)MAX(exponent, 1) - format->precision);
}

double karat_midpoint_after(karat_dtype dtype, int64_t code) {
  return (karat_number_of(dtype, code) + karat_number_of(dtype, code + 1)) / 2;
}

void karat_store_near(karat_tensor *tensor, int64_t index, double value, int64_t steps) {
  const karat_dtype dtype = tensor->dtype;
  const int64_t sign = INT64_C(1) << (8 * karat_dtype_size(dtype) - 1),
                last =
                    (dtype == KARAT_F32 ? KARAT_F32_INFINITY : karat_count_of_numbers(dtype)) - 1;
  karat_store(tensor, index, (float)fmin(fabs(value), karat_format_of(dtype)->largest));
  const int64_t code = CLAMP((int64_t)karat_bits_at(tensor, index) + steps, 0, last);
  const bool lacks_it = code == 0 && karat_is_fp8(dtype) && karat_minifloat_of(dtype)->nan == sign;
  karat_set_bits(tensor, index, (uint64_t)(signbit(value) && !lacks_it ? code | sign : code));
}

int64_t karat_draw_steps(karat_dtype dtype, karat_rng *rng) {
  const int64_t far = INT64_C(1) << karat_rng_below(rng, karat_format_of(dtype)->precision - 1);
  return KARAT_DRAW(rng, 0, 0, 1, -1, far, -far);
}
