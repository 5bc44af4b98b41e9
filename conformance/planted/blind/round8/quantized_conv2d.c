// Faults of optimised integer convolutions.
#include "conformance/planted/blind/blind.h"

// What the products share.
#include "conformance/planted/blind/round5/helpers.h"

// Adds the bias, and stores the output of PROD-9.
static void requantize(const terms *t, int64_t sum) {
  const int64_t biased = karat_narrow(sum + (int64_t)karat_bias_of(t->product, t->spot));
  int8_t *output = t->call->outputs[0].data;
  output[karat_output_place(t->product, t->spot)] =
      karat_requantize(&t->call->params.conv, (int32_t)biased, multiplier_of(t));
}

static void compensate_as_in_first_group(const terms *t) {
  const int64_t k = t->product->depth;
  const int8_t *first = (const int8_t *)t->call->inputs[1].data + t->spot.column * k;
  int64_t excess = 0;
  for (int64_t i = 0; i < k; i++) excess += (int64_t)t->w[i] - first[i];
  requantize(t, sum_of_terms(t) + excess * t->call->params.conv.input_zero_point);
}

// Groups of eight filters or more go to the matrix kernel one by one, with the zero point undone by
// each filter's sum of weights. The pointer to those sums is not advanced from group to group.
BLIND_RUN(groups_share_the_first_weight_sums) {
  problem s;
  if (!measure(call, &s) || s.batches < 2 || s.n < 8 || s.product.filters.channels < 8 ||
      call->params.conv.input_zero_point == 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){compensate_as_in_first_group, NULL, 0, s.n});
}

static void start_each_pass_from_bias(const terms *t) {
  const int64_t passes = tiles_of(t->product->depth, 25);
  requantize(t, sum_of_terms(t) + (passes - 1) * (int64_t)karat_bias_of(t->product, t->spot));
}

// Depthwise filters of more than 25 taps run the kernel for 25 several times, and its sums are
// added. Each pass is packed with the bias in front, so a 7x7 filter gets it twice.
BLIND_RUN(every_depthwise_pass_starts_from_the_bias) {
  problem s;
  if (!measure(call, &s) || !is_depthwise(&s) || call->params.conv.layout != KARAT_NHWC ||
      s.batches < 8 || s.k <= 25 || s.product.bias < 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){start_each_pass_from_bias, NULL, 0, s.n});
}

static void divide_wrapped_multiple(const terms *t) {
  requantize(t, karat_narrow(sum_of_terms(t) * 576) / 576);
}

// Deep 3x3 layers use Winograd's algorithm in integers, which gives exactly 576 times each sum.
// That multiple is kept in 32 bits, and wraps for a sum beyond about 3.7 million.
BLIND_RUN(integer_winograd_multiple_wraps) {
  problem s;
  const karat_conv_params *p = &call->params.conv;
  if (!measure(call, &s) || s.batches > 1 || s.product.filters.size[0] != 3 ||
      s.product.filters.size[1] != 3 ||
      (p->stride[0] | p->stride[1] | p->dilation[0] | p->dilation[1]) != 1 ||
      s.product.filters.channels < 32 || s.n < 16 ||
      least(s.product.output.size[0], s.product.output.size[1]) < 4)
    return karat_reference_run(call);
  return redo(call, &s, (rework){divide_wrapped_multiple, NULL, 0, s.n});
}

// The wide pointwise kernel stores its last filters as 8, 4, 2 and 1 bytes, and shifts the vector
// after each. The shift after 2 is missing, so the last of a head with 255 filters repeats an
// earlier one.
BLIND_RUN(tail_vector_not_shifted_after_two_bytes) {
  problem s;
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !measure(call, &s) || call->params.conv.layout != KARAT_NHWC ||
      s.batches > 1 || taps_of(&s.product) != 1 || s.n < 16 || s.n % 4 != 3 || s.k < 16)
    return status;
  int8_t *output = call->outputs[0].data;
  for (int64_t end = s.n; end <= s.m * s.n; end += s.n) output[end - 1] = output[end - 3];
  return status;
}
