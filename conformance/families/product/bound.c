// The bound of docs/spec/bounds.md on a product.
#include <math.h>

#include "conformance/families/product/line.h"
#include "conformance/judge/whole_tensor.h"

#define U 0x1p-24
#define HALF_BITS 11
#define MOST_SAMPLES (1 << 15)
#define MOST_FACTORS_HELD (1 << 20)
#define DEVIATIONS 6

// One output, with all that goes into it.
typedef struct element {
  const karat_line *row, *column;
  karat_sum sum;
  double scale, bias;
  double terms;  // That are not zero.
  double gain;   // The most that one scale, both or neither multiply a sum by.
  bool scaled, round_scales;
} element;

typedef struct judge {
  karat_comparison *comparison;
  karat_product product;
  double roundoff;  // Of the accumulator.
  bool in_half;     // It may have the range of f16 too.
  GArray *samples;
  int64_t spacing;           // Of the outputs that are sampled.
  double additions, growth;  // The last that was computed, which most outputs share.
} judge;

static bool is_power_of_two(float value) {
  return value == 1 || value == 0 || fabsf(frexpf(value, &(int){0})) == 0.5f;
}

static double lost_of(const karat_line *one, const karat_line *other) {
  return MIN(one->most_lost * other->total, one->total_lost * other->largest);
}

// Whether every partial sum in every order is a number of the accumulator's type.
static bool is_exact(const judge *work, const element *of, double magnitude) {
  const karat_line *row = of->row, *column = of->column;
  if (of->terms == 0) return of->bias == 0 || work->roundoff == U;
  if (row->share + column->share + row->most_lost + column->most_lost > 0 || !of->round_scales)
    return false;
  const double grain = row->grain * column->grain;
  if (magnitude * work->roundoff > grain * fabs(of->scale)) return false;  // As most data does.
  const double scaled = fmin(grain * fabs(of->scale), ldexp(1, karat_grain_of((float)of->bias))),
               least = fmin(fmin(row->grain, column->grain) * fmin(fabs(of->scale), 1),
                            fmin(grain, scaled));
  return magnitude * work->roundoff <= scaled && least >= (work->in_half ? 0x1p-14 : FLT_MIN);
}

// What underflow and flushing can take.
static double underflow_of(const judge *work, const element *of) {
  const bool coarse = work->comparison->flushes || work->product.block;
  const double step = work->in_half ? (work->comparison->flushes ? 0x1p-14 : 0x1p-24)
                                    : (coarse ? FLT_MIN : 0x1p-148),
               others = of->scaled || work->product.block ? of->row->total + of->column->total : 0;
  return step * (of->terms + 2 + others) * of->gain +
         (lost_of(of->row, of->column) + lost_of(of->column, of->row)) * fabs(of->scale);
}

static bool may_overflow(const judge *work, double total, const element *of) {
  return total * of->gain + (isfinite(of->bias) ? fabs(of->bias) : 0) >=
         (work->in_half ? 65504 : FLT_MAX) / 2;
}

static void judge_non_finite(judge *work, const element *of, int64_t index, double value) {
  karat_comparison *comparison = work->comparison;
  const karat_line *row = of->row, *column = of->column;
  const double got = karat_real_at(comparison->got, index);
  if (got == value || (isnan(got) && isnan(value))) return;
  // A kernel may skip padding. Cutting a NaN short can make it an infinity, and splitting an
  // infinity a NaN; and so can flushing its other factor.
  const bool skips = row->padded && !column->finite,
             changes = comparison->narrowing.operand_bits ||
                       row->most_lost + column->most_lost > 0 ||
                       may_overflow(work, row->total * column->largest, of) || isinf(of->scale) ||
                       work->product.formats[KARAT_COLUMN] == KARAT_Q4_0;
  if (skips || (changes && !isfinite(got))) {
    comparison->unjudged++;
  } else {
    karat_reject(comparison, 0, index, NULL);
  }
}

