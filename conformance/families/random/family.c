#include "conformance/families/random/family.h"

static const char *const errors[KARAT_STATUS_COUNT] = {
    [KARAT_BAD_ARGUMENT] = "RAND-12", [KARAT_EMPTY_RANGE] = "RAND-13"};

#define FILL(rule, its_bound)                                                            \
  "random", {"RAND-3", {rule, "RAND-11"}, NULL, "RAND-3", errors, .bound = (its_bound)}, \
      .is_fill = true

static const karat_op_def ops[] = {
    {KARAT_PHILOX_BLOCK, .rules = {"RAND-1", {"RAND-1"}, .errors = errors}},
    {KARAT_RANDOM_BITS, FILL("RAND-4", NULL), .parts = KARAT_PARTS(KARAT_PHILOX_BLOCK)},
    {KARAT_RANDOM_INT, FILL("RAND-5", NULL),
     .parts = KARAT_PARTS(KARAT_PHILOX_BLOCK, KARAT_RANDOM_BITS)},
    {KARAT_RANDOM_UNIFORM, FILL("RAND-6", NULL),
     .parts = KARAT_PARTS(KARAT_PHILOX_BLOCK, KARAT_RANDOM_BITS)},
    {KARAT_RANDOM_NORMAL, FILL("RAND-7", karat_bound_random),
     .parts = KARAT_PARTS(KARAT_PHILOX_BLOCK, KARAT_RANDOM_BITS)},
    {KARAT_RANDOM_TRUNCATED_NORMAL, FILL("RAND-10", karat_bound_random),
     .parts = KARAT_PARTS(KARAT_PHILOX_BLOCK, KARAT_RANDOM_BITS, KARAT_RANDOM_NORMAL)},
    {0},
};

static const karat_axes *axes(const karat_call *call, bool of_output) {
  (void)of_output;
  return call->op == KARAT_PHILOX_BLOCK ? &karat_row_axes : NULL;
}

const karat_family_def karat_random_family = {
    .id = KARAT_FAMILY_RANDOM,
    .ops = ops,
    .lists = {karat_list_block_cases, karat_list_fill_cases, karat_list_random_sizes},
    .list_large = karat_list_large_random,
    .enumerate = karat_enumerate_random,
    .list_huge = karat_list_huge_random,
    .draw = karat_draw_random,
    .draw_large = karat_draw_large_random,
    .vary = karat_vary_random,
    .complete = karat_complete_random,
    .list_typical = karat_list_typical_random,
    .list_typical_large = karat_list_typical_large_random,
    .layers = karat_random_layers,
    .axes = axes,
    .clues = karat_random_clues,
    .conventions = karat_random_conventions,
    .list_workloads = karat_list_random_workloads,
};
