// The error analysis of one transform by itself.
#include <math.h>

#include "conformance/families/winograd/estimate.h"
#include "reference/winograd/tiling.h"

karat_arithmetic karat_arithmetic_in(karat_dtype type, bool flushes) {
  const karat_format *format = karat_format_of(type);
  // TFLite's matrices are up to 4 roundings off in f32. In f16 they round to the spec's.
  const double entry_roundings = type == KARAT_F32 ? 4 : 1;
  return (karat_arithmetic){
      .roundoff = format->roundoff,
      .largest = format->largest,
      .entry_roundings = entry_roundings,
      .floor = flushes ? format->smallest_normal / format->roundoff : format->smallest_normal,
      .stray = 0x1p-23 / (entry_roundings * format->roundoff),
  };
}

karat_grid karat_load_grid(const karat_tensor *tensor, int64_t outer, int64_t top, int64_t left,
                           int64_t channel, int size, double floor) {
  const int64_t *extents = tensor->shape.at;
  double values[KARAT_LARGEST_TILE * KARAT_LARGEST_TILE];
  bool live = false;
  for (int i = 0; i < size * size; i++) {
    const int64_t y = top + i / size, x = left + i % size;
    const bool inside = y >= 0 && y < extents[1] && x >= 0 && x < extents[2];
    values[i] =
        inside ? karat_real_at(tensor,
                               ((outer * extents[1] + y) * extents[2] + x) * extents[3] + channel)
               : 0;
    live |= values[i] != 0;
  }
  karat_grid grid;
  for (int i = 0; i < size * size; i++)
    grid.at[i / size][i % size] = karat_term(values[i], live ? floor : 0);
  return grid;
}

typedef struct stage {
  const karat_call *call;
  karat_arithmetic arithmetic;
  const karat_matrix *matrix;
  karat_tiling tiling;
  karat_grid flushed;  // Its magnitudes are the most that flushing takes from each result.
} stage;

// Every input may be flushed, every term of both passes, and the bias.
static karat_grid most_flushed(const karat_matrix *m, double smallest_normal) {
  karat_grid inputs;
  for (int i = 0; i < m->columns * m->columns; i++)
    inputs.at[i / m->columns][i % m->columns] = karat_term(0, smallest_normal);
  return karat_transform(m, &inputs, (m->columns + 1) * smallest_normal);
}

// The tile to transform. Tiles are numbered within an image, or for the filter there is one.
static karat_grid source_of(const stage *work, int64_t outer, int64_t tile, int64_t channel,
                            double floor) {
  const karat_tensor *input = &work->call->inputs[0];
  const int64_t *padding = work->call->params.winograd.padding;
  if (work->call->op == KARAT_WINOGRAD_FILTER)
    return karat_load_grid(input, outer, 0, 0, channel, 3, floor);
  if (work->call->op == KARAT_WINOGRAD_INPUT) {
    return karat_load_grid(input, outer, tile / work->tiling.across * 4 - padding[0],
                           tile % work->tiling.across * 4 - padding[1], channel, 6, floor);
  }
  // [N, 36, tiles, O] is also [N, 6, 6, tiles * O].
  const int64_t *extents = input->shape.at;
  const karat_tensor squares = {.dtype = input->dtype,
                                .shape = KARAT_LIST(extents[0], 6, 6, extents[2] * extents[3]),
                                .data = input->data};
  return karat_load_grid(&squares, outer, 0, 0, tile * extents[3] + channel, 6, floor);
}

// Where element (r, c) of a transformed tile goes, or -1 if it is dropped.
static int64_t target_of(const stage *work, int64_t outer, int64_t tile, int64_t channel, int r,
                         int c) {
  const int64_t *extents = work->call->outputs[0].shape.at;
  int64_t y = r, x = c;
  if (work->call->op == KARAT_WINOGRAD_INPUT) {
    y = 6 * r + c;
    x = tile;
  } else if (work->call->op == KARAT_WINOGRAD_OUTPUT) {
    y += tile / work->tiling.across * 4;
    x += tile % work->tiling.across * 4;
  }
  return y < extents[1] && x < extents[2]
             ? ((outer * extents[1] + y) * extents[2] + x) * extents[3] + channel
             : -1;
}

