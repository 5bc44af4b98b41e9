// The error analysis of the whole convolution: the truth by direct convolution, and the largest
// error of any admitted algorithm.
#include <math.h>

#include "conformance/families/winograd/estimate.h"
#include "conformance/families/winograd/terms.h"

typedef struct analysis {
  const karat_call *call;
  int64_t channels, filters;
  karat_arithmetic arithmetic;
  double sum_roundoff;   // Of the channel sum.
  double flushed_below;  // Or 0.
  double factor_error;   // The share that a factor of the channel sum may lose, as declared.
  int index;
  karat_algorithm algorithm;
  karat_grid *u, *v;          // Transformed: every filter's channels, and one tile's.
  double *u_peaks, *v_peaks;  // karat_peak() of each.
  karat_estimate *estimates;
  double *squares;  // For each output, the largest q of any algorithm.
} analysis;

// The errors of a sum that do not average out. `rounding` is the most that one addition is off.
static double drift_of(const analysis *work, const karat_patch *patch, double rounding) {
  double leaning = 0, swamped = 0, swamped_square = 0, flushed = 0;
  for (int tap = 0; tap < patch->count; tap++) {
    int64_t excess = 0, live = 0;
    for (int64_t channel = 0; channel < work->channels; channel++) {
      const double product = karat_product(patch, tap, channel);
      excess += (product > 0) - (product < 0);
      live += product != 0;
      // A term this small may leave the sum as it was.
      const double lost = product * (fabs(product) < rounding);
      swamped += lost;
      swamped_square += lost * lost;
      if (work->flushed_below > 0 &&
          (fabs(product) < work->flushed_below ||
           fabsf(patch->taps[tap].input[channel]) < work->flushed_below ||
           fabsf(patch->taps[tap].weights[channel]) < work->flushed_below))
        flushed += fabs(product);
    }
    // All of the terms if they have one sign, and next to none if their signs are random.
    const double share = live ? (double)excess / (double)live : 0;
    leaning += (double)live * (share * share) * (share * share);
  }
  return leaning * rounding / 2 + fmax(fabs(swamped), sqrt(swamped_square)) + flushed;
}

// The true value of an output, and the drift of its channel sum.
static karat_estimate convolve(const analysis *work, const karat_terms *terms, int64_t index) {
  const karat_patch patch = karat_patch_at(terms, index);
  double sum = karat_bias_at(work->call, index), peak = fabs(sum);
  for (int tap = 0; tap < patch.count; tap++) {
    for (int64_t channel = 0; channel < work->channels; channel++)
      sum += karat_product(&patch, tap, channel);
    peak = fmax(peak, fabs(sum));
  }
  const double rounding = work->sum_roundoff * (peak + work->arithmetic.floor);
  return (karat_estimate){.truth = sum, .drift = drift_of(work, &patch, rounding)};
}

static karat_grid transformed(const analysis *work, const karat_matrix *m,
                              const karat_tensor *tensor, int64_t outer, int64_t top, int64_t left,
                              int64_t channel) {
  const karat_grid source =
      karat_load_grid(tensor, outer, top, left, channel, m->columns, work->arithmetic.floor);
  return karat_transform(m, &source,
                         karat_peak(&source, m->columns) > 0 ? work->arithmetic.floor : 0);
}

// One tile of one filter, summed over the channels.
typedef struct channel_sum {
  karat_grid m;
  double terms;  // Channels in which neither factor is all zero.
  double peak;   // Of any factor or partial sum.
} channel_sum;

static channel_sum sum_channels(const analysis *work, int64_t filter) {
  const karat_grid *u = work->u + filter * work->channels;
  const int size = work->algorithm.b.rows;
  channel_sum sum = {0};
  double reach[KARAT_LARGEST_TILE][KARAT_LARGEST_TILE] = {{0}};
  for (int64_t channel = 0; channel < work->channels; channel++) {
    const double u_peak = work->u_peaks[filter * work->channels + channel],
                 v_peak = work->v_peaks[channel];
    sum.peak = fmax(sum.peak, fmax(u_peak, v_peak));
    if (u_peak == 0 || v_peak == 0) continue;
    sum.terms++;
    for (int r = 0; r < size; r++) {
      for (int c = 0; c < size; c++) {
        karat_add_product(&sum.m.at[r][c], u[channel].at[r][c], work->v[channel].at[r][c]);
        reach[r][c] += fabs(u[channel].at[r][c].value * work->v[channel].at[r][c].value);
      }
    }
  }
  for (int i = 0; i < size * size; i++) sum.peak = fmax(sum.peak, reach[i / size][i % size]);
  return sum;
}

