// A cast in vectors of 16, which rounds by arithmetic so that each step can be got wrong.
#include "conformance/families/quant/planted/kernels.h"

#define VECTOR 16

typedef struct target {
  karat_dtype dtype;
  int precision, least_exponent;
  float largest;
  bool saturate;
} target;

static target target_of(const karat_call *call) {
  static const target targets[KARAT_DTYPE_COUNT] = {
      {KARAT_F32, 24, -126, .largest = FLT_MAX},
      {KARAT_F16, 11, -14, .largest = 65504},
      {KARAT_BF16, 8, -126, .largest = 0x1.fep127f},
      [KARAT_F8_E4M3] = {KARAT_F8_E4M3, 4, -6, .largest = 448},
      [KARAT_F8_E5M2] = {KARAT_F8_E5M2, 3, -14, .largest = 57344},
      [KARAT_F8_E4M3FNUZ] = {KARAT_F8_E4M3FNUZ, 4, -7, .largest = 240},
      [KARAT_F8_E5M2FNUZ] = {KARAT_F8_E5M2FNUZ, 3, -15, .largest = 57344}};
  static int first = -1;
  if (first < 0) first = call->params.quant.saturate;
  target to = targets[call->params.quant.dtype];
  to.saturate = IS(cast_keeps_first_saturate) ? first : call->params.quant.saturate;
  if (IS(cast_saturates_e4m3_at_240) && to.dtype == KARAT_F8_E4M3 && to.saturate) to.largest = 240;
  if (IS(cast_ignores_saturate)) to.saturate = false;
  if (IS(cast_always_saturates) && karat_is_fp8(to.dtype)) to.saturate = true;
  return to;
}

static float load(const karat_call *call, int64_t element) {
  const karat_tensor *input = &call->inputs[0];
  const float x = IS(cast_takes_input_as_dense) ? karat_load(input, element)
                                                : karat_planted_load(call, 0, element);
  if (input->dtype == KARAT_F8_E4M3) {
    if (IS(cast_reads_e4m3_nan_as_480) && isnan(x)) return copysignf(480, x);
    if (IS(cast_reads_e4m3_top_as_infinite) && fabsf(x) >= 256) return x * INFINITY;
    if (IS(cast_reads_subnormal_with_hidden_bit) && x != 0 && fabsf(x) < 0x1p-6f)
      return x / 2 + copysignf(0x1p-7f, x);
  }
  if (input->dtype >= KARAT_F8_E4M3FNUZ) {
    if (IS(cast_reads_fnuz_with_twins_bias)) return 2 * x;
    if (IS(cast_reads_fnuz_nan_as_zero) && isnan(x)) return -0.0f;
  }
  return IS(cast_flushes_inputs) ? karat_flush(input->dtype, x) : x;
}

// To the type's precision, with no largest exponent.
static double rounded(karat_dtype from, target to, float x, bool in_tail) {
  if (IS(cast_goes_through_f16) && karat_is_fp8(to.dtype) && fabsf(x) < 60000)
    x = karat_round(KARAT_F16, x);
  if (IS(cast_goes_through_bf16) && karat_is_fp8(to.dtype)) x = karat_round(KARAT_BF16, x);
  if (IS(cast_loses_lowest_sticky_bit) && to.dtype != KARAT_F32 && isfinite(x))
    x = karat_f32_from_bits(karat_f32_bits(x) & ~1u);
  if (IS(cast_loses_a_middle_sticky_bit) && karat_is_fp8(to.dtype) && isfinite(x))
    x = karat_f32_from_bits(karat_f32_bits(x) & ~0x100u);
  if (x == 0 || !isfinite(x)) return x;
  const bool subnormal = ilogbf(x) < to.least_exponent;
  const int unit = (subnormal ? to.least_exponent : ilogbf(x)) - to.precision + 1;
  const double steps = ldexp(x, -unit);
  if (IS(cast_truncates) || (IS(cast_tail_truncates) && in_tail)) return ldexp(trunc(steps), unit);
  if (IS(cast_flushes_results) && subnormal) return copysign(0, x);
  if (IS(cast_drops_below_least_subnormal) && fabs(steps) < 1) return copysign(0, x);
  const bool away =
      IS(cast_ties_away) || (IS(cast_subnormal_ties_away) && subnormal) ||
      (IS(cast_f16_to_e5m2_ties_up) && from == KARAT_F16 && to.dtype == KARAT_F8_E5M2);
  return ldexp(away ? round(steps) : nearbyint(steps), unit);
}

static float converted(karat_dtype from, target to, float x, bool in_tail) {
  if (IS(cast_tail_does_not_saturate) && in_tail) to.saturate = false;
  if (IS(cast_clamps_nan) && to.saturate && isnan(x)) return -to.largest;
  if (IS(cast_rounds_nan_payload) && to.dtype == KARAT_BF16 && isnan(x))
    return karat_f32_from_bf16((uint16_t)karat_shift_rounding(karat_f32_bits(x), 16));
  const double y = rounded(from, to, x, in_tail);
  if (!(fabs(IS(cast_overflows_before_rounding) ? x : y) > to.largest))
    return IS(cast_loses_sign_of_zero) && y == 0 ? 0 : (float)y;
  const bool clamps = to.saturate && !(IS(cast_does_not_saturate_infinity) && isinf(x));
  return copysignf(clamps ? to.largest : INFINITY, x);
}

void karat_planted_cast(karat_call *call, karat_share share) {
  karat_tensor *output = &call->outputs[0];
  const target to = target_of(call);
  const int64_t whole = karat_element_count(output) / VECTOR * VECTOR;
  for (int64_t i = share.first; i < share.end; i++) {
    const bool swapped = IS(cast_swaps_each_pair) && karat_is_fp8(to.dtype) && i < whole;
    const float y =
        converted(call->inputs[0].dtype, to, load(call, swapped ? i ^ 1 : i), i >= whole);
    const int64_t place = karat_strided(output, call->output_strides[0], i);
    karat_store(output, place, y);
    if (IS(cast_writes_minus_zero_in_fnuz) && to.dtype >= KARAT_F8_E4M3FNUZ && y == 0 && signbit(y))
      ((uint8_t *)output->data)[place] = 0x80;
  }
}
