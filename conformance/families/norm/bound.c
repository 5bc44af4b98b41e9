// The bound of docs/spec/bounds.md on a norm.
#include "conformance/families/norm/norm.h"
#include "conformance/judge/narrowing.h"
#include "reference/element.h"

#define U 0x1p-24
#define OTHER_ROUNDINGS 16  // An approximate root and division, and two products.

typedef struct row {
  double mean, mean_error;
  double scale;    // One over the root.
  double error;    // Relative to that. Infinite where the row is unjudged.
  bool any_scale;  // Its variance has cancelled, and may have come to anything.
} row;

typedef struct sums {
  double total, magnitudes;
  double subnormal, subnormal_squares;  // What flushing may take.
  bool whole;
} sums;

static sums sums_of(const karat_comparison *comparison, const float *x, int64_t width) {
  const double smallest =
      comparison->flushes ? karat_format_of(comparison->got->dtype)->smallest_normal : 0;
  sums all = {.whole = true};
  for (int64_t i = 0; i < width; i++) {
    const double size = fabsf(x[i]);
    all.total += x[i], all.magnitudes += size;
    if (size < smallest) all.subnormal += size, all.subnormal_squares += size * size;
    all.whole = all.whole && size == floor(size);
  }
  return all;
}

// The most that a running mean in f32 is off, as far as that still counts at the end of the row.
static double drift_of_running_mean(const float *x, int64_t width) {
  float mean = 0;
  double sum = 0, most = 0;
  for (int64_t i = 0; i < width; i++) {
    mean += (x[i] - mean) / (float)(i + 1);
    sum += x[i];
    most = MAX(most, fabs((double)mean * (double)(i + 1) - sum));
  }
  return most / (double)width;
}

// A sum of whole numbers is exact in any order. Welford's running mean is not, but it stays close.
static double error_of_mean(const karat_comparison *comparison, const float *x, int64_t width,
                            const sums *all) {
  const double n = (double)width, v = karat_sum_roundoff(comparison->narrowing),
               size = all->magnitudes / n, worst = karat_growth(n + 4, v) * size;
  if (size == 0) return 0;
  if (all->whole && v == U && all->magnitudes <= 1 / U)
    return fmin(worst, 4 * (drift_of_running_mean(x, width) + (sqrt(n) + 1) * U * size));
  return worst + all->subnormal / n + (comparison->flushes ? FLT_MIN : 0x1p-149) * n;
}

static row analyse(const karat_comparison *comparison, const float *x, int64_t width,
                   unsigned reading) {
  const bool centred = comparison->call->op == KARAT_LAYER_NORM;
  const sums all = sums_of(comparison, x, width);
  const double n = (double)width, v = karat_sum_roundoff(comparison->narrowing),
               epsilon = (float)comparison->call->params.norm.epsilon;
  row of = {.mean = centred ? all.total / n : 0};
  double squares = 0;
  for (int64_t i = 0; i < width; i++) squares += (x[i] - of.mean) * (x[i] - of.mean);
  const double variance = squares / (reading & KARAT_UNBIASED ? n - 1 : n),
               total = reading & KARAT_EPSILON_OUTSIDE ? pow(sqrt(variance) + epsilon, 2)
                                                       : variance + epsilon;
  of.scale = 1 / sqrt(total);
  if (!isfinite(squares) || (total == 0 && all.magnitudes == 0)) return of;

  if (centred) of.mean_error = error_of_mean(comparison, x, width, &all);
  // Whole numbers add up exactly in any order, which leaves only the division and the epsilon.
  const double roundings = (!centred && all.whole && squares <= 1 / v ? 0 : n) + 6,
               shift = of.mean_error + (centred ? sqrt(all.subnormal_squares / n) : 0);
  double off = all.subnormal_squares / n + (comparison->flushes ? 3 * FLT_MIN : 0x1p-148) +
               shift * (2 * sqrt(variance) + shift);
  if (reading & KARAT_FROM_SQUARES) off += 3 * karat_growth(n + 4, v) * of.mean * of.mean;
  off = karat_growth(roundings, v) + off / total;
  const double largest = v >= 0x1p-11 ? 65504 : FLT_MAX,
               reach = squares + (reading & KARAT_FROM_SQUARES ? n * of.mean * of.mean : 0);
  of.any_scale = reading & KARAT_FROM_SQUARES && off >= 0.25;
  if (fmax(fmax(reach, total), centred ? all.magnitudes : 0) >= largest / 2) {
    of.error = INFINITY;
  } else if (off < 0.25) {
    of.error = 1 / sqrt(1 - off) - 1 + OTHER_ROUNDINGS * U;
  } else {
    // Whatever the variance comes to, it is not negative.
    of.error = centred && epsilon >= 2 * FLT_MIN ? 2 * sqrt(total / epsilon) : INFINITY;
  }
  return of;
}

