#include <math.h>

#include "conformance/cases/nibbles.h"
#include "conformance/families/quant/quant.h"

#define MOST_ELEMENTS_RECOMPUTED (1 << 20)

static bool is(const karat_failure *failure, karat_op op) {
  return failure->call->op == op && failure->verdict->wrong;
}

// Casts.

static double input_at(const karat_failure *failure, int64_t element) {
  return karat_real_at(failure->call->inputs, element);
}

static const karat_format *format_of(const karat_failure *failure) {
  return karat_format_of(karat_got_output(failure)->dtype);
}

static bool is_nan_lost(const karat_failure *failure, int64_t element) {
  return isnan(input_at(failure, element));
}

static bool is_beyond(const karat_failure *failure, int64_t element) {
  return fabs(input_at(failure, element)) > format_of(failure)->largest;
}

static bool is_tie(const karat_failure *failure, int64_t element) {
  const double x = input_at(failure, element);
  return karat_expected_at(failure, element) + karat_got_at(failure, element) == 2 * x ||
         (is_beyond(failure, element) && isfinite(x));
}

static bool is_rounded_twice(const karat_failure *failure, int64_t element) {
  const karat_dtype to = karat_got_output(failure)->dtype;
  const float x = (float)input_at(failure, element), got = (float)karat_got_at(failure, element);
  return is_beyond(failure, element) || got == karat_round(to, karat_round(KARAT_F16, x)) ||
         got == karat_round(to, karat_round(KARAT_BF16, x));
}

static bool is_flushed(const karat_failure *failure, int64_t element) {
  return karat_got_at(failure, element) == 0 && karat_expected_at(failure, element) != 0 &&
         fabs(input_at(failure, element)) <
             fmax(format_of(failure)->smallest_normal,
                  karat_format_of(failure->call->inputs[0].dtype)->smallest_normal);
}

static bool is_of_minus_zero(const karat_failure *failure, int64_t element) {
  return karat_expected_at(failure, element) == 0 && isnan(karat_got_at(failure, element));
}

static bool is_off_by_two(const karat_failure *failure, int64_t element) {
  const double ratio = karat_got_at(failure, element) / karat_expected_at(failure, element);
  return ratio == 2 || ratio == 0.5;
}

#define CAST_CLUE(name, share, test)                                           \
  static bool name(const karat_failure *failure) {                             \
    return is(failure, KARAT_CAST) && karat_wrong_share(failure, share, test); \
  }
CAST_CLUE(loses_nans, 1, is_nan_lost)
CAST_CLUE(overflows_otherwise, 1, is_beyond)
CAST_CLUE(breaks_ties_otherwise, 1, is_tie)
CAST_CLUE(rounds_twice, 1, is_rounded_twice)
CAST_CLUE(flushes, 1, is_flushed)
CAST_CLUE(has_minus_zero, 1, is_of_minus_zero)
CAST_CLUE(has_other_bias, 0.6, is_off_by_two)

// Block formats. Most clues are that the result would be right if the call or the codes were
// others.

static bool is_small(const karat_failure *failure) {
  return failure->call->op != KARAT_CAST && failure->verdict->wrong &&
         karat_element_count(failure->call->outputs) <= MOST_ELEMENTS_RECOMPUTED;
}

static bool follows_rule(const karat_failure *failure, karat_scale_rule rule) {
  karat_call other = *failure->call;
  other.params.quant.scale_rule = rule;
  return is_small(failure) && other.op == KARAT_QUANTIZE &&
         karat_would_pass(failure, other, failure->result);
}

static bool follows_floor(const karat_failure *failure) {
  return follows_rule(failure, KARAT_SCALE_FLOOR);
}
static bool follows_ceil(const karat_failure *failure) {
  return follows_rule(failure, KARAT_SCALE_CEIL);
}
static bool follows_even(const karat_failure *failure) {
  return follows_rule(failure, KARAT_SCALE_EVEN);
}
static bool follows_rceil(const karat_failure *failure) {
  return follows_rule(failure, KARAT_SCALE_RCEIL);
}

static bool takes_tensor_scale_to(const karat_failure *failure, int power) {
  karat_call other = *failure->call;
  const int input = karat_input_named(other.op, "tensor_scale");
  if (!is_small(failure) || !karat_has_input(&other, input)) return false;
  float g = power ? 1 / karat_tensor_scale(&other, input) : 1;
  karat_input(&other, input)->data = &g;
  return karat_would_pass(failure, other, failure->result);
}

static bool ignores_tensor_scale(const karat_failure *failure) {
  return takes_tensor_scale_to(failure, 0);
}
static bool inverts_tensor_scale(const karat_failure *failure) {
  return takes_tensor_scale_to(failure, -1);
}

// The port's codes, or those that it was given, are read in the other order and put in the spec's.
static bool orders_nibbles(const karat_failure *failure, bool as_gguf) {
  karat_call other = *failure->call;
  const karat_block_format format = other.params.quant.format;
  const karat_blocks *blocks = karat_blocks_of(format);
  if (!is_small(failure) || blocks->per_byte == 1) return false;
  karat_result result = *failure->result;
  karat_tensor *codes = other.op == KARAT_QUANTIZE ? result.outputs : other.inputs;
  g_autofree uint8_t *ordered = karat_reorder_nibbles(format, codes, as_gguf);
  codes->data = ordered;
  return karat_would_pass(failure, other, &result);
}

