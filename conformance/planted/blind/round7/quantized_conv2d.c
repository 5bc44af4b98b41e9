// Faults of optimised integer convolutions.
#include "conformance/planted/blind/blind.h"

// What the products share.
#include "conformance/planted/blind/round5/helpers.h"

enum { MULTIPLIER = 2 };

static int8_t *byte_of(const terms *t) {
  return (int8_t *)t->call->outputs[0].data + karat_output_place(t->product, t->spot);
}

// A layer with one multiplier for all filters has a faster epilogue. The loop that tests for that
// never advances its vector, so 16 equal multipliers at the start are taken for all.
BLIND_RUN(first_vector_decides_on_one_multiplier) {
  problem s;
  if (!measure(call, &s) || s.batches * s.n <= 16) return karat_reference_run(call);
  const float *given = call->inputs[MULTIPLIER].data;
  for (int i = 1; i < 16; i++) {
    if (given[i] != given[0]) return karat_reference_run(call);
  }
  karat_tensor same = copy_of(&call->inputs[MULTIPLIER]);
  if (same.data == NULL) return KARAT_FAILED;
  for (int64_t i = 0; i < s.batches * s.n; i++) karat_store(&same, i, given[0]);
  return run_with(call, MULTIPLIER, same);
}

// The stem for three channels keeps the negated zero point in a byte, for a widening addition.
// The negation of -128 wraps to itself, so each pixel is 256 too low.
BLIND_RUN(stem_negates_zero_point_in_a_byte) {
  problem s;
  const karat_conv_params *p = &call->params.conv;
  if (!measure(call, &s) || s.product.input.channels != 3 || s.batches > 1 || s.n % 8 != 0 ||
      p->layout != KARAT_NHWC || p->stride[0] != 2 || p->stride[1] != 2 ||
      p->input_zero_point != INT8_MIN)
    return karat_reference_run(call);
  karat_call wrapped = *call;
  wrapped.params.conv.input_zero_point = 128;
  return karat_reference_run(&wrapped);
}

// The vector epilogue of double rounding takes its right shift modulo 32. A dead filter whose
// multiplier is below 2^-32 is shifted by too little, and does not give the zero point.
BLIND_RUN(right_shift_of_tiny_multiplier_wraps) {
  problem s;
  if (!measure(call, &s) || call->params.conv.rounding != KARAT_ROUNDING_DOUBLE ||
      call->params.conv.layout != KARAT_NHWC)
    return karat_reference_run(call);
  karat_tensor seen = copy_of(&call->inputs[MULTIPLIER]);
  if (seen.data == NULL) return KARAT_FAILED;
  float *multipliers = seen.data;
  for (int64_t i = 0; i < s.batches * s.n / 16 * 16; i++) {
    if (!isnormal(multipliers[i])) continue;
    const int shift = -1 - ilogbf(multipliers[i]);
    if (shift >= 32) multipliers[i] = ldexpf(multipliers[i], shift / 32 * 32);
  }
  return run_with(call, MULTIPLIER, seen);
}

static void add_scaled_bias(const terms *t) {
  const float multiplier = multiplier_of(t), bias = (float)karat_bias_of(t->product, t->spot);
  const float y = fmaf((float)karat_narrow(sum_of_terms(t)), multiplier, bias * multiplier);
  if (!isfinite(y)) return;
  const float moved = nearbyintf(y) + (float)t->call->params.conv.output_zero_point;
  *byte_of(t) = (int8_t)fmaxf(INT8_MIN, fminf(moved, INT8_MAX));
}

static bool is_in_whole_tile(const karat_product *product, int64_t row) {
  return row < product->lines[KARAT_ROW] / 64 * 64;
}

// Whole tiles scale the bias beforehand, so that the epilogue of float is one fma. The bias has
// then been rounded by itself, and an output beside a tie can go the wrong way.
BLIND_RUN(bias_scaled_ahead_of_the_sum) {
  problem s;
  if (!measure(call, &s) || call->params.conv.rounding != KARAT_ROUNDING_FLOAT ||
      s.product.bias < 0 || s.m < 64 || s.n < 32)
    return karat_reference_run(call);
  return redo(call, &s, (rework){add_scaled_bias, is_in_whole_tile, 0, s.n / 32 * 32});
}
