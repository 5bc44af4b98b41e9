#include "conformance/formulas/data.h"

#include <math.h>

#include "conformance/cases/draw.h"
#include "conformance/cases/formats.h"
#include "conformance/formulas/shapes.h"
#include "conformance/generator/data.h"
#include "reference/element.h"

typedef struct range {
  int64_t low, high;
} range;

static const json_t *domain_of(const karat_call *call, int input) {
  return json_object_get(json_array_get(karat_definition_of(call->op)->inputs, (size_t)input),
                         "domain");
}

static range range_of(const karat_call *call, int input) {
  const karat_sizes sizes = karat_sizes_of(call);
  const json_t *domain = domain_of(call, input);
  return (range){karat_value_of(json_array_get(domain, 0), &sizes),
                 karat_value_of(json_array_get(domain, 1), &sizes)};
}

static void write_integers(karat_tensor *tensor, range within, const char *kind, karat_rng *rng) {
  const int64_t span = within.high - within.low + 1, repeated = karat_rng_below(rng, span);
  for (int64_t i = 0; i < karat_element_count(tensor); i++) {
    const int64_t step = g_str_equal(kind, "rising")     ? i % span
                         : g_str_equal(kind, "least")    ? 0
                         : g_str_equal(kind, "most")     ? span - 1
                         : g_str_equal(kind, "repeated") ? repeated
                         : g_str_equal(kind, "ends")     ? karat_rng_below(rng, 2) * (span - 1)
                                                         : karat_rng_below(rng, span);
    karat_set_bits(tensor, i, (uint64_t)(within.low + step));
  }
}

// A bell, moved and scaled.
static void write_bell(karat_tensor *row, float mean, float deviation, karat_rng *rng) {
  karat_repeat_pattern(row, KARAT_BELL, rng);
  for (int64_t i = 0, count = karat_element_count(row); i < count; i++)
    karat_store(row, i, mean + deviation * karat_load(row, i));
}

// Whole multiples of a step, from `least` to `most` of them.
static void write_steps(karat_tensor *row, int least, int most, float step, karat_rng *rng) {
  for (int64_t i = 0, count = karat_element_count(row); i < count; i++)
    karat_store(row, i, step * (float)karat_draw_between(rng, least, most));
}

static void write_positive(karat_tensor *row, karat_rng *rng) { write_bell(row, 1.5f, 0.48f, rng); }
static void write_fraction(karat_tensor *row, karat_rng *rng) { write_bell(row, 0.5f, 0.16f, rng); }
static void write_halves(karat_tensor *row, karat_rng *rng) {
  write_steps(row, -20, 20, 0.5f, rng);
}

static void write_large_integers(karat_tensor *row, karat_rng *rng) {
  write_steps(row, -100, 100, 1, rng);
}

// As large as leaves the type some bits for the deviations.
static float large_mean_of(const karat_tensor *row) {
  return row->dtype == KARAT_F32 ? 1000.0f : (row->dtype == KARAT_F16 ? 200.0f : 100.0f);
}

static void write_large_mean(karat_tensor *row, karat_rng *rng) {
  write_bell(row, large_mean_of(row), 1, rng);
}

static void write_far_below(karat_tensor *row, karat_rng *rng) {
  write_bell(row, -large_mean_of(row) - 20, 2, rng);
}

// Either end is hidden, but never all of it.
static void write_masked(karat_tensor *row, karat_rng *rng) {
  const int64_t width = karat_element_count(row), hidden = karat_rng_below(rng, width);
  const bool from_front = !karat_one_in(rng, 3);
  karat_repeat_pattern(row, KARAT_BELL, rng);
  for (int64_t i = 0; i < hidden; i++)
    karat_set_pattern(row, from_front ? i : width - 1 - i, KARAT_MINUS_INFINITY, rng);
}

static void write_constant(karat_tensor *row, karat_rng *rng) {
  write_bell(row, (float)karat_draw_between(rng, -40, 40) / 10, 0, rng);
}

static void write_outlier(karat_tensor *row, karat_rng *rng) {
  karat_repeat_pattern(row, KARAT_BELL, rng);
  const int64_t column = karat_draw_column(karat_element_count(row), rng);
  karat_store(row, column, karat_one_in(rng, 4) ? -120 : 120);
}

