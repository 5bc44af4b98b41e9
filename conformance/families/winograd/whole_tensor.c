#include "conformance/families/winograd/whole_tensor.h"

#include <math.h>

#include "conformance/families/winograd/projection.h"
#include "conformance/families/winograd/terms.h"

#define MOST_OF_THE_ERROR 0.75
#define ABOUT_ONE 0.15  // How near to -1 or 1 a multiple must be to read as missing or doubled.

// The directions come in kinds. Of two that fit equally well, the earlier is reported.
typedef enum direction_kind {
  GAIN,
  BIAS,
  SUM_GAIN,  // Of the output less its bias.
  OFFSET,
  COLUMN_GAIN,  // Of one index of the output's last dimension.
  COLUMN_OFFSET,
  CHANNEL,  // What one input channel adds to a convolution,
  TAP,      // and one tap.
  KIND_COUNT
} direction_kind;

typedef struct direction {
  direction_kind kind;
  int64_t which;  // The column, channel or tap.
  karat_fit fit;
} direction;

typedef struct search {
  karat_errors *errors;
  const karat_terms *terms;  // Only of a convolution.
  direction best[KIND_COUNT];
} search;

static void consider(search *work, direction_kind kind, int64_t which, karat_fit fit) {
  if (karat_fit_explained(fit) > karat_fit_explained(work->best[kind].fit))
    work->best[kind] = (direction){kind, which, fit};
}

static void fit_outputs(search *work) {
  const karat_errors *errors = work->errors;
  karat_fit whole[COLUMN_GAIN] = {{0}};
  for (int64_t column = 0; column < errors->columns; column++) {
    const double bias = karat_bias_at(errors->call, column);
    karat_fit gain = {0}, offset = {0};
    for (int64_t i = column; i < errors->count; i += errors->columns) {
      const karat_sample *sample = &errors->samples[i];
      if (sample->per_sigma == 0) continue;
      const double truth = errors->estimates[i].truth;
      karat_fit_add(&whole[GAIN], sample, truth);
      karat_fit_add(&whole[BIAS], sample, bias);
      karat_fit_add(&whole[SUM_GAIN], sample, truth - bias);
      karat_fit_add(&whole[OFFSET], sample, 1);
      karat_fit_add(&gain, sample, truth);
      karat_fit_add(&offset, sample, 1);
    }
    consider(work, COLUMN_GAIN, column, gain);
    consider(work, COLUMN_OFFSET, column, offset);
  }
  for (direction_kind kind = GAIN; kind < COLUMN_GAIN; kind++) consider(work, kind, 0, whole[kind]);
}

static void fit_terms(search *work) {
  const int64_t channels = work->terms->channels;
  karat_fit *by_channel = g_new0(karat_fit, channels + 1);
  karat_fit by_tap[KARAT_TAPS] = {{0}};
  for (int64_t i = 0; i < work->errors->count; i++) {
    const karat_sample *sample = &work->errors->samples[i];
    if (sample->per_sigma == 0) continue;
    const karat_patch patch = karat_patch_at(work->terms, i);
    double tap_sums[KARAT_TAPS] = {0};
    for (int64_t channel = 0; channel < channels; channel++) {
      double sum = 0;
      for (int tap = 0; tap < patch.count; tap++) {
        const double product = karat_product(&patch, tap, channel);
        sum += product;
        tap_sums[tap] += product;
      }
      karat_fit_add(&by_channel[channel], sample, sum);
    }
    for (int tap = 0; tap < patch.count; tap++)
      karat_fit_add(&by_tap[patch.taps[tap].number], sample, tap_sums[tap]);
  }
  for (int64_t i = 0; i < channels; i++) consider(work, CHANNEL, i, by_channel[i]);
  for (int i = 0; i < KARAT_TAPS; i++) consider(work, TAP, i, by_tap[i]);
  g_free(by_channel);
}

static double contribution(const karat_terms *terms, const direction *along, int64_t output) {
  const karat_patch patch = karat_patch_at(terms, output);
  double sum = 0;
  for (int tap = 0; tap < patch.count; tap++) {
    if (along->kind == CHANNEL) {
      sum += karat_product(&patch, tap, along->which);
    } else if (patch.taps[tap].number == along->which) {
      for (int64_t i = 0; i < terms->channels; i++) sum += karat_product(&patch, tap, i);
    }
  }
  return sum;
}

