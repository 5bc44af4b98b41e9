// The bound of docs/spec/bounds.md on an activation. Each function is x times a gate from 0 to 1.
#include "conformance/families/activation/activation.h"
#include "conformance/judge/narrowing.h"
#include "reference/element.h"

#define U 0x1p-24
#define SATURATED 32  // From minus this on, a gate must shrink as fast as x grows.
#define SQRT_2_OVER_PI 0.7978845608028654

typedef struct judge {
  karat_comparison *comparison;
  karat_activation_reading reading;
  karat_function function;
  double exp_error, tanh_error, erf_error;
} judge;

static karat_interim gate_of(const judge *work, double x) {
  if (work->function == KARAT_GELU)
    return (karat_interim){erfc(-x / G_SQRT2) / 2, work->erf_error / 2 + 4 * U};
  double t = work->reading == KARAT_AS_QUICK_GELU ? 1.702 * x : x;
  if (work->function == KARAT_GELU_TANH) t = 2 * SQRT_2_OVER_PI * (x + 0.044715 * x * x * x);
  t = CLAMP(t, -700, 700);
  const double gate = 1 / (1 + exp(-t));
  // By way of tanh(t / 2), or of an exponential.
  return (karat_interim){gate, work->tanh_error * fabs(gate - 0.5) + 4 * U +
                                   gate * (1 - gate) * (work->exp_error + 8 * U * fabs(t))};
}

static karat_interim function_of(const judge *work, double x) {
  const bool from_table = work->reading == KARAT_AS_HALF_TABLE && fabs(x) < 10;
  if (from_table) x = karat_round(KARAT_F16, (float)x);
  const karat_interim gate = gate_of(work, x);
  const karat_comparison *comparison = work->comparison;
  const double smallest = karat_format_of(comparison->got->dtype)->smallest_normal;
  karat_interim y = {x * gate.value, fabs(MAX(x, -SATURATED)) * gate.error +
                                         (comparison->flushes ? smallest : 0x1p-148)};
  if (from_table) y.error += fabs(y.value) * 0x1p-11;
  if (from_table || work->erf_error >= 0x1p-11) y.error += 0x1p-24;  // The range of f16.
  return y;
}

static void judge_element(const judge *work, int64_t index, double x, double up) {
  karat_comparison *comparison = work->comparison;
  const double got = karat_load(comparison->got, index);
  // The limit is 0, and every usual formula gives a NaN.
  if (x == -INFINITY) {
    if (got != 0 && !isnan(got)) karat_reject(comparison, 0, index, NULL);
    return;
  }
  const karat_interim y = isfinite(x) ? function_of(work, x) : (karat_interim){x, 0};
  const double value = y.value * up;
  const bool flushed =
      comparison->flushes && fabs(up) < karat_format_of(comparison->got->dtype)->smallest_normal;
  // An infinity may meet a factor that has become 0, or x may be multiplied before it is gated.
  if ((isinf(up) && fabs(y.value) <= y.error + 0x1p-24) || (flushed && isinf(x)) ||
      (isfinite(value) && !isfinite(got) && fabs(x) * MAX(fabs(up), 1) > FLT_MAX / 2)) {
    comparison->unjudged++;
  } else if (!isfinite(value)) {
    karat_require_true(comparison, index, value, 0);
  } else {
    const double error = y.error * fabs(up) + (flushed ? 1 : 2 * U) * fabs(value) + 0x1p-149;
    if (!karat_is_near(comparison, index, value, error) &&
        !karat_is_near_once_rounded(comparison, index, y, up, 0))
      karat_require_near(comparison, index, value, error);
  }
}

void karat_judge_activation(karat_comparison *comparison, unsigned reading) {
  const karat_call *call = comparison->call;
  const karat_function functions[] = {[KARAT_AS_ASKED] = call->params.activation.function,
                                      [KARAT_AS_ERF] = KARAT_GELU,
                                      [KARAT_AS_TANH] = KARAT_GELU_TANH,
                                      [KARAT_AS_QUICK_GELU] = KARAT_SILU,
                                      [KARAT_AS_SWAPPED] = call->params.activation.function,
                                      [KARAT_AS_HALF_TABLE] = call->params.activation.function};
  const judge work = {comparison,
                      (karat_activation_reading)reading,
                      functions[reading],
                      karat_function_error(comparison->narrowing, KARAT_EXP_BITS),
                      karat_function_error(comparison->narrowing, KARAT_TANH_BITS),
                      karat_function_error(comparison->narrowing, KARAT_ERF_BITS)};
  const int64_t count = karat_element_count(comparison->got);
  const bool swapped = reading == KARAT_AS_SWAPPED;
  for (int64_t i = 0; i < count && karat_goes_on(comparison); i++) {
    if (!karat_needs_judging(comparison, 0, i)) continue;
    judge_element(&work, i, karat_load(&call->inputs[swapped], i),
                  karat_has_input(call, 1) ? karat_load(&call->inputs[!swapped], i) : 1);
  }
}

bool karat_activation_bound(karat_comparison *comparison) {
  karat_judge_activation(comparison, KARAT_AS_ASKED);
  return true;
}