static const karat_row_kind rows[] = {{"positive", write_positive},
                                      {"fraction", write_fraction},
                                      {"halves", write_halves},
                                      {"large_integers", write_large_integers},
                                      {"large_mean", write_large_mean},
                                      {"far_below", write_far_below},
                                      {"constant", write_constant},
                                      {"outlier", write_outlier},
                                      {"bell", NULL},
                                      {"bell_times2p-9", NULL},
                                      {"bell_times2p3", NULL},
                                      {"negative", NULL},
                                      {"rising", NULL},
                                      {"zero", NULL},
                                      {0}};

// Distances, ties and differences of two inputs all need them to be alike.
static void write_like_first(karat_call *call, int input, float noise, karat_rng *rng) {
  karat_tensor *tensor = karat_input(call, input);
  write_bell(tensor, 0, 1, rng);
  for (int earlier = 0; earlier < input; earlier++) {
    const karat_tensor *first = karat_input(call, earlier);
    const int64_t count = karat_element_count(first);
    if (!karat_is_real(first->dtype)) continue;
    for (int64_t i = 0; i < karat_element_count(tensor); i++)
      karat_store(tensor, i, karat_load(first, i % count) * (1 + noise * karat_load(tensor, i)));
    return;
  }
}

bool karat_fill_user_input(karat_call *call, int input, const char *kind, karat_rng *rng) {
  karat_tensor *tensor = karat_input(call, input);
  if (!karat_is_real(tensor->dtype)) {
    write_integers(tensor, range_of(call, input), kind, rng);
  } else if (g_str_has_suffix(kind, "_first")) {
    write_like_first(call, input, g_str_equal(kind, "near_first") ? 0x1p-7f : 0, rng);
  } else {
    return karat_write_rows(tensor, kind, rows, rng) ||
           karat_write_rows(tensor, kind, (karat_row_kind[]){{"masked", write_masked}, {0}}, rng);
  }
  return true;
}

static void keep_integers(karat_tensor *tensor, range within) {
  const int shift = 64 - 8 * (int)karat_dtype_size(tensor->dtype);
  for (int64_t i = 0; i < karat_element_count(tensor); i++) {
    const uint64_t bits = karat_bits_at(tensor, i);
    const int64_t value = within.low < 0 ? (int64_t)(bits << shift) >> shift : (int64_t)bits;
    if (value < within.low || value > within.high)
      karat_set_bits(tensor, i,
                     (uint64_t)within.low + bits % (uint64_t)(within.high - within.low + 1));
  }
}

// A number outside of the domain is folded in, so that its kind of data keeps its variety.
static void keep_reals(karat_tensor *tensor, double low, double high) {
  const double inside = isfinite(low + high) ? (low + high) / 2
                        : isfinite(low)      ? low + fmax(fabs(low), 1)
                        : isfinite(high)     ? high - fmax(fabs(high), 1)
                                             : 1;
  for (int64_t i = 0, count = karat_element_count(tensor); i < count; i++) {
    const double value = karat_load(tensor, i);
    if (isfinite(value) && value >= low && value <= high) continue;
    const double size = fabs(value), width = high - low;
    const double folded = isfinite(width)
                              ? low + (width > 3 ? fmod(size, width) : width * fmod(size, 1))
                          : isfinite(low) ? low + size
                                          : high - size;
    karat_store(tensor, i, (float)folded);
    const double stored = karat_load(tensor, i);
    if (!(isfinite(stored) && stored >= low && stored <= high))
      karat_store(tensor, i, (float)inside);
  }
}

void karat_keep_in_domains(karat_call *call) {
  for (int i = 0; i < karat_ops[call->op].input_count; i++) {
    const json_t *domain = domain_of(call, i);
    karat_tensor *tensor = karat_input(call, i);
    if (!karat_is_real(tensor->dtype)) {
      keep_integers(tensor, range_of(call, i));
    } else if (domain) {
      keep_reals(tensor, g_ascii_strtod(json_string_value(json_array_get(domain, 0)), NULL),
                 g_ascii_strtod(json_string_value(json_array_get(domain, 1)), NULL));
    }
  }
}
