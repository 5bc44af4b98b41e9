// softmax, in three passes: the largest score, the sum of the exponentials, and the outputs.
#include "accelerated/cpu/exponentials.h"
#include "accelerated/cpu/kernels.h"
#include "accelerated/cpu/product/pack.h"
#include "accelerated/cpu/rows/groups.h"
#include "reference/plan.h"

// The exponentials wait for the last pass in an output of f32, or on the stack. A narrow row that
// is longer than this has them computed twice.
#define MOST_KEPT 4096
#define SHORT_ROW 16

typedef struct row {
  const char *input;
  char *output;
  float *kept;  // Or NULL.
  float scale, largest;
  float factor;  // One over the sum, or its logarithm.
} row;

SPECIALISED void load_scores(group each, row of, floats z[PARTS]) {
  load_group(each, of.input, z);
  UNROLLED for (int i = 0; i < PARTS; i++) z[i] *= of.scale;
}

SPECIALISED void find_largest(group each, row of, floats largest[PARTS]) {
  floats z[PARTS];
  load_scores(each, of, z);
  fill_group(each, -INFINITY, z);
  UNROLLED for (int i = 0; i < PARTS; i++) largest[i] = higher(z[i], largest[i]);
}

SPECIALISED void exponentiate(group each, row of, floats e[PARTS]) {
  load_scores(each, of, e);
  UNROLLED for (int i = 0; i < PARTS; i++) e[i] = (e[i] - of.largest) * LOG2E;
  exp2_each(PARTS, e);
}

// On the stack, a group is whole and keeps the order of its lanes.
SPECIALISED group as_kept(group each) {
  return (group){KARAT_F32, each.at, each.dtype == KARAT_F32 ? each.few : 0};
}

SPECIALISED void add_exponentials(group each, row of, int64_t ahead, floats parts[PARTS]) {
  floats e[PARTS];
  prefetch_group(each, of.input, ahead);
  exponentiate(each, of, e);
  fill_group(each, 0, e);
  UNROLLED for (int i = 0; i < PARTS; i++) parts[i] += e[i];
  if (of.kept) store_group(as_kept(each), of.kept, e);
}

// SOFT-3.
SPECIALISED void write_probabilities(group each, row of) {
  floats e[PARTS];
  if (each.dtype == KARAT_F32 || of.kept) {
    load_group(as_kept(each), of.kept, e);
  } else {
    exponentiate(each, of, e);
  }
  UNROLLED for (int i = 0; i < PARTS; i++) e[i] *= of.factor;
  store_group(each, of.output, e);
}

// SOFT-4.
SPECIALISED void write_logarithms(group each, row of) {
  floats z[PARTS];
  load_scores(each, of, z);
  UNROLLED for (int i = 0; i < PARTS; i++) z[i] = (z[i] - of.largest) - of.factor;
  store_group(each, of.output, z);
}

SPECIALISED void distribute(karat_dtype dtype, const karat_call *call, int64_t first, int64_t end) {
  const int64_t length = karat_from_end(call->inputs, 1), pitch = length * size_of(dtype),
                together = rows_together(length);
  const bool log = call->params.softmax.log;
  _Alignas(64) float kept[MOST_KEPT];
  for (; first < end; first += together) {
    const int64_t count = smaller(together, end - first);
    row rows[ROWS_TOGETHER];
    for (int64_t i = 0; i < count; i++) {
      row each = {(const char *)call->inputs[0].data + (first + i) * pitch,
                  (char *)call->outputs[0].data + (first + i) * pitch,
                  .scale = (float)call->params.softmax.scale};
      if (!log && length <= MOST_KEPT) each.kept = kept + i * round_up(length, GROUP);
      if (!log && dtype == KARAT_F32) each.kept = (float *)each.output;
      floats largest[PARTS];
      UNROLLED for (int j = 0; j < PARTS; j++) largest[j] = splat(-INFINITY);
      FOR_GROUPS(dtype, length, find_largest, each, largest);
      UNROLLED for (int j = 1; j < PARTS; j++) largest[0] = higher(largest[0], largest[j]);
      each.largest = highest_lane(largest[0]);
      rows[i] = each;
    }
    for (int64_t i = 0; i < count; i++) {
      const row each = rows[i];
      floats parts[PARTS];
      clear_group(parts);
      FOR_GROUPS(dtype, length, add_exponentials, each, together * pitch, parts);
      const float sum = add_parts(dtype, parts);
      rows[i].factor = log ? logarithm(splat(sum))[0] : 1 / sum;
    }
    for (int64_t i = 0; i < count; i++) {
      const row each = rows[i];
      if (log) FOR_GROUPS(dtype, length, write_logarithms, each);
      if (!log) FOR_GROUPS(dtype, length, write_probabilities, each);
    }
  }
}

// A vector of rows that each have at most half a group, as a router's do. A row is then in a lane,
// and the parts that it lacks would add +0.
static void distribute_short(const karat_call *call, int64_t first, int64_t count) {
  const karat_dtype dtype = call->inputs[0].dtype;
  const int64_t length = karat_from_end(call->inputs, 1), pitch = bytes_of(dtype, length);
  const char *lines[LANES];
  floats z[SHORT_ROW + MOST_PER_WORD], e[SHORT_ROW], parts[SHORT_ROW], largest = splat(-INFINITY);
  list_lines((const char *)call->inputs[0].data + first * pitch, pitch, count, LANES, lines);
  pack_lines(dtype, lines, LANES, 0, length, (float *)z, LANES);
  for (int64_t i = 0; i < length; i++) {
    z[i] *= (float)call->params.softmax.scale;
    largest = higher(z[i], largest);
  }
  UNROLLED for (int i = 0; i < SHORT_ROW; i++) parts[i] =
      i < length ? e[i] = exponential(z[i] - largest) : splat(0);
  UNROLLED for (int half = SHORT_ROW / 2; half > 0; half /= 2) {
    UNROLLED for (int i = 0; i < half; i++) parts[i] += parts[i + half];
  }
  const bool log = call->params.softmax.log;
  const floats factor = log ? logarithm(parts[0]) : 1 / parts[0];
  for (int64_t i = 0; i < length; i++) z[i] = log ? (z[i] - largest) - factor : e[i] * factor;
  float rows[LANES * SHORT_ROW];
  for (int64_t at = 0; at < length; at += LANES) {
    list_lines(z + at, VECTOR, length - at, LANES, lines);
    transpose_words(lines, length - at, 0, VECTOR, rows + at, length);
  }
  narrow_line(dtype, rows, count * length, (char *)call->outputs[0].data + first * pitch);
}

static void distribute_rows(const void *shared, int64_t first, int64_t end, int thread) {
  (void)thread;
  const karat_call *call = shared;
  if (karat_from_end(call->inputs, 1) > SHORT_ROW) {
    WITH_FLOAT_TYPE(call->inputs[0].dtype, distribute, call, first, end);
    return;
  }
  for (; first < end; first += LANES) distribute_short(call, first, smaller(LANES, end - first));
}

karat_status ISA(karat_cpu_softmax)(karat_call *call) {
  const int64_t count = karat_element_count(call->inputs);
  call->path = !count                                        ? "empty"
               : karat_from_end(call->inputs, 1) > SHORT_ROW ? "rows"
                                                             : "rows in lanes";
  if (count)
    karat_cpu_share(call, count / karat_from_end(call->inputs, 1), 16.0 * (double)count,
                    distribute_rows, call);
  return KARAT_OK;
}