static void spell_out(const search *work, const direction *along, double *elements) {
  const karat_errors *errors = work->errors;
  const direction_kind kind = along->kind;
  memset(elements, 0, (size_t)errors->count * sizeof *elements);
  for (int64_t column = 0; column < errors->columns; column++) {
    if ((kind == COLUMN_GAIN || kind == COLUMN_OFFSET) && column != along->which) continue;
    const double bias = karat_bias_at(errors->call, column);
    for (int64_t i = column; i < errors->count; i += errors->columns) {
      if (errors->samples[i].per_sigma == 0) continue;
      const double truth = errors->estimates[i].truth;
      elements[i] = kind == GAIN || kind == COLUMN_GAIN       ? truth
                    : kind == OFFSET || kind == COLUMN_OFFSET ? 1
                    : kind == BIAS                            ? bias
                    : kind == SUM_GAIN                        ? truth - bias
                                                              : contribution(work->terms, along, i);
    }
  }
}

// Two significant digits at least, and no exponent.
static void append_percentage(GString *text, double share) {
  const double percentage = 100 * fabs(share);
  g_string_append_printf(text, "%.*f%%", MAX(1, 1 - (int)floor(log10(percentage))), percentage);
}

static void describe(const karat_comparison *comparison, const direction *along, double limit) {
  const karat_call *call = comparison->call;
  GString *text = comparison->lines;
  const direction_kind kind = along->kind;
  const double multiple = karat_fit_multiple(along->fit);
  const char *excess = multiple > 0 ? "large" : "small";
  if (kind == GAIN || kind == OFFSET) g_string_append(text, "the outputs are ");
  if (kind == BIAS) g_string_append(text, "the bias is ");
  if (kind == SUM_GAIN) g_string_append(text, "the sums before the bias are ");
  if (kind == COLUMN_GAIN || kind == COLUMN_OFFSET)
    g_string_append_printf(text, "output channel %" PRId64 " is ",
                           along->which + (comparison->origin ? comparison->origin[3] : 0));
  if (kind == CHANNEL) g_string_append_printf(text, "input channel %" PRId64 " is ", along->which);
  if (kind == TAP)
    g_string_append_printf(text, "the tap in row %d, column %d is ", (int)along->which / 3,
                           (int)along->which % 3);

  const bool is_term = kind == CHANNEL || kind == TAP;
  if (kind == OFFSET || kind == COLUMN_OFFSET) {
    g_string_append_printf(text, "too %s by %.3g", multiple > 0 ? "high" : "low", fabs(multiple));
    const double bias = karat_bias_at(call, along->which);
    if (kind == COLUMN_OFFSET && fabs(multiple + bias) < ABOUT_ONE * fabs(bias))
      g_string_append(text, ", as if its bias were missing");
    g_string_append_printf(text, "; rounding accounts for at most %.2g\n", limit);
  } else if ((is_term || kind == BIAS) && fabs(fabs(multiple) - 1) < ABOUT_ONE) {
    g_string_append(text, multiple > 0 ? "added twice\n"
                          : is_term    ? "missing from the sums\n"
                                       : "missing\n");
  } else {
    append_percentage(text, multiple);
    g_string_append_printf(text, " too %s%s; rounding accounts for at most ", excess,
                           is_term ? " in the sums" : "");
    append_percentage(text, limit);
    g_string_append_c(text, '\n');
  }
}

void karat_judge_whole_tensor(karat_comparison *comparison, const karat_estimate *estimates) {
  const karat_call *call = comparison->call;
  const bool whole = call->op == KARAT_WINOGRAD_CONV2D;
  g_auto(karat_errors) errors = karat_errors_of(comparison, estimates);
  g_auto(karat_terms) terms = whole ? karat_terms_of(call) : (karat_terms){0};
  search work = {.errors = &errors, .terms = &terms};
  fit_outputs(&work);
  if (whole) fit_terms(&work);

  const bool failed = comparison->wrong[0] > 0 || comparison->too_noisy;
  g_autofree double *elements = g_new(double, errors.count);
  const direction *found = NULL;
  double to_beat = failed ? MOST_OF_THE_ERROR * errors.square : 0, found_limit = 0;
  for (const direction *each = work.best; each < work.best + KIND_COUNT; each++) {
    if (karat_fit_explained(each->fit) <= to_beat) continue;
    spell_out(&work, each, elements);
    double limit;
    if (!karat_fit_is_significant(&errors, elements, each->fit, &limit)) continue;
    found = each;
    found_limit = limit;
    // The same direction under another name differs only by the rounding of these sums.
    to_beat = karat_fit_explained(each->fit) * (1 + 0x1p-30);
  }
  if (!found) return;
  if (!failed) comparison->too_noisy = true;
  describe(comparison, found, found_limit);
}
