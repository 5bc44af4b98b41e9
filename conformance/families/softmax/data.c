// Rows of scores: as models give them, as masks leave them, and with their maximum in each place.
#include "conformance/generator/data.h"

#include <math.h>

#include "conformance/cases/draw.h"
#include "conformance/cases/formats.h"
#include "conformance/families/softmax/softmax.h"
#include "reference/element.h"

// A bell of this size around a line from `first` to `last`.
static void write_line(karat_tensor *row, float size, float first, float last, karat_rng *rng) {
  const int64_t width = row->shape.at[0];
  const float slope = (last - first) / (float)width;
  karat_repeat_pattern(row, KARAT_BELL, rng);
  for (int64_t i = 0; i < width; i++)
    karat_store(row, i, karat_load(row, i) * size + (first + slope * (float)i));
}

static void write_logits(karat_tensor *row, karat_rng *rng) {
  const float size = (float)karat_draw_between(rng, 1, 4),
              mean = (float)karat_draw_between(rng, -8, 8);
  write_line(row, size, mean, mean, rng);
}

// One score that has about half of the weight, nearly all of it, or more than exp can bridge.
static void write_peak(karat_tensor *row, karat_rng *rng) {
  const int64_t half = g_bit_storage((gulong)row->shape.at[0]) * 7 / 10;
  write_line(row, 1, 0, 0, rng);
  const int64_t column = karat_draw_column(row->shape.at[0], rng);
  karat_store(row, column, (float)KARAT_DRAW(rng, half, half, 25, 100, 3000));
}

// What models mask with.
static float draw_mask(const karat_tensor *row, karat_rng *rng) {
  const float lowest = -(float)karat_format_of(row->dtype)->largest,
              masks[] = {-INFINITY, -INFINITY, -INFINITY, lowest, fmaxf(-1e9f, lowest), -10000};
  return masks[karat_rng_below(rng, G_N_ELEMENTS(masks))];
}

static void mask(karat_tensor *row, int64_t first, int64_t end, float value) {
  for (int64_t i = first; i < end; i++) karat_store(row, i, value);
}

// As top-k sampling leaves it. So few terms have few roundings, however long the row is.
static void write_few(karat_tensor *row, karat_rng *rng) {
  mask(row, 0, row->shape.at[0], draw_mask(row, rng));
  for (int64_t left = KARAT_DRAW(rng, 1, 3, 12, 40, 40); left > 0; left--)
    karat_set_pattern(row, karat_draw_column(row->shape.at[0], rng), KARAT_BELL, rng);
}

// Some of the scores that a mask leaves are far from 0, which a masked tile must not pass for.
static void write_unmasked(karat_tensor *row, karat_rng *rng) {
  const float mean = (float)KARAT_DRAW(rng, 0, 0, 3, -120, -120, 120);
  write_line(row, 2, mean, mean, rng);
}

// A causal row.
static void write_masked(karat_tensor *row, karat_rng *rng) {
  write_unmasked(row, rng);
  const int64_t last = karat_draw_column(row->shape.at[0], rng);
  mask(row, last + 1, row->shape.at[0], draw_mask(row, rng));
}

// Padding on the left, or a window: an online softmax meets whole tiles that have no maximum.
static void write_padded(karat_tensor *row, karat_rng *rng) {
  write_unmasked(row, rng);
  const int64_t width = row->shape.at[0], first = karat_draw_column(width, rng);
  const float value = draw_mask(row, rng);
  mask(row, 0, first, value);
  if (karat_one_in(rng, 2)) mask(row, karat_draw_between(rng, first + 1, width), width, value);
}

static void write_empty(karat_tensor *row, karat_rng *rng) {
  mask(row, 0, row->shape.at[0], draw_mask(row, rng));
}

static float draw_distance(karat_rng *rng) {
  return (float)KARAT_DRAW(rng, 30, 120, 120, 1100, 12000, 60000);
}

static void write_far_below(karat_tensor *row, karat_rng *rng) {
  const float mean = -draw_distance(rng);
  write_line(row, 2, mean, mean, rng);
}

static void write_far_above(karat_tensor *row, karat_rng *rng) {
  const float mean = draw_distance(rng);
  write_line(row, 2, mean, mean, rng);
}

static void write_climbing(karat_tensor *row, karat_rng *rng) {
  write_line(row, 0.5f, 0, (float)KARAT_DRAW(rng, 4, 12, 40, 300), rng);
}

static void write_sinking(karat_tensor *row, karat_rng *rng) {
  write_line(row, 0.5f, (float)KARAT_DRAW(rng, 4, 12, 40, 300), 0, rng);
}

bool karat_fill_softmax(karat_call *call, int input, const char *kind, karat_rng *rng) {
  static const karat_row_kind kinds[] = {{"logits", write_logits},
                                         {"peak", write_peak},
                                         {"peak", write_peak},
                                         {"few", write_few},
                                         {"few", write_few},
                                         {"masked", write_masked},
                                         {"padded", write_padded},
                                         {"empty", write_empty},
                                         {"far_below", write_far_below},
                                         {"far_above", write_far_above},
                                         {"climbing", write_climbing},
                                         {"sinking", write_sinking},
                                         {"special", karat_write_row_with_special},
                                         {"zero", NULL},
                                         {0}};
  return karat_write_rows(&call->inputs[input], kind, kinds, rng);
}
