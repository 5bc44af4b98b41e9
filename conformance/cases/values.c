#include "conformance/cases/values.h"

#include <math.h>
#include <xxhash.h>

#include "conformance/cases/formats.h"
#include "reference/element.h"

#define PERIOD 10007

const char *const karat_pattern_names[KARAT_PATTERN_COUNT] = {
    "bell",     "negative",   "offset",     "rising",    "falling",   "ties", "ones",
    "zero",     "minus_zero", "both_zeros", "subnormal", "tiny",      "huge", "lowest",
    "wide",     "cancel",     "specials",   "inf",       "minus_inf", "nan",  "bits",
    "counting", "relu",       "pixels",     "thousands"};

karat_rng karat_rng_from(const char *text) { return (karat_rng){XXH3_64bits(text, strlen(text))}; }

// SplitMix64.
uint64_t karat_rng_next(karat_rng *rng) {
  uint64_t mixed = rng->state += 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
  return mixed ^ mixed >> 31;
}

int64_t karat_rng_below(karat_rng *rng, int64_t limit) {
  return (int64_t)(karat_rng_next(rng) % (uint64_t)limit);
}

void karat_fill_bits(karat_tensor *tensor, karat_rng *rng) {
  const size_t size = karat_byte_count(tensor);
  const uint64_t mask = tensor->dtype == KARAT_BOOL ? 0x0101010101010101 : UINT64_MAX;
  char *data = tensor->data;
  karat_rng own = *rng;  // Which the stores cannot alias.
  for (size_t done = 0; done < size / 8 * 8; done += 8) {
    const uint64_t bits = karat_rng_next(&own) & mask;
    memcpy(data + done, &bits, 8);
  }
  if (size % 8) memcpy(data + size / 8 * 8, &(uint64_t){karat_rng_next(&own) & mask}, size % 8);
  *rng = own;
}

// The sum of three uniforms in [-1, 1), whose variance is 1.
static float bell(karat_rng *rng) {
  int64_t sum = 0;
  for (int i = 0; i < 3; i++) sum += (int64_t)(karat_rng_next(rng) >> 14) - ((int64_t)1 << 49);
  return (float)((double)sum * 0x1p-49);
}

static float either_sign(karat_rng *rng, float value) {
  return karat_rng_next(rng) & 1 ? -value : value;
}

// In [1, 2), and exact in the type.
static float significand_in(const karat_format *format, karat_rng *rng) {
  const int64_t one = (int64_t)1 << (format->precision - 1);
  return ldexpf((float)(one + karat_rng_below(rng, one)), 1 - format->precision);
}

// The values that need no particular bits.
static float real_value(karat_dtype dtype, int64_t index, karat_pattern pattern, karat_rng *rng) {
  const karat_format *format = karat_format_of(dtype);
  const int reach = karat_is_fp8(dtype) ? 4 : (dtype == KARAT_F16 ? 6 : 20);
  const int64_t period = dtype == KARAT_BF16 ? 251 : 2039;  // Primes whose residues the type holds.
  switch (pattern) {
    case KARAT_NEGATIVE:
      return bell(rng) - 3.25f;
    case KARAT_OFFSET:
      return bell(rng) + 4;
    case KARAT_RISING:
      return (float)(index % period + 1) / 256;
    case KARAT_FALLING:
      return (float)(period - index % period) / 256;
    case KARAT_TIES:
      return (float)(karat_rng_below(rng, 3) - 1);
    case KARAT_ONES:
      return 1;
    case KARAT_ZERO:
      return 0.0f;
    case KARAT_MINUS_ZERO:
      return -0.0f;
    case KARAT_BOTH_ZEROS:
      return karat_rng_below(rng, 4) ? -0.0f : 0.0f;
    case KARAT_SUBNORMAL:
      return either_sign(rng, (significand_in(format, rng) - 1) * (float)format->smallest_normal);
    case KARAT_TINY:
      return either_sign(rng, significand_in(format, rng) * (float)format->smallest_normal);
    case KARAT_NEAR_MAX:
      return either_sign(rng, ldexpf(significand_in(format, rng), ilogb(format->largest)));
    case KARAT_LOWEST:
      return -(float)format->largest;
    case KARAT_WIDE: {
      const int exponent = (int)karat_rng_below(rng, 2 * reach + 1) - reach - 2;
      return ldexpf(bell(rng), exponent);
    }
    case KARAT_CANCEL:
      return karat_rng_next(rng) & 1 ? either_sign(rng, ldexpf(1, reach)) : bell(rng);
    case KARAT_RELU:
      return fmaxf(bell(rng), 0.0f);
    case KARAT_PIXELS:
      return (float)karat_rng_below(rng, 256);
    case KARAT_THOUSANDS:
      return (bell(rng) + 4) * 2048;
    case KARAT_PLUS_INFINITY:
      return INFINITY;
    case KARAT_MINUS_INFINITY:
      return -INFINITY;
    default:
      return bell(rng);
  }
}