static bool swaps_nibbles(const karat_failure *failure) { return orders_nibbles(failure, false); }
static bool packs_as_gguf(const karat_failure *failure) { return orders_nibbles(failure, true); }

// Whether a test holds of each block that has a wrong code, or else of each with a wrong scale.
static bool in_each_wrong_block(const karat_failure *failure,
                                bool (*test)(const karat_failure *, const karat_quant_block *)) {
  if (!is_small(failure) || !is(failure, KARAT_QUANTIZE)) return false;
  const int64_t blocks = karat_element_count(&failure->call->outputs[1]),
                each = karat_element_count(karat_got_output(failure)) / blocks;
  for (int64_t number = 0; number < blocks; number++) {
    if (!memchr(failure->verdict->wrong + number * each, true, (size_t)each)) continue;
    const karat_quant_block block = karat_quant_block_at(failure->call, number);
    if (!test(failure, &block)) return false;
  }
  return true;
}

static bool is_zeros(const karat_failure *failure, const karat_quant_block *block) {
  (void)failure;
  return block->extreme == 0;
}

static bool is_not_finite(const karat_failure *failure, const karat_quant_block *block) {
  (void)failure;
  return !isfinite(block->extreme);
}

static float code_at(const karat_failure *failure, const karat_tensor *codes, int64_t element) {
  const karat_block_format format = failure->call->params.quant.format;
  return karat_value_of_code(format, karat_code_at(format, codes, element));
}

static bool differs_at_ties(const karat_failure *failure, const karat_quant_block *block) {
  const karat_tensor *expected = failure->call->outputs, *got = failure->result->outputs;
  for (int64_t i = block->start; i < block->end; i++) {
    const double ours = code_at(failure, expected, i), theirs = code_at(failure, got, i);
    if (ours != theirs &&
        ours + theirs != 2 * karat_true_quotient(failure->call, &got[1], block, i))
      return false;
  }
  return failure->verdict->wrong_output == 0;
}

static bool follows_stored_scale(const karat_failure *failure, const karat_quant_block *block) {
  const karat_block_format format = failure->call->params.quant.format;
  const karat_tensor *got = failure->result->outputs;
  const float d = karat_load(&got[1], block->number);
  for (int64_t i = block->start; i < block->end; i++) {
    const float quotient = d == 0 ? 0 : karat_load(failure->call->inputs, i) / d;
    if (fabsf(code_at(failure, got, i) -
              karat_value_of_code(format, karat_code_of_quotient(format, quotient))) > 0 &&
        fabsf(fabsf(code_at(failure, got, i) - quotient) - 0.5f) > 1e-4f)
      return false;
  }
  return format >= KARAT_Q8_0 && failure->verdict->wrong_output == 0;
}

#define BLOCK_CLUE(name, test) \
  static bool name(const karat_failure *failure) { return in_each_wrong_block(failure, test); }
BLOCK_CLUE(mistakes_zeros, is_zeros)
BLOCK_CLUE(hides_non_finite, is_not_finite)
BLOCK_CLUE(breaks_code_ties_otherwise, differs_at_ties)
BLOCK_CLUE(divides_by_stored_scale, follows_stored_scale)

#define RULE(name) "the result is right for scale_rule=" name ", which is not what the call has"

const karat_clue karat_quant_clues[] = {
    {"QUANT-2", "only NaNs are wrong: they come out as numbers or as infinities", loses_nans, 90},
    {"QUANT-3", "only elements beyond the output's largest number are wrong", overflows_otherwise,
     90},
    {"QUANT-2", "only subnormals are wrong, and come out as zero; a cast must keep them", flushes,
     90},
    {"QUANT-1", "a negative zero comes out as 0x80, which is the NaN in a fnuz type",
     has_minus_zero, 90},
    {"QUANT-2", "only ties are wrong: they must go to the even code", breaks_ties_otherwise, 90},
    {"QUANT-2", "the cast rounds twice, by way of f16 or bf16", rounds_twice, 90},
    {"QUANT-1",
     "the results are off by a factor of 2; a fnuz type's bias is 1 more than its twin's",
     has_other_bias, 60},
    {"QUANT-4",
     "the first of each two codes is in the high half of its byte, and belongs in the low",
     swaps_nibbles, 80},
    {"QUANT-4", "the codes are in GGUF's order, where a byte has one from each half of the block",
     packs_as_gguf, 80},
    {"QUANT-5", RULE("floor"), follows_floor, 80},
    {"QUANT-5", RULE("ceil"), follows_ceil, 80},
    {"QUANT-5", RULE("rceil"), follows_rceil, 80},
    {"QUANT-5", RULE("even"), follows_even, 80},
    {NULL, "tensor_scale is ignored", ignores_tensor_scale, 80},
    {NULL, "tensor_scale is taken as its reciprocal, which some libraries store",
     inverts_tensor_scale, 80},
    {NULL, "only blocks of zeros are wrong", mistakes_zeros, 90},
    {"QUANT-5", "a NaN or an infinity is lost: its block must have the scale 0xff",
     hides_non_finite, 90},
    {"QUANT-6", "only ties are wrong: they must go to the even code", breaks_code_ties_otherwise,
     90},
    {"QUANT-6",
     "the codes come from the scale after it is rounded to f16, and must from the one before",
     divides_by_stored_scale, 80},
    {0},
};
