// The part of a tensor's error that lies along one direction, and how large rounding can make it
// (docs/spec/bounds.md).
#ifndef KARAT_CONFORMANCE_FAMILIES_WINOGRAD_PROJECTION_H_
#define KARAT_CONFORMANCE_FAMILIES_WINOGRAD_PROJECTION_H_

#include "conformance/families/winograd/correlation.h"

// One output, in units of its σ. All is zero for one that takes no part.
typedef struct karat_sample {
  double per_sigma;
  double error, reference_error, drift;
} karat_sample;

typedef struct karat_errors {
  const karat_call *call;
  const karat_estimate *estimates;
  int64_t count, columns;
  karat_sample *samples;
  double square;  // Of all the errors.
  // Few results need these two, so they are computed on demand.
  double *repeats;
  karat_correlation correlation;
} karat_errors;

karat_errors karat_errors_of(const karat_comparison *comparison, const karat_estimate *estimates);
void karat_errors_clear(karat_errors *errors);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(karat_errors, karat_errors_clear)

// A least-squares fit of the errors as a multiple of a direction.
typedef struct karat_fit {
  double along;   // The direction times the error,
  double square;  // and times itself.
} karat_fit;

static inline void karat_fit_add(karat_fit *fit, const karat_sample *sample, double direction) {
  const double scaled = direction * sample->per_sigma;
  fit->along += scaled * sample->error;
  fit->square += scaled * scaled;
}

static inline double karat_fit_multiple(karat_fit fit) {
  return fit.square > 0 ? fit.along / fit.square : 0;
}

// How much of the errors' square the fit accounts for.
static inline double karat_fit_explained(karat_fit fit) {
  return karat_fit_multiple(fit) * fit.along;
}

// Whether the multiple is more than rounding accounts for. If so, `limit` is the most that it does.
// `direction` has a finite element for each output.
bool karat_fit_is_significant(karat_errors *errors, const double *direction, karat_fit fit,
                              double *limit);

#endif  // KARAT_CONFORMANCE_FAMILIES_WINOGRAD_PROJECTION_H_