// In a type of 8 bits, whatever is too large or infinite has the largest magnitude that there is.
static void set_fp8(karat_tensor *tensor, int64_t index, karat_pattern pattern, karat_rng *rng) {
  const karat_minifloat *type = karat_minifloat_of(tensor->dtype);
  const float value = real_value(tensor->dtype, index, pattern, rng);
  uint64_t code = karat_minifloat_from_f32(type, value, !isinf(value) || !type->has_infinity);
  if (pattern == KARAT_NAN) code = type->nan | (karat_rng_next(rng) & type->sign);
  karat_set_bits(tensor, index, code);
}

void karat_set_pattern(karat_tensor *tensor, int64_t index, karat_pattern pattern, karat_rng *rng) {
  static const karat_pattern specials[] = {KARAT_PLUS_INFINITY, KARAT_MINUS_INFINITY,
                                           KARAT_NAN,           KARAT_ZERO,
                                           KARAT_MINUS_ZERO,    KARAT_SUBNORMAL};
  if (pattern == KARAT_SPECIALS) {
    pattern = karat_rng_below(rng, 6)
                  ? KARAT_BELL
                  : specials[karat_rng_below(rng, sizeof specials / sizeof *specials)];
  }
  if (pattern == KARAT_BITS) {
    karat_set_bits(tensor, index, karat_rng_next(rng));
  } else if (pattern == KARAT_COUNTING) {
    karat_set_bits(tensor, index, (uint64_t)(index % 0x10000 * 0x10001));
  } else if (karat_is_fp8(tensor->dtype)) {
    set_fp8(tensor, index, pattern, rng);
  } else if (pattern == KARAT_NAN) {
    // An infinity of either sign with one bit of payload, and half of the time the quiet bit.
    karat_store(tensor, index, either_sign(rng, INFINITY));
    const int64_t bit = karat_rng_below(rng, karat_format_of(tensor->dtype)->precision - 1);
    const uint64_t quiet = karat_rng_next(rng) % 2
                           << (karat_format_of(tensor->dtype)->precision - 2);
    karat_set_bits(tensor, index, karat_bits_at(tensor, index) | (uint64_t)1 << bit | quiet);
  } else {
    karat_store(tensor, index, real_value(tensor->dtype, index, pattern, rng));
  }
}

void karat_fill_pattern(karat_tensor *tensor, karat_pattern pattern, karat_rng *rng) {
  const int64_t count = karat_element_count(tensor);
  for (int64_t i = 0; i < count; i++) karat_set_pattern(tensor, i, pattern, rng);
}

karat_tensor karat_period_of(const karat_tensor *tensor) {
  const int64_t count = karat_element_count(tensor);
  return (karat_tensor){
      tensor->dtype, {1, {count < PERIOD ? count : PERIOD}}, .data = tensor->data};
}

void karat_repeat_period(karat_tensor *tensor) {
  const size_t step = PERIOD * karat_dtype_size(tensor->dtype), size = karat_byte_count(tensor);
  for (size_t at = step; at < size; at += step)
    memcpy((char *)tensor->data + at, tensor->data, size - at < step ? size - at : step);
}

void karat_repeat_pattern(karat_tensor *tensor, karat_pattern pattern, karat_rng *rng) {
  karat_tensor period = karat_period_of(tensor);
  // These tell an element's position, and have periods of their own.
  const bool counts =
      pattern == KARAT_RISING || pattern == KARAT_FALLING || pattern == KARAT_COUNTING;
  karat_fill_pattern(counts ? tensor : &period, pattern, rng);
  if (!counts) karat_repeat_period(tensor);
}
