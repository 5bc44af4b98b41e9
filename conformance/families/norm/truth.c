#include "conformance/families/norm/truth.h"

#include <math.h>

#define U 0x1p-24
#define OTHER_ROUNDINGS 16  // An approximate root and division, and two products.

typedef struct row {
  double scale;  // One over the root.
  double error;  // Relative to that. Infinite where f32 cannot hold the sum.
} row;

static row analyse(const karat_call *call, int64_t start, int64_t width, bool flushes) {
  const karat_tensor *input = &call->inputs[0];
  const double smallest = karat_format_of(input->dtype)->smallest_normal;
  double sum = 0, lost = 0;
  bool whole = true;
  for (int64_t i = start; i < start + width; i++) {
    const double x = karat_real_at(input, i);
    sum += x * x;
    lost += flushes && fabs(x) < smallest ? x * x : 0;
    whole &= x == floor(x);
  }
  const double n = (double)width, total = sum / n + (float)call->params.norm.epsilon;
  if (!isfinite(sum) || total == 0) return (row){1 / sqrt(total), 0};
  // Whole numbers add up exactly in any order, which leaves only the division and the epsilon.
  const double roundings = (whole && sum <= 1 / U ? 0 : n) + 6;
  const double off =
      karat_growth(roundings, U) + (lost / n + (flushes ? 3 * FLT_MIN : 0x1p-148)) / total;
  const bool fits = off < 0.25 && fmax(sum, total) < FLT_MAX / 2;
  return (row){1 / sqrt(total), fits ? 1 / sqrt(1 - off) - 1 + OTHER_ROUNDINGS * U : INFINITY};
}

// The three factors may be multiplied in any order, and x * scale may be rounded to the type first.
static double error_of(const karat_call *call, row of, double x, double w, bool flushes) {
  const karat_format *format = karat_format_of(call->inputs[0].dtype);
  const double y = fabs(x * of.scale * w), smallest = format->smallest_normal;
  if (isinf(of.error) || (isinf(w) && x != 0 && fabs(x * of.scale) < smallest)) return INFINITY;
  if (flushes && isinf(y) && fmin(fabs(x), fabs(w)) < smallest) return INFINITY;
  if (isfinite(x * w) && isfinite(of.scale) && fmax(fabs(x), of.scale) * fabs(w) > FLT_MAX)
    return INFINITY;
  if (!isfinite(y) || of.scale == 0) return 0;
  double error = y * of.error + (flushes ? FLT_MIN : 0x1p-149) * (1 + fabs(x) + fabs(w) + of.scale);
  if (karat_has_input(call, 1) && call->inputs[0].dtype != KARAT_F32)
    error += (y + error) * format->roundoff + fabs(w) * smallest * (flushes ? 1 : format->roundoff);
  return flushes && fmin(fabs(x), fabs(w)) < smallest ? error + y : error;
}

void karat_rms_norm_truth(const karat_call *planned, int output, bool flushes, double *value,
                          double *error) {
  (void)output;
  const karat_tensor *input = &planned->inputs[0];
  const int64_t count = karat_element_count(input),
                width = input->shape.at[input->shape.length - 1];
  for (int64_t start = 0; start < count; start += width) {
    const row each = analyse(planned, start, width, flushes);
    for (int64_t i = 0; i < width; i++) {
      const double x = karat_real_at(input, start + i);
      const double w = karat_has_input(planned, 1) ? karat_real_at(&planned->inputs[1], i) : 1;
      value[start + i] = x * each.scale * w;
      error[start + i] = error_of(planned, each, x, w, flushes);
    }
  }
}
