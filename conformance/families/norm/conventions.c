#include "conformance/families/norm/norm.h"

static bool is_layer_norm(const karat_failure *failure) {
  return failure->call->op == KARAT_LAYER_NORM;
}

static bool takes_variance_from_squares(const karat_failure *failure) {
  return is_layer_norm(failure) && karat_passes_as(failure, karat_judge_norm, KARAT_FROM_SQUARES);
}

static bool adds_epsilon_to_root(const karat_failure *failure) {
  return karat_passes_as(failure, karat_judge_norm, KARAT_EPSILON_OUTSIDE);
}

static bool has_unbiased_variance(const karat_failure *failure) {
  return is_layer_norm(failure) && karat_passes_as(failure, karat_judge_norm, KARAT_UNBIASED);
}

// As where the divisor is a tensor's std() plus epsilon.
static bool does_both(const karat_failure *failure) {
  return is_layer_norm(failure) &&
         karat_passes_as(failure, karat_judge_norm, KARAT_UNBIASED | KARAT_EPSILON_OUTSIDE);
}

static bool adds_one_to_weight(const karat_failure *failure) {
  return karat_has_input(failure->call, 1) &&
         karat_passes_as(failure, karat_judge_norm, KARAT_ONE_PLUS_WEIGHT);
}

const karat_convention karat_norm_conventions[] = {
    {"variance-from-squares",
     "the variance is the mean square less the squared mean, which cancel when the mean is large",
     .explains = takes_variance_from_squares, .rule = "NORM-5"},
    {"epsilon-outside-root", "ε is outside the root", .explains = adds_epsilon_to_root,
     .rule = "NORM-2"},
    {"unbiased-variance", "the variance is divided by n - 1", .explains = has_unbiased_variance,
     .rule = "NORM-5"},
    {"one-plus-weight", "the factor is 1 + weight, as in Gemma", .explains = adds_one_to_weight,
     .rule = "NORM-3"},
    {"epsilon-outside-root+unbiased-variance", .explains = does_both},
    {0},
};
