#include "conformance/judge/whole_tensor.h"

#include <math.h>

#include "reference/element.h"

#define DEVIATIONS 6

// The errors, as a multiple of one direction, by least squares.
typedef struct fit {
  double sum, squares;  // Of the weighted errors.
  double allowed, norm;
} fit;

typedef struct totals {
  fit gain, bias;
  double count, missed, undecided;
  double excess;  // The squares of the least errors that give the results, in usual ones.
} totals;

// Errors are taken from the nearest number, so that rounding adds nothing to a right result, even
// where many outputs are the same. `reach` is how far its drift could move that number.
static void add_to_fit(fit *to, double direction, double usual, double error, double reach) {
  const double weight = direction / usual / usual;
  to->sum += weight * error;
  to->squares += weight * error * weight * error;
  to->allowed += fabs(weight) * reach;
  to->norm += weight * direction;
}

static bool is_significant(const fit *of) {
  return fabs(of->sum) > of->allowed + DEVIATIONS * sqrt(of->squares);
}

static void add_sample(totals *to, const karat_comparison *comparison, const karat_sample *each) {
  const karat_dtype dtype = comparison->got->dtype;
  const karat_format *format = karat_format_of(dtype);
  const double got = karat_real_at(comparison->got, each->index), value = each->value,
               nearest = karat_round(dtype, (float)value),
               low = karat_round(dtype, (float)(value - each->drift)),
               high = karat_round(dtype, (float)(value + each->drift));
  if (!isfinite(got + low + high) ||
      (comparison->flushes && fmin(fabs(got), fabs(value)) < format->smallest_normal))
    return;
  const double reach = fmax(high - nearest, nearest - low);
  add_to_fit(&to->gain, value, each->usual, got - nearest, reach);
  add_to_fit(&to->bias, 1, each->usual, got - nearest, reach);
  const double half_step = ldexp(format->roundoff, ilogb(fmax(fabs(got), format->smallest_normal))),
               excess = fmax(fabs(got - value) - half_step, 0) / each->usual;
  to->excess += excess * excess;
  to->missed += got != nearest;
  to->undecided += karat_round(dtype, (float)(value - each->usual)) !=
                   karat_round(dtype, (float)(value + each->usual));
  to->count++;
}

void karat_judge_together(karat_comparison *comparison, const GArray *samples) {
  totals all = {0};
  for (guint i = 0; i < samples->len; i++)
    add_sample(&all, comparison, &g_array_index(samples, karat_sample, i));
  if (all.count == 0) return;
  GString *lines = comparison->lines;
  const gsize before = lines->len;
  const double gain = all.gain.sum / all.gain.norm, bias = all.bias.sum / all.bias.norm,
               rms = sqrt(all.excess / all.count);
  if (is_significant(&all.gain)) {
    g_string_append_printf(lines, "the outputs are %.2g%% too %s on the whole\n", 100 * fabs(gain),
                           gain > 0 ? "large" : "small");
  } else if (is_significant(&all.bias)) {
    g_string_append_printf(lines, "the outputs are too %s by %.2g on the whole\n",
                           bias > 0 ? "high" : "low", fabs(bias));
  }
  if (all.missed > all.undecided + DEVIATIONS * (sqrt(all.undecided) + 1)) {
    g_string_append_printf(
        lines, "%.3g%% of the outputs are not the nearest number, and at most %.3g%% may be\n",
        100 * all.missed / all.count, 100 * all.undecided / all.count);
  } else if (rms > 1 + (DEVIATIONS - 1) / sqrt(all.count)) {
    g_string_append_printf(lines, "the RMS error is %.3g times its limit\n", rms);
  }
  comparison->too_noisy = lines->len > before;
}
