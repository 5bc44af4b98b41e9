#include "conformance/families/winograd/correlation.h"

#include <math.h>

#define SIGNIFICAND_BINS 1024  // One for each significand of half.
#define REPEAT_BITS 36         // Fewer than a sum in float64 gets right, and more than f32 has.

static double finite_at(const karat_tensor *tensor, int64_t index) {
  const double value = karat_real_at(tensor, index);
  return isfinite(value) ? value : 0;
}

// The sum of squares in each channel.
static double *powers_of(const karat_tensor *tensor) {
  const int64_t channels = tensor->shape.at[3], count = karat_element_count(tensor);
  double *powers = g_new0(double, channels + 1);
  for (int64_t i = 0; i < count; i++) powers[i % channels] += pow(finite_at(tensor, i), 2);
  return powers;
}

// The magnitude of the cosine between a tensor and itself `lag` elements on. Each channel counts
// by its entry in `powers`, if there are any.
static double correlation(const karat_tensor *tensor, int64_t lag, const double *powers) {
  const int64_t channels = tensor->shape.at[3], count = karat_element_count(tensor);
  double products = 0, squares = 0;
  for (int64_t i = lag; i < count; i++) {
    const double a = finite_at(tensor, i - lag), b = finite_at(tensor, i);
    const double power = powers ? powers[i % channels] : 1;
    products += power * a * b;
    squares += power * (a * a + b * b) / 2;
  }
  return squares > 0 ? fmin(1, fabs(products) / squares) : 0;
}

// The leading bits of a number that is finite and not zero, without the first.
static int64_t fraction_of(double value, int bits) {
  int exponent;
  return llround(ldexp(frexp(fabs(value), &exponent), bits + 1)) % (INT64_C(1) << bits);
}

// The chance that two elements that are not zero have the same significand.
static double coincidence(const karat_tensor *tensor) {
  const int64_t count = karat_element_count(tensor);
  double bins[SIGNIFICAND_BINS] = {0}, seen = 0, pairs = 0;
  for (int64_t i = 0; i < count; i++) {
    const double value = finite_at(tensor, i);
    if (value == 0) continue;
    pairs += bins[fraction_of(value, ilogb(SIGNIFICAND_BINS))]++;
    seen++;
  }
  return seen > 1 ? pairs / (seen * (seen - 1) / 2) : 1;
}

karat_correlation karat_correlation_of(const karat_call *call) {
  const karat_tensor *input = &call->inputs[0], *weights = &call->inputs[1];
  const int64_t width = input->shape.at[2], channels = input->shape.at[3];
  const bool whole = call->op == KARAT_WINOGRAD_CONV2D;
  double *input_powers = whole ? powers_of(input) : NULL;
  double *weight_powers = whole ? powers_of(weights) : NULL;
  const double in_column = fmax(correlation(input, channels, weight_powers),
                                correlation(input, width * channels, weight_powers));
  const double in_row =
      whole ? correlation(weights, 9 * channels, input_powers) : correlation(input, 1, NULL);
  g_free(input_powers);
  g_free(weight_powers);
  // Terms of a few magnitudes are rounded alike in every sum, whatever their signs.
  const double same_terms = coincidence(input) * (whole ? coincidence(weights) : 1);
  return (karat_correlation){in_column, in_row, fmax(in_column * in_row, same_terms)};
}

double *karat_count_repeats(const karat_call *call, const karat_estimate *estimates) {
  const int64_t count = karat_element_count(&call->outputs[0]);
  gint64 *keys = g_new(gint64, count);
  int64_t *firsts = g_new(int64_t, count);
  GHashTable *seen = g_hash_table_new(g_int64_hash, g_int64_equal);
  double *repeats = g_new0(double, count);
  for (int64_t i = 0; i < count; i++) {
    const double sum = estimates[i].truth - karat_bias_at(call, i);
    keys[i] = isfinite(sum) && sum != 0 ? fraction_of(sum, REPEAT_BITS) : -1;
    // GLib's hash takes the low bits, which are zero in a short significand.
    keys[i] ^= keys[i] < 0 ? 0 : keys[i] >> REPEAT_BITS / 2;
    const gint64 *first = g_hash_table_lookup(seen, &keys[i]);
    if (!first) g_hash_table_add(seen, &keys[i]);
    firsts[i] = first ? first - keys : i;
    repeats[firsts[i]]++;
  }
  for (int64_t i = 0; i < count; i++) repeats[i] = repeats[firsts[i]];
  g_hash_table_unref(seen);
  g_free(firsts);
  g_free(keys);
  return repeats;
}
