// An approximation goes wrong on some stretch of its argument, and a shortcut on a whole vector.
#include "conformance/generator/data.h"

#include <math.h>

#include "conformance/cases/draw.h"
#include "conformance/families/activation/activation.h"
#include "reference/element.h"

#define LONGEST_RUN 256

static float draw_fraction(karat_rng *rng) {
  return (float)karat_rng_below(rng, 1 << 24) * 0x1p-24f;
}

// Evenly over all of the range in which the functions bend.
static void write_spread(karat_tensor *row, karat_rng *rng) {
  for (int64_t i = 0; i < row->shape.at[0]; i++) karat_store(row, i, 24 * draw_fraction(rng) - 12);
}

// From 4 to 256 of either sign, where exponentials overflow and tables end.
static void write_tails(karat_tensor *row, karat_rng *rng) {
  for (int64_t i = 0; i < row->shape.at[0]; i++) {
    const float fraction = 1 + draw_fraction(rng), size = (float)(4 << karat_rng_below(rng, 6));
    karat_store(row, i, fraction * (karat_one_in(rng, 2) ? size : -size));
  }
}

static const karat_row_kind kinds[] = {{"spread", write_spread},
                                       {"spread", write_spread},
                                       {"tails", write_tails},
                                       {"special", karat_write_row_with_special},
                                       {"bell", NULL},
                                       {"bell_times2p-12", NULL},
                                       {"negative_times2p2", NULL},
                                       {"offset_times2p2", NULL},
                                       {"bell_times2p13", NULL},
                                       {"wide", NULL},
                                       {"both_zeros", NULL},
                                       {0}};

// No element depends on its row, so a patchwork is made of short runs.
bool karat_fill_activation(karat_call *call, int input, const char *kind, karat_rng *rng) {
  karat_tensor *tensor = &call->inputs[input];
  if (input > 0) return false;
  if (!g_str_equal(kind, KARAT_PATCHWORK)) return karat_write_rows(tensor, kind, kinds, rng);
  karat_tensor period = karat_period_of(tensor), run = period;
  for (int64_t start = 0; start < period.shape.at[0]; start += run.shape.at[0]) {
    const int64_t length = karat_draw_size(rng, LONGEST_RUN);
    run.shape.at[0] = MIN(length, period.shape.at[0] - start);
    run.data = (char *)period.data + (size_t)start * karat_dtype_size(run.dtype);
    (void)karat_write_rows(&run, kind, kinds, rng);
  }
  karat_repeat_period(tensor);
  return true;
}
