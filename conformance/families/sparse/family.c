#include "conformance/families/sparse/family.h"

static const char *const errors[KARAT_STATUS_COUNT] = {
    [KARAT_BAD_ORDER] = "SPARSE-1",     [KARAT_BAD_ARGUMENT] = "SPARSE-2",
    [KARAT_OUT_OF_BOUNDS] = "SPARSE-4", [KARAT_OUT_OF_ORDER] = "SPARSE-5",
    [KARAT_REPEATED] = "SPARSE-6",      [KARAT_SCATTER_OUT_OF_BOUNDS] = "SPARSE-8",
};

static const karat_op_def ops[] = {
    {KARAT_SPARSE_VALIDATE, "sparse", .rules = {"SPARSE-3", .errors = errors}},
    {KARAT_SPARSE_TO_DENSE, "sparse", .rules = {"SPARSE-7", {"SPARSE-7"}, .errors = errors}},
    {KARAT_SPARSE_REORDER, "sparse",
     .rules = {"SPARSE-9", {"SPARSE-9", "SPARSE-9"}, .errors = errors}},
    {0},
};

static const karat_axes *axes(const karat_call *call, bool of_output) {
  return of_output && call->op == KARAT_SPARSE_TO_DENSE ? &karat_any_axes : &karat_row_axes;
}

const karat_family_def karat_sparse_family = {
    .id = KARAT_FAMILY_SPARSE,
    .ops = ops,
    .lists = {karat_list_sparse_cases, karat_list_sparse_sizes, karat_list_sparse_pairs},
    .list_large = karat_list_large_sparse,
    .enumerate = karat_enumerate_sparse,
    .list_huge = karat_list_huge_sparse,
    .draw = karat_draw_sparse,
    .draw_large = karat_draw_large_sparse,
    .vary = karat_vary_sparse,
    .complete = karat_complete_sparse,
    .list_typical = karat_list_typical_sparse,
    .list_typical_large = karat_list_typical_large_sparse,
    .layers = karat_sparse_layers,
    .axes = axes,
    .error_index = "the bad row",
    .clues = karat_sparse_clues,
    .conventions = karat_sparse_conventions,
    .list_workloads = karat_list_sparse_workloads,
    .fill_workload = karat_fill_sparse_workload,
};
