#include "conformance/families/winograd/projection.h"

#include <math.h>

#define DEVIATIONS 6
#define REFERENCE_FACTOR 4
// The outputs of a tile come from the same channel sums, so their errors are worth fewer samples.
#define OUTPUTS_PER_SAMPLE 4

karat_errors karat_errors_of(const karat_comparison *comparison, const karat_estimate *estimates) {
  const karat_tensor *got = &comparison->got[0];
  karat_errors errors = {.call = comparison->call,
                         .estimates = estimates,
                         .count = karat_element_count(got),
                         .columns = got->shape.at[3]};
  errors.samples = g_new0(karat_sample, errors.count);
  for (int64_t i = 0; i < errors.count; i++) {
    const karat_estimate *estimate = &estimates[i];
    const double theirs = karat_real_at(got, i) - estimate->truth,
                 ours = karat_real_at(&comparison->call->outputs[0], i) - estimate->truth;
    if (!isfinite(theirs) || !isfinite(estimate->bound) || estimate->variance == 0) continue;
    const double per_sigma = 1 / sqrt(estimate->variance);
    errors.samples[i] =
        (karat_sample){per_sigma, theirs * per_sigma, isfinite(ours) ? ours * per_sigma : 0,
                       estimate->drift * per_sigma};
    errors.square += pow(errors.samples[i].error, 2);
  }
  return errors;
}

void karat_errors_clear(karat_errors *errors) {
  g_free(errors->samples);
  g_free(errors->repeats);
}

// The standard deviation of `fit.along`, if the errors are those of rounding.
static double deviation_of(karat_errors *errors, const double *direction, karat_fit fit) {
  if (!errors->repeats) {
    errors->repeats = karat_count_repeats(errors->call, errors->estimates);
    errors->correlation = karat_correlation_of(errors->call);
  }
  const double multiple = karat_fit_multiple(fit);
  double *columns = g_new0(double, errors->columns);
  double separate = 0, by_rows = 0, by_columns = 0, total = 0, residual = 0, concentration = 0;
  for (int64_t start = 0; start < errors->count; start += errors->columns) {
    double row = 0;
    for (int64_t i = start; i < start + errors->columns; i++) {
      const double scaled = direction[i] * errors->samples[i].per_sigma;
      const double share = scaled * scaled / fit.square;
      separate += scaled * scaled * errors->repeats[i];
      residual += share * pow(errors->samples[i].error - multiple * scaled, 2);
      concentration += share * share * errors->repeats[i];
      row += fabs(scaled);
      columns[i - start] += fabs(scaled);
    }
    by_rows += row * row;
    total += row;
  }
  for (int64_t i = 0; i < errors->columns; i++) by_columns += columns[i] * columns[i];
  g_free(columns);

  const karat_correlation *alike = &errors->correlation;
  const double variance = OUTPUTS_PER_SAMPLE * separate + alike->in_column * by_columns +
                          alike->in_row * by_rows + alike->overall * total * total;
  // The residual tells how far below σ this port's errors are. It may lack those that outputs
  // share, and it is uncertain if few outputs carry the direction.
  const double unshared = (1 - fmax(alike->in_column, alike->overall)) * (1 - alike->in_row);
  const double level = unshared > 0 ? sqrt(residual / unshared) + 2 * sqrt(concentration) : 1;
  return fmin(level, 1) * sqrt(variance);
}

bool karat_fit_is_significant(karat_errors *errors, const double *direction, karat_fit fit,
                              double *limit) {
  double drift = 0, reference = 0;
  for (int64_t i = 0; i < errors->count; i++) {
    const double scaled = direction[i] * errors->samples[i].per_sigma;
    drift += fabs(scaled) * errors->samples[i].drift;
    reference += scaled * errors->samples[i].reference_error;
  }
  if (fabs(fit.along) <= drift) return false;
  const double most = fmax(drift + DEVIATIONS * deviation_of(errors, direction, fit),
                           REFERENCE_FACTOR * fabs(reference));
  *limit = most / fit.square;
  return fabs(fit.along) > most;
}
