#include "conformance/judge/comparison.h"

#include <math.h>

#include "reference/element.h"

#define ELEMENTS_SHOWN 3

double karat_real_at(const karat_tensor *tensor, int64_t index) {
  return tensor->dtype == KARAT_F64 ? ((const double *)tensor->data)[index]
                                    : karat_load(tensor, index);
}

bool karat_is_exact(const karat_comparison *comparison, int output, int64_t index) {
  const karat_tensor *expected = &comparison->call->outputs[output],
                     *got = &comparison->got[output];
  const uint64_t wanted = karat_bits_at(expected, index), given = karat_bits_at(got, index);
  // Whether the bits agree is as good as random, so it is not what this branches on.
  if (!karat_is_real(got->dtype) || !isnan(karat_real_at(expected, index))) return wanted == given;
  return wanted == given ||
         (!karat_ops[comparison->call->op].moves_data && isnan(karat_real_at(got, index)));
}

bool karat_row_needs_judging(const karat_comparison *comparison, int64_t start, int64_t count) {
  for (int64_t i = start; i < start + count; i++) {
    if (karat_needs_judging(comparison, 0, i)) return true;
  }
  return false;
}

void karat_append_element(GString *text, const karat_tensor *tensor, int64_t index) {
  const karat_dtype dtype = tensor->dtype;
  const int bits = 8 * (int)karat_dtype_size(dtype);
  const uint64_t value = karat_bits_at(tensor, index);
  if (dtype == KARAT_F8_E8M0) {
    g_string_append_printf(text, value == 0xff ? "nan " : "2^%d ", (int)value - 127);
  } else if (karat_is_real(dtype)) {
    // Enough digits to tell any two values of the type apart.
    g_string_append_printf(text, "%.*g ",
                           karat_is_fp8(dtype) ? 5 : karat_format_of(dtype)->precision * 3 / 10 + 2,
                           karat_real_at(tensor, index));
  } else if (dtype == KARAT_I8 || dtype == KARAT_I16 || dtype == KARAT_I32 || dtype == KARAT_I64) {
    g_string_append_printf(text, "%" PRId64 " ", (int64_t)(value << (64 - bits)) >> (64 - bits));
  } else if (dtype <= KARAT_BOOL) {
    g_string_append_printf(text, "%" PRIu64 " ", value);
  }
  g_string_append_printf(text, "(0x%0*" PRIx64 ")", bits / 4, value);
}

static void append_position(const karat_comparison *comparison, const karat_list *shape,
                            int64_t index) {
  GString *text = comparison->lines;
  int64_t position[KARAT_MAX_RANK];
  for (int64_t dim = shape->length - 1; dim >= 0; dim--) {
    position[dim] = index % shape->at[dim] + (dim == comparison->axis ? comparison->start : 0);
    if (comparison->origin) position[dim] += comparison->origin[dim];
    index /= shape->at[dim];
  }
  g_string_append_c(text, '[');
  for (int64_t dim = 0; dim < shape->length; dim++)
    g_string_append_printf(text, "%s%" PRId64, dim ? "," : "", position[dim]);
  g_string_append_c(text, ']');
}

bool karat_holds_poison(const karat_tensor *tensor, int64_t index, int poison) {
  const uint64_t bits = (uint64_t)poison * 0x0101010101010101;
  return poison >= 0 &&
         karat_bits_at(tensor, index) == bits >> (64 - 8 * karat_dtype_size(tensor->dtype));
}

void karat_comparison_clear(karat_comparison *comparison) {
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) g_clear_pointer(&comparison->rejected[i], g_free);
}

