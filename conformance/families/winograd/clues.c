#include <math.h>

#include "conformance/cases/axes.h"
#include "conformance/families/winograd/family.h"
#include "reference/element.h"

static bool is_made_finite(const karat_failure *failure, int64_t element) {
  return !isfinite(karat_expected_at(failure, element)) && isfinite(karat_got_at(failure, element));
}

static bool loses_nans(const karat_failure *failure) {
  return karat_wrong_share(failure, 0.5, is_made_finite);
}

static bool is_near(const karat_failure *failure) {
  if (!failure->verdict->wrong)
    return failure->result && failure->status == KARAT_OK &&
           karat_shapes_agree(failure->call,
                              failure->result);  // Only its RMS error is too large.
  double largest = 0, error = 0;
  for (int64_t i = 0; i < karat_element_count(karat_got_output(failure)); i++) {
    if (!isfinite(karat_expected_at(failure, i))) continue;
    largest = fmax(largest, fabs(karat_expected_at(failure, i)));
    error = fmax(error, fabs(karat_got_at(failure, i) - karat_expected_at(failure, i)));
  }
  return error > 0 && error <= largest / 16;
}

static bool fits_half(const karat_tensor *tensor) {
  const int64_t count = karat_element_count(tensor);
  int64_t i = 0;
  while (i < count && karat_round(KARAT_F16, karat_load(tensor, i)) == karat_load(tensor, i)) i++;
  return i == count;
}

// Narrow arithmetic would show in the result, and narrowing these inputs would change nothing.
static bool errs_on_exact_inputs(const karat_failure *failure) {
  return failure->verdict->wrong && failure->call->op != KARAT_WINOGRAD_CONV2D &&
         karat_got_output(failure)->dtype == KARAT_F32 && is_near(failure) &&
         fits_half(&failure->call->inputs[0]) && !fits_half(karat_got_output(failure));
}

// In one tile that is mostly padding, the zeros show where the image lies. If they are all in
// place, what is left to be wrong is the factors.
static bool has_other_factors(const karat_failure *failure) {
  if (!failure->verdict->wrong || failure->call->op != KARAT_WINOGRAD_INPUT ||
      karat_element_count(karat_got_output(failure)) != 36)
    return false;
  int zeros = 0, far = 0;
  for (int64_t i = 0; i < 36; i++) {
    const double expected = karat_expected_at(failure, i), given = karat_got_at(failure, i);
    if ((expected == 0) != (given == 0) || !isfinite(expected) || !isfinite(given)) return false;
    zeros += expected == 0;
    far += fabs(given - expected) > fabs(expected) / 32;
  }
  return zeros > 0 && far > 0;
}

static bool is_at_an_edge(const karat_failure *failure, int64_t element) {
  const karat_call *call = failure->call;
  const int64_t *padding = call->params.winograd.padding, *shape = call->inputs[0].shape.at;
  const karat_list *output = &call->outputs[0].shape;
  const bool tiled = call->op == KARAT_WINOGRAD_INPUT;
  const int64_t across = (shape[2] + padding[1] + padding[3] + 1) / 4;
  const int64_t second = karat_index_along(output, 2, element);
  const int64_t top = 4 * (tiled ? second / across : karat_index_along(output, 1, element) / 4) -
                      padding[0],
                left = 4 * (tiled ? second % across : second / 4) - padding[1];
  return top < 0 || left < 0 || top + 6 > shape[1] || left + 6 > shape[2];
}

static bool errs_at_edges(const karat_failure *failure) {
  const karat_op op = failure->call->op;
  return (op == KARAT_WINOGRAD_INPUT || op == KARAT_WINOGRAD_CONV2D) &&
         karat_wrong_share(failure, 1, is_at_an_edge);
}

static bool has_tiling(const karat_failure *failure) {
  const karat_call *call = failure->call;
  const int64_t *padding = call->params.winograd.padding;
  if (!failure->verdict->wrong) return false;
  if (call->op == KARAT_WINOGRAD_OUTPUT)
    return call->inputs[0].shape.at[2] > 1 && !failure->verdict->wrong[0];
  return call->op == KARAT_WINOGRAD_INPUT &&
         (call->outputs[0].shape.at[2] > 1 || padding[0] | padding[1] | padding[2] | padding[3]);
}

const karat_clue karat_winograd_clues[] = {
    {"GEN-2", "where a NaN or an infinity is expected, there is a number", loses_nans, 80},
    {"WINO-2", "errors are slight, and occur on inputs that any precision holds exactly",
     errs_on_exact_inputs, 0},
    {"WINO-2", "the elements of a tile are all in place, and have other factors", has_other_factors,
     0},
    {"WINO-1", "errors are slight, as from narrower arithmetic", is_near, 70},
    {"WINO-3", "only tiles that reach past the image are wrong", errs_at_edges, 98},
    {"WINO-3", "every call that fails has padding, or several tiles", has_tiling, 100},
    {0},
};
