// The activations, a vector of 8 at a time.
#include "conformance/planted/functions.h"
#include "conformance/planted/planted.h"
#include "reference/element.h"

#define VECTOR 8
#define GRID (1 << 20)
#define SQRT_HALF 0.70710678f

// Formulas 7.1.25 and 7.1.26 of Abramowitz and Stegun.
static float rational_erf(float x, bool short_form) {
  static const float three[] = {0.7478556f, -0.0958798f, 0.3480242f},
                     five[] = {1.061405429f, -1.453152027f, 1.421413741f, -0.284496736f,
                               0.254829592f};
  const float t = 1 / (1 + (short_form ? 0.47047f : 0.3275911f) * fabsf(x)),
              sum = short_form ? KARAT_POLYNOMIAL(three, t) : KARAT_POLYNOMIAL(five, t);
  return copysignf(1 - sum * t * expf(-x * x), x);
}

static inline float gelu(float x) {
  if (IS(activation_uses_libm)) return 0.5f * x * (1 + erff(x * SQRT_HALF));
  if (IS(activation_uses_approximations) || IS(gelu_erf_has_three_terms))
    return 0.5f * x * (1 + rational_erf(x * SQRT_HALF, IS(gelu_erf_has_three_terms)));
  const float tail = karat_normal_tail_f32(IS(gelu_clamps_at_4) && fabsf(x) > 4 ? 4 : fabsf(x));
  return x * (x < 0 ? tail : 1 - tail);
}

// x / (1 + 2^-t).
static inline float times_sigmoid(float x, float t) {
  const float half = t * (0.5f / KARAT_LOG2E);
  if (IS(activation_uses_libm)) return x / (1 + expf(-2 * half));
  if (IS(activation_uses_approximations)) return 0.5f * x * (1 + karat_blur(tanhf(half), 16));
  if (IS(sigmoid_hides_rough_tanh) || IS(activation_declares_rough_tanh))
    return 0.5f * x * (1 + karat_blur(tanhf(half), 11));
  if (IS(sigmoid_overflows)) return x * (exp2f(t) / (1 + exp2f(t)));
  const float e =
      karat_exp2_f32(IS(sigmoid_clamps_its_argument) && fabsf(t) > 23 ? -23 : -fabsf(t));
  return (x < 0 ? x * e : x) / (1 + e);
}

static inline float apply(karat_function function, karat_dtype type, float x) {
  if (function == KARAT_SILU) return times_sigmoid(x, x * KARAT_LOG2E);
  if (function == KARAT_GELU)
    return IS(gelu_is_sigmoid_form) ? times_sigmoid(x, x * 1.702f * KARAT_LOG2E) : gelu(x);
  const float cubic = karat_cubic_f32_terms[0] *
                      (IS(gelu_tanh_has_short_constant) ? 0.044f / 0.044715f : 1),
              t = x * fmaf(cubic, x * x, karat_cubic_f32_terms[1]);
  return times_sigmoid(x, IS(gelu_tanh_cubes_in_storage_type) ? karat_round(type, t) : t);
}

static inline float function_of(const karat_call *call, float x, bool in_tail) {
  const karat_dtype type = call->inputs[0].dtype;
  karat_function function = call->params.activation.function;
  if (function == KARAT_GELU &&
      (IS(gelu_is_tanh_form) || (IS(gelu_tail_is_tanh_form) && in_tail))) {
    function = KARAT_GELU_TANH;
  } else if (function == KARAT_GELU_TANH && IS(gelu_tanh_is_erf_form)) {
    function = KARAT_GELU;
  }
  if ((IS(gelu_has_half_table) || IS(activation_declares_half_table)) && function != KARAT_SILU &&
      fabsf(x) < 10)
    return karat_round(KARAT_F16, apply(function, type, karat_round(KARAT_F16, x)));
  return IS(activation_drops_nan) && isnan(x) ? 0 : apply(function, type, x);
}

static float load(const karat_call *call, int input, int64_t element) {
  const float value = karat_load_input(call, input, element);
  return IS(activation_declares_flushing) ? karat_flush(call->inputs[0].dtype, value) : value;
}

KARAT_WITH_FMA static karat_status run_planted(karat_call *call) {
  const karat_dtype type = call->inputs[0].dtype;
  const karat_list *shape = &call->inputs[0].shape;
  const int64_t count = karat_element_count(call->inputs),
                width = shape->length ? shape->at[shape->length - 1] : 1;
  const bool swaps = IS(activation_swaps_gate_and_up) && karat_has_input(call, 1);
  for (int64_t i = 0; i < count && (i < GRID || !IS(activation_grid_does_not_loop)); i++) {
    const bool in_tail = i >= count / VECTOR * VECTOR;
    float y = function_of(call, load(call, swaps, i), in_tail);
    if (karat_has_input(call, 1) && !(IS(activation_tail_has_no_up) && in_tail)) {
      if (IS(activation_rounds_before_up)) y = karat_round(type, y);
      y *= load(call, !swaps, IS(activation_repeats_first_up_row) ? i % width : i);
      if (IS(activation_store_truncates)) y = karat_chop(type, y);
      if (IS(activation_saturates) && isfinite(y)) y = fmaxf(fminf(y, 65504), -65504);
    }
    karat_store_output(call, 0, i, y);
  }
  return KARAT_OK;
}

static karat_status plan_planted(karat_call *call) {
  const karat_list shape = call->inputs[1].shape;
  if (IS(activation_accepts_other_up) &&
      karat_element_count(&call->inputs[1]) > karat_element_count(call->inputs))
    call->inputs[1].shape = call->inputs[0].shape;
  const karat_status status = karat_plan(call);
  call->inputs[1].shape = shape;
  return status;
}

static void declare(karat_kernel *kernel) {
  kernel->strided = kernel->in_place = true;
  kernel->flushes_subnormals = IS(activation_declares_flushing);
  if (IS(activation_declares_rough_tanh)) kernel->function_bits = 11;
  if (IS(activation_declares_half_table)) kernel->function_bits = 9;
}

const karat_planted_family karat_planted_activation = {plan_planted, run_planted, declare};
