// The kinds of data for a cast. Each is about the type that the cast goes to.
#include <math.h>

#include "conformance/families/quant/numbers.h"
#include "conformance/families/quant/quant.h"

#define FROM "from0x"

// Nothing rounds on its way to f32, so the input's own numbers do there.
static karat_dtype coarse_type(const karat_call *call) {
  const karat_dtype from = call->inputs[0].dtype, to = call->params.quant.dtype;
  return to != KARAT_F32 ? to : (from == KARAT_F32 ? KARAT_BF16 : from);
}

// A code of the output's type that the input's type reaches. A quarter are about as small as the
// subnormals, where alone a cast from bf16 to f16 rounds.
static int64_t draw_code(const karat_call *call, karat_rng *rng) {
  const karat_dtype type = coarse_type(call);
  const karat_format *input = karat_format_of(call->inputs[0].dtype);
  for (;;) {
    const int64_t few = INT64_C(2) << karat_rng_below(rng, karat_format_of(type)->precision),
                  limit = karat_one_in(rng, 4) ? few : karat_count_of_numbers(type),
                  code = karat_rng_below(rng, limit);
    if (karat_number_of(type, code) <= input->largest &&
        karat_number_of(type, code + 1) >= input->smallest_normal * input->roundoff)
      return code;
  }
}

static void set_near_midpoint(const karat_call *call, karat_tensor *input, int64_t index,
                              bool nudged, karat_rng *rng) {
  const double midpoint = karat_midpoint_after(coarse_type(call), draw_code(call, rng));
  const int64_t steps = nudged ? karat_draw_steps(input->dtype, rng) : 0;
  karat_store_near(input, index, karat_draw_sign(rng) * midpoint, steps);
}

// From a little below the largest number on, and infinities.
static void set_overflow(const karat_call *call, karat_tensor *input, int64_t index,
                         karat_rng *rng) {
  const karat_dtype type = coarse_type(call);
  const double sign = karat_draw_sign(rng), largest = karat_format_of(type)->largest,
               values[] = {largest, karat_midpoint_after(type, karat_count_of_numbers(type) - 1),
                           2 * largest, FLT_MAX};
  const int64_t which = karat_rng_below(rng, G_N_ELEMENTS(values) + 1);
  if (which < (int64_t)G_N_ELEMENTS(values)) {
    karat_store_near(input, index, sign * values[which], karat_draw_steps(input->dtype, rng));
  } else {
    karat_set_pattern(input, index, sign < 0 ? KARAT_MINUS_INFINITY : KARAT_PLUS_INFINITY, rng);
  }
}

// A tail has few elements, and may mistake any of these.
static void set_mixed(const karat_call *call, karat_tensor *input, int64_t index, karat_rng *rng) {
  const int64_t kind = karat_rng_below(rng, 8);
  if (kind < 4) {
    set_near_midpoint(call, input, index, kind < 2, rng);
  } else if (kind == 4) {
    set_overflow(call, input, index, rng);
  } else {
    karat_set_pattern(input, index, kind == 5 ? KARAT_SPECIALS : KARAT_BELL, rng);
  }
}

// Four elements for each number of either sign: itself, and the midpoint after it between its
// neighbours.
static void write_all_midpoints(const karat_call *call, karat_tensor *input) {
  const karat_dtype type = coarse_type(call);
  for (int64_t i = 0; i < karat_element_count(input); i++) {
    const int64_t code = i / 8 % karat_count_of_numbers(type), which = i % 4;
    const double value = which ? karat_midpoint_after(type, code) : karat_number_of(type, code);
    karat_store_near(input, i, i / 4 % 2 ? -value : value, which ? which - 2 : 0);
  }
}

bool karat_fill_cast(karat_call *call, int input, const char *kind, karat_rng *rng) {
  karat_tensor *whole = karat_input(call, input), period = karat_period_of(whole);
  if (g_str_has_prefix(kind, FROM)) {
    const uint64_t first = g_ascii_strtoull(kind + strlen(FROM), NULL, 16);
    for (int64_t i = 0; i < karat_element_count(whole); i++)
      karat_set_bits(whole, i, first + (uint64_t)i);
    return true;
  }
  if (g_str_equal(kind, "all_midpoints")) {
    write_all_midpoints(call, whole);
    return true;
  }
  const bool mixed = g_str_equal(kind, "mixed"), overflows = g_str_equal(kind, "overflows");
  if (!mixed && !overflows && !g_str_has_suffix(kind, "midpoints")) return false;
  for (int64_t i = 0; i < karat_element_count(&period); i++) {
    if (mixed || overflows) {
      (mixed ? set_mixed : set_overflow)(call, &period, i, rng);
    } else {
      set_near_midpoint(call, &period, i, g_str_has_prefix(kind, "near_"), rng);
    }
  }
  karat_repeat_period(whole);
  return true;
}
