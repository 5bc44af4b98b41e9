#include <math.h>

#include "conformance/families/activation/activation.h"

static karat_function function_of(const karat_failure *failure) {
  return failure->call->params.activation.function;
}

static bool passes_as(const karat_failure *failure, karat_activation_reading reading) {
  return karat_passes_as(failure, karat_judge_activation, reading);
}

static bool has_half_table(const karat_failure *failure) {
  return function_of(failure) != KARAT_SILU && passes_as(failure, KARAT_AS_HALF_TABLE);
}

static bool is_tanh_form(const karat_failure *failure) {
  return function_of(failure) == KARAT_GELU && passes_as(failure, KARAT_AS_TANH);
}

static bool is_erf_form(const karat_failure *failure) {
  return function_of(failure) == KARAT_GELU_TANH && passes_as(failure, KARAT_AS_ERF);
}

static bool is_sigmoid_form(const karat_failure *failure) {
  return function_of(failure) != KARAT_SILU && passes_as(failure, KARAT_AS_QUICK_GELU);
}

static bool swaps_inputs(const karat_failure *failure) {
  return karat_has_input(failure->call, 1) && passes_as(failure, KARAT_AS_SWAPPED);
}

static bool loses_infinity(const karat_failure *failure, int64_t element) {
  return function_of(failure) == KARAT_GELU &&
         karat_real_at(failure->call->inputs, element) == INFINITY &&
         isnan(karat_got_at(failure, element));
}

const karat_convention karat_activation_conventions[] = {
    {"half-table", "GELU comes from a table of f16, which `function_bits = 9` declares",
     .explains = has_half_table},
    {"gelu-infinity-nan", "GELU of +inf is a NaN", .excuses = loses_infinity},
    {"gate-and-up-swapped", "the function is applied to `up`, and `input` multiplies it",
     .explains = swaps_inputs, .rule = "ACT-4"},
    {"gelu-sigmoid", "this is the sigmoid form of GELU, x * sigmoid(1.702 x)",
     .explains = is_sigmoid_form},
    {"gelu-tanh", "this is the tanh form of GELU", .explains = is_tanh_form, .rule = "ACT-2"},
    {"gelu-erf", "this is the erf form of GELU", .explains = is_erf_form, .rule = "ACT-3"},
    {0},
};
