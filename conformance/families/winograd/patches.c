#include "conformance/families/winograd/patches.h"

#include <math.h>

#include "reference/plan.h"

#define FILTERS 16        // Of a patch.
#define FEWEST_PATCHES 5  // With fewer the whole is judged.

// Some rows, columns and filters of one image. It starts where a tile of every admitted algorithm
// does, so its elements have the bounds that they have in the whole.
typedef struct patch {
  int64_t start[4], count[4];
  double worst, square;  // Of the differences from the reference.
  bool not_finite;       // Some element is finite in only one of the two, or is another infinity.
} patch;

// Deep layers cost more for each tile.
static karat_list patch_shape(const karat_call *call) {
  const int64_t side = call->inputs[0].shape.at[3] > 128 ? 4 : 8;
  return KARAT_LIST(1, side, side, FILTERS);
}

static karat_list grid_of(const karat_call *call) {
  karat_list grid = patch_shape(call);
  for (int dim = 0; dim < 4; dim++)
    grid.at[dim] = karat_divide_up(call->outputs[0].shape.at[dim], grid.at[dim]);
  return grid;
}

bool karat_is_judged_in_patches(const karat_comparison *comparison) {
  return comparison->even_data && comparison->call->op == KARAT_WINOGRAD_CONV2D &&
         karat_element_count(&(karat_tensor){.shape = grid_of(comparison->call)}) >= FEWEST_PATCHES;
}

static double difference_at(const karat_comparison *comparison, int64_t index) {
  const double expected = karat_real_at(comparison->call->outputs, index),
               got = karat_real_at(comparison->got, index);
  if (expected == got || (isnan(expected) && isnan(got))) return 0;
  return isfinite(expected) && isfinite(got) ? fabs(got - expected) : INFINITY;
}

// Of the first filter of a patch's pixel, in a tensor of the whole's shape.
static int64_t index_of(const karat_tensor *whole, const patch *part, int64_t pixel) {
  const int64_t *extents = whole->shape.at;
  const int64_t y = part->start[1] + pixel / part->count[2],
                x = part->start[2] + pixel % part->count[2];
  return ((part->start[0] * extents[1] + y) * extents[2] + x) * extents[3] + part->start[3];
}

static patch measure(const karat_comparison *comparison, const karat_list *grid, int64_t number) {
  const karat_tensor *got = comparison->got;
  const karat_list shape = patch_shape(comparison->call);
  patch part = {0};
  for (int dim = 3; dim >= 0; number /= grid->at[dim--]) {
    part.start[dim] = number % grid->at[dim] * shape.at[dim];
    part.count[dim] = MIN(shape.at[dim], got->shape.at[dim] - part.start[dim]);
  }
  for (int64_t pixel = 0; pixel < part.count[1] * part.count[2]; pixel++) {
    const int64_t first = index_of(got, &part, pixel);
    for (int64_t i = first; i < first + part.count[3]; i++) {
      const double difference = difference_at(comparison, i);
      part.not_finite |= isinf(difference) != 0;
      if (isinf(difference)) continue;
      part.worst = MAX(part.worst, difference);
      part.square += difference * difference;
    }
  }
  return part;
}

// A copy of a part of a tensor of rank 4.
static karat_tensor cut(const karat_tensor *whole, const patch *part) {
  const int64_t *count = part->count;
  karat_tensor copy = {whole->dtype, KARAT_LIST(1, count[1], count[2], count[3]), .data = NULL};
  const size_t size = karat_dtype_size(whole->dtype), run = (size_t)count[3] * size;
  copy.data = g_malloc(karat_byte_count(&copy) + 1);
  for (int64_t pixel = 0; pixel < count[1] * count[2]; pixel++)
    memcpy((char *)copy.data + (size_t)pixel * run,
           (const char *)whole->data + (size_t)index_of(whole, part, pixel) * size, run);
  return copy;
}

