#include "conformance/diagnosis/map.h"

#include <math.h>
#include <string.h>

#include "conformance/base/text.h"
#include "conformance/cases/axes.h"
#include "conformance/suite/safetensors.h"

#define BEST_ELEMENTS 1024
#define MOST_CELLS 64  // Along either side.
#define WRAP 32        // A single axis is folded into rows of this length.

double karat_map_merit(const karat_judged_case *failure) {
  const bool *wrong = failure->outcome.verdict.wrong;
  if (!wrong) return 0;
  const karat_tensor *output = karat_expected_of(failure);
  const double count = (double)karat_element_count(output);
  int long_axes = 0;
  for (int64_t dim = 0; dim < output->shape.length; dim++) long_axes += output->shape.at[dim] >= 6;
  const bool has_right = memchr(wrong, false, (size_t)count);
  return 100 + 20 * has_right + 3 * MIN(long_axes, 2) - fabs(log2(count / BEST_ELEMENTS));
}

// How much the share of wrong elements varies along a dimension; among equals, how long it is.
static double contrast(const karat_list *shape, int dim, const bool *wrong, int64_t count) {
  const int64_t extent = shape->at[dim];
  g_autoptr(GArray) counts = g_array_new(false, true, sizeof(int64_t));
  int64_t *hits = (int64_t *)g_array_set_size(counts, (guint)extent)->data;
  for (int64_t i = 0; i < count; i++) hits[karat_index_along(shape, dim, i)] += wrong[i];
  int64_t least = INT64_MAX, most = 0;
  for (int64_t i = 0; i < extent; i++) least = MIN(least, hits[i]), most = MAX(most, hits[i]);
  return (double)(most - least) / (double)most + 0.1 * log2((double)MIN(extent, WRAP));
}

static char *name_of(const karat_judged_case *failure, int dim) {
  const karat_axes axes = karat_output_axes(failure->call, failure->outcome.verdict.wrong_output);
  for (const karat_axis *axis = axes.at; axis < axes.at + axes.count; axis++) {
    if (axis->dim == dim && axes.count == KARAT_MAX_AXES) return g_strdup(axis->index);
  }
  return g_strdup_printf("dimension %d", dim);
}

// The two that show most, in their order; or -1 for both if there are not two.
static void choose_dims(const karat_list *shape, const bool *wrong, int64_t count, int dims[2]) {
  double best[2] = {0, 0};
  int chosen[2] = {-1, -1};
  for (int dim = 0; dim < shape->length; dim++) {
    const double merit = contrast(shape, dim, wrong, count);
    const int worse = best[1] < best[0];
    if (merit > best[worse]) best[worse] = merit, chosen[worse] = dim;
  }
  dims[0] = MIN(chosen[0], chosen[1]);
  dims[1] = dims[0] < 0 ? -1 : MAX(chosen[0], chosen[1]);
}

json_t *karat_map_of(const karat_judged_case *failure) {
  const bool *wrong = failure->outcome.verdict.wrong;
  const karat_list *shape = &karat_expected_of(failure)->shape;
  const int64_t count = karat_element_count(karat_expected_of(failure));
  int dims[2];
  choose_dims(shape, wrong, count, dims);
  const bool folded = dims[0] < 0;
  const int64_t extents[2] = {folded ? (count + WRAP - 1) / WRAP : shape->at[dims[0]],
                              folded ? MIN(count, WRAP) : shape->at[dims[1]]};
  const int64_t height = MIN(extents[0], MOST_CELLS), width = MIN(extents[1], MOST_CELLS);
  int64_t all[MOST_CELLS * MOST_CELLS] = {0}, hits[MOST_CELLS * MOST_CELLS] = {0};
  for (int64_t i = 0; i < count; i++) {
    const int64_t y = folded ? i / WRAP : karat_index_along(shape, dims[0], i),
                  x = folded ? i % WRAP : karat_index_along(shape, dims[1], i);
    const int64_t cell = y * height / extents[0] * width + x * width / extents[1];
    all[cell]++;
    hits[cell] += wrong[i];
  }
  json_t *rows = json_array();
  for (int64_t y = 0; y < height; y++) {
    char row[MOST_CELLS + 1] = "";
    for (int64_t x = 0, cell = y * width; x < width && all[cell]; x++, cell++)
      row[x] = (char)('0' + (9 * hits[cell] + all[cell] - 1) / all[cell]);
    json_array_append_new(rows, json_string(row));
  }
  g_autofree char *down =
      folded ? g_strdup("element / " G_STRINGIFY(WRAP)) : name_of(failure, dims[0]);
  g_autofree char *across =
      folded ? g_strdup("element % " G_STRINGIFY(WRAP)) : name_of(failure, dims[1]);
  return json_pack("{so ss so s[ss] s[II] so}", "id", karat_json_text(failure->id), "output",
                   karat_ops[failure->call->op].outputs[failure->outcome.verdict.wrong_output],
                   "shape", karat_list_to_json(shape), "axes", down, across, "extents",
                   (json_int_t)extents[0], (json_int_t)extents[1], "rows", rows);
}