static void estimate_tile(const analysis *work, int64_t image, int64_t top, int64_t left,
                          int64_t filter) {
  const karat_arithmetic *arithmetic = &work->arithmetic;
  const karat_algorithm *algorithm = &work->algorithm;
  const int size = algorithm->b.rows, outputs = algorithm->a.rows;
  channel_sum sum = sum_channels(work, filter);
  const double floor = sum.terms ? arithmetic->floor : 0,
               bias = karat_real_at(&work->call->inputs[2], filter);

  // The sums as they really are, whose size sets both the errors of long sums and any overflow.
  karat_grid actual;
  for (int i = 0; i < size * size; i++) {
    karat_sum *m = &sum.m.at[i / size][i % size];
    actual.at[i / size][i % size] = karat_term(m->value, 0);
    m->magnitude += sum.terms * floor;
    m->square += sum.terms * floor * floor;
  }
  const karat_grid terms = karat_transform(&algorithm->a, &sum.m, floor);
  const karat_grid totals = karat_transform(&algorithm->a, &actual, 0);
  // Half the range is left for rounding errors. NaNs fail this too.
  const bool clean = sum.peak <= arithmetic->largest / 2 &&
                     karat_peak(&totals, outputs) + fabs(bias) <= arithmetic->largest / 2;
  const karat_taint taint = work->index == KARAT_SPEC_ALGORITHM ? KARAT_OWN_TILE : KARAT_OTHER_TILE;

  // The three transforms, and storing U, the product, storing the sum, and the bias.
  const bool direct = work->index == KARAT_DIRECT_ALGORITHM;
  const double transforms = karat_roundings(arithmetic, &algorithm->b) +
                            karat_roundings(arithmetic, &algorithm->g) +
                            karat_roundings(arithmetic, &algorithm->a);
  const double fixed = 4 + (direct ? 0 : transforms);
  const double additions = sum.terms * (direct ? 9 : 1);
  const double growth =
      sum.terms ? karat_growth(fixed + additions * work->sum_roundoff / arithmetic->roundoff,
                               arithmetic->roundoff)
                : 0;

  const int64_t *out = work->call->outputs[0].shape.at;
  for (int r = 0; r < outputs && top + r < out[1]; r++) {
    for (int c = 0; c < outputs && left + c < out[2]; c++) {
      const int64_t index = ((image * out[1] + top + r) * out[2] + left + c) * out[3] + filter;
      karat_estimate *estimate = &work->estimates[index];
      if (!clean) estimate->taint = MAX(estimate->taint, taint);
      const karat_sum term = terms.at[r][c], total = totals.at[r][c];
      // An algorithm that reads a non-finite value for this output cannot make it finite. If even
      // the direct one does, it is a weight on the padding, which a port may pass over.
      if (direct && !isfinite(term.magnitude)) estimate->bound = INFINITY;
      if (!isfinite(term.magnitude) || !sum.terms) continue;
      const double square = term.square + total.square + total.value * total.value + bias * bias;
      const double variance =
          (fixed * pow(arithmetic->roundoff, 2) + additions * pow(work->sum_roundoff, 2) +
           2 * pow(work->factor_error, 2)) *
          square / 3;
      estimate->bound = fmax(
          estimate->bound, growth * (term.magnitude + fabs(bias)) +
                               (1 + growth) * karat_growth(2, work->factor_error) * term.magnitude);
      estimate->variance = fmax(estimate->variance, variance);
      if (direct) estimate->direct_variance = variance;
      work->squares[index] = fmax(work->squares[index], square);
    }
  }
}

static void estimate_algorithm(const analysis *work) {
  const karat_call *call = work->call;
  const int64_t *out = call->outputs[0].shape.at, *padding = call->params.winograd.padding;
  const int step = work->algorithm.a.rows;
  for (int64_t i = 0; i < work->filters * work->channels; i++) {
    work->u[i] = transformed(work, &work->algorithm.g, &call->inputs[1], i / work->channels, 0, 0,
                             i % work->channels);
    work->u_peaks[i] = karat_peak(&work->u[i], work->algorithm.b.rows);
  }
  for (int64_t image = 0; image < out[0]; image++) {
    for (int64_t top = 0; top < out[1]; top += step) {
      for (int64_t left = 0; left < out[2]; left += step) {
        for (int64_t channel = 0; channel < work->channels; channel++) {
          work->v[channel] = transformed(work, &work->algorithm.b, &call->inputs[0], image,
                                         top - padding[0], left - padding[1], channel);
          work->v_peaks[channel] = karat_peak(&work->v[channel], work->algorithm.b.rows);
        }
        for (int64_t filter = 0; filter < work->filters; filter++)
          estimate_tile(work, image, top, left, filter);
      }
    }
  }
}

void karat_estimate_convolution(const karat_comparison *comparison, karat_estimate *estimates) {
  const karat_call *call = comparison->call;
  const int64_t count = karat_element_count(&call->outputs[0]);
  g_auto(karat_terms) terms = karat_terms_of(call);
  g_autofree double *squares = g_new0(double, count);
  const int64_t filters = call->inputs[1].shape.at[0], channels = call->inputs[1].shape.at[3];
  karat_grid *grids = g_new(karat_grid, (filters + 1) * channels + 1);
  double *peaks = g_new(double, (filters + 1) * channels + 1);
  analysis work = {
      .call = call,
      .channels = channels,
      .filters = filters,
      .arithmetic = karat_arithmetic_in(call->inputs[0].dtype, comparison->flushes),
      .sum_roundoff = call->params.winograd.precision == KARAT_PRECISION_F16 ? 0x1p-11 : 0x1p-24,
      .flushed_below =
          comparison->flushes ? karat_format_of(call->inputs[0].dtype)->smallest_normal : 0,
      .factor_error = karat_factor_error(comparison),
      .u = grids + channels,
      .v = grids,
      .u_peaks = peaks + channels,
      .v_peaks = peaks,
      .estimates = estimates,
      .squares = squares,
  };
  for (int64_t i = 0; i < count; i++) estimates[i] = convolve(&work, &terms, i);
  for (work.index = 0; work.index < KARAT_ALGORITHM_COUNT; work.index++) {
    work.algorithm = karat_algorithm_of(work.index, work.arithmetic.stray);
    estimate_algorithm(&work);
  }
  // Factors that are cut off make every sum smaller, and many outputs share each of them.
  for (int64_t i = 0; i < count; i++) {
    estimates[i].drift += karat_shared_error(&work.arithmetic, squares[i]);
    if (work.factor_error > 0)
      estimates[i].drift +=
          work.factor_error *
          (2 * fabs(estimates[i].truth - karat_bias_at(call, i)) + sqrt(squares[i]) / 4);
  }
  g_free(peaks);
  g_free(grids);
}
