#include "accelerated/cpu/quant/convert.h"

SPECIALISED void widen_as(karat_dtype type, const char *from, int64_t count, float *to) {
  int64_t at = 0;
  _Pragma("GCC unroll 2") for (; at + LANES <= count; at += LANES)
      store(to + at, load_elements(type, from + bytes_of(type, at), LANES));
  const int64_t few = count & (LANES - 1);
  if (few) store_some(KARAT_F32, to + at, few, load_elements(type, from + bytes_of(type, at), few));
}

void widen_line(karat_dtype type, const void *from, int64_t count, float *to) {
  WITH_ANY_TYPE(type, widen_as, from, count, to);
}

void widen_integers(karat_dtype type, const void *from, int64_t count, int zero_point, term *to) {
  const int64_t step = TERMS_PER_WORD * LANES, few = count & (step - 1), whole = count - few;
  for (int64_t at = 0; at < whole; at += step)
    store(to + at, (floats)load_terms(type, (const char *)from + at, step, zero_point));
  if (few)
    store_bytes(to + whole, few * (int64_t)sizeof(term),
                load_terms(type, (const char *)from + whole, few, zero_point));
}

SPECIALISED void narrow_some(karat_dtype type, const float *from, int64_t count, char *to) {
  const floats values = load_some(KARAT_F32, from, count);
  if (karat_is_float(type)) {
    store_some(type, to, count, values);
    return;
  }
  store_low_bytes(
      to, count,
      type == KARAT_I8 ? (ints)values : narrow_minifloat(minifloat_of(type), false, values));
}

SPECIALISED void narrow_as(karat_dtype type, const float *from, int64_t count, char *to) {
  int64_t at = 0;
  _Pragma("GCC unroll 2") for (; at + LANES <= count; at += LANES)
      narrow_some(type, from + at, LANES, to + bytes_of(type, at));
  const int64_t few = count & (LANES - 1);
  if (few) narrow_some(type, from + at, few, to + bytes_of(type, at));
}

void narrow_line(karat_dtype type, const float *from, int64_t count, void *to) {
  if (type == KARAT_I32) type = KARAT_F32;
  if (karat_is_float(type)) WITH_FLOAT_TYPE(type, narrow_as, from, count, to);
  if (type == KARAT_I8) narrow_as(KARAT_I8, from, count, to);
  UNROLLED for (karat_dtype each = KARAT_F8_E4M3; each <= KARAT_F8_E5M2FNUZ; each++) {
    if (type == each && karat_is_fp8(each)) narrow_as(each, from, count, to);
  }
}