// Where the three factors overflow in some order, or an infinity may meet a factor that became 0.
static bool is_unjudged(const karat_comparison *comparison, const row *of, double x, double w) {
  const double smallest = karat_format_of(comparison->got->dtype)->smallest_normal,
               centred = x - of->mean, size = fabs(x) + fabs(of->mean);
  if (isinf(of->error)) return true;
  if (isinf(w) && size != 0 &&
      (fabs(centred * of->scale) < smallest || comparison->call->op == KARAT_LAYER_NORM))
    return true;
  if (comparison->flushes && isinf(centred * of->scale * w) && MIN(fabs(x), fabs(w)) < smallest)
    return true;
  return isfinite(x * w) && isfinite(of->scale) && MAX(size, of->scale) * fabs(w) > FLT_MAX;
}

static void judge_element(karat_comparison *comparison, const row *of, int64_t index, double x,
                          double w, double bias) {
  const double smallest = karat_format_of(comparison->got->dtype)->smallest_normal,
               step = comparison->flushes ? FLT_MIN : 0x1p-149;
  karat_interim normal = {(x - of->mean) * of->scale, 0};
  const double value = normal.value * w + bias;
  if (is_unjudged(comparison, of, x, w)) {
    comparison->unjudged++;
    return;
  }
  if (!isfinite(value) || of->scale == 0) {
    karat_require_true(comparison, index, value, 0);
    return;
  }
  // The mean may be scaled by itself, and then taken from the scaled element.
  const double shift = of->mean_error + (of->mean != 0 ? 4 * U * (fabs(x) + fabs(of->mean)) : 0);
  normal.error = fabs(normal.value) * of->error + shift * of->scale * (1 + of->error) + step;
  double error = normal.error * fabs(w) + 2 * U * fabs(bias) + step * (1 + fabs(x) + of->scale);
  if (comparison->flushes) {
    error += (fabs(x) < smallest ? fabs(x * of->scale * w) : 0) +
             (fabs(w) < smallest ? fabs(value - bias) : 0) +
             (fabs(bias) < smallest ? fabs(bias) : 0);
  }
  if (!karat_is_near(comparison, index, value, error) &&
      !karat_is_near_once_rounded(comparison, index, normal, w, bias))
    karat_require_near(comparison, index, value, error);
}

static double weight_at(const karat_call *call, int64_t column, unsigned reading) {
  if (!karat_has_input(call, 1)) return 1;
  return karat_load(&call->inputs[1], column) + (reading & KARAT_ONE_PLUS_WEIGHT ? 1.0f : 0.0f);
}

static double bias_at(const karat_call *call, int64_t column) {
  return call->op == KARAT_LAYER_NORM && karat_has_input(call, 2)
             ? karat_load(&call->inputs[2], column)
             : 0;
}

// Takes the scale from the output that shows it best. False if that is not finite, as the root of a
// negative variance is not.
static bool adopt_scale(const karat_comparison *comparison, const float *x, int64_t start,
                        int64_t width, row *of) {
  const karat_call *call = comparison->call;
  int64_t best = 0;
  for (int64_t i = 0; i < width; i++) {
    if (fabs((x[i] - of->mean) * weight_at(call, i, 0)) >
        fabs((x[best] - of->mean) * weight_at(call, best, 0)))
      best = i;
  }
  const double got = karat_load(comparison->got, start + best), bias = bias_at(call, best),
               centred = x[best] - of->mean;
  of->scale = fabs((got - bias) / (centred * weight_at(call, best, 0)));
  of->error = 2 * (karat_format_of(comparison->got->dtype)->roundoff *
                       (2 * fabs(got) + fabs(bias)) / fabs(got - bias) +
                   (of->mean_error + 8 * U * fabs(of->mean)) / fabs(centred));
  return isfinite(of->scale + of->error);
}

void karat_judge_norm(karat_comparison *comparison, unsigned reading) {
  const karat_call *call = comparison->call;
  const karat_tensor *input = &call->inputs[0];
  const int64_t count = karat_element_count(input),
                width = input->shape.at[input->shape.length - 1];
  float *x = g_new0(float, count ? width : 0);
  for (int64_t start = 0; start < count && karat_goes_on(comparison); start += width) {
    if (!karat_row_needs_judging(comparison, start, width)) continue;
    for (int64_t i = 0; i < width; i++) x[i] = karat_load(input, start + i);
    row each = analyse(comparison, x, width, reading);
    if (each.any_scale && !adopt_scale(comparison, x, start, width, &each)) continue;
    for (int64_t i = 0; i < width; i++) {
      if (karat_needs_judging(comparison, 0, start + i))
        judge_element(comparison, &each, start + i, x[i], weight_at(call, i, reading),
                      bias_at(call, i));
    }
  }
  g_free(x);
}

bool karat_norm_bound(karat_comparison *comparison) {
  karat_judge_norm(comparison, 0);
  return true;
}
