#include "conformance/families/winograd/family.h"

static const char *const errors[KARAT_STATUS_COUNT] = {
    [KARAT_BAD_ARGUMENT] = "WINO-8", [KARAT_OUTPUT_TOO_SMALL] = "WINO-9"};

#define RULES(tiling, rule) \
  "winograd", .rules = {tiling, {rule}, NULL, tiling, errors, .bound = karat_bound_winograd}

static const karat_op_def ops[] = {
    {KARAT_WINOGRAD_INPUT, RULES("WINO-3", "WINO-4")},
    {KARAT_WINOGRAD_FILTER, RULES("WINO-5", "WINO-5")},
    {KARAT_WINOGRAD_OUTPUT, RULES("WINO-3", "WINO-6")},
    {KARAT_WINOGRAD_CONV2D, RULES("WINO-3", "WINO-7"),
     .parts = KARAT_PARTS(KARAT_WINOGRAD_INPUT, KARAT_WINOGRAD_FILTER, KARAT_WINOGRAD_OUTPUT)},
    {0},
};

// clang-format off
static const karat_axes
    filtered = {4, {{"batch", "image", 0}, {"filters", "filter", 3}, {"height", "row", 1}, {"width", "column", 2}}},
    tiled = {4, {{"batch", "image", 0}, {"places", "place in a tile", 1}, {"tiles", "tile", 2}, {"channels", "channel", 3}}},
    filters = {4, {{"filters", "filter", 0}, {"channels", "channel", 3}, {"filter height", "row", 1}, {"filter width", "column", 2}}};
// clang-format on

static const karat_axes *axes(const karat_call *call, bool of_output) {
  if (call->op == KARAT_WINOGRAD_FILTER) return &filters;
  if (call->op == (of_output ? KARAT_WINOGRAD_INPUT : KARAT_WINOGRAD_OUTPUT)) return &tiled;
  return of_output ? &filtered : &karat_nhwc_axes;
}

const karat_family_def karat_winograd_family = {
    .id = KARAT_FAMILY_WINOGRAD,
    .ops = ops,
    .lists = {karat_list_winograd_cases, karat_list_winograd_sizes, karat_list_winograd_pairs},
    .list_large = karat_list_large_winograd,
    .enumerate = karat_enumerate_winograd,
    .list_huge = karat_list_huge_winograd,
    .draw = karat_draw_winograd,
    .draw_large = karat_draw_large_winograd,
    .vary = karat_vary_winograd,
    .complete = karat_complete_winograd,
    .list_typical = karat_list_typical_winograd,
    .list_typical_large = karat_list_typical_large_winograd,
    .shift = karat_shift_winograd,
    .layers = karat_winograd_layers,
    .axes = axes,
    .clues = karat_winograd_clues,
    .conventions = karat_winograd_conventions,
    .list_workloads = karat_list_winograd_workloads,
};