// The limit on one error, and its sample.
static double limit_of(judge *work, const element *of, double magnitude, karat_sample *sample) {
  const karat_sum *sum = &of->sum;
  const double scale = fabs(of->scale), bias = fabs(of->bias), additions = of->terms + 1,
               share = (1 + of->row->share) * (1 + of->column->share) - 1,
               small = underflow_of(work, of);
  if (additions != work->additions) {
    work->additions = additions;
    work->growth = karat_growth(3 * additions, work->roundoff);
  }
  const double worst =
      (work->growth + 4 * U) * magnitude * (1 + share) + share * sum->total * scale + small;
  // Cutting off errs the same way at each step only as far as the partial sums keep one sign.
  const double partial = MIN(sum->total, sum->root + sum->partial) * scale + bias,
               coherence =
                   magnitude > 0 ? MIN(2 * (sum->partial * scale + bias) / magnitude, 1) : 0;
  sample->drift =
      (additions * (0.25 + 1.75 * coherence * coherence) + 6) * work->roundoff * partial +
      share * fabs(sum->value) * scale + small;
  sample->usual = sample->drift + share * sum->root * scale / 3;
  return MIN(worst, DEVIATIONS * sample->usual);
}

static void judge_number(judge *work, const element *of, int64_t index, bool sampled) {
  karat_comparison *comparison = work->comparison;
  const bool differs = karat_needs_judging(comparison, 0, index);
  const double value = of->sum.value * of->scale + of->bias,
               magnitude = of->sum.total * fabs(of->scale) + fabs(of->bias);
  const bool wild = of->row->wild || of->column->wild;
  if (!wild && !isfinite(value)) {
    if (differs) judge_non_finite(work, of, index, value);
    return;
  }
  const bool exact = !wild && is_exact(work, of, magnitude) &&
                     !(comparison->flushes && fabs(of->bias) < 0x1p-14 && of->bias != 0);
  // Past this many roundings the bound would pass anything.
  if (wild ||
      (may_overflow(work, of->sum.total, of) &&
       (!work->in_half || !isfinite(karat_real_at(comparison->got, index)) ||
        of->sum.total > 0x1p126)) ||
      (karat_has_integer_sums(comparison->call) && of->sum.total > INT32_MAX) ||
      (!exact && 3 * of->terms * work->roundoff >= 1)) {
    comparison->unjudged += differs;
    return;
  }
  karat_sample sample = {index, .value = value};
  double limit = exact ? 0 : limit_of(work, of, magnitude, &sample);
  if (comparison->flushes &&
      fabs(of->bias) < karat_format_of(comparison->got->dtype)->smallest_normal) {
    limit += fabs(of->bias), sample.drift += fabs(of->bias), sample.usual += fabs(of->bias);
  }
  if (sampled && !exact) g_array_append_val(work->samples, sample);
  if (!differs || karat_is_near(comparison, index, value, limit)) return;
  if (exact) {
    karat_reject(comparison, 0, index,
                 "the true value is %.9g, and every order of f32 sums gives it exactly", value);
  } else {
    karat_require_near(comparison, index, value, limit);
  }
}

// PROD-9's product need not be rounded to f32 first.
static void judge_requantised(judge *work, const element *of, karat_spot spot, int64_t index) {
  const karat_call *call = work->comparison->call;
  const double sum = of->sum.value + of->bias,
               y = sum * karat_load(&call->inputs[2], karat_channel_of(&work->product, spot));
  // Processors differ in what whole number a NaN becomes.
  if (isnan(y)) {
    work->comparison->unjudged += !karat_is_exact(work->comparison, 0, index);
    return;
  }
  const double rounded = nearbyint(y) + (double)call->params.conv.output_zero_point;
  if (karat_is_exact(work->comparison, 0, index) ||
      (call->params.conv.rounding == KARAT_ROUNDING_FLOAT &&
       ((const int8_t *)work->comparison->got->data)[index] == CLAMP(rounded, INT8_MIN, INT8_MAX)))
    return;
  karat_reject(work->comparison, 0, index,
               "the sum is %.0f, and its product with the multiplier %.9g", sum, y);
}

