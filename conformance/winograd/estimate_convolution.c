// The error analysis of the whole convolution: the truth by direct convolution, and the largest
// error of any admitted algorithm.
#include <math.h>

#include "conformance/winograd/estimate.h"

typedef struct analysis {
  const karat_call *call;
  int64_t channels, filters;
  karat_arithmetic arithmetic;
  double sum_roundoff;  // Of the channel sum.
  int index;
  karat_algorithm algorithm;
  karat_grid *u, *v;          // Transformed: every filter's channels, and one tile's.
  double *u_peaks, *v_peaks;  // karat_peak() of each.
  karat_estimate *estimates;
} analysis;

// Padding is passed over, so that only a non-finite input in reach makes the truth non-finite.
static double convolve(const karat_call *call, int64_t index) {
  const int64_t *in = call->inputs[0].shape.at, *out = call->outputs[0].shape.at;
  const int64_t filter = index % out[3], pixel = index / out[3], image = pixel / (out[1] * out[2]);
  double sum = karat_real_at(&call->inputs[2], filter);
  for (int64_t tap = 0; tap < 9; tap++) {
    const int64_t y = pixel / out[2] % out[1] + tap / 3 - call->params.winograd.padding[0];
    const int64_t x = pixel % out[2] + tap % 3 - call->params.winograd.padding[1];
    if (y < 0 || y >= in[1] || x < 0 || x >= in[2]) continue;
    for (int64_t channel = 0; channel < in[3]; channel++) {
      sum += karat_real_at(&call->inputs[0], ((image * in[1] + y) * in[2] + x) * in[3] + channel) *
             karat_real_at(&call->inputs[1], (filter * 9 + tap) * in[3] + channel);
    }
  }
  return sum;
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
      karat_estimate *estimate =
          &work->estimates[((image * out[1] + top + r) * out[2] + left + c) * out[3] + filter];
      if (!clean) estimate->taint = MAX(estimate->taint, taint);
      const karat_sum term = terms.at[r][c], total = totals.at[r][c];
      if (!isfinite(term.magnitude) || !sum.terms) continue;
      const double square = term.square + total.square + total.value * total.value + bias * bias;
      const double variance =
          (fixed * pow(arithmetic->roundoff, 2) + additions * pow(work->sum_roundoff, 2)) * square /
          3;
      estimate->bound = fmax(estimate->bound, growth * (term.magnitude + fabs(bias)));
      estimate->variance = fmax(estimate->variance, variance);
      if (direct) estimate->direct_variance = variance;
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
  for (int64_t i = 0; i < count; i++) estimates[i] = (karat_estimate){.truth = convolve(call, i)};

  const int64_t filters = call->inputs[1].shape.at[0], channels = call->inputs[1].shape.at[3];
  karat_grid *grids = g_new(karat_grid, (filters + 1) * channels + 1);
  double *peaks = g_new(double, (filters + 1) * channels + 1);
  analysis work = {
      .call = call,
      .channels = channels,
      .filters = filters,
      .arithmetic = karat_arithmetic_in(call->inputs[0].dtype, comparison->flushes),
      .sum_roundoff = call->params.winograd.precision == KARAT_PRECISION_F16 ? 0x1p-11 : 0x1p-24,
      .u = grids + channels,
      .v = grids,
      .u_peaks = peaks + channels,
      .v_peaks = peaks,
      .estimates = estimates,
  };
  for (work.index = 0; work.index < KARAT_ALGORITHM_COUNT; work.index++) {
    work.algorithm = karat_algorithm_of(work.index, work.arithmetic.stray);
    estimate_algorithm(&work);
  }
  g_free(peaks);
  g_free(grids);
}