// A finite result has not read a non-finite value, so it is the same with zero in that place.
static karat_grid without_non_finite(karat_grid grid, int size) {
  for (int i = 0; i < size * size; i++) {
    karat_sum *element = &grid.at[i / size][i % size];
    if (!isfinite(element->value)) *element = karat_term(0, 0);
  }
  return grid;
}

static void estimate_tile(const stage *work, int64_t outer, int64_t tile, int64_t channel,
                          double input_floor, karat_estimate *estimates) {
  const karat_arithmetic *arithmetic = &work->arithmetic;
  const int size = work->matrix->rows;
  const karat_grid source = source_of(work, outer, tile, channel, input_floor);
  const double peak = karat_peak(&source, work->matrix->columns);
  const bool live = peak > 0;
  const karat_grid result = karat_transform(work->matrix, &source, live ? arithmetic->floor : 0);
  const bool biased = work->call->op == KARAT_WINOGRAD_OUTPUT;
  const double bias = biased ? karat_real_at(&work->call->inputs[1], channel) : 0;
  const double roundings = live ? karat_roundings(arithmetic, work->matrix) + biased : 0;
  const double growth = karat_growth(roundings, arithmetic->roundoff);
  const bool clean = (karat_peak(&result, size) + fabs(bias)) * (1 + growth) <= arithmetic->largest;
  karat_grid finite;
  if (isinf(peak)) {
    finite = without_non_finite(source, work->matrix->columns);
    finite = karat_transform(work->matrix, &finite, arithmetic->floor);
  }
  const karat_grid *sizes = isinf(peak) ? &finite : &result;

  for (int i = 0; i < size * size; i++) {
    const int64_t target = target_of(work, outer, tile, channel, i / size, i % size);
    if (target < 0) continue;
    const karat_sum sum = sizes->at[i / size][i % size];
    const double square = sum.square + sum.value * sum.value + bias * bias;
    estimates[target] = (karat_estimate){
        .truth = result.at[i / size][i % size].value + bias,
        .bound = growth * (sum.magnitude + fabs(bias)),
        .variance = roundings * pow(arithmetic->roundoff, 2) * square / 3,
        .drift =
            karat_shared_error(arithmetic, square) + work->flushed.at[i / size][i % size].magnitude,
        .taint = clean ? KARAT_CLEAN : KARAT_OWN_TILE,
    };
  }
}

void karat_estimate_stage(const karat_comparison *comparison, karat_estimate *estimates) {
  const karat_call *call = comparison->call;
  const karat_tensor *input = &call->inputs[0];
  const bool filter = call->op == KARAT_WINOGRAD_FILTER;
  stage work = {
      .call = call,
      .arithmetic = karat_arithmetic_in(filter ? KARAT_F32 : input->dtype, comparison->flushes),
      .tiling = {.down = 1, .across = 1}};
  const karat_algorithm spec = karat_algorithm_of(KARAT_SPEC_ALGORITHM, work.arithmetic.stray);
  work.matrix = call->op == KARAT_WINOGRAD_INPUT ? &spec.b : &spec.a;
  if (filter) work.matrix = &spec.g;
  if (!filter) work.tiling = karat_tiling_of(call);
  if (comparison->flushes)
    work.flushed = most_flushed(work.matrix, karat_format_of(input->dtype)->smallest_normal);
  // An input is exact unless it is flushed, which happens in its own type.
  const double input_floor =
      comparison->flushes
          ? karat_format_of(input->dtype)->smallest_normal /
                (work.arithmetic.roundoff * karat_roundings(&work.arithmetic, work.matrix))
          : 0;

  for (int64_t outer = 0; outer < input->shape.at[0]; outer++) {
    for (int64_t tile = 0; tile < work.tiling.down * work.tiling.across; tile++) {
      for (int64_t channel = 0; channel < input->shape.at[3]; channel++)
        estimate_tile(&work, outer, tile, channel, input_floor, estimates);
    }
  }
}