static void judge_element(judge *work, const karat_line *row, const karat_line *column,
                          karat_spot spot, int64_t index, bool sampled) {
  const karat_product *product = &work->product;
  const float scales[] = {karat_output_scale(product, KARAT_ROW, spot),
                          karat_output_scale(product, KARAT_COLUMN, spot)};
  const element of = {row,
                      column,
                      karat_sum_of(row, column, karat_padded_depth(product)),
                      (double)scales[0] * scales[1],
                      karat_bias_of(product, spot),
                      (double)MIN(row->nonzero, column->nonzero),
                      (double)MAX(fabsf(scales[0]), 1) * MAX(fabsf(scales[1]), 1),
                      .scaled = scales[0] != 1 || scales[1] != 1,
                      .round_scales = is_power_of_two(scales[0]) && is_power_of_two(scales[1])};
  if (product->call->op == KARAT_QUANTIZED_CONV2D) {
    judge_requantised(work, &of, spot, index);
  } else {
    judge_number(work, &of, index, sampled);
  }
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer does not know g_autofree.
// So many columns from `first` on, with every row. A line is read only once it is needed.
static void judge_columns(judge *work, karat_spot first, int64_t count, karat_line *lines,
                          int64_t *places) {
  const karat_product *product = &work->product;
  karat_line *row = &lines[count];
  g_autofree bool *read = g_new0(bool, count);
  for (karat_spot spot = first; spot.row < product->lines[KARAT_ROW]; spot.row++) {
    bool row_is_read = false;
    for (int64_t j = 0; j < count; j++) {
      spot.column = first.column + j;
      const int64_t index = karat_output_place(product, spot);
      const bool sampled = work->spacing == 1 || index % work->spacing == 0;
      if (!sampled && !karat_needs_judging(work->comparison, 0, index)) continue;
      if (!row_is_read) karat_read_line(work->comparison, product, KARAT_ROW, spot, places, row);
      if (!read[j])
        karat_read_line(work->comparison, product, KARAT_COLUMN, spot, places, &lines[j]);
      row_is_read = read[j] = true;
      judge_element(work, row, &lines[j], spot, index, sampled);
    }
  }
}

static void judge_all(judge *work) {
  const karat_product *product = &work->product;
  const int64_t depth = karat_padded_depth(product), columns = product->lines[KARAT_COLUMN],
                held = CLAMP(MOST_FACTORS_HELD / MAX(depth, 1), 1, columns);
  g_autofree float *factors = g_new0(float, 2 * depth * (held + 1) + 1);
  g_autofree int64_t *places = g_new(int64_t, depth + 1);
  g_autofree karat_line *lines = g_new(karat_line, held + 1);
  for (int64_t i = 0; i <= held; i++)
    lines[i] = (karat_line){factors + 2 * i * depth, .sizes = factors + (2 * i + 1) * depth};
  for (karat_spot first = {0}; first.batch < product->batches; first.batch++) {
    for (first.column = 0; first.column < columns; first.column += held)
      judge_columns(work, first, MIN(held, columns - first.column), lines, places);
  }
}
// NOLINTEND(clang-analyzer-unix.Malloc)

// A prime, so that the samples meet every row and column.
static int64_t spacing_for(int64_t outputs) {
  for (int64_t spacing = outputs / MOST_SAMPLES + 1;; spacing++) {
    int64_t divisor = 2;
    while (divisor * divisor <= spacing && spacing % divisor != 0) divisor++;
    if (spacing == 1 || (divisor * divisor > spacing && outputs % spacing != 0)) return spacing;
  }
}

bool karat_product_bound(karat_comparison *comparison) {
  const int64_t outputs = karat_element_count(comparison->got),
                declared = comparison->narrowing.accumulator_bits,
                bits = declared ? MIN(declared, 24) : 24;
  if (comparison->got->dtype == KARAT_I32) return false;
  if (outputs == 0) return true;
  g_autoptr(GArray) samples = g_array_new(false, false, sizeof(karat_sample));
  judge work = {
      comparison, karat_product_of(comparison->call), ldexp(1, (int)-bits), bits <= HALF_BITS,
      samples,    .spacing = spacing_for(outputs)};
  judge_all(&work);
  if (comparison->wrong[0] == 0) karat_judge_together(comparison, samples);
  return true;
}