void karat_reject(karat_comparison *comparison, int output, int64_t index, const char *reason,
                  ...) {
  const karat_tensor *got = &comparison->got[output];
  if (!comparison->rejected[output])
    comparison->rejected[output] = g_new0(bool, karat_element_count(got));
  comparison->rejected[output][index] = true;
  if (comparison->wrong[output]++ >= ELEMENTS_SHOWN) return;
  GString *lines = comparison->lines;
  g_string_append(lines, karat_ops[comparison->call->op].outputs[output]);
  append_position(comparison, &got->shape, index);
  g_string_append(lines, "   expected ");
  karat_append_element(lines, &comparison->call->outputs[output], index);
  g_string_append(lines, "   got ");
  karat_append_element(lines, got, index);
  g_string_append(lines, karat_holds_poison(got, index, comparison->poison)
                             ? ", the poison: never written?\n"
                             : "\n");
  if (!reason) return;
  va_list arguments;
  va_start(arguments, reason);
  g_string_append(lines, "  ");
  g_string_append_vprintf(lines, reason, arguments);
  g_string_append_c(lines, '\n');
  va_end(arguments);
}

void karat_require_exact(karat_comparison *comparison, int output) {
  const karat_tensor *expected = &comparison->call->outputs[output];
  if (memcmp(expected->data, comparison->got[output].data, karat_byte_count(expected)) == 0) return;
  const int64_t count = karat_element_count(expected);
  int64_t i = 0;
  for (; i < count && comparison->wrong[output] < ELEMENTS_SHOWN; i++) {
    if (!karat_is_exact(comparison, output, i)) karat_reject(comparison, output, i, NULL);
  }
  for (bool *rejected = comparison->rejected[output]; i < count; i++) {
    const bool differs = !karat_is_exact(comparison, output, i);
    comparison->wrong[output] += differs && !rejected[i];
    rejected[i] |= differs;
  }
}

// Rounding never reverses an order, so the ends of an interval round to the ends of its image.
static double rounded(karat_dtype dtype, long double value) {
  return dtype == KARAT_F64 ? (double)value : karat_round(dtype, (float)value);
}

bool karat_is_near(const karat_comparison *comparison, int64_t index, long double truth,
                   long double bound) {
  const karat_dtype dtype = comparison->got[comparison->output].dtype;
  const double got = karat_real_at(&comparison->got[comparison->output], index);
  if (comparison->flushes && got == 0 &&
      fabsl(truth) - bound < karat_format_of(dtype)->smallest_normal)
    return true;
  return got >= rounded(dtype, truth - bound) &&
         got <= rounded(dtype, truth + bound);  // Not for a NaN.
}

void karat_require_near(karat_comparison *comparison, int64_t index, long double truth,
                        long double bound) {
  if (karat_is_near(comparison, index, truth, bound)) return;
  karat_reject(comparison, comparison->output, index,
               "the true value is %.*Lg, and the bound %.3Lg",
               comparison->got[comparison->output].dtype == KARAT_F64 ? 17 : 9, truth, bound);
}

void karat_require_true(karat_comparison *comparison, int64_t index, double truth, double bound) {
  if (!isfinite(bound)) {
    comparison->unjudged++;
  } else if (!isnan(truth)) {
    karat_require_near(comparison, index, truth, bound);
  } else if (!isnan(karat_real_at(&comparison->got[comparison->output], index))) {
    karat_reject(comparison, comparison->output, index, NULL);
  }
}

static void require_all_true(karat_comparison *comparison, karat_truth truth) {
  const int output = comparison->output;
  const karat_tensor *got = &comparison->got[output];
  const int64_t count = karat_element_count(got);
  g_autofree double *values = g_new(double, count), *errors = g_new(double, count);
  truth(comparison->call, output, comparison->flushes, values, errors);
  for (int64_t i = 0; i < count; i++) {
    if (karat_needs_judging(comparison, output, i))
      karat_require_true(comparison, i, values[i], errors[i]);
  }
}

bool karat_apply_bound(const karat_op_rules *rules, karat_comparison *comparison) {
  if (!rules->truth) return rules->bound && rules->bound(comparison);
  for (comparison->output = 0; comparison->output < comparison->output_count;
       comparison->output++) {
    if (karat_is_real(comparison->got[comparison->output].dtype)) {
      require_all_true(comparison, rules->truth);
    } else {
      karat_require_exact(comparison, comparison->output);
    }
  }
  comparison->output = 0;
  return true;
}

double karat_growth(double roundings, double roundoff) { return expm1(roundings * roundoff); }
