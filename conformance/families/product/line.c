#include "conformance/families/product/line.h"

#include <math.h>

#define NO_GRAIN 1000
#define CHECKPOINTS 16

int karat_grain_of(float value) {
  const uint32_t bits = karat_f32_bits(value) & KARAT_F32_MAGNITUDE;
  return bits ? MAX((int)(bits >> 23), 1) - 150 + __builtin_ctz(bits | 0x800000) : NO_GRAIN;
}

// How one side's factors are to be read.
typedef struct reading {
  // A matrix unit aligns a subnormal by its type's least exponent, so it counts as that large.
  float least_size;
  bool has_offset;      // For q4_0, whose codes may be summed before 8 is taken from them.
  karat_dtype storage;  // That to which a dequantised factor may be rounded.
  double tensor_scale;
  float flushed_below;
} reading;

static reading reading_of(const karat_comparison *comparison, const karat_product *product,
                          karat_side side) {
  const karat_call *call = product->call;
  const karat_dtype type = call->inputs[side].dtype, of_a = call->inputs[0].dtype;
  reading how = {karat_is_real(type) ? (float)karat_format_of(type)->smallest_normal : 0,
                 .storage = KARAT_F32, .tensor_scale = 1};
  if (product->scales[side]) {
    how.has_offset = product->formats[side] == KARAT_Q4_0;
    if (type == KARAT_U8 && !how.has_offset) how.least_size = 1;
    how.storage = karat_is_float(of_a) ? of_a : call->outputs[0].dtype;
    how.tensor_scale = fabsf(karat_output_scale(product, KARAT_ROW, (karat_spot){0}));
  }
  if (comparison->flushes)
    how.flushed_below =
        product->scales[side]
            ? (float)(karat_format_of(how.storage)->smallest_normal / how.tensor_scale)
            : how.least_size;
  return how;
}

static void lose(karat_line *line, double amount) {
  line->most_lost = fmax(line->most_lost, amount);
  line->total_lost += amount;
}

// Multiplies a block by its scale.
static void dequantise(const karat_comparison *comparison, const karat_tensor *scales,
                       const reading *how, float scale, int64_t first, int64_t end,
                       karat_line *line) {
  const double smallest =
      scales->dtype == KARAT_F8_E8M0 ? FLT_MIN : karat_format_of(scales->dtype)->smallest_normal;
  const bool flushed = comparison->flushes && fabsf(scale) < smallest;
  line->wild |= fabsf(scale) > 0x1p60f || (scales->dtype == KARAT_F8_E4M3 && scale < 0);
  for (int64_t i = first; i < end; i++) {
    line->values[i] *= scale;
    line->sizes[i] = (how->has_offset ? 16 : line->sizes[i]) * fabsf(scale);
    const double magnitude = fabsf(line->values[i]), stored = magnitude * how->tensor_scale;
    if (flushed) lose(line, magnitude);
    if (how->storage != KARAT_F16) continue;
    line->wild |= stored > 65504;
    // Both the scale and the product may be rounded among the subnormals.
    if (stored < 0x1p-11 && (how->tensor_scale != 1 || karat_grain_of(line->values[i]) < -24))
      lose(line, fmin(magnitude, 7 * 0x1p-25 / how->tensor_scale));
  }
}

// Returns the most significant bits that a value has.
static int summarise(const reading *how, int64_t depth, karat_line *line) {
  uint32_t fractions = 0x800000;
  float largest = 0;
  double total = 0;
  int grain = NO_GRAIN;
  for (int64_t i = 0; i < depth; i++) {
    const float value = line->values[i], size = line->sizes[i];
    if (size == 0) continue;
    line->nonzero++;
    if (!isfinite(value)) {
      line->finite = false;
      continue;
    }
    fractions |= karat_f32_bits(value);
    const int own = karat_grain_of(value);
    grain = MIN(grain, own);
    largest = MAX(largest, size);
    total += size;
    if (fabsf(value) < how->flushed_below) lose(line, fabsf(value));
  }
  line->grain = ldexp(1, grain), line->largest = largest, line->total = total;
  return 24 - __builtin_ctz(fractions);
}

void karat_read_line(const karat_comparison *comparison, const karat_product *product,
                     karat_side side, karat_spot spot, int64_t *places, karat_line *line) {
  const reading how = reading_of(comparison, product, side);
  *line = (karat_line){line->values, line->sizes, .finite = true};
  karat_find_places(product, side, spot.batch, side == KARAT_ROW ? spot.row : spot.column, places);
  karat_load_factors(product, side, places, line->values);
  for (int64_t i = 0; i < product->depth; i++) {
    const float magnitude = fabsf(line->values[i]);
    line->sizes[i] = magnitude != 0 && magnitude < how.least_size ? how.least_size : magnitude;
    line->padded |= places[i] == KARAT_PADDING;
  }
  for (int64_t i = 0; product->scales[side] && i < product->depth; i += product->block)
    dequantise(comparison, product->scales[side], &how, karat_block_scale(product, side, places[i]),
               i, i + product->block, line);
  const int bits = summarise(&how, product->depth, line);
  line->wild |= product->block && line->largest > 0x1p100;

  // Its scale, the tensor's and their product with a code may each be rounded.
  const karat_format *storage = karat_format_of(how.storage);
  if (how.storage != KARAT_F32 &&
      (bits > storage->precision || frexp(how.tensor_scale, &(int){0}) != 0.5))
    line->share = karat_growth(how.tensor_scale == 1 ? 2 : 3, storage->roundoff);
  const int64_t kept = comparison->narrowing.operand_bits;
  if (kept && bits > kept) line->share += ldexp(1, 1 - (int)kept);
}

// Adds the upper half of so many lanes to the lower, and keeps the largest magnitude in each.
static inline void fold(int half, double *restrict lanes, double *restrict largest) {
  for (int j = 0; j < half; j++) {
    const double own = MAX(fabs(lanes[j]), fabs(lanes[j + half])),
                 earlier = MAX(largest[j], largest[j + half]);
    largest[j] = MAX(own, earlier);
    lanes[j] += lanes[j + half];
  }
}

KARAT_WITH_FMA karat_sum karat_sum_of(const karat_line *row, const karat_line *column,
                                      int64_t padded_depth) {
  double values[KARAT_LANES] = {0}, totals[KARAT_LANES] = {0}, squares[KARAT_LANES] = {0};
  const int64_t stretch = MAX(padded_depth / KARAT_LANES / CHECKPOINTS, 2) * KARAT_LANES;
  karat_sum sum = {0};
  for (int64_t start = 0; start < padded_depth; start += stretch) {
    for (int64_t i = start; i < MIN(start + stretch, padded_depth); i += KARAT_LANES) {
      for (int j = 0; j < KARAT_LANES; j++) {
        const double size = (double)row->sizes[i + j] * column->sizes[i + j];
        values[j] += (double)row->values[i + j] * column->values[i + j];
        totals[j] += size;
        squares[j] += size * size;
      }
    }
    double partial = 0;
    for (int j = 0; j < KARAT_LANES; j++) partial += values[j];
    sum.partial = MAX(sum.partial, fabs(partial));
  }
  double largest[KARAT_LANES] = {sum.partial};
  fold(8, values, largest), fold(4, values, largest);
  fold(2, values, largest), fold(1, values, largest);
  sum.value = values[0], sum.partial = largest[0];
  for (int j = 0; j < KARAT_LANES; j++) sum.total += totals[j], sum.root += squares[j];
  sum.root = sqrt(sum.root);
  return sum;
}