// Its weights and bias are the whole's memory. Its input is what the patch's tiles read.
static karat_call call_of(const karat_call *whole, const patch *part) {
  karat_call call = *whole;
  int64_t *padding = call.params.winograd.padding;
  const int64_t *extents = whole->inputs[0].shape.at;
  patch source = {{part->start[0]}, {1, 0, 0, extents[3]}, .worst = 0};
  for (int dim = 1; dim <= 2; dim++) {
    const int64_t first = part->start[dim] - padding[dim - 1], span = part->count[dim] + 2;
    source.start[dim] = CLAMP(first, 0, extents[dim]);
    source.count[dim] = CLAMP(first + span, 0, extents[dim]) - source.start[dim];
    padding[dim - 1] = CLAMP(-first, 0, span);
    padding[dim + 1] = span - source.count[dim] - padding[dim - 1];
  }
  call.inputs[0] = cut(&whole->inputs[0], &source);
  call.outputs[0] = cut(&whole->outputs[0], part);
  for (karat_tensor *input = &call.inputs[1]; input <= &call.inputs[2]; input++) {
    input->shape.at[0] = 1;
    input->data = (char *)input->data + (size_t)part->start[3] * karat_byte_count(input);
    input->shape.at[0] = part->count[3];
  }
  return call;
}

// The data is alike throughout, so an element that is as far off as a wrong one is wrong too.
static void extend(karat_comparison *comparison, const karat_comparison *judged,
                   const patch *part) {
  const int64_t count = karat_element_count(comparison->got);
  bool *rejected = comparison->rejected[0] = g_new0(bool, count);
  double least = INFINITY;
  for (int64_t i = 0; i < karat_element_count(judged->got); i++) {
    if (!judged->rejected[0][i]) continue;
    least = MIN(least, difference_at(judged, i));
    rejected[index_of(comparison->got, part, i / part->count[3]) + i % part->count[3]] = true;
  }
  for (int64_t i = 0; i < count; i++) {
    rejected[i] |= isfinite(karat_real_at(comparison->call->outputs, i)) &&
                   difference_at(comparison, i) >= least;
    comparison->wrong[0] += rejected[i];
  }
}

static bool passes(karat_comparison *comparison, const patch *part,
                   void (*judge)(karat_comparison *part)) {
  const karat_call call = call_of(comparison->call, part);
  const karat_tensor got = cut(comparison->got, part);
  g_auto(karat_comparison) judged = {.call = &call,
                                     .got = &got,
                                     .output_count = 1,
                                     .flushes = comparison->flushes,
                                     .narrowing = comparison->narrowing,
                                     .poison = comparison->poison,
                                     .origin = part->start,
                                     .lines = comparison->lines};
  judge(&judged);
  comparison->unjudged += judged.unjudged;
  comparison->too_noisy = judged.too_noisy;
  if (judged.wrong[0] > 0) extend(comparison, &judged, part);
  g_free(call.inputs[0].data);
  g_free(call.outputs[0].data);
  g_free(got.data);
  return judged.wrong[0] == 0 && !judged.too_noisy;
}

void karat_judge_patches(karat_comparison *comparison, void (*judge)(karat_comparison *part)) {
  const karat_list grid = grid_of(comparison->call);
  const int64_t count = karat_element_count(&(karat_tensor){.shape = grid});
  // With the largest difference, and with the largest sum of squares.
  patch worst = {0}, noisiest = {0};
  for (int64_t number = 0; number < count; number++) {
    const patch part = measure(comparison, &grid, number);
    if (part.not_finite) {
      if (!passes(comparison, &part, judge)) return;
      continue;
    }
    if (part.worst > worst.worst) worst = part;
    if (part.square > noisiest.square) noisiest = part;
  }
  if (worst.worst > 0 && passes(comparison, &worst, judge) &&
      memcmp(worst.start, noisiest.start, sizeof worst.start) != 0)
    (void)passes(comparison, &noisiest, judge);
}
