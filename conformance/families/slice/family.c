#include "conformance/families/slice/family.h"

// The one error that two rules share is that of the lists' lengths.
#define ERRORS(lengths)                           \
  ((const char *const[KARAT_STATUS_COUNT]){       \
      [KARAT_BAD_ARGUMENT] = "SLICE-2",           \
      [KARAT_BAD_LENGTHS] = (lengths),            \
      [KARAT_NONZERO_ON_EMPTY_DIM] = "SLICE-4",   \
      [KARAT_BEGIN_OUT_OF_RANGE] = "SLICE-4",     \
      [KARAT_SIZE_OUT_OF_RANGE] = "SLICE-4",      \
      [KARAT_MULTIPLE_ELLIPSES] = "SLICE-8",      \
      [KARAT_TOO_MANY_INDICES] = "SLICE-8",       \
      [KARAT_ZERO_STRIDE] = "SLICE-8",            \
      [KARAT_SHRINK_NEGATIVE_STRIDE] = "SLICE-8", \
      [KARAT_SHRINK_OUT_OF_RANGE] = "SLICE-8",    \
  })

#define MASKS_OVERLAP(name, first, second)                                              \
  static bool name(const karat_call *call) {                                            \
    return (call->params.strided_slice.first & call->params.strided_slice.second) != 0; \
  }
MASKS_OVERLAP(ellipsis_is_new_axis, ellipsis_mask, new_axis_mask)
MASKS_OVERLAP(ellipsis_shrinks, ellipsis_mask, shrink_axis_mask)
MASKS_OVERLAP(new_axis_shrinks, new_axis_mask, shrink_axis_mask)

static const karat_flag mask_flags[] = {
    {"ellipsis_mask and new_axis_mask share a bit", ellipsis_is_new_axis},
    {"ellipsis_mask and shrink_axis_mask share a bit", ellipsis_shrinks},
    {"new_axis_mask and shrink_axis_mask share a bit", new_axis_shrinks},
    {0},
};

static const karat_op_def ops[] = {
    {KARAT_SLICE, "slice",
     .rules = {"SLICE-3", {"SLICE-1"}, "SLICE-9", .errors = ERRORS("SLICE-4")}},
    {KARAT_STRIDED_SLICE,
     "strided_slice",
     {"SLICE-6", {"SLICE-1"}, "SLICE-9", .errors = ERRORS("SLICE-8")},
     .flags = mask_flags},
    {0},
};

static const karat_axes *axes(const karat_call *call, bool of_output) {
  (void)call, (void)of_output;
  return &karat_any_axes;
}

const karat_family_def karat_slice_family = {
    .id = KARAT_FAMILY_SLICE,
    .ops = ops,
    .lists = {karat_list_slice_cases, karat_list_strided_slice_cases, karat_list_slice_sizes,
              karat_list_slice_pairs},
    .list_large = karat_list_large_slice,
    .enumerate = karat_enumerate_slice,
    .list_huge = karat_list_huge_slice,
    .draw = karat_draw_slice,
    .draw_large = karat_draw_large_slice,
    .vary = karat_vary_slice,
    .list_typical = karat_list_typical_slice,
    .list_typical_large = karat_list_typical_large_slice,
    .shift = karat_shift_slice,
    .layers = karat_slice_layers,
    .axes = axes,
    .clues = karat_slice_clues,
    .conventions = karat_slice_conventions,
    .list_workloads = karat_list_slice_workloads,
};
